-- Follows each player from joining to leaving: their session, its play time and its scenes.
local connection, distractions, activity = ...

local visits = {}

-- A scene ends when the player is this far from where it began, if it has lasted the shorter time,
-- and in any case after the longer.
local SCENE_NODES, SHORT_SCENE_SECONDS, LONG_SCENE_SECONDS = 32, 20, 90
-- Walking this far is one `move`.
local MOVE_NODES = 8
local UNDERGROUND_BELOW = -16

local Visit = {}
Visit.__index = Visit

local by_name = {}

-- Returns nil if the mod cannot work.
function visits.of(player)
  return by_name[player:get_player_name()]
end

-- With play time, a minute of crafting weighs as much as a minute of digging, which has far more
-- actions.
function Visit:act(action)
  action.play_time_ms = math.floor(self.seconds * 1000)
  self.session:action(action)
  self.idle = false
  -- A distraction or a gift does not show that its type was at hand.
  if not action.distraction and not action.content then self.recent[action.type] = true end
  if action.type ~= "move" then self.moved_from = self.player:get_pos() end
end

-- Removes those of the scene's distractions that `is_gone`. They do not count as ignored.
function Visit:withdraw(is_gone)
  local gone = {}
  for distraction in pairs(self.placed) do
    if is_gone(distraction) then
      self.placed[distraction] = nil
      distractions.remove(distraction)
      table.insert(gone, distraction.id)
    end
  end
  if #gone > 0 then self.session:offer({ gone = gone }) end
end

-- Clears away what the player has ignored, and begins a scene, which the caller then reports.
function Visit:begin_scene()
  for distraction in pairs(self.placed) do
    distractions.remove(distraction)
  end
  self.placed, self.recent, self.idle = {}, {}, true
  self.scene = { began_at = self.seconds, pos = self.player:get_pos() }
end

local function all()
  return true
end

-- Begins and reports a scene that cuts the present one short.
function Visit:interrupt_with(scene)
  local recent = self.recent
  self:withdraw(all)
  self:begin_scene()
  self.recent = recent
  self.session:scene(scene)
end

-- Ends the scene with `action`. The next step begins another.
function Visit:end_scene_with(action)
  self:act(action)
  self.scene = nil
end

function Visit:ask_for_scene()
  local scene = self.scene
  local question = {
    location = self.player:get_pos().y < UNDERGROUND_BELOW and "underground" or "surface",
    available = activity.available(self.player, self.recent),
    candidates = distractions.ids,
  }
  self.asking = true
  self.session:decide(question, function(decision)
    self.asking = false
    if self.ended or self.scene ~= scene then return end
    self:begin_scene()
    for _, wanted in ipairs(decision.place) do
      local distraction = distractions.place(wanted.id, self.player, function(used)
        self.placed[used] = nil
        self:act({ type = used.type, distraction = used.id })
      end)
      if distraction then
        self.placed[distraction] = true
      else
        decision:mark_failed(wanted.id)
      end
    end
    self.session:scene(decision:scene())
  end)
end

function Visit:is_scene_over(pos)
  if not self.scene then return true end
  -- Someone who is away from the keyboard has refused nothing.
  if self.idle then return false end
  local lasted = self.seconds - self.scene.began_at
  return lasted >= LONG_SCENE_SECONDS
    or (lasted >= SHORT_SCENE_SECONDS and vector.distance(pos, self.scene.pos) >= SCENE_NODES)
end

function Visit:step(seconds)
  self.seconds = self.seconds + seconds
  local pos = self.player:get_pos()
  if vector.distance(pos, self.moved_from) >= MOVE_NODES then
    self.moved_from = pos
    self:act({ type = "move" })
  end
  if next(self.placed) then self:withdraw(distractions.is_lost) end
  if not self.asking and self:is_scene_over(pos) then self:ask_for_scene() end
end

local function end_visit(name)
  local visit = by_name[name]
  if not visit then return end
  by_name[name], visit.ended = nil, true
  visit:withdraw(all)
  visit.session:finish()
end

function visits.end_all()
  for name in pairs(by_name) do
    end_visit(name)
  end
end

if not connection.client then return visits end

core.register_on_joinplayer(function(player)
  local name = player:get_player_name()
  by_name[name] = setmetatable({
    player = player,
    session = connection.client:start_session(name),
    -- Counted from the server's steps, which stand still while a single player's game is paused.
    seconds = 0,
    moved_from = player:get_pos(),
    placed = {},
    recent = {},
  }, Visit)
end)

core.register_on_leaveplayer(function(player)
  end_visit(player:get_player_name())
end)

core.register_globalstep(function(seconds)
  for _, visit in pairs(by_name) do
    visit:step(seconds)
  end
end)

activity.watch(function(player, action_type)
  local visit = visits.of(player)
  if visit then visit:act({ type = action_type }) end
end)

function connection.on_withdrawal(withdrawal)
  local visit = by_name[withdrawal.player_id]
  if not visit then return end
  visit:withdraw(function(distraction)
    return distraction.id == withdrawal.id
  end)
end

return visits
