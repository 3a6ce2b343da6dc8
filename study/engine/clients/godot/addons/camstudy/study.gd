# Runs a camstudy protocol in your scene. Poses are relative to the camera's parent, so put that
# on the ground where a trial starts, facing along its -Z.
extends Node

# Set the scene up. The screen is covered meanwhile.
signal trial_loading(settings, trial_seed)
# The first frame is about to be shown.
signal trial_started
# Put each of the protocol's measures into this dictionary.
signal trial_ending(measures)

const VERSION = 1
const POSE_WAIT_MS = 5000
enum Phase { IDLE, FIXATION, PLAYING, LISTENING }

export var host = "127.0.0.1"
export var port = 5151
export(NodePath) var camera_path
# What a look-at camera of the protocol aims at.
export(NodePath) var target_path

var link = preload("link.gd").new()
var screens = preload("screens.gd").new()
var welcome = null
var prompt = null
var phase = Phase.IDLE
var due_us = 0
var onset_us = 0
var played = {}
var events = []
var ending = null
var throttle = 0.0
var mouse = Vector2()
var action = false
onready var camera = get_node(camera_path)
onready var home = camera.transform
onready var home_fov = camera.fov


func _ready():
	if OS.get_environment("CAMSTUDY_ENGINE_PORT") != "":
		port = int(OS.get_environment("CAMSTUDY_ENGINE_PORT"))
	var layer = CanvasLayer.new()
	add_child(layer)
	layer.add_child(screens)
	screens.connect("replied", link, "send")
	screens.say(["Waiting for camstudy on port %d" % port])


# Marks an event in the next frame. `detect` times from the first.
func mark(name):
	events.append(name)


# Ends the presentation after the next frame: by "goal", or else by "stimulus".
func finish(ended_by = "stimulus"):
	ending = ended_by


# Voids the trial. The reason is in small letters, such as "headset_off".
func void_trial(reason):
	if prompt and prompt.trial:
		_stop_motion()
		link.send({"type": "void", "id": prompt.id, "reason": reason})
		prompt = null


func _process(delta):
	var hello = {"type": "hello", "version": VERSION, "axes": "godot", "shows": ["several"]}
	hello.engine = "Godot " + Engine.get_version_info().string
	hello.secret = OS.get_environment("CAMSTUDY_ENGINE_SECRET")
	hello.width_px = int(OS.window_size.x)
	hello.height_px = int(OS.window_size.y)
	link.keep_open(host, port, hello)
	var message = link.receive()
	while message:
		_take(message)
		message = link.receive()
	if prompt and not link.is_open():
		_stop_motion()
		prompt = null
		screens.say(["Waiting for camstudy on port %d" % port])
	if phase == Phase.FIXATION and OS.get_ticks_usec() >= due_us:
		_begin()
	if phase == Phase.PLAYING:
		_frame(delta)
	elif phase == Phase.LISTENING and OS.get_ticks_usec() >= due_us:
		_stop_motion()
		link.send(played)


func _take(message):
	match message.type:
		"welcome":
			welcome = message
			screens.strings = message.strings
		"page", "question":
			_stop_motion()
			prompt = message
			screens.ask(message)
		"play":
			prompt = message
			screens.say([message.label, "+"])
			camera.transform = home
			camera.fov = home_fov
			emit_signal("trial_loading", message.settings, int(message.seed))
			due_us = OS.get_ticks_usec() + int(message.fixation_s * 1e6)
			phase = Phase.FIXATION
		"end":
			prompt = null
			screens.say([message.text])
		"error":
			printerr("camstudy: ", message.text)
			if prompt and prompt.type != "play":
				screens.refuse(prompt, message.text)
			else:
				_stop_motion()
				prompt = null
				screens.say(["camstudy: " + message.text])


func _begin():
	phase = Phase.PLAYING
	played = {"type": "played", "id": prompt.id, "measures": {}, "keys": []}
	events = []
	ending = null
	throttle = 0.0
	mouse = Vector2()
	action = false
	if "look" in prompt.uses:
		Input.set_mouse_mode(Input.MOUSE_MODE_CAPTURED)
	if prompt.view.fov_deg:
		camera.fov = prompt.view.fov_deg
	screens.say([prompt.label, prompt.hint], true)
	onset_us = OS.get_ticks_usec()
	emit_signal("trial_started")


func _stop_motion():
	phase = Phase.IDLE
	Input.set_mouse_mode(Input.MOUSE_MODE_VISIBLE)


func _now_s():
	return (OS.get_ticks_usec() - onset_us) / 1e6


func _frame(delta):
	var over = ending != null
	if prompt.camera:
		link.send(_step(delta))
		var pose = link.receive(POSE_WAIT_MS)
		if pose == null or pose.type != "pose":
			if pose:
				_take(pose)
			else:
				void_trial("no_pose")
			return
		var r = pose.rotation
		var p = pose.position
		camera.transform = Transform(Basis(Quat(r[0], r[1], r[2], r[3])), Vector3(p[0], p[1], p[2]))
		camera.fov = pose.fov_deg
		over = over or pose.finished
	elif not over:
		var flat = Vector2(camera.translation.x, camera.translation.z)
		if prompt.until.distance_m and flat.length() >= prompt.until.distance_m:
			ending = "distance"
		elif prompt.until.time_s and _now_s() >= prompt.until.time_s:
			ending = "time"
		over = ending != null
	var q = camera.transform.basis.get_rotation_quat()
	var frame = {"type": "frame", "id": prompt.id, "t_s": _now_s(), "events": events}
	frame.position = _list(camera.translation)
	frame.rotation = [q.x, q.y, q.z, q.w]
	link.send(frame)
	events = []
	if over:
		played.duration_s = _now_s() + delta
		played.ended_by = ending
		emit_signal("trial_ending", played.measures)
		due_us = OS.get_ticks_usec() + int((prompt.listen.after_s if prompt.listen else 0) * 1e6)
		phase = Phase.LISTENING
		call_deferred("_cover")


func _cover():
	yield(VisualServer, "frame_post_draw")
	if phase == Phase.LISTENING:
		screens.say([prompt.hint])


func _step(delta):
	var uses = prompt.uses
	var ahead = _axis(KEY_W, KEY_S, "ui_up", "ui_down")
	var left = _axis(0, 0, "ui_left", "ui_right")
	throttle = clamp(throttle + 0.6 * ahead * delta, 0, 1)
	var controls = {"forward": throttle if "throttle" in uses else ahead, "action": action}
	controls.turn = left if "steer" in uses else 0
	controls.strafe = _axis(KEY_A, KEY_D, "", "")
	var per_count = welcome.input.mouse.deg_per_count
	controls.look_left_deg = left * welcome.input.look_deg_s * delta - mouse.x * per_count
	controls.look_up_deg = mouse.y * per_count * (1 if welcome.input.mouse.invert else -1)
	mouse = Vector2()
	action = false
	var step = {"type": "step", "id": prompt.id, "dt_s": min(delta, 10), "controls": controls}
	var origin = camera.get_parent().global_transform
	var eye = camera.global_transform.origin
	var space = camera.get_world().direct_space_state
	var hit = space.intersect_ray(eye, eye - 50 * origin.basis.y)
	if hit:
		step.ground = origin.xform_inv(hit.position).y
		step.ground_normal = _list(origin.basis.xform_inv(hit.normal))
	if target_path:
		step.target = _list(origin.xform_inv(get_node(target_path).global_transform.origin))
	return step


func _axis(plus_key, minus_key, plus_action, minus_action):
	var value = float(Input.is_key_pressed(plus_key)) - float(Input.is_key_pressed(minus_key))
	if plus_action:
		value += Input.get_action_strength(plus_action) - Input.get_action_strength(minus_action)
	return clamp(value, -1, 1)


func _list(v):
	return [v.x, v.y, v.z]


func _input(event):
	if event is InputEventMouseMotion and Input.get_mouse_mode() == Input.MOUSE_MODE_CAPTURED:
		mouse += event.relative
	if prompt == null or not event.is_pressed() or event.is_echo():
		return
	action = action or event is InputEventMouseButton or event.is_action("ui_accept")
	if not event is InputEventKey:
		return
	var name = OS.get_scancode_string(event.scancode).to_lower().replace("kp ", "").replace(" ", "")
	# In a box to type in, End moves the caret.
	if name == welcome.stop_key and not (name == "end" and screens.entry):
		_stop_motion()
		link.send({"type": "stop", "id": prompt.id, "reason": "stop_key"})
	elif phase in [Phase.PLAYING, Phase.LISTENING]:
		if name.length() <= 12 and (name.is_valid_identifier() or name.is_valid_integer()):
			played["keys"].append({"t_s": _now_s(), "name": name})
		if name == prompt.until.key:
			finish("key")
		elif name == "escape":
			void_trial("escape")
