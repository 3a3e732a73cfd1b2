-- The conformance suite's driver for the Lua client, over LuaSocket.
-- Usage: lua driver.lua URL GAME QUEUE_LIMIT
local playvane = require("playvane")
local socket = require("socket")

local function say(...)
  local words = {}
  for i = 1, select("#", ...) do
    local word = select(i, ...)
    words[i] = word == nil and "" or tostring(word)
  end
  io.stdout:write(table.concat(words, "\t"), "\n")
  io.stdout:flush()
end

local function split(text, separator)
  local words = {}
  for word in (text and text .. separator or ""):gmatch("(.-)" .. separator) do
    table.insert(words, word)
  end
  return words
end

local function ids_of(items)
  local ids = {}
  for i, item in ipairs(items) do
    ids[i] = item.id
  end
  return table.concat(ids, ",")
end

local client = playvane.new({
  host = require("playvane.luasocket"),
  url = arg[1],
  game = arg[2],
  max_queued_events = arg[3] ~= "0" and tonumber(arg[3]) or nil,
  min_backoff = 0.02,
  max_backoff = 0.2,
  call_timeout = 1,
  answer_timeout = 1,
  withdrawal_interval = 0.1,
  on_problem = function(problem)
    say("problem", problem.kind, problem.events, problem.message)
  end,
  on_notice = function(notice)
    if notice.kind == "began" then return say("notice", notice.player_id, "began") end
    say("notice", notice.player_id, "ended", notice.favorite)
  end,
  on_withdrawal = function(withdrawal)
    say("withdraw", withdrawal.player_id, withdrawal.id)
  end,
})

local sessions, commands = {}, {}

function commands.session(name, player_id)
  sessions[name] = client:start_session(player_id or "")
end

function commands.action(name, action_type, distraction, count)
  for _ = 1, tonumber(count) or 1 do
    sessions[name]:action({ type = action_type, distraction = distraction })
  end
end

function commands.scene(name, location, available, placed)
  sessions[name]:scene({
    location = location,
    available = split(available, ","),
    placed = split(placed, ","),
  })
end

function commands.metric(name, metric, value)
  value = ({ nan = 0 / 0, inf = math.huge })[value] or tonumber(value)
  sessions[name]:metric({ name = metric, value = value })
end

commands["end"] = function(name)
  sessions[name]:finish()
end

function commands.decide(question, name, location, available)
  local session = sessions[name]
  session:decide({ location = location, available = split(available, ",") }, function(decision)
    session:scene(decision:scene())
    say("decision", question, ids_of(decision.place), decision.error)
  end)
end

function commands.rank(question, name, count)
  sessions[name]:rank({ count = tonumber(count) }, function(ranking)
    say("ranking", question, ids_of(ranking.items), ranking.error)
  end)
end

function commands.player(question, player_id)
  client:get_player(player_id or "", function(model)
    say("player", question, model.favorite, model.action_count, model.error)
  end)
end

function commands.link(question, guest_id, player_id)
  client:link(guest_id or "", player_id or "", function(result)
    say("link", question, result.error)
  end)
end

function commands.key(key)
  client:set_key(key)
end

function commands.flush(question, milliseconds)
  client:flush(milliseconds / 1000, function(flushed)
    say("flushed", question, flushed)
  end)
end

function commands.stats(question)
  local s = client:stats()
  say("stats", question, s.queued, s.accepted, s.duplicates, s.rejected, s.dropped, s.lost)
end

-- Without a buffer, `select` sees every line that is waiting.
io.stdin:setvbuf("no")
local input = {
  getfd = function()
    return 0
  end,
}

while true do
  if socket.select({ input }, nil, 0.003)[1] then
    local line = io.stdin:read("*l")
    if not line then break end
    local words = split(line:gsub("<BAD>", "\240\159"), "\t")
    local count = #words
    for i = 1, count do
      if words[i] == "" then words[i] = nil end
    end
    commands[words[1]](unpack(words, 2, count))
  end
  client:step()
end
client:close(0.2)
