-- What the conformance suite cannot see: the client's own interface, over a host that the test
-- plays.
local json = require("playvane.json")
local playvane = require("playvane")

local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, value in pairs(a) do
    if not same(value, b[key]) then return false end
  end
  for key in pairs(b) do
    if a[key] == nil then return false end
  end
  return true
end

local function expect(actual, expected)
  if same(actual, expected) then return end
  error(
    ("got %s, expected %s"):format(json.encode(actual) or "nil", json.encode(expected) or "nil"),
    2
  )
end

local function expect_text(text, part)
  if not tostring(text):find(part, 1, true) then error(tostring(text) .. " lacks " .. part, 2) end
end

-- Returns a client, its calls and its problems. A call is answered by setting `status` and `reply`.
local function start(options)
  local calls, problems = {}, {}
  options = options or {}
  options.game = "town"
  options.host = {
    now = function()
      calls.time = (calls.time or 0) + 0.001
      return calls.time
    end,
    post = function(request)
      request.sent = json.decode(request.body)
      table.insert(calls, request)
      return function()
        return request.status, json.encode(request.reply)
      end
    end,
  }
  function options.on_problem(problem)
    table.insert(problems, problem)
  end
  return playvane.new(options), calls, problems
end

local function answer(client, call, reply, status)
  call.status, call.reply = status or 200, reply
  client:step()
end

local tests = {}

function tests.json_keeps_text_and_numbers()
  local value = { 'a"\\\0\n%s', "é€😀", 0.1, -2 ^ 53, 1e300, false, { k = { 1 } } }
  expect(json.decode(json.encode(value)), value)
  expect(
    json.decode([[ {"a" : ["\u00e9\u20ac\ud83d\ude00\/\n"], "b": null} ]]),
    { a = { "é€😀/\n" } }
  )
end

function tests.json_refuses_what_it_cannot_write()
  local loop = {}
  loop[1] = loop
  local bad =
    { "\255", "\192\128", "\237\160\128", "\244\144\128\128", "é\240\159", 0 / 0, -1 / 0 }
  for _, value in ipairs({ print, loop, { 1, k = 2 }, { [5] = 1 }, unpack(bad) }) do
    expect(json.encode({ value }), nil)
  end
end

function tests.json_refuses_what_is_not_json()
  local cases = { "", "<html>", "{", "[1,]", "[1 2]", '{"a"}', "{1:2}", '"a', "1 1", "nan", "0x1" }
  for _, text in ipairs({ ("["):rep(1e5), unpack(cases) }) do
    expect(json.decode(text), nil)
  end
end

-- Whatever one byte of a reply becomes, the client raises no error, and answers exactly once.
function tests.damaged_replies_break_nothing()
  local reply = '{"sessions":[{"nextSeq":"3","duplicates":1,"phase":"PHASE_RECOVERING",'
    .. '"withdraw":["a"],"rejected":[{"seq":"2","reason":"\\u00e9"}],"unknownDistractions":["b"]}],'
    .. '"decisions":[{"place":[{"id":"a","meantFor":["p"]}],"members":[{"playerId":"p"}]}]}'
  local pieces = { "", '"', "[", "]", "{", "}", ",", "0", "9", "-", "\\", "\255", "null", "1e999" }
  for at = 1, #reply do
    for _, piece in ipairs(pieces) do
      local time, answers = 0, 0
      local client = playvane.new({
        game = "town",
        on_notice = type,
        on_problem = type,
        host = {
          now = function()
            return time
          end,
          post = function()
            return function()
              return 200, reply:sub(1, at - 1) .. piece .. reply:sub(at + 1)
            end
          end,
        },
      })
      local session = client:start_session("p")
      session:scene({ placed = { "a" } })
      session:action({ type = "talk" })
      session:decide({}, function(decision)
        decision:scene()
        answers = answers + 1
      end)
      for _ = 1, 4 do
        client:step()
        time = time + 0.3
      end
      local stats = client:stats()
      expect(
        { answers, stats.queued + stats.accepted + stats.duplicates + stats.rejected },
        { 1, 2 }
      )
    end
  end
end

function tests.ids_and_jitter_leave_math_random_alone()
  math.randomseed(1)
  local first, seen = math.random(), {}
  for _ = 1, 100 do
    math.randomseed(1)
    local client, calls = start()
    local session = client:start_session("p")
    expect(seen[session.id], nil)
    seen[session.id] = true
    session:finish()
    client:step()
    answer(client, calls[1], {}, 503)
    expect(math.random(), first)
  end
end

function tests.events_are_copied_and_take_play_time_only_if_given()
  local client, calls = start()
  local session = client:start_session(17, { labels = { build = "7" }, test_player = true })
  local action = { type = "dig", play_time_ms = 1500 }
  session:action(action)
  action.type = "changed"
  session:offer({ gone = { "a" } })
  session:plot({ id = "key" })
  client:step()
  expect(calls[1].sent.sessions[1].playerId, "17")
  expect(calls[1].sent.sessions[1].events, {
    { start = { labels = { build = "7" }, test_player = true } },
    { action = { type = "dig" }, play_time_ms = 1500 },
    { offer = { gone = { "a" } } },
    { plot = { id = "key" } },
  })
end

function tests.each_member_of_a_party_gets_their_own_scene()
  local client, calls = start()
  local decision
  client:start_session("friend"):action({ type = "talk" })
  local question = { party = { "friend" }, content = { "feud" }, rank_token = "r" }
  client:start_session("p"):decide(question, function(given)
    decision = given
  end)
  client:step()
  expect(
    { #calls, calls[1].sent.decide[1].party, calls[1].sent.decide[1].rank_token },
    { 1, { "friend" } }
  )
  answer(client, calls[1], {
    sessions = { { nextSeq = "2" } },
    decisions = {
      {
        place = { { id = "a", meantFor = { "p" } }, { id = "b", meantFor = { "friend" } } },
        members = { { playerId = "p", token = "t1" }, { playerId = "friend", token = "t2" } },
      },
    },
  })
  decision:mark_failed("b")
  local own, other = decision:scene(), decision:scene("friend")
  expect({ own.placed, own.placed_for_others, own.failed }, { { "a" }, {}, {} })
  expect({ other.placed, other.placed_for_others, other.failed }, { {}, { "a" }, { "b" } })
  expect({ own.decision_token, other.decision_token, own.rank_token }, { "t1", "t2", "r" })
end

function tests.the_games_names_keep_their_spelling()
  local client, calls = start()
  local model
  client:get_player("p", function(given)
    model = given
  end)
  client:step()
  answer(client, calls[1], { players = { { preferences = { openDoor = 1 }, actionCount = "4" } } })
  expect(model, { preferences = { openDoor = 1 }, action_count = 4 })
end

function tests.a_callback_that_fails_breaks_nothing()
  local client, calls, problems = start()
  local answered
  client:get_player("p", function()
    error("oops")
  end)
  client:get_player("q", function()
    answered = true
  end)
  client:step()
  answer(client, calls[1], { players = { {}, {} } })
  expect({ answered, #problems, problems[1].kind }, { true, 1, "callback" })
  expect_text(problems[1].message, "oops")
end

function tests.a_key_goes_in_clear_only_to_loopback()
  for url, allowed in pairs({
    ["http://127.9.0.1:1"] = true,
    ["http://LOCALHOST"] = true,
    ["http://[::1]:1/path/"] = true,
    ["https://playvane.example"] = true,
    ["http://playvane.example"] = false,
    ["http://127.0.0.1.example"] = false,
    ["http://127.0.0.256"] = false,
    ["http://localhost.example:1"] = false,
  }) do
    for _, waived in ipairs({ false, true }) do
      local client, calls, problems = start({ url = url, key = "k3y", allow_key_in_clear = waived })
      client:start_session("p"):finish()
      client:step()
      client:step()
      expect({ url, #calls, #problems }, (allowed or waived) and { url, 1, 0 } or { url, 0, 1 })
    end
  end
end

function tests.a_key_reaches_no_message_and_no_second_header()
  local client, calls, problems = start({ key = "old-key%" })
  client:start_session("p"):finish()
  client:step()
  client:set_key("new\r\nX: y")
  answer(client, calls[1], { message = "not old-key%" }, 401)
  expect(problems[1].message, "access refused: not [key] (HTTP 401)")
  client:close(1)
  expect(#calls, 1)
end

function tests.close_reports_what_is_left_and_answers_everything()
  local client, _, problems = start({ answer_timeout = 60 })
  local session, errors = client:start_session("p"), {}
  local function note(result)
    table.insert(errors, result == false or result.error ~= nil)
  end
  session:action({ type = "talk" })
  session:finish()
  session:manage_story({}, note)
  client:link("p", "account", note)
  client:flush(60, note)
  expect(client:close(0.1), false)
  expect(errors, { true, true, true })
  expect({ problems[1].kind, problems[1].events, client:stats().queued }, { "dropped", 2, 0 })
  expect(session:finish(), false)
end

function tests.mistakes_are_named()
  expect_text(select(2, pcall(start, { timeout = 1 })), "no option `timeout`")
  expect_text(select(2, pcall(start, { min_backoff = 0 })), "`min_backoff` must be a number above")
  expect_text(select(2, pcall(start, { url = "127.0.0.1:7471" })), "`url` must be like")
  expect_text(select(2, pcall(start, { url = "http://localhost:1@a.example" })), "`url` must be")
  local session = start():start_session("p")
  expect_text(select(2, pcall(session.rank, session, { cuont = 1 })), "`cuont`")
end

local failures = 0
for name, test in pairs(tests) do
  local ok, cause = pcall(test)
  print(ok and "ok    " .. name or "FAIL  " .. name .. ": " .. tostring(cause))
  failures = failures + (ok and 0 or 1)
end
os.exit(failures)
