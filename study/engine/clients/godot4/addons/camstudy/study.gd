class_name Camstudy
extends Node
## Runs a camstudy protocol in your scene: it sends raw input, and shows camstudy's pictures.
##
## Put the camera's parent on the ground where a trial starts, facing along its -Z. Needs Godot 4.3.

## Set the scene up. The screen is covered meanwhile.
signal trial_loading(settings, trial_seed)
## The first frame is about to be shown.
signal trial_started
## Put each of the protocol's measures into this dictionary.
signal trial_ending(measures)

const POSE_WAIT_MS = 10000
const HELD = {
	"up": KEY_UP,
	"down": KEY_DOWN,
	"left": KEY_LEFT,
	"right": KEY_RIGHT,
	"w": KEY_W,
	"a": KEY_A,
	"s": KEY_S,
	"d": KEY_D,
}
const BUTTONS = {
	JOY_BUTTON_A: "enter",
	JOY_BUTTON_LEFT_SHOULDER: "1",
	JOY_BUTTON_RIGHT_SHOULDER: "2",
	JOY_BUTTON_DPAD_UP: "up",
	JOY_BUTTON_DPAD_DOWN: "down",
	JOY_BUTTON_DPAD_LEFT: "left",
	JOY_BUTTON_DPAD_RIGHT: "right",
}
const MODIFIERS = [KEY_SHIFT, KEY_CTRL, KEY_ALT, KEY_META, KEY_CAPSLOCK, KEY_NUMLOCK]
const VIGNETTE = """
shader_type canvas_item;
uniform vec2 corner;
uniform vec2 rim;
void fragment() {
	float angle = atan(length((UV * 2.0 - 1.0) * corner));
	COLOR = vec4(0.0, 0.0, 0.0, smoothstep(rim.x, rim.y, angle));
}
"""

@export var host = "127.0.0.1"
@export var port = 5151
## CAMSTUDY_ENGINE_SECRET overrides this.
@export var secret = ""
@export var camera_path: NodePath
## What a look-at camera of the protocol aims at.
@export var target_path: NodePath
## For a headset: a transparent SubViewport, to draw the pictures in. Show it on a quad.
@export var panel_path: NodePath

var link = preload("link.gd").new()
var vignette = ColorRect.new()
var picture = TextureRect.new()
var status = Label.new()
var id = null
var playing = false
## The `shown` or `frame` to send once this frame is drawn.
var report = null
var finished = false
var ending = null
var events = []
var mouse = Vector2.ZERO
## The camera's place in its parent as a trial begins.
var rest = Transform3D.IDENTITY

@onready var camera = get_node(camera_path)
@onready var headset = camera is XRCamera3D
@onready var start = camera.get_parent().global_transform
@onready var home = camera.transform
@onready var home_fov = camera.fov


func _ready():
	if OS.has_environment("CAMSTUDY_ENGINE_PORT"):
		port = OS.get_environment("CAMSTUDY_ENGINE_PORT").to_int()
	if OS.has_environment("CAMSTUDY_ENGINE_SECRET"):
		secret = OS.get_environment("CAMSTUDY_ENGINE_SECRET")
	var shader = Shader.new()
	shader.code = VIGNETTE
	vignette.material = ShaderMaterial.new()
	vignette.material.shader = shader
	picture.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	status.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	status.add_theme_constant_override("outline_size", 4)
	status.add_theme_color_override("font_outline_color", Color.BLACK)
	var layer = CanvasLayer.new()
	var holder = self if panel_path.is_empty() else get_node(panel_path)
	holder.add_child(layer)
	for control in [vignette, picture, status]:
		control.mouse_filter = Control.MOUSE_FILTER_IGNORE
		layer.add_child(control)
		control.set_anchors_and_offsets_preset(Control.PRESET_FULL_RECT)
	_stop("Waiting for camstudy on port %d" % port)
	RenderingServer.frame_post_draw.connect(_drawn)
	if headset and panel_path.is_empty():
		push_error("camstudy: set `panel_path`, since a headset shows no screen.")
		set_process(false)


## Marks an event in the next frame. `detect` times from the first.
func mark(event_name):
	events.append(event_name)


## Ends the presentation after the next frame: by "goal", or else by "stimulus".
func finish(ended_by = "stimulus"):
	ending = ended_by


## Voids the trial. The reason is in small letters, such as "headset_off".
func void_trial(reason):
	if id != null:
		link.send({"type": "void", "id": id, "reason": reason})


func _process(delta):
	var hello = {"type": "hello", "version": 1, "axes": "godot", "secret": secret}
	hello["engine"] = "Godot " + Engine.get_version_info()["string"]
	hello["shows"] = ["pictures", "headset" if headset else "vignette"]
	link.keep_open(host, port, _sized(hello))
	while report == null and _take(link.receive()):
		pass
	if id != null and not link.is_open():
		id = null
		_stop("Waiting for camstudy on port %d" % port)
	if playing and report == null:
		link.send(_step(delta))
		_take(link.receive(POSE_WAIT_MS))


func _take(message):
	if message == null:
		return false
	match message["type"]:
		"picture", "end":
			_show(message)
			if id != null:
				report = _sized({"type": "shown"})
		"load":
			camera.get_parent().global_transform = start
			if not headset:
				camera.transform = home
				camera.fov = home_fov
			trial_loading.emit(message["settings"], int(message["seed"]))
			start = camera.get_parent().global_transform
		"play":
			_show(message)
			_begin(message)
		"pose":
			_place(message)
			report = {"type": "frame"}
		"error":
			push_error("camstudy: " + message["text"])
			_stop("camstudy: " + message["text"])
			set_process(message["error"] != "replaced")
	return true


func _stop(words = ""):
	playing = false
	status.text = words
	vignette.hide()
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _show(message):
	_stop()
	id = message.get("id")
	var image = Image.new()
	image.load_png_from_buffer(Marshalls.base64_to_raw(message["png"]))
	picture.texture = ImageTexture.create_from_image(image)


func _begin(play):
	playing = true
	ending = null
	events = []
	if "look" in play["uses"]:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	rest = camera.transform
	if headset:  # Only the heading is taken out of a head's pose, so that the horizon stays level.
		rest.basis = Basis(Vector3.UP, rest.basis.get_euler().y)
	trial_started.emit()


func _step(delta):
	var step = {"type": "step", "id": id, "dt_s": minf(delta, 10.0), "held": []}
	for key in HELD:
		if Input.is_physical_key_pressed(HELD[key]):
			step["held"].append(key)
	step["counts"] = [mouse.x, -mouse.y]
	mouse = Vector2.ZERO
	var pads = Input.get_connected_joypads()
	if not pads.is_empty():
		step["stick"] = _stick(pads[0], JOY_AXIS_LEFT_X, JOY_AXIS_LEFT_Y)
		step["look_stick"] = _stick(pads[0], JOY_AXIS_RIGHT_X, JOY_AXIS_RIGHT_Y)
	var from_start = start.affine_inverse()
	var eye = camera.global_position
	var ray = PhysicsRayQueryParameters3D.create(eye, eye - 50.0 * start.basis.y)
	var hit = camera.get_world_3d().direct_space_state.intersect_ray(ray)
	if not hit.is_empty():
		step["ground"] = (from_start * hit["position"]).y
		step["ground_normal"] = _list(from_start.basis * hit["normal"])
	if not target_path.is_empty():
		var target = get_node(target_path)
		step["target"] = _list(from_start * target.global_position)
	return step


## Moves the camera's parent, since a headset sets the camera's own pose.
func _place(pose):
	finished = pose["finished"] or ending != null
	if pose.has("position"):
		var r = pose["rotation"]
		var p = pose["position"]
		var turn = Basis(Quaternion(r[0], r[1], r[2], r[3]))
		var placed = Transform3D(turn, Vector3(p[0], p[1], p[2]))
		camera.get_parent().global_transform = start * placed * rest.affine_inverse()
	if pose["fov_deg"] != null and not headset:
		camera.fov = pose["fov_deg"]
	vignette.visible = pose["vignette_deg"] != null
	if vignette.visible:
		var corner = Vector2(picture.size.aspect(), 1) * tan(deg_to_rad(camera.fov) / 2)
		var rim = Vector2.ONE * pose["vignette_deg"] + Vector2(-1, 1) * pose["feather_deg"]
		vignette.material.set_shader_parameter("corner", corner)
		vignette.material.set_shader_parameter("rim", rim * PI / 360)


func _drawn():
	if report == null:
		return
	report["id"] = id
	if report["type"] == "frame":
		var drawn = start.affine_inverse() * camera.global_transform
		var q = drawn.basis.get_rotation_quaternion()
		report["position"] = _list(drawn.origin)
		report["rotation"] = [q.x, q.y, q.z, q.w]
		report["events"] = events
		events = []
	_send_timed(report)
	report = null
	if playing and finished:
		playing = false
		var measures = {}
		trial_ending.emit(measures)
		link.send({"type": "played", "id": id, "measures": measures, "ended_by": ending})


func _input(event):
	if event is InputEventKey and event.pressed and not event.keycode in MODIFIERS:
		var text = String.chr(event.unicode) if event.unicode > 0 else ""
		_send_timed({"type": "key", "name": _key_name(event), "text": text, "repeat": event.echo})
	elif event is InputEventJoypadButton and event.pressed:
		_send_timed({"type": "key", "name": BUTTONS.get(event.button_index, ""), "joystick": true})
	elif event is InputEventMouseMotion and playing:
		mouse += event.screen_relative
	elif event is InputEventMouse and event.button_mask == MOUSE_BUTTON_MASK_LEFT:
		var at = event.position / get_viewport().get_visible_rect().size
		var drag = event is InputEventMouseMotion
		if drag or event.button_index == MOUSE_BUTTON_LEFT:
			_send_timed({"type": "pointer", "x": at.x, "y": at.y, "drag": drag})


## Digits go by their place: AZERTY's top row types accents, and the keypad's 1 can be End.
func _key_name(event):
	var place = OS.get_keycode_string(event.physical_keycode).to_lower().trim_prefix("kp ")
	var symbol = OS.get_keycode_string(event.keycode).to_lower().trim_prefix("kp ")
	return place if place.is_valid_int() else symbol


func _notification(what):
	if what == NOTIFICATION_WM_WINDOW_FOCUS_IN or what == NOTIFICATION_WM_WINDOW_FOCUS_OUT:
		_send_timed({"type": "focus", "has": what == NOTIFICATION_WM_WINDOW_FOCUS_IN})


func _send_timed(message):
	if id != null:
		message["t_s"] = Time.get_ticks_usec() / 1e6
		link.send(message)


func _sized(message):
	var viewport = picture.get_viewport()
	message["width_px"] = viewport.size.x
	message["height_px"] = viewport.size.y
	return message


func _stick(pad, right_axis, down_axis):
	return [Input.get_joy_axis(pad, right_axis), -Input.get_joy_axis(pad, down_axis)]


func _list(v):
	return [v.x, v.y, v.z]
