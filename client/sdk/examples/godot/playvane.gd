# One player's session, for Godot 3. Add it to the tree. It follows docs/build/http.md.
extends Node

signal problem(message)
signal _decided(decision)

const MAX_QUEUED = 10000
const MAX_BATCH = 1024
const ANSWER_SECONDS = 0.5

var _url: String
var _game: String
var _ids: Dictionary
var _headers = ["Content-Type: application/json"]
var _http = HTTPRequest.new()
var _queue = []  # The events that are not acknowledged, oldest first, each with its number.
var _sent = 0  # How many of them the open call holds.
var _last_seq = 0
var _expected_seq = 1  # What the server expects next.
var _batch = MAX_BATCH
var _pause = 0.0
var _wait = 0.0
var _question = null
var _question_sent = false
var _question_time = 0.0
var _busy = false


# Give a key only with https, or a server on this machine.
func _init(server: String, game: String, player_id: String, key := ""):
	_url = server + "/playvane.v1.GameService/Step"
	_game = game
	_ids = {"playerId": player_id, "sessionId": Crypto.new().generate_random_bytes(16).hex_encode()}
	if key:
		_headers.append("Authorization: Bearer " + key)
	_http.timeout = 10
	_http.max_redirects = 0
	_http.connect("request_completed", self, "_on_reply")
	add_child(_http)


# Queues an event, such as {"action": {"type": "talk"}}.
func track(event: Dictionary) -> void:
	_last_seq += 1
	if _queue.size() < MAX_QUEUED:
		_queue.append({"seq": _last_seq, "event": event})
	else:
		emit_signal("problem", "the queue is full, so an event was dropped")


# Asks what to place, and tracks the scene with all of it. Yield on "completed" for the list, and ask one at a time.
func enter(location: String, available: Array) -> Array:
	_question = _ids.duplicate()
	_question.location = location
	_question.available = available
	_question_sent = false
	_question_time = ANSWER_SECONDS
	var decision = yield(self, "_decided")
	var scene = {"location": location, "available": available, "placed": []}
	scene.decisionToken = decision.get("token")
	scene.decisionTimedOut = decision.has("error")
	for distraction in decision.get("place", []):
		scene.placed.append(distraction.id)
	track({"scene": scene})
	return decision.get("place", [])


func is_flushed() -> bool:
	return _queue.empty()


func _process(delta):
	_wait -= delta
	_question_time -= delta
	if _question and _question_time < 0:
		_answer({"error": "no answer came in time"})
	if not _busy and (_wait <= 0 or (_question and _pause == 0)) and (_queue or _question):
		_send()


func _send():
	var entry = _ids.duplicate()
	entry.firstSeq = _queue[0].seq if _queue else _expected_seq
	entry.gapLost = entry.firstSeq > _expected_seq
	entry.events = []
	_sent = 0
	while _sent < min(_batch, _queue.size()) and _queue[_sent].seq == entry.firstSeq + _sent:
		entry.events.append(_queue[_sent].event)
		_sent += 1
	# A question goes with the last of the events that it must see.
	_question_sent = _question != null and _sent == _queue.size()
	var step = {"game": _game, "sessions": [entry] if _sent else [], "decide": [_question] if _question_sent else []}
	_busy = _http.request(_url, _headers, true, HTTPClient.METHOD_POST, to_json(step)) == OK
	if not _busy:
		_back_off("cannot call " + _url)


func _on_reply(result, status, _reply_headers, body):
	_busy = false
	var text = body.get_string_from_utf8()
	var reply = parse_json(text) if text.begins_with("{") else null
	if not reply is Dictionary:
		return _back_off("no reply: result %d, status %d" % [result, status])
	var acks = reply.get("sessions", [])
	if status != 200 or acks.size() != min(_sent, 1) or (_sent and acks[0].has("error")):
		return _back_off(text)
	_pause = 0.0
	_wait = 0.05
	_batch = int(min(2 * _batch, MAX_BATCH))
	if _sent and not _acknowledge(acks[0]):
		return
	if _question and _question_sent and reply.get("decisions"):
		_answer(reply.decisions[0])


# Whether the events are answered for.
func _acknowledge(ack: Dictionary) -> bool:
	var next_seq = int(ack.get("nextSeq", 0))
	for rejection in ack.get("rejected", []):
		emit_signal("problem", rejection.reason)
	for id in ack.get("unknownDistractions", []):
		emit_signal("problem", "the game defines no distraction " + id)
	var refused = next_seq == 0 and not ack.get("rejected", []).empty()
	if next_seq > 0:
		if next_seq < _expected_seq:
			emit_signal("problem", "the server has lost events")
		_expected_seq = next_seq
	if next_seq <= _queue[_sent - 1].seq and not refused:
		_back_off("the events were not acknowledged")
		return false
	_queue = _queue.slice(_sent, _queue.size() - 1) if _sent < _queue.size() else []
	return true


func _back_off(message: String):
	_pause = clamp(2 * _pause, 0.1, 5.0)
	_wait = _pause
	_batch = int(max(_batch / 2, 1))
	emit_signal("problem", message)


func _answer(decision: Dictionary):
	_question = null
	emit_signal("_decided", decision)
