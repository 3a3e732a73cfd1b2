-- Playvane's client for Lua 5.1 and LuaJIT. See docs/build/lua.md.
--
--   local client = playvane.new({ host = host, game = "town" })
--   local session = client:start_session("p1")
--   session:action({ type = "talk" })
--   client:step() -- Once a frame.
--
-- Only `close` waits. Callbacks run only inside `step` and `close`.
local Endpoint = require("playvane.endpoint")
local Outbox = require("playvane.outbox")
local Questions = require("playvane.questions")
local RankingCache = require("playvane.ranking_cache")
local Report = require("playvane.report")
local Sender = require("playvane.sender")
local Session = require("playvane.session")
local Watch = require("playvane.watch")
local answers = require("playvane.answers")
local json = require("playvane.json")

local playvane = {}

local Client = {}
Client.__index = Client

-- Each option's type and default. Times are in seconds.
local OPTIONS = {
  host = { "table" },
  game = { "string" },
  url = { "string", "http://127.0.0.1:7471" },
  key = { "string", "" },
  allow_key_in_clear = { "boolean", false },
  max_queued_events = { "number", 100000 },
  max_queued_bytes = { "number", 16 * 1024 * 1024 },
  call_timeout = { "number", 10 },
  answer_timeout = { "number", 0.5 },
  min_backoff = { "number", 0.1 },
  max_backoff = { "number", 5 },
  withdrawal_interval = { "number", 5 },
  on_notice = { "function", false },
  on_withdrawal = { "function", false },
  on_problem = {
    "function",
    function(problem)
      print("playvane: " .. problem.kind .. ": " .. problem.message)
    end,
  },
}

local function read_options(given)
  for name in pairs(given) do
    if not OPTIONS[name] then error("playvane: there is no option `" .. name .. "`", 3) end
  end
  local options = {}
  for name, option in pairs(OPTIONS) do
    local value, kind = given[name], option[1]
    local valid = type(value) == kind and (kind ~= "number" or value > 0)
    if value == nil then
      value, valid = option[2], option[2] ~= nil
    end
    if not valid then
      kind = kind == "number" and "number above zero" or kind
      error(("playvane: `%s` must be a %s"):format(name, kind), 3)
    end
    options[name] = value
  end
  if not (options.host.post and options.host.now) then
    error("playvane: `host` must have the functions `post` and `now`", 3)
  end
  return options
end

local clients_made = 0

-- Returns text that no other client has had, to begin its sessions' ids. math.random plays no part,
-- since it gives the same numbers after each start, or whatever another mod has seeded it with.
local function unique_prefix(host)
  local bytes = host.random_bytes and host.random_bytes(12)
  if bytes then
    return (bytes:gsub(".", function(byte)
      return ("%02x"):format(byte:byte())
    end))
  end
  clients_made = clients_made + 1
  local address = tostring({}):match("%x+$")
  return ("%.0f-%.0f-%s-%d"):format(os.time(), host.now() * 1e6, address, clients_made)
end

local function seed_from(text)
  local seed = 0
  for i = 1, #text do
    seed = (seed * 31 + text:byte(i)) % 2147483646
  end
  return seed + 1
end

local function read_id(id)
  if type(id) == "number" and id % 1 == 0 and math.abs(id) < 2 ^ 53 then
    return ("%.0f"):format(id)
  end
  if type(id) ~= "string" then
    error("playvane: a player's id must be text, or a whole number below 2^53", 3)
  end
  return id
end

-- Raises an error if an option is wrong.
function playvane.new(given)
  local options = read_options(given)
  local report, endpoint = Report.new(options.on_problem), Endpoint.new(options)
  local outbox, questions = Outbox.new(options), Questions.new(options, endpoint, report)
  local watch, prefix = Watch.new(options, questions, report), unique_prefix(options.host)
  local client = setmetatable({
    _host = options.host,
    _report = report,
    _endpoint = endpoint,
    _outbox = outbox,
    _questions = questions,
    _watch = watch,
    _rankings = RankingCache.new(),
    _sender = Sender.new({
      options = options,
      endpoint = endpoint,
      outbox = outbox,
      questions = questions,
      watch = watch,
      report = report,
    }, seed_from(prefix)),
    _prefix = prefix,
    _sessions_made = 0,
    _flushes = {},
  }, Client)
  client:set_key(options.key)
  return client
end

-- `start` may have `labels` and `test_player`.
function Client:start_session(player_id, start)
  self._sessions_made = self._sessions_made + 1
  return Session.new(self, read_id(player_id), self._prefix .. "-" .. self._sessions_made, start)
end

-- Asks for a player's model, which has the fields of GetPlayerResponse.
function Client:get_player(player_id, callback)
  player_id = read_id(player_id)
  local mark = self._outbox:mark({ player_id })
  self._questions:ask("getPlayer", { player_id = player_id }, mark, function(result)
    self._report:call(callback, answers.player(result))
  end)
end

-- Says that a guest has become an account. It is queued and repeated like an event.
function Client:link(guest_id, player_id, callback)
  guest_id, player_id = read_id(guest_id), read_id(player_id)
  local text, cause = json.encode({ guest_id = guest_id, player_id = player_id })
  cause = self._closed and "the client is closed" or cause
  cause = cause or self._outbox:add_link(guest_id, player_id, { text = text, callback = callback })
  if cause then self._report:call(callback, { error = cause, refused = not text }) end
end

-- Replaces the key. Events that the old one held up are sent at once.
function Client:set_key(key)
  key = key and key:match("^%s*(.-)%s*$")
  self._endpoint.key = key ~= "" and key or nil
  if self._endpoint.key then self._report:hide(key) end
  self._sender:resume()
end

-- Returns counts of events: queued, accepted, duplicates, rejected, dropped and lost, and of
-- retries.
function Client:stats()
  local stats = answers.convert(self._report.stats)
  stats.queued = self._outbox.events
  return stats
end

-- Calls back with true once all that is now queued has been answered for, or with false after
-- `timeout` seconds.
function Client:flush(timeout, callback)
  local flush = { mark = self._outbox:mark(), deadline = self._host.now() + timeout }
  self._flushes[flush] = callback
end

-- Sends what is due, reads what has come, and runs callbacks. Call it once a frame.
function Client:step()
  local now = self._host.now()
  if not self._closed then
    self._sender:step(now)
    self._questions:step(now, self._sender.delay)
  end
  for flush, callback in pairs(self._flushes) do
    local flushed = Outbox.reached(flush.mark)
    if flushed or self._closed or now >= flush.deadline then
      self._flushes[flush] = nil
      self._report:call(callback, flushed)
    end
  end
  self._report:deliver()
end

-- Blocks until everything is delivered, for `timeout` seconds at most (default 2). Reports the rest
-- as dropped, and answers every open question. Returns whether nothing was left.
function Client:close(timeout)
  local outbox, deadline = self._outbox, self._host.now() + (timeout or 2)
  self._sender:resume()
  while outbox.events + outbox.links + #self._questions.open > 0 and self._host.now() < deadline do
    self:step()
    if self._host.sleep then self._host.sleep(0.001) end
  end

  self._closed = true
  self._questions:close()
  local events, links = outbox:clear()
  local cause = "the client closed before the server acknowledged it"
  if events > 0 then
    self._report:problem("dropped", events, "the client closed with events unacknowledged")
  end
  for _, link in ipairs(links) do
    self._report:call(link.callback, { error = cause, refused = false })
  end
  self:step()
  return events + #links == 0
end

return playvane
