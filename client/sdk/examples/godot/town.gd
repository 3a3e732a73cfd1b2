# A player tires of talking and wants to read, which no room offers. The game is ../town.json.
# In this folder: godot3-server --script town.gd http://127.0.0.1:7471
extends SceneTree

var playvane = load("res://playvane.gd").new(OS.get_cmdline_args()[-1], "town", "godot-player")


func _initialize():
	root.add_child(playvane)
	playvane.connect("problem", self, "_on_problem")
	playvane.track({"start": {"labels": {"godot": Engine.get_version_info().major}}})
	for room in 80:
		var wants = "talk" if room < 40 else "read"
		for distraction in yield(playvane.enter("street", ["look", "talk", "move"]), "completed"):
			if distraction.type == wants:
				playvane.track({"action": {"type": wants, "distraction": distraction.id}})
		for type in ["talk", "talk", "talk", "move"] if wants == "talk" else ["move"]:
			playvane.track({"action": {"type": type}})
	playvane.track({"end": {}, "playTimeMs": OS.get_ticks_usec() / 1000.0})
	while not playvane.is_flushed():
		yield(self, "idle_frame")
	quit()


func _on_problem(message):
	printerr("Playvane: ", message)
