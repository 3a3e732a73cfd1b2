local playvane, host, town = require("playvane"), require("playvane.luasocket"), require("town")
local client = playvane.new({ host = host, url = arg[1], game = "town", on_notice = town.announce })
local session = client:start_session("lua-player")
function town.on_room(room)
  session:decide({ available = room.available }, function(decision)
    session:scene(decision:scene())
    for _, action in ipairs(room.play(decision.place)) do
      session:action(action)
    end
  end)
end
while town.frame() do
  client:step()
end
client:close()
