-- A host for programs that have LuaSocket, such as LÖVE's games. It has no TLS. Looking up a name
-- blocks, so give the server's address in numbers.
local socket = require("socket")

local host = { now = socket.gettime, sleep = socket.sleep }

function host.random_bytes(count)
  local source = io.open("/dev/urandom", "rb")
  if not source then return nil end
  local bytes = source:read(count)
  source:close()
  return bytes
end

-- Returns the status and body once `text` is a whole reply.
local function read_reply(text, closed)
  local status, head, body_at = text:match("^HTTP/1%.%d (%d%d%d)(.-)\r\n\r\n()")
  if not status then return nil end
  local length = tonumber(head:lower():match("\ncontent%-length: *(%d+)"))
  if length and #text - body_at + 1 >= length or not length and closed then
    return tonumber(status), text:sub(body_at)
  end
end

function host.post(request)
  local authority, path = request.url:match("^http://([^/]+)(.*)")
  if not authority then error("the LuaSocket host has no TLS, so it needs an http:// URL", 0) end
  local address = authority:match("^%[(.*)%]") or authority:match("^[^:]*")
  -- HTTP/1.0, so that the reply does not come in chunks.
  local message = table.concat({
    "POST " .. path .. " HTTP/1.0",
    "Host: " .. authority,
    "Content-Length: " .. #request.body,
    table.concat(request.headers, "\r\n"),
    "",
    request.body,
  }, "\r\n")

  local connection = assert(address:find(":") and socket.tcp6() or socket.tcp4())
  connection:settimeout(0)
  local _, failure = connection:connect(address, tonumber(authority:match(":(%d+)$")) or 80)
  local deadline, sent, received = host.now() + request.timeout, 0, ""

  local function advance()
    if failure and failure ~= "timeout" then return 0, failure end
    if sent < #message then
      local _, writable = socket.select(nil, { connection }, 0)
      if not writable[1] then return nil end
      local last, cause, partial = connection:send(message, sent + 1)
      if sent == 0 and cause and cause ~= "timeout" then return 0, cause end
      -- A proxy may refuse a call before it has read it all, so go on to read its reply.
      sent = last or partial
    end
    local all, cause, partial = connection:receive("*a")
    received = received .. (all or partial)
    local status, body = read_reply(received, cause ~= "timeout")
    if status or cause == "timeout" then return status, body end
    return 0, "the connection closed before a reply"
  end

  return function()
    local status, body = advance()
    if not status and host.now() >= deadline then
      status, body = 0, "no reply came in time"
    end
    if status then connection:close() end
    return status, status == 0 and authority .. ": " .. body or body
  end
end

return host
