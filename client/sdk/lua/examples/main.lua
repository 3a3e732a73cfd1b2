local playvane, host, town = require("playvane"), require("playvane.luasocket"), require("town")
local client = playvane.new({ host = host, url = arg[1], game = "town", on_notice = town.announce })
local session = client:start_session("lua-player")
function town.on_action(type, distraction)
  session:action({ type = type, distraction = distraction })
end
function town.on_room(room)
  session:decide({ available = room.available }, function(decision)
    session:scene(decision:scene())
    room.spawn(decision.place)
  end)
end
while town.frame() do
  client:step()
end
client:close()
