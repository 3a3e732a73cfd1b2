-- JSON for Lua 5.1. The client brings its own because Luanti's write_json passes on broken UTF-8
-- and NaN, and its parse_json logs an error for every page that a proxy sends.
local json = {}

-- The server reads no deeper. It also stops a table that contains itself.
local MAX_DEPTH = 32

-- The sequences of more than one byte that RFC 3629 allows.
local SEQUENCES = {
  "^[\194-\223][\128-\191]",
  "^\224[\160-\191][\128-\191]",
  "^[\225-\236\238\239][\128-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]",
  "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]",
  "^\244[\128-\143][\128-\191][\128-\191]",
}

local function is_utf8(text)
  local at = text:find("[\128-\255]")
  while at do
    local last
    for _, sequence in ipairs(SEQUENCES) do
      last = last or select(2, text:find(sequence, at))
    end
    if not last then return false end
    at = text:find("[\128-\255]", last + 1)
  end
  return true
end

local function escape(character)
  return ("\\u%04x"):format(character:byte())
end

local function write(value, depth)
  local kind = type(value)
  if kind == "string" then
    if not is_utf8(value) then error("text is not valid UTF-8", 0) end
    return '"' .. value:gsub('[%z\1-\31"\\]', escape) .. '"'
  elseif kind == "number" then
    if value ~= value or math.abs(value) == math.huge then error("a number is not finite", 0) end
    -- Some locales write a decimal comma.
    return (("%.17g"):format(value):gsub(",", "."))
  elseif kind == "boolean" then
    return tostring(value)
  elseif kind ~= "table" then
    error("a " .. kind .. " cannot be sent", 0)
  end

  if depth == MAX_DEPTH then error("tables are nested too deeply", 0) end
  local parts, length = {}, #value
  for key, item in pairs(value) do
    if length == 0 and type(key) == "string" then
      parts[#parts + 1] = write(key) .. ":" .. write(item, depth + 1)
    else
      local next_item = value[#parts + 1]
      if next_item == nil then error("a table is neither a list nor keyed by text", 0) end
      parts[#parts + 1] = write(next_item, depth + 1)
    end
  end
  if length > 0 then return "[" .. table.concat(parts, ",") .. "]" end
  return "{" .. table.concat(parts, ",") .. "}"
end

-- Returns the text, or nil and the cause. An empty table is `{}`, which the server takes for a list
-- too.
function json.encode(value)
  local ok, result = pcall(write, value, 0)
  if ok then return result end
  return nil, result
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
ESCAPES['"'], ESCAPES["\\"], ESCAPES["/"] = '"', "\\", "/"

local function to_utf8(code)
  if code < 0x80 then return string.char(code) end
  local tail, room = "", 0x40
  repeat
    tail = string.char(0x80 + code % 0x40) .. tail
    code, room = math.floor(code / 0x40), room / 2
  until code < room
  return string.char(0x100 - 2 * room + code) .. tail
end

-- Each reader takes the position of a value, and returns the value and the position after it.
local function read_string(text, at)
  local parts = {}
  at = at + 1
  while true do
    local stop = assert(text:find('["\\]', at))
    parts[#parts + 1] = text:sub(at, stop - 1)
    if text:sub(stop, stop) == '"' then return table.concat(parts), stop + 1 end
    local digits = text:match("^u(%x%x%x%x)", stop + 1)
    if digits then
      local code = tonumber(digits, 16)
      at = stop + 6
      local low = text:match("^\\u([dD][c-fC-F]%x%x)", at)
      if low and code >= 0xD800 and code < 0xDC00 then
        code, at = 0x10000 + (code - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00, at + 6
      end
      parts[#parts + 1] = to_utf8(code)
    else
      parts[#parts + 1], at = assert(ESCAPES[text:sub(stop + 1, stop + 1)]), stop + 2
    end
  end
end

local function skip_space(text, at)
  at = text:find("[^ \t\r\n]", at) or #text + 1
  return text:sub(at, at), at
end

local function read(text, from, depth)
  local first, at = skip_space(text, from)
  if first == '"' then return read_string(text, at) end
  if first ~= "{" and first ~= "[" then
    local word = assert(text:match("^[%w.+-]+", at))
    if word == "null" then return nil, at + 4 end
    if word == "true" or word == "false" then return word == "true", at + #word end
    return assert(word:find("^-?%d[%d.eE+-]*$") and tonumber(word)), at + #word
  end

  assert(depth < MAX_DEPTH)
  local result, count, close = {}, 0, first == "{" and "}" or "]"
  local mark, after = skip_space(text, at + 1)
  while mark ~= close do
    count = count + 1
    local key = count
    if first == "{" then
      key, at = read(text, at + 1, depth + 1)
      mark, at = skip_space(text, at)
      assert(type(key) == "string" and mark == ":")
    end
    result[key], at = read(text, at + 1, depth + 1)
    mark, at = skip_space(text, at)
    assert(mark == "," or mark == close)
    after = at
  end
  return result, after + 1
end

-- Returns the value, or nil if the text is not JSON. `null` is read as nil.
function json.decode(text)
  local ok, value, at = pcall(read, text, 1, 0)
  if ok and skip_space(text, at) == "" then return value end
  return nil
end

return json
