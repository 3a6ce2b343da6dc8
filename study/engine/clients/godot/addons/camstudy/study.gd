# Runs a camstudy protocol in your scene. It sends raw input, and shows the pictures that camstudy
# draws. Put the camera's parent on the ground where a trial starts, facing along its -Z.
extends Node

# Set the scene up. The screen is covered meanwhile.
signal trial_loading(settings, trial_seed)
# The first frame is about to be shown.
signal trial_started
# Put each of the protocol's measures into this dictionary.
signal trial_ending(measures)

const POSE_WAIT_MS = 10000
const HELD = {
	"up": KEY_UP, "down": KEY_DOWN, "left": KEY_LEFT, "right": KEY_RIGHT,
	"w": KEY_W, "a": KEY_A, "s": KEY_S, "d": KEY_D,
}
const BUTTONS = {
	JOY_BUTTON_0: "enter", JOY_L: "1", JOY_R: "2",
	JOY_DPAD_UP: "up", JOY_DPAD_DOWN: "down", JOY_DPAD_LEFT: "left", JOY_DPAD_RIGHT: "right",
}
const MODIFIERS = [KEY_SHIFT, KEY_CONTROL, KEY_ALT, KEY_META, KEY_CAPSLOCK, KEY_NUMLOCK]
const VIGNETTE = """
shader_type canvas_item;
uniform vec2 corner;
uniform vec2 rim;
void fragment() {
	COLOR = vec4(0, 0, 0, smoothstep(rim.x, rim.y, atan(length((UV * 2.0 - 1.0) * corner))));
}
"""

export var host = "127.0.0.1"
export var port = 5151
export var secret = ""
export(NodePath) var camera_path
# What a look-at camera of the protocol aims at.
export(NodePath) var target_path

var link = preload("link.gd").new()
var vignette = ColorRect.new()
var picture = TextureRect.new()
var status = Label.new()
var id = null
var playing = false
# The `shown` or `frame` to send once this frame is drawn.
var report = null
var finished = false
var ending = null
var events = []
var mouse = Vector2()
onready var camera = get_node(camera_path)
onready var start = camera.get_parent().global_transform
onready var home = camera.transform
onready var home_fov = camera.fov


func _ready():
	if OS.has_environment("CAMSTUDY_ENGINE_PORT"):
		port = int(OS.get_environment("CAMSTUDY_ENGINE_PORT"))
	if OS.has_environment("CAMSTUDY_ENGINE_SECRET"):
		secret = OS.get_environment("CAMSTUDY_ENGINE_SECRET")
	vignette.material = ShaderMaterial.new()
	vignette.material.shader = Shader.new()
	vignette.material.shader.code = VIGNETTE
	picture.expand = true
	status.autowrap = true
	status.add_color_override("font_color_shadow", Color.black)
	status.add_constant_override("shadow_as_outline", 1)
	var layer = CanvasLayer.new()
	add_child(layer)
	for control in [vignette, picture, status]:
		control.mouse_filter = Control.MOUSE_FILTER_IGNORE
		layer.add_child(control)
		control.set_anchors_and_margins_preset(Control.PRESET_WIDE)
	_stop("Waiting for camstudy on port %d" % port)
	VisualServer.connect("frame_post_draw", self, "_drawn")


# Marks an event in the next frame. `detect` times from the first.
func mark(name):
	events.append(name)


# Ends the presentation after the next frame: by "goal", or else by "stimulus".
func finish(ended_by = "stimulus"):
	ending = ended_by


# Voids the trial. The reason is in small letters, such as "headset_off".
func void_trial(reason):
	if id:
		link.send({"type": "void", "id": id, "reason": reason})


func _process(delta):
	var hello = {"type": "hello", "version": 1, "axes": "godot", "secret": secret}
	hello.engine = "Godot " + Engine.get_version_info().string
	hello.shows = ["pictures", "vignette"]
	link.keep_open(host, port, _sized(hello))
	while not report and _take(link.receive()):
		pass
	if id and not link.is_open():
		id = null
		_stop("Waiting for camstudy on port %d" % port)
	if playing and not report:
		link.send(_step(delta))
		_take(link.receive(POSE_WAIT_MS))


func _take(message):
	match message.type if message else "":
		"picture", "end":
			_show(message)
			report = _sized({"type": "shown"}) if id else null
		"load":
			camera.get_parent().global_transform = start
			camera.transform = home
			camera.fov = home_fov
			emit_signal("trial_loading", message.settings, int(message.seed))
			start = camera.get_parent().global_transform
		"play":
			_show(message)
			playing = true
			ending = null
			events = []
			if "look" in message.uses:
				Input.set_mouse_mode(Input.MOUSE_MODE_CAPTURED)
			emit_signal("trial_started")
		"pose":
			_place(message)
			report = {"type": "frame"}
		"error":
			printerr("camstudy: ", message.text)
			_stop("camstudy: " + message.text)
			set_process(message.error != "replaced")
	return message


func _stop(words = ""):
	playing = false
	status.text = words
	vignette.hide()
	Input.set_mouse_mode(Input.MOUSE_MODE_VISIBLE)


func _show(message):
	_stop()
	id = message.get("id")
	var image = Image.new()
	image.load_png_from_buffer(Marshalls.base64_to_raw(message.png))
	picture.texture = ImageTexture.new()
	picture.texture.create_from_image(image, Texture.FLAG_FILTER)


func _step(delta):
	var step = {"type": "step", "id": id, "dt_s": min(delta, 10), "held": []}
	for name in HELD:
		if Input.is_key_pressed(HELD[name]):
			step.held.append(name)
	step.counts = [mouse.x, -mouse.y]
	mouse = Vector2()
	for pad in Input.get_connected_joypads():
		step.stick = [Input.get_joy_axis(pad, JOY_AXIS_0), -Input.get_joy_axis(pad, JOY_AXIS_1)]
		step.look_stick = [Input.get_joy_axis(pad, JOY_AXIS_2), -Input.get_joy_axis(pad, JOY_AXIS_3)]
		break
	var eye = camera.global_transform.origin
	var hit = camera.get_world().direct_space_state.intersect_ray(eye, eye - 50 * start.basis.y)
	if hit:
		step.ground = start.xform_inv(hit.position).y
		step.ground_normal = _list(start.basis.xform_inv(hit.normal))
	if target_path:
		step.target = _list(start.xform_inv(get_node(target_path).global_transform.origin))
	return step


func _place(pose):
	finished = pose.finished or ending != null
	if pose.has("position"):
		var r = pose.rotation
		var p = pose.position
		var turn = Basis(Quat(r[0], r[1], r[2], r[3]))
		camera.global_transform = start * Transform(turn, Vector3(p[0], p[1], p[2]))
	if pose.fov_deg:
		camera.fov = pose.fov_deg
	vignette.visible = pose.vignette_deg != null
	if vignette.visible:
		var corner = Vector2(picture.rect_size.aspect(), 1) * tan(deg2rad(camera.fov) / 2)
		var rim = Vector2(1, 1) * pose.vignette_deg + Vector2(-1, 1) * pose.feather_deg
		vignette.material.set_shader_param("corner", corner)
		vignette.material.set_shader_param("rim", rim * PI / 360)


func _drawn():
	if not report:
		return
	report.id = id
	if report.type == "frame":
		var drawn = start.affine_inverse() * camera.global_transform
		var q = drawn.basis.get_rotation_quat()
		report.position = _list(drawn.origin)
		report.rotation = [q.x, q.y, q.z, q.w]
		report.events = events
		events = []
	_send_timed(report)
	report = null
	if playing and finished:
		playing = false
		var played = {"type": "played", "id": id, "measures": {}, "ended_by": ending}
		emit_signal("trial_ending", played.measures)
		link.send(played)


func _input(event):
	if event is InputEventKey and event.pressed and not event.scancode in MODIFIERS:
		var name = OS.get_scancode_string(event.scancode).to_lower().trim_prefix("kp ")
		var text = char(event.unicode) if event.unicode >= 32 else ""
		_send_timed({"type": "key", "name": name, "text": text, "repeat": event.echo})
	elif event is InputEventJoypadButton and event.pressed:
		_send_timed({"type": "key", "name": BUTTONS.get(event.button_index, ""), "joystick": true})
	elif event is InputEventMouseMotion and playing:
		mouse += event.relative * OS.window_size / picture.rect_size
	elif event is InputEventMouse and event.button_mask == BUTTON_MASK_LEFT:
		var at = event.position / picture.rect_size
		var drag = event is InputEventMouseMotion
		if drag or event.button_index == BUTTON_LEFT:
			_send_timed({"type": "pointer", "x": at.x, "y": at.y, "drag": drag})


func _notification(what):
	if what in [NOTIFICATION_WM_FOCUS_IN, NOTIFICATION_WM_FOCUS_OUT]:
		_send_timed({"type": "focus", "has": what == NOTIFICATION_WM_FOCUS_IN})


func _send_timed(message):
	if id:
		message.t_s = OS.get_ticks_usec() / 1e6
		link.send(message)


func _sized(message):
	message.width_px = int(OS.window_size.x)
	message.height_px = int(OS.window_size.y)
	return message


func _list(v):
	return [v.x, v.y, v.z]
