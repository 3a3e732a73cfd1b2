-- Questions that have no answer yet. Each waits for its players' earlier events, or goes in the
-- call that carries the last of them, and gets exactly one answer.
local Outbox = require("playvane.outbox")
local answers = require("playvane.answers")
local json = require("playvane.json")

local Questions = {}
Questions.__index = Questions

-- Luanti makes eight calls at once, for all its mods.
local MAX_CALLS = 4
local MAX_BYTES_IN_A_CALL = 128 * 1024
local MAX_OPEN = 10000

function Questions.new(options, endpoint, report)
  return setmetatable({
    options = options,
    endpoint = endpoint,
    report = report,
    open = {},
    calls = {},
    call_count = 0,
  }, Questions)
end

-- `finish` gets the answer. After a failure, that has only `error` and `refused`.
function Questions:ask(list, fields, mark, finish)
  local text, cause = json.encode(fields)
  local question = {
    list = list,
    text = text,
    mark = mark,
    finish = finish,
    deadline = self.options.host.now() + self.options.answer_timeout,
  }
  if not text then return self:fail(question, cause, true) end
  if self.closed then return self:fail(question, "the client is closed") end
  if #self.open >= MAX_OPEN then return self:fail(question, "too many questions are waiting") end
  table.insert(self.open, question)
end

local function answer(question, result)
  if question.answered then return end
  question.answered = true
  question.finish(result)
end

function Questions:fail(question, message, refused)
  answer(question, { error = self.report:clean(message), refused = refused or false })
end

-- Adds to `lists` the questions that may go with `batch`, or alone if there is none. Returns them.
function Questions:take(lists, batch)
  local taken, bytes = {}, 0
  for _, question in ipairs(self.open) do
    if bytes > MAX_BYTES_IN_A_CALL then break end
    local free = not question.sent and not question.answered
    -- One that needs no events is not made to wait for their commit.
    local rides = batch and not Outbox.reached(question.mark)
    if free and (rides or not batch) and Outbox.reached(question.mark, batch) then
      lists[question.list] = lists[question.list] or {}
      table.insert(lists[question.list], question.text)
      question.sent, bytes = #lists[question.list], bytes + #question.text
      table.insert(taken, question)
    end
  end
  return taken
end

-- Gives the questions of a call their answers. Call it once the call's events are settled.
function Questions:settle(taken, outcome)
  for _, question in ipairs(taken) do
    local result = outcome.results and outcome.results[question.list][question.sent]
    if not Outbox.reached(question.mark) then
      -- The server has not seen the events, so ask again with them.
      question.sent = nil
    elseif not result then
      self:fail(question, outcome.failure)
    elseif result.error then
      self:fail(question, result.error.message, not result.error.retry)
    else
      answer(question, answers.convert(result))
    end
  end
end

-- `delay` is why events are waiting, if they are.
function Questions:step(now, delay)
  for poll, taken in pairs(self.calls) do
    local outcome = poll()
    if outcome then
      self.calls[poll], self.call_count = nil, self.call_count - 1
      self:settle(taken, outcome)
    end
  end

  local open = self.open
  self.open = {}
  for _, question in ipairs(open) do
    if now >= question.deadline then
      self:fail(question, "no answer came in time" .. (delay and ": " .. delay or ""))
    end
    if not question.answered then table.insert(self.open, question) end
  end

  if self.call_count == MAX_CALLS then return end
  local lists = {}
  local taken = self:take(lists)
  if #taken == 0 then return end
  self.calls[self.endpoint:start(lists, self.options.answer_timeout)] = taken
  self.call_count = self.call_count + 1
end

function Questions:close()
  self.closed = true
  for _, question in ipairs(self.open) do
    self:fail(question, "the client is closed")
  end
  self.open = {}
end

return Questions
