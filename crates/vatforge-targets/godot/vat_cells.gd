@tool
extends RefCounted
## Sorts instances into squares on the ground. Godot culls a MultiMesh and picks its level of detail
## as a whole, so each square gets one of its own.

const Layer := preload("vat_layer.gd")
const States := preload("vat_states.gd")

## Above this many, cells of automatic size are made larger.
const MAX_CELLS := 2048
const NOWHERE := Vector3i(0, 0, -1)

var placements: Array[Transform3D] = []

var _size := 1.0
var _may_grow := true
var _hidden := {}
var _visible_count := 0
var _moved := {}
# An instance's column, its row, and 1 if it is mirrored.
var _keys: Array[Vector3i] = []
# An instance's floats in a MultiMesh's buffer.
var _rows: Array[PackedFloat32Array] = []
var _scales := PackedFloat32Array()
var _members := {}
var _changed := {}


func set_size(size: float, may_grow: bool) -> void:
	_size = maxf(size, 0.001)
	_may_grow = may_grow
	for index in placements.size():
		_moved[index] = true


func resize(count: int) -> void:
	var before := placements.size()
	for index in range(count, before):
		_enter(index, NOWHERE)
		_hidden.erase(index)
		_moved.erase(index)
	placements.resize(count)
	_keys.resize(count)
	_rows.resize(count)
	_scales.resize(count)
	for index in range(before, count):
		_keys[index] = NOWHERE


func place(index: int, placement: Transform3D) -> void:
	placements[index] = placement
	_moved[index] = true


func set_hidden(index: int, hidden: bool) -> void:
	if hidden:
		_hidden[index] = true
	else:
		_hidden.erase(index)
	_moved[index] = true


func set_visible_count(count: int) -> void:
	for index in range(mini(count, _visible_count), maxi(count, _visible_count)):
		if index < placements.size():
			_moved[index] = true
	_visible_count = count


## Has the cell of one instance written again.
func touch(index: int) -> void:
	_moved[index] = true


func touch_all() -> void:
	_changed.merge(_members)


## Writes the cells that have changed into each layer.
func flush(layers: Array[Layer]) -> void:
	_sort_moved()
	while _may_grow and _members.size() > MAX_CELLS:
		set_size(_size * 2.0, true)
		_sort_moved()
	for key: Vector3i in _changed:
		var members: Array = _members.get(key, {}).keys()
		var everyone := _buffer(members)
		var scale := 0.0
		for index: int in members:
			scale = maxf(scale, _scales[index])
		for layer in layers:
			var drawn := layer.among(members)
			var buffer := everyone if drawn.size() == members.size() else _buffer(drawn)
			layer.fill(key, buffer, scale, _size)
	_changed.clear()


func _sort_moved() -> void:
	for index: int in _moved:
		if index >= _visible_count or index in _hidden:
			_enter(index, NOWHERE)
			continue
		var placement := placements[index]
		var mirrored := placement.basis.determinant() < 0.0
		var square := (placement.origin / _size).floor()
		_enter(index, Vector3i(int(square.x), int(square.z), int(mirrored)))
		var scale := placement.basis.get_scale().abs()
		_scales[index] = scale[scale.max_axis_index()]
		_rows[index] = _row(Layer.MIRROR * placement if mirrored else placement, index)
	_moved.clear()


func _enter(index: int, key: Vector3i) -> void:
	var left := _keys[index]
	if left != key:
		if left != NOWHERE:
			_changed[left] = true
			_members[left].erase(index)
			if _members[left].is_empty():
				_members.erase(left)
		if key != NOWHERE:
			_members.get_or_add(key, {})[index] = true
		_keys[index] = key
	if key != NOWHERE:
		_changed[key] = true


func _buffer(members: Array) -> PackedFloat32Array:
	var buffer := PackedFloat32Array()
	for index: int in members:
		buffer.append_array(_rows[index])
	return buffer


# The three rows of the matrix, white, and the custom data.
func _row(placement: Transform3D, index: int) -> PackedFloat32Array:
	var x := placement.basis.x
	var y := placement.basis.y
	var z := placement.basis.z
	var at := placement.origin
	var cell := States.address(index)
	var row := PackedFloat32Array([x.x, y.x, z.x, at.x, x.y, y.y, z.y, at.y, x.z, y.z, z.z, at.z])
	row.append_array([1.0, 1.0, 1.0, 1.0, cell.x, cell.y, cell.z, 0.0])
	return row
