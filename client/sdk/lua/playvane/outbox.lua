-- The events and links that the server has not acknowledged. Each player has a lane, which keeps
-- their order, so a player whom the server cannot serve holds up nobody else.
--
-- A lane holds items at the positions `first` to `last`. An item is an event `{stream, seq, text}`,
-- or a link `{lanes, text, callback}`, which stands in the lanes of both its ids. A stream is what
-- the client knows of a session.
local Outbox = {}
Outbox.__index = Outbox

local MAX_EVENT_BYTES = 256 * 1024
-- An entry's JSON, besides its ids and events.
local ENTRY_BYTES = 64
-- Links have this room beyond the limit on events, since a lost one splits a player in two.
local LINK_ROOM = 1000

function Outbox.new(options)
  return setmetatable({
    options = options,
    lanes = {},
    -- The lanes that have items, in the order in which they are served.
    turns = {},
    events = 0,
    links = 0,
    bytes = 0,
  }, Outbox)
end

function Outbox:push(player_id, item)
  local lane = self.lanes[player_id]
  if not lane then
    lane = { player_id = player_id, first = 1, last = 0, failures = 0, resume_at = -math.huge }
    self.lanes[player_id] = lane
    table.insert(self.turns, lane)
  end
  lane.last = lane.last + 1
  lane[lane.last] = item
  return lane
end

local function pop(lane)
  lane[lane.first], lane.first = nil, lane.first + 1
end

-- Queues an event, or returns the reason why not.
function Outbox:add_event(stream, seq, text)
  if #text > MAX_EVENT_BYTES then return "an event is over 256 KiB" end
  if
    self.events >= self.options.max_queued_events
    or self.bytes + #text > self.options.max_queued_bytes
  then
    return "the queue is full"
  end
  self.events, self.bytes = self.events + 1, self.bytes + #text
  self:push(stream.player_id, { stream = stream, seq = seq, text = text })
end

-- Queues a link, or returns the reason why not.
function Outbox:add_link(guest_id, player_id, link)
  if self.links >= LINK_ROOM then return "too many links are waiting" end
  self.links = self.links + 1
  link.lanes = { self:push(guest_id, link) }
  if player_id ~= guest_id then link.lanes[2] = self:push(player_id, link) end
end

-- Returns a mark of all that these players have queued, or that everyone has.
function Outbox:mark(player_ids)
  local mark = {}
  for _, lane in ipairs(player_ids and {} or self.turns) do
    mark[lane] = lane.last
  end
  for _, player_id in ipairs(player_ids or {}) do
    local lane = self.lanes[player_id]
    if lane then mark[lane] = lane.last end
  end
  return mark
end

-- Whether all that was marked has left the queue, or is in `batch`.
function Outbox.reached(mark, batch)
  for lane, position in pairs(mark) do
    if (batch and batch.carried[lane] or lane.first - 1) < position then return false end
  end
  return true
end

-- Adds an entry with no events yet to `batch`.
function Outbox.open_entry(batch, stream, first_seq, lane)
  local entry = { stream = stream, first_seq = first_seq, lane = lane, texts = {} }
  table.insert(batch.entries, entry)
  batch.bytes = batch.bytes + #stream.ids + ENTRY_BYTES
  return entry
end

local function take_link(batch, lane)
  local link = lane[lane.first]
  for _, other in ipairs(link.lanes) do
    if other[other.first] ~= link then return end
  end
  if lane ~= link.lanes[1] then return end
  table.insert(batch.links, link)
  batch.bytes = batch.bytes + #link.text
end

local function take_events(batch, lane, max_bytes)
  local entry
  local expected = {}
  for position = lane.first, lane.last do
    local event = lane[position]
    local stream = event.stream
    if not stream or (batch.bytes > 0 and batch.bytes + #event.text > max_bytes) then return end
    -- Declaring a gap behind events that may yet be refused would declare those lost too.
    if expected[stream] and expected[stream] ~= event.seq then return end
    if not entry or entry.stream ~= stream then
      entry = Outbox.open_entry(batch, stream, event.seq, lane)
      entry.gap_lost = not expected[stream] and event.seq > stream.acknowledged
    end
    table.insert(entry.texts, event.text)
    expected[stream] = event.seq + 1
    batch.carried[lane] = position
    batch.events, batch.bytes = batch.events + 1, batch.bytes + #event.text + 1
  end
end

-- Returns what to send next: about `max_bytes`, and at least one item if any may go. They stay
-- queued.
function Outbox:next_batch(max_bytes, now)
  local batch = { entries = {}, links = {}, carried = {}, events = 0, bytes = 0 }
  local turns, served = {}, {}
  for _, lane in ipairs(self.turns) do
    local before = batch.bytes
    if lane.first > lane.last then
      self.lanes[lane.player_id] = nil
    else
      if now >= lane.resume_at and before < max_bytes then
        local take = lane[lane.first].stream and take_events or take_link
        take(batch, lane, max_bytes)
      end
      table.insert(batch.bytes > before and served or turns, lane)
    end
  end
  for _, lane in ipairs(served) do
    table.insert(turns, lane)
  end
  self.turns = turns
  return batch
end

function Outbox:remove_events(lane, count)
  for _ = 1, count do
    self.events, self.bytes = self.events - 1, self.bytes - #lane[lane.first].text
    pop(lane)
  end
end

function Outbox:remove_link(link)
  self.links = self.links - 1
  for _, lane in ipairs(link.lanes) do
    pop(lane)
  end
end

-- Empties the queue. Returns the number of events, and the links.
function Outbox:clear()
  local events, links = self.events, {}
  for _, lane in ipairs(self.turns) do
    for position = lane.first, lane.last do
      local item = lane[position]
      if item.lanes and item.lanes[1] == lane then table.insert(links, item) end
    end
  end
  self.lanes, self.turns, self.events, self.links, self.bytes = {}, {}, 0, 0, 0
  return events, links
end

return Outbox
