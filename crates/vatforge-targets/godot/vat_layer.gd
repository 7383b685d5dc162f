@tool
extends Node3D
## One mesh, drawn on a crowd's instances cell by cell: the body, its shadow, or a prop.

const FLOATS_PER_INSTANCE := 20
## Godot turns the faces of a mirrored node round, but not those of a mirrored instance. So such
## instances go into a mirrored node.
const MIRROR := Transform3D(Vector3.LEFT, Vector3.UP, Vector3.BACK, Vector3.ZERO)

var mesh: ArrayMesh

var _on_everyone: bool
var _exceptions := {}
var _nodes := {}
var _settings := {}
var _cull_distance := 0.0


func _init(drawn: ArrayMesh = null, on_everyone := true) -> void:
	mesh = drawn
	_on_everyone = on_everyone


func set_drawn(index: int, drawn: bool) -> void:
	if drawn == _on_everyone:
		_exceptions.erase(index)
	else:
		_exceptions[index] = true


## Drops what was said of the instances from [param count] on.
func truncate(count: int) -> void:
	for index: int in _exceptions.keys():
		if index >= count:
			_exceptions.erase(index)


## Those of the instances that it is drawn on.
func among(members: Array) -> Array:
	if _exceptions.is_empty():
		return members if _on_everyone else []
	return members.filter(func(index: int) -> bool: return (index in _exceptions) != _on_everyone)


## Gives every cell these properties of a GeometryInstance3D. A distance of zero culls nothing.
func configure(settings: Dictionary, cull_distance: float) -> void:
	_settings = settings
	_cull_distance = cull_distance
	for node: MultiMeshInstance3D in _nodes.values():
		_apply_settings(node)


## [param largest] is the scale of the cell's largest instance.
func fill(key: Vector3i, buffer: PackedFloat32Array, largest: float, cell_size: float) -> void:
	if buffer.is_empty():
		if key in _nodes:
			_nodes[key].free()
			_nodes.erase(key)
		return
	if key not in _nodes:
		_nodes[key] = _add_cell(key.z == 1)
	var node: MultiMeshInstance3D = _nodes[key]
	@warning_ignore("integer_division")
	var count := buffer.size() / FLOATS_PER_INSTANCE
	if node.multimesh.instance_count != count:
		node.multimesh.instance_count = count
	node.multimesh.buffer = buffer
	var sizes := Vector2(maxf(largest, 0.001), cell_size)
	if sizes != node.get_meta("sizes", Vector2.ZERO):
		node.set_meta("sizes", sizes)
		_apply_settings(node)


func _add_cell(mirrored: bool) -> MultiMeshInstance3D:
	var node := MultiMeshInstance3D.new()
	node.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	node.transform = MIRROR if mirrored else Transform3D()
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	# The Compatibility renderer takes a MultiMesh with custom data and no colours for black.
	node.multimesh.use_colors = true
	node.multimesh.use_custom_data = true
	node.multimesh.mesh = mesh
	add_child(node)
	return node


func _apply_settings(node: MultiMeshInstance3D) -> void:
	for property: String in _settings:
		node.set(property, _settings[property])
	var sizes: Vector2 = node.get_meta("sizes")
	# Godot allows for the scale of a node, but not for that of its instances.
	node.lod_bias = _settings["lod_bias"] * sizes.x
	if _cull_distance > 0.0 and node.visibility_range_end == 0.0:
		# The distance is to the cell's middle, and its nearest instance must not go too soon.
		var reach := _cull_distance * node.lod_bias + sizes.y
		node.visibility_range_end = reach * _world_scale()


func _world_scale() -> float:
	var scales := global_basis.get_scale().abs() if is_inside_tree() else Vector3.ONE
	return scales[scales.max_axis_index()]
