-- The world of main.lua. A player tires of talking and wants to read, which no room offers. The game's
-- definition is client/sdk/examples/town.json.
local socket = require("socket")

local town = {}

local ROOMS_FOR_EACH_TASTE = 40

local function play_room(wants)
  local spawned
  town.on_room({
    available = { "look", "talk", "move" },
    spawn = function(distractions)
      spawned = distractions
    end,
  })
  while not spawned do
    coroutine.yield()
  end
  for _, distraction in ipairs(spawned) do
    print("placed " .. distraction.id)
    if distraction.type == wants then town.on_action(wants, distraction.id) end
  end
  for _ = 1, wants == "talk" and 3 or 0 do
    town.on_action("talk")
  end
  town.on_action("move")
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
