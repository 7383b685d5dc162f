extends MultiMeshInstance3D
## Plays a vatforge package on any number of instances, in one draw call for each material.
##
## The instances start in a grid. Move them with [method place] and direct them with [method play].

const Materials := preload("vat_materials.gd")
const States := preload("vat_states.gd")

## Read when the node enters the tree.
@export_range(1, 1000000) var count := 1
## The clip that every instance starts with. Empty means the first.
@export var autoplay := ""
## Plays by the shader's TIME. TAA and FSR 2 then see the animation's motion, but clips
## start at any phase, cannot fade, and jump when TIME rolls over.
@export var use_engine_time := false

@export_group("Package")
@export var shader: Shader
@export var meshes: Array[PackedScene] = []
@export var shadow_mesh: PackedScene
@export var textures := {}
@export var package := {}

var _states: States
var _materials: Materials
var _levels: Array[Mesh] = []
# Props and the shadow mesh: each has a copy of the instances' transforms.
var _followers: Array[MultiMesh] = []
var _bounds: AABB


func _ready() -> void:
	var low := _vector(package["boundsMin"])
	_bounds = AABB(low, _vector(package["boundsMax"]) - low)
	_states = States.new(count, package["clips"])
	_materials = Materials.new(shader, _uniforms())
	# Only the full mesh's file has real materials. The others have the same surfaces.
	var materials := _materials.for_mesh(_mesh_of(meshes[0]), -1)
	for scene in meshes:
		_levels.append(_dressed(_mesh_of(scene), materials, _bounds))
	multimesh = _new_multimesh(_levels[0])

	var columns := ceili(sqrt(count))
	var spacing := maxf(_bounds.size.x, _bounds.size.z)
	var clip := clip_index(autoplay) if autoplay else 0
	for index in count:
		var cell := Vector3(index % columns, 0.0, floori(float(index) / columns))
		place(index, Transform3D(Basis(), cell * spacing))
		# Steps of the golden ratio keep neighbours out of step.
		play(index, clip, 1.0, fmod(index * 0.618034, 1.0) * package["clips"][clip]["duration"])

	if shadow_mesh and cast_shadow != SHADOW_CASTING_SETTING_OFF:
		var outline := _mesh_of(shadow_mesh)
		var shadow := _add_follower(_dressed(outline, _materials.for_mesh(outline, -1), _bounds))
		shadow.cast_shadow = SHADOW_CASTING_SETTING_SHADOWS_ONLY
		cast_shadow = SHADOW_CASTING_SETTING_OFF


func _process(delta: float) -> void:
	if not use_engine_time:
		_states.advance(delta)
		_materials.set_clock(_states.clock)
	_states.upload()
	_choose_level()


## The index of the clip with this name. An unknown name is an error, and gives the first clip.
func clip_index(clip_name: String) -> int:
	var names: Array = package["clips"].map(func(clip: Dictionary) -> String: return clip["name"])
	if clip_name not in names:
		push_error("There is no clip '%s'. The clips are %s." % [clip_name, names])
	return maxi(names.find(clip_name), 0)


## Starts a clip [param from] seconds in, and fades out the one before over [param fade] seconds.
func play(index: int, clip: int, speed := 1.0, from := 0.0, fade := 0.0) -> void:
	_states.play(index, clip, speed, from, 0.0 if use_engine_time else fade)


## Moves an instance and its props.
func place(index: int, placement: Transform3D) -> void:
	multimesh.set_instance_transform(index, placement)
	for follower in _followers:
		follower.set_instance_transform(index, placement)


## Puts a mesh in a socket of every instance. Hide the returned node to take it away.
func attach(socket_name: String, mesh: ArrayMesh) -> MultiMeshInstance3D:
	var socket: int = package["sockets"].find(socket_name)
	if socket < 0:
		push_error(
			"There is no socket '%s'. The sockets are %s." % [socket_name, package["sockets"]]
		)
		return null
	var box := mesh.get_aabb()
	var bounds := _bounds.grow(box.get_center().length() + box.size.length() / 2.0)
	return _add_follower(_dressed(mesh, _materials.for_mesh(mesh, socket), bounds))


## Where extracted root motion has taken an instance, [param time] seconds into one pass of a clip.
func root_at(clip: int, time: float) -> Transform3D:
	var track: Array = package["clips"][clip]["track"]
	var last := floori(track.size() / 3.0) - 1
	if last < 1:
		return Transform3D()
	var place := _place_among_keys(package["clips"][clip], time, last)
	var first := mini(floori(place), last - 1)
	var pair := track.slice(first * 3, first * 3 + 6)
	var move := _vector(pair).lerp(_vector(pair.slice(3)), place - first)
	return Transform3D(Basis(Vector3.UP, move.z), Vector3(move.x, 0.0, move.y))


func _place_among_keys(clip: Dictionary, time: float, last: int) -> float:
	var times: Array = clip.get("trackTimes", [])
	if times.is_empty():
		return clampf(time / clip["duration"], 0.0, 1.0) * last
	var next := times.bsearch(time, false)
	if next == 0 or next > last:
		return mini(next, last)
	return next - 1 + inverse_lerp(times[next - 1], times[next], time)


func _dressed(source: ArrayMesh, materials: Array[ShaderMaterial], bounds: AABB) -> ArrayMesh:
	var mesh := source.duplicate() as ArrayMesh
	mesh.custom_aabb = bounds
	mesh.shadow_mesh = null
	for surface in mesh.get_surface_count():
		mesh.surface_set_material(surface, materials[surface])
	return mesh


func _add_follower(mesh: Mesh) -> MultiMeshInstance3D:
	var node := MultiMeshInstance3D.new()
	node.layers = layers
	node.multimesh = _new_multimesh(mesh)
	node.multimesh.buffer = multimesh.buffer
	_followers.append(node.multimesh)
	add_child(node)
	return node


# A MultiMesh has one mesh, so the crowd's nearest corner decides for all of it.
func _choose_level() -> void:
	var camera := get_viewport().get_camera_3d()
	if camera == null or _levels.size() == 1:
		return
	var box := global_transform * get_aabb()
	var eye := camera.global_position
	var distance := eye.distance_to(eye.clamp(box.position, box.end))
	var level := 0
	while level + 1 < _levels.size() and distance >= package["meshes"][level + 1]["distance"]:
		level += 1
	if multimesh.mesh != _levels[level]:
		multimesh.mesh = _levels[level]


func _uniforms() -> Dictionary:
	var uniforms := textures.duplicate()
	for vector: Dictionary in package["vectors"]:
		var value: Array = vector["value"]
		uniforms[vector["name"]] = Vector4(value[0], value[1], value[2], value[3])
	uniforms["vat_states"] = _states.texture
	uniforms["vat_use_states"] = true
	uniforms["vat_use_clock"] = not use_engine_time
	return uniforms


func _new_multimesh(mesh: Mesh) -> MultiMesh:
	var result := MultiMesh.new()
	result.transform_format = MultiMesh.TRANSFORM_3D
	result.mesh = mesh
	result.instance_count = _states.count
	return result


func _mesh_of(scene: PackedScene) -> ArrayMesh:
	var root := scene.instantiate()
	var nodes: Array = [root] + root.find_children("*", "MeshInstance3D", true, false)
	var mesh: ArrayMesh = nodes.back().mesh
	root.free()
	return mesh


func _vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])
