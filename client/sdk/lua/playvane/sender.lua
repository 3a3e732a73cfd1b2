-- Sends the outbox, in one call at a time, and takes out of it what the server acknowledges.
local Endpoint = require("playvane.endpoint")
local Outbox = require("playvane.outbox")
local answers = require("playvane.answers")

local Sender = {}
Sender.__index = Sender

-- With its questions, a call stays under 512 KiB.
local MAX_BATCH_BYTES = 256 * 1024
-- A failure shrinks a batch no further, unless it says that the call was too large.
local SMALL_BATCH_BYTES = 4096
-- After a call was too large, this many succeed before a larger one is tried.
local SUCCESSES_BEFORE_GROWTH = 16

-- `parts` has the client's options, endpoint, outbox, questions, watch and report.
function Sender.new(parts, seed)
  parts.seed, parts.max_bytes, parts.successes_owed = seed, MAX_BATCH_BYTES, 0
  parts.failures, parts.resume_at = 0, -math.huge
  return setmetatable(parts, Sender)
end

-- Pauses the sender or one lane. The jitter has its own generator (Park and Miller's), so that a
-- game which seeds math.random keeps its sequence.
function Sender:back_off(paused, now)
  self.seed = self.seed * 16807 % 2147483647
  local pause = math.min(self.options.min_backoff * 2 ^ paused.failures, self.options.max_backoff)
  paused.failures = paused.failures + 1
  paused.resume_at = now + pause * (1 - self.seed / 2147483647 / 2)
end

-- Ends every pause.
function Sender:resume()
  self.failures, self.resume_at = 0, -math.huge
  for _, lane in pairs(self.outbox.lanes) do
    lane.failures, lane.resume_at = 0, -math.huge
  end
end

function Sender:retry(paused, events, message, now)
  self.delay = self.report:clean(message)
  self.report:problem("retrying", events, message)
  self:back_off(paused, now)
end

local function entry_text(entry)
  return ('{%s,"firstSeq":%.0f,"gapLost":%s,"events":['):format(
    entry.stream.ids,
    entry.first_seq,
    tostring(entry.gap_lost == true)
  ) .. table.concat(entry.texts, ",") .. "]}"
end

function Sender:start_call(now)
  local batch = self.outbox:next_batch(self.max_bytes, now)
  while batch.bytes < self.max_bytes do
    local stream = self.watch:next_check(now)
    if not stream then break end
    if not self.outbox.lanes[stream.player_id] then
      Outbox.open_entry(batch, stream, stream.acknowledged)
    end
  end
  if batch.bytes == 0 then return end

  local lists = { sessions = batch.entries[1] and {}, link = batch.links[1] and {} }
  for i, entry in ipairs(batch.entries) do
    lists.sessions[i] = entry_text(entry)
  end
  for i, link in ipairs(batch.links) do
    lists.link[i] = link.text
  end
  batch.questions = self.questions:take(lists, batch)
  batch.poll = self.endpoint:start(lists, self.options.call_timeout)
  self.batch = batch
end

local function is_count(number, most)
  return number ~= nil and number >= 0 and number <= most and number % 1 == 0
end

-- Reads the numbers of `ack` into it. Returns whether it can be the server's answer to `entry`.
local function read_ack(ack, entry)
  if ack.error then return true end
  ack.next_seq = tonumber(ack.nextSeq or 0)
  ack.duplicates = tonumber(ack.duplicates or 0)
  ack.rejected = ack.rejected or {}
  if type(ack.rejected) ~= "table" then return false end
  for _, rejection in ipairs(ack.rejected) do
    if type(rejection) ~= "table" then return false end
  end
  if not is_count(ack.next_seq, entry.stream.next_seq) then return false end
  if ack.next_seq == 0 then return #ack.rejected > 0 end
  if not is_count(ack.duplicates, #entry.texts) or #ack.rejected > #entry.texts then
    return false
  end
  -- The server counts the resend of an event that it rejected as a duplicate too.
  ack.duplicates = math.min(ack.duplicates, #entry.texts - #ack.rejected)
  if ack.next_seq >= entry.first_seq + #entry.texts then return true end
  -- Only a gap leaves events out, and there is none after one has been declared.
  return ack.next_seq < entry.first_seq and not entry.gap_lost
end

-- Returns whether the entry's events have left the queue.
function Sender:settle_entry(entry, ack, now)
  local stream, count, report = entry.stream, #entry.texts, self.report
  if ack.error then
    self:retry(entry.lane, count, ack.error.message, now)
    return false
  elseif ack.next_seq == 0 then
    report:problem("rejected", count, ack.rejected[1].reason or "the entry was refused")
  elseif ack.next_seq < entry.first_seq then
    local message = "the server no longer has events that it acknowledged, as after a restore"
    report:problem("lost", stream.acknowledged - ack.next_seq, message)
    stream.acknowledged = ack.next_seq
    return false
  else
    for _, rejection in ipairs(ack.rejected) do
      report:problem("rejected", 1, rejection.reason or "an event was refused")
    end
    report:count("duplicates", ack.duplicates)
    report:count("accepted", count - ack.duplicates - #ack.rejected)
    stream.acknowledged = entry.first_seq + count
  end
  self.outbox:remove_events(entry.lane, count)
  entry.lane.failures = 0
  return true
end

function Sender:settle_link(link, result, now)
  local failure = result.error
  if failure and failure.retry then return self:retry(link.lanes[1], 0, failure.message, now) end
  self.outbox:remove_link(link)
  if failure then result = { error = self.report:clean(failure.message), refused = true } end
  self.report:call(link.callback, answers.convert(result))
end

function Sender:note_success(batch, results, now)
  self.failures, self.delay = 0, nil
  self.successes_owed = self.successes_owed - 1
  if self.successes_owed <= 0 then
    self.max_bytes = math.min(self.max_bytes * 2, MAX_BATCH_BYTES)
  end

  -- Once one of a lane's entries has to be sent again, so have those behind it.
  local stopped = {}
  for i, entry in ipairs(batch.entries) do
    local ack, lane = results.sessions[i], entry.lane
    if lane and not stopped[lane] then stopped[lane] = not self:settle_entry(entry, ack, now) end
    if not ack.error then self.watch:note(entry.stream, ack) end
  end
  for i, link in ipairs(batch.links) do
    self:settle_link(link, results.link[i], now)
  end
end

function Sender:note_failure(batch, outcome, now)
  local items = batch.events + #batch.links
  if outcome.too_large and items == 1 and #batch.entries + #batch.links == 1 then
    -- It cannot be split, so it holds up its own player, and the others go on.
    local lane = batch.entries[1] and batch.entries[1].lane or batch.links[1].lanes[1]
    self.max_bytes = math.max(self.max_bytes, SMALL_BATCH_BYTES)
    local message = "a call with only one event was refused: " .. outcome.failure
    return self:retry(lane, batch.events, message, now)
  end
  self.max_bytes = math.max(batch.bytes / 2, outcome.too_large and 1 or SMALL_BATCH_BYTES)
  self.successes_owed = outcome.too_large and SUCCESSES_BEFORE_GROWTH or 0
  if items == 0 then return self:back_off(self, now) end
  self:retry(self, batch.events, outcome.failure, now)
end

function Sender:finish_call(batch, outcome, now)
  for i, entry in ipairs(outcome.results and batch.entries or {}) do
    if not read_ack(outcome.results.sessions[i], entry) then
      outcome = { failure = Endpoint.GARBLED }
      break
    end
  end
  if outcome.results then
    self:note_success(batch, outcome.results, now)
  else
    self:note_failure(batch, outcome, now)
  end
  self.questions:settle(batch.questions, outcome)
end

function Sender:step(now)
  local batch = self.batch
  local outcome = batch and batch.poll()
  if outcome then
    self.batch = nil
    self:finish_call(batch, outcome, now)
  end
  if not self.batch and now >= self.resume_at then self:start_call(now) end
end

return Sender
