-- One player's stretch of play. Make one with `client:start_session`.
--
-- An event is a table with the fields of its message in event.proto, and may have `play_time_ms`.
-- It is copied at once. Tracking returns false if the event was dropped, and a problem then says
-- why.
local answers = require("playvane.answers")
local json = require("playvane.json")

local Session = {}
Session.__index = Session

local function track(session, kind, fields)
  if type(fields) ~= "table" then error("playvane: an event must be a table", 3) end
  local client, stream, body = session._client, session._stream, {}
  for name, value in pairs(fields) do
    body[name] = value
  end
  body.play_time_ms = nil
  local seq = stream.next_seq
  stream.next_seq = seq + 1

  local text, cause = json.encode({ [kind] = body, play_time_ms = fields.play_time_ms })
  cause = client._closed and "the client is closed" or stream.fault or cause
  cause = cause or client._outbox:add_event(stream, seq, text)
  if cause then client._report:problem("dropped", 1, cause) end
  -- The scene changes in the game whether or not the server hears of it.
  client._watch:follow(stream, kind, body)
  return not cause
end

function Session.new(client, player_id, id, start)
  local ids, fault = json.encode({ playerId = player_id, sessionId = id })
  local session = setmetatable({ player_id = player_id, id = id, _client = client }, Session)
  session._stream = {
    session = session,
    player_id = player_id,
    ids = ids and ids:sub(2, -2),
    fault = fault and "in the player's id, " .. fault,
    next_seq = 1,
    -- The number that the server expects next.
    acknowledged = 1,
  }
  if start and next(start) then track(session, "start", start) end
  return session
end

for _, kind in ipairs({ "action", "scene", "offer", "metric", "plot" }) do
  Session[kind] = function(self, fields)
    return (track(self, kind, fields))
  end
end

-- Ends the session. Later events in it are rejected.
function Session:finish()
  return (track(self, "end", {}))
end

-- Returns a copy of the question, which the game may then reuse. The server would fail the whole
-- call for a field that it does not know.
local function read_question(session, question, known)
  for name in pairs(question) do
    if not known:find(" " .. tostring(name) .. " ", 1, true) then
      error(("playvane: the question has `%s`, which is none of:%s"):format(name, known), 3)
    end
  end
  local asked = answers.convert(question)
  asked.player_id, asked.session_id = session.player_id, session.id
  return asked
end

local function ask(session, list, fields, finish)
  local client = session._client
  local party = type(fields.party) == "table" and fields.party or {}
  local mark = client._outbox:mark({ session.player_id, unpack(party) })
  client._questions:ask(list, fields, mark, finish)
end

-- Asks which distractions to place. `question` has the fields of DecideRequest, or is a ranking's
-- scene. The decision has `place`, `mark_failed(id)` and `scene(player_id)`.
function Session:decide(question, callback)
  local known = " location available candidates party content explain rank_token "
  local asked = read_question(self, question, known)
  local fields = answers.convert(asked)
  fields.rank_token = nil
  ask(self, "decide", fields, function(result)
    self._client._report:call(callback, answers.decision(result, asked))
  end)
end

-- Asks which content to show. `question` has the fields of RankRequest. The ranking has `items` and
-- `scene()`. In an outage it has an `error`, and the items of the last like ranking.
function Session:rank(question, callback)
  local asked =
    read_question(self, question, " count pool candidates location available party explain ")
  local rankings = self._client._rankings
  ask(self, "rank", asked, function(result)
    if not result.error then
      rankings:put(asked, result.items or {})
    elseif not result.refused then
      result.items = rankings:find(asked)
    end
    self._client._report:call(callback, answers.ranking(result, asked))
  end)
end

-- Asks what the drama manager would do. `question` may have `restart`.
function Session:manage_story(question, callback)
  local fields = read_question(self, question, " restart ")
  fields.session_id = nil
  ask(self, "manageStory", fields, function(result)
    self._client._report:call(callback, result)
  end)
end

return Session
