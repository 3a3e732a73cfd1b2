-- The world of main.lua. A player tires of talking and wants to read, which no room offers. The
-- game's definition is client/sdk/examples/town.json.
local socket = require("socket")

local town = {}

local ROOMS_FOR_EACH_TASTE = 40

-- What the player does in a room that has these distractions.
local function actions_among(distractions, wants)
  local actions = {}
  for _, distraction in ipairs(distractions) do
    print("placed " .. distraction.id)
    if distraction.type == wants then
      table.insert(actions, { type = wants, distraction = distraction.id })
    end
  end
  for _ = 1, wants == "talk" and 3 or 0 do
    table.insert(actions, { type = "talk" })
  end
  table.insert(actions, { type = "move" })
  return actions
end

local function play_room(wants)
  local played = false
  town.on_room({
    available = { "look", "talk", "move" },
    play = function(distractions)
      played = true
      return actions_among(distractions, wants)
    end,
  })
  while not played do
    coroutine.yield()
  end
end

local player = coroutine.create(function()
  for _, wants in ipairs({ "talk", "read" }) do
    for _ = 1, ROOMS_FOR_EACH_TASTE do
      play_room(wants)
    end
  end
end)

-- Plays one frame. Returns false when the game is over.
function town.frame()
  socket.sleep(0.002)
  assert(coroutine.resume(player))
  return coroutine.status(player) ~= "dead"
end

function town.announce(notice)
  print("recovery " .. notice.kind .. (notice.favorite and ": " .. notice.favorite or ""))
end

return town
