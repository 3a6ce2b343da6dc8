extends Node3D
## A wood in fog. Replace it with your own scene, and keep the signals.

var environment = Environment.new()
var began_ms = 0


func _ready():
	$Study.trial_loading.connect(_load_trial)
	$Study.trial_started.connect(_start_trial)
	$Study.trial_ending.connect(_end_trial)
	_build_wood()


## `settings` are those of the protocol's scene, with this trial's levels filled in.
func _load_trial(settings, _trial_seed):
	environment.fog_density = 0.15 * settings.get("fog", 0.0)


func _start_trial():
	began_ms = Time.get_ticks_msec()


## Fill in every measure that the protocol names.
func _end_trial(measures):
	measures["time_s"] = (Time.get_ticks_msec() - began_ms) / 1000.0


func _build_wood():
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color("b9c6cf")
	environment.fog_enabled = true
	environment.fog_light_color = environment.background_color
	$Start/Camera.environment = environment
	var sun = DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-50, 30, 0)
	add_child(sun)
	_add(PlaneMesh.new(), Vector3(0, 0, 0), Vector3(100, 1, 100), Color("4f6b3c"))
	_add(PlaneMesh.new(), Vector3(0, 0.01, 0), Vector3(0.9, 1, 100), Color("8f7d5e"))
	var trunk = CylinderMesh.new()
	var crown = CylinderMesh.new()
	crown.top_radius = 0.0
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for i in 40:
		var at = Vector3((1 if i % 2 else -1) * random.randf_range(2.2, 9), 0, 1 - 0.9 * i)
		_add(trunk, at + Vector3.UP, Vector3(0.32, 1, 0.32), Color("5b4330"))
		_add(crown, at + 3.8 * Vector3.UP, Vector3(2.6, 2, 2.6), Color("2f5233"))


func _add(mesh, at, size, colour):
	var thing = MeshInstance3D.new()
	thing.mesh = mesh
	thing.position = at
	thing.scale = size
	thing.material_override = StandardMaterial3D.new()
	thing.material_override.albedo_color = colour
	add_child(thing)
