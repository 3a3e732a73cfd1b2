-- Makes calls to Step through the host's HTTP, and tells a reply from whatever a proxy sent.
local json = require("playvane.json")

local Endpoint = {}
Endpoint.__index = Endpoint

-- Each list of a request, and the list that answers it.
local REPLY_LISTS = {
  sessions = "sessions",
  decide = "decisions",
  rank = "rankings",
  getPlayer = "players",
  manageStory = "stories",
  link = "links",
}

local function is_loopback(authority)
  local name = authority:lower():gsub(":%d+$", "")
  if name == "localhost" or name == "[::1]" then return true end
  local parts = { name:match("^127%.(%d+)%.(%d+)%.(%d+)$") }
  for _, part in ipairs(parts) do
    -- Anything else would be looked up as a name.
    if tonumber(part) > 255 or part:find("^0.") then return false end
  end
  return #parts == 3
end

function Endpoint.new(options)
  local scheme, authority, path = options.url:match("^(https?)://([^/]+)(.-)/*$")
  if not scheme or options.url:find("[%s%c@?#\\]") then
    error("playvane: `url` must be like http://127.0.0.1:7471, with no user or query", 0)
  end
  local game = json.encode(options.game)
  if not game then error("playvane: `game` is not valid UTF-8", 0) end
  return setmetatable({
    host = options.host,
    url = scheme .. "://" .. authority .. path .. "/playvane.v1.GameService/Step",
    game = game,
    may_send_key = scheme == "https" or is_loopback(authority) or options.allow_key_in_clear,
  }, Endpoint)
end

function Endpoint:post(body, timeout)
  local headers = { "Content-Type: application/json" }
  if self.key then
    if self.key:find("[^!-~]") then error("the key has a space or a character beyond ASCII", 0) end
    if not self.may_send_key then
      error("a key goes in clear only to loopback: use https, or set allow_key_in_clear", 0)
    end
    headers[2] = "Authorization: Bearer " .. self.key
  end
  return self.host.post({ url = self.url, headers = headers, body = body, timeout = timeout })
end

local function describe_refusal(status, reply)
  local message = "HTTP " .. tostring(status)
  if type(reply.message) == "string" then message = reply.message .. " (" .. message .. ")" end
  if status == 401 or status == 403 then return "access refused: " .. message end
  return message
end

local function read_reply(status, body, lists)
  if status == 0 then return { failure = tostring(body) } end
  local reply = json.decode(body)
  if type(reply) ~= "table" then reply = {} end
  if status ~= 200 then
    return { failure = describe_refusal(status, reply), too_large = status == 413 or status == 400 }
  end
  local results = {}
  for name, parts in pairs(lists) do
    local list = reply[REPLY_LISTS[name]]
    local fits = type(list) == "table" and #list == #parts
    for i = 1, #parts do
      local result = fits and list[i]
      fits = type(result) == "table" and (result.error == nil or type(result.error) == "table")
    end
    if not fits then return { failure = Endpoint.GARBLED } end
    results[name] = list
  end
  return { results = results }
end

Endpoint.GARBLED = "the reply does not answer the call, so it may be a proxy's"

-- Starts a call. `lists` has the JSON of each part, under the names of the request's lists. Returns
-- a function that gives nil until the call is over, and then `{results}` under the same names, or
-- `{failure, too_large}`.
function Endpoint:start(lists, timeout)
  local fields = { '{"game":' .. self.game }
  for name, parts in pairs(lists) do
    table.insert(fields, '"' .. name .. '":[' .. table.concat(parts, ",") .. "]")
  end
  local started, poll = pcall(self.post, self, table.concat(fields, ",") .. "}", timeout)
  return function()
    if not started then return { failure = tostring(poll) } end
    local ok, status, body = pcall(poll)
    if not ok then return { failure = tostring(status) } end
    if status == 0 and self.url:find(":7470/", 1, true) then
      body = tostring(body) .. " (7470 is the port for gRPC, and 7471 for HTTP)"
    end
    return status and read_reply(status, body, lists)
  end
end

return Endpoint
