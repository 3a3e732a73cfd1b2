-- Reads the news in acknowledgements: recoveries that begin and end, and distractions to withdraw.
local answers = require("playvane.answers")

local Watch = {}
Watch.__index = Watch

function Watch.new(options, questions, report)
  return setmetatable({
    options = options,
    questions = questions,
    report = report,
    recovering = {},
    -- In order. One that waits for its favourite holds back the later ones.
    notices = {},
    -- For each stream whose scene has distractions, how many there are of each id.
    scenes = {},
    due = {},
    check_at = -math.huge,
  }, Watch)
end

local function list_of(value)
  return type(value) == "table" and value or {}
end

local function change(counts, ids, step)
  for _, id in ipairs(list_of(ids)) do
    local count = (counts[tostring(id)] or 0) + step
    counts[tostring(id)] = count > 0 and count or nil
  end
end

-- Follows what an event does to the distractions in its session's scene.
function Watch:follow(stream, kind, body)
  local counts = self.scenes[stream]
  if kind == "scene" or kind == "end" or not counts then counts = {} end
  change(counts, body.gone or { body.distraction }, -1)
  change(counts, body.placed, 1)
  change(counts, body.placed_for_others, 1)
  self.scenes[stream] = next(counts) and counts
end

-- Returns the next stream to ask about, so that an idle player hears of withdrawals too.
function Watch:next_check(now)
  if #self.due == 0 and now >= self.check_at then
    self.check_at = now + self.options.withdrawal_interval
    for stream in pairs(self.scenes) do
      if stream.acknowledged > 1 then table.insert(self.due, stream) end
    end
  end
  return table.remove(self.due)
end

function Watch:release_notices()
  while self.notices[1] and self.notices[1].complete do
    self.report:call(self.options.on_notice, table.remove(self.notices, 1).notice)
  end
end

function Watch:note_phase(player_id, ack)
  if not self.options.on_notice or (ack.phase or "PHASE_UNSPECIFIED") == "PHASE_UNSPECIFIED" then
    return
  end
  -- To the game, a player in the holdout is never in recovery.
  local recovering = ack.phase == "PHASE_RECOVERING" and not ack.holdout or nil
  if recovering == self.recovering[player_id] then return end
  self.recovering[player_id] = recovering
  local notice = { kind = recovering and "began" or "ended", player_id = player_id }
  local held = { notice = notice, complete = recovering }
  table.insert(self.notices, held)
  if recovering then return self:release_notices() end
  self.questions:ask("getPlayer", { player_id = player_id }, {}, function(model)
    notice.favorite = not model.own and answers.player(model).favorite or nil
    held.complete = true
    self:release_notices()
  end)
end

function Watch:note(stream, ack)
  self:note_phase(stream.player_id, ack)
  local counts = self.scenes[stream] or {}
  for _, id in ipairs(list_of(ack.withdraw)) do
    if counts[id] then
      counts[id] = nil
      local withdrawal = { session = stream.session, player_id = stream.player_id, id = id }
      self.report:call(self.options.on_withdrawal, withdrawal)
    end
  end
  -- After a refusal, as for a deleted player, asking again would not help.
  if not next(counts) or ack.next_seq == 0 then self.scenes[stream] = nil end
  for _, id in ipairs(list_of(ack.unknownDistractions)) do
    self.report:problem("unknown", 0, "the game's definition has no distraction " .. tostring(id))
  end
end

return Watch
