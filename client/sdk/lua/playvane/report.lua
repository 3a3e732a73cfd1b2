-- What the game is told: its callbacks, problems and counts. Callbacks are only listed here, and
-- run when the client's state is whole again, so they may call the client or raise an error.
local Report = {}
Report.__index = Report

-- Keeps memory bounded in a game that seldom calls `step`.
local MAX_PROBLEMS = 100

function Report.new(on_problem)
  return setmetatable({
    stats = { accepted = 0, duplicates = 0, rejected = 0, dropped = 0, lost = 0, retries = 0 },
    on_problem = on_problem,
    problems = {},
    calls = {},
    secrets = {},
  }, Report)
end

-- Keeps `secret` out of all later messages, even if a proxy echoes it.
function Report:hide(secret)
  self.secrets[secret:gsub("%p", "%%%0")] = true
end

-- Returns the message on one line, without secrets.
function Report:clean(message)
  message = tostring(message)
  for pattern in pairs(self.secrets) do
    message = message:gsub(pattern, "[key]")
  end
  return (message:gsub("[%z\1-\31]+", " "))
end

function Report:count(name, amount)
  self.stats[name] = self.stats[name] + amount
end

-- Problems with one cause are added together until they are delivered.
function Report:problem(kind, events, message)
  if kind == "retrying" then self:count("retries", 1) end
  if self.stats[kind] then self:count(kind, events) end
  message = self:clean(message)
  for _, listed in ipairs(self.problems) do
    if listed.kind == kind and listed.message == message then
      listed.events = listed.events + events
      return
    end
  end
  if #self.problems < MAX_PROBLEMS then
    table.insert(self.problems, { kind = kind, events = events, message = message })
  end
end

function Report:call(callback, argument)
  if callback then table.insert(self.calls, { callback, argument }) end
end

function Report:deliver()
  local calls = self.calls
  self.calls = {}
  for _, call in ipairs(calls) do
    local ok, cause = pcall(call[1], call[2])
    if not ok then self:problem("callback", 0, "a callback failed: " .. tostring(cause)) end
  end
  local problems = self.problems
  self.problems = {}
  for _, problem in ipairs(problems) do
    pcall(self.on_problem, problem)
  end
end

return Report
