@tool
extends MultiMeshInstance3D
## Plays a vatforge package on any number of instances.
##
## The instances start in a grid. Move them with [method place] and direct them with [method play].
## They are drawn by inner nodes, so [member multimesh] stays empty.

# gdlint: disable=max-public-methods

## An instance has come to the end of a clip that plays once, or backwards to its start.
signal finished(index: int, clip: int)
## An instance has passed one of its clip's events.
signal event_reached(index: int, event: String)

const Agenda := preload("vat_agenda.gd")
const Cells := preload("vat_cells.gd")
const Clips := preload("vat_clips.gd")
const Drawing := preload("vat_drawing.gd")
const States := preload("vat_states.gd")

const MAX_COUNT := 1000000
## A cell of automatic size is this many times as wide as the model is large.
const MODELS_PER_CELL := 4.0

## Changing it keeps the instances that stay.
@export_range(0, 1000000) var count := 1:
	set(value):
		count = clampi(value, 0, MAX_COUNT)
		if count != value:
			push_error("A crowd holds 0 to %d instances, not %d." % [MAX_COUNT, value])
		if _states:
			_resize()
## Draws only this many of the instances, with their props and shadows. -1 is all.
@export_range(-1, 1000000) var visible_instance_count := -1:
	set(value):
		visible_instance_count = value
		if _states:
			_show_first()
## The clip that every instance starts with. Empty means the first.
@export var autoplay := "":
	set(value):
		autoplay = value
		if _states:
			_start(0)
## The side of the squares that are culled and given a level of detail as one. 0 is automatic.
@export_range(0.0, 1000.0, 0.1, "or_greater", "suffix:m") var cell_size := 0.0:
	set(value):
		cell_size = value
		if _states:
			_size_cells()
## Takes the place of the model's material on each surface. Read when the crowd is first used.
@export var materials: Array[Material] = []
## Plays by the shader's TIME. TAA and FSR 2 then see the animation's motion, but clips start at any
## phase, cannot fade, and jump when TIME rolls over. The script's own time stands still.
@export var use_engine_time := false

@export_group("Package")
@export var shader: Shader
@export var meshes: Array[PackedScene] = []
@export var shadow_mesh: PackedScene
@export var textures := {}
@export var package := {}
## The scripts and includes, which an export of the scene's dependencies would otherwise leave out.
@export var sources: Array[Resource] = []

var _states: States
var _cells: Cells
var _drawing: Drawing
var _agenda: Agenda
var _travellers := {}
var _is_flush_queued := false


func _ready() -> void:
	_build()


func _process(delta: float) -> void:
	advance(0.0 if use_engine_time else delta)


func _validate_property(property: Dictionary) -> void:
	if property["name"] == "autoplay" and not package.is_empty():
		property["hint"] = PROPERTY_HINT_ENUM
		property["hint_string"] = ",".join(_clip_labels())
	elif property["name"] == "multimesh":
		property["usage"] = PROPERTY_USAGE_NONE


## Moves time on. Every frame does this, unless you call [code]set_process(false)[/code].
func advance(delta: float) -> void:
	_build()
	if not _are_finite([delta]):
		return
	if _agenda == null and (finished.get_connections() or event_reached.get_connections()):
		_agenda = Agenda.new(_states)
	var since := _states.clock
	_states.advance(delta)
	for index: int in _travellers:
		_cells.place(
			index, Clips.after_move(_cells.placements[index], _states.travel(index, since))
		)
	_queue_flush()
	# All are found before any is told, since a listener may start another clip.
	for news: Array in _agenda.collect() if _agenda else []:
		if news[2] == null:
			finished.emit(news[0], news[1])
		else:
			event_reached.emit(news[0], news[2])


## The index of the clip with this name. An unknown name is an error, and gives the first clip.
func clip_index(clip_name: String) -> int:
	return maxi(_find("clip", clip_name, _clip_names()), 0)


## Starts a clip [param from] seconds in, and fades out the one before over [param fade] seconds.
func play(index: int, clip: int, speed := 1.0, from := 0.0, fade := 0.0) -> void:
	if clip < 0 or clip >= package["clips"].size():
		push_error("There is no clip %d. The clips are %s." % [clip, _clip_names()])
	elif _has(index) and _are_finite([speed, from, fade]):
		_states.play(index, clip, speed, from, 0.0 if use_engine_time else fade)
		_on_timing_changed(index)


## Changes the speed without a jump in the pose. 0 holds it, and less plays backwards.
func set_speed(index: int, speed: float) -> void:
	if _has(index) and _are_finite([speed]):
		_states.set_speed(index, speed)
		_on_timing_changed(index)


## Sets the speed at which the feet do not slide, for an instance that you move at [param velocity].
func match_velocity(index: int, velocity: float) -> void:
	if _has(index):
		var natural: float = _states.clip_at(index)["speed"]
		natural *= _cells.placements[index].basis.z.length()
		set_speed(index, velocity / natural if natural > 0.001 else 1.0)


## Lets an instance move and turn as the roots of its clips did in the source.
func set_root_motion(index: int, enabled: bool) -> void:
	if not enabled:
		_travellers.erase(index)
	elif package["clips"].all(func(clip: Dictionary) -> bool: return clip["track"].is_empty()):
		push_error("The package has no root motion. Bake it with --root-motion extract.")
	elif _has_own_clock("Root motion") and _has(index):
		_travellers[index] = true


## The index of the clip that an instance plays.
func get_clip(index: int) -> int:
	return _states.clip_index_at(index) if _has(index) else 0


## How many seconds into its clip an instance is.
func get_time(index: int) -> float:
	if not (_has_own_clock("get_time") and _has(index)):
		return 0.0
	return Clips.time_within(_states.clip_at(index), _states.time_at(index, _states.clock))


## Moves an instance and its props. Any rotation, scale and mirror will do.
func place(index: int, placement: Transform3D) -> void:
	if not placement.is_finite():
		push_error("The transform of instance %d is not finite." % index)
	elif _has(index):
		_cells.place(index, placement)
		_queue_flush()


## Moves as many instances as there are transforms, from instance [param first] on.
func place_all(placements: Array, first := 0) -> void:
	if placements.is_empty() or not (_has(first) and _has(first + placements.size() - 1)):
		return
	for offset in placements.size():
		var placement: Transform3D = placements[offset]
		if placement.is_finite():
			_cells.place(first + offset, placement)
		else:
			place(first + offset, placement)
	_queue_flush()


func get_placement(index: int) -> Transform3D:
	return _cells.placements[index] if _has(index) else Transform3D()


## A hidden instance costs the GPU nothing, and its time runs on.
func set_hidden(index: int, hidden: bool) -> void:
	if _has(index):
		_cells.set_hidden(index, hidden)
		_queue_flush()


## Multiplies an instance's albedo, except on what was baked with --untinted. Alpha is not used.
func set_tint(index: int, tint: Color) -> void:
	if _has(index):
		_states.set_tint(index, tint.srgb_to_linear())
		_queue_flush()


## Shows these of the package's parts on an instance, and hides the others.
func set_parts(index: int, names: PackedStringArray) -> void:
	var mask := Color(0, 0, 0, 0)
	for part_name in names:
		var part := _find("part", part_name, package["parts"])
		if part < 0:
			return
		var word := floori(float(part) / States.PARTS_PER_FLOAT)
		mask[word] = int(mask[word]) | 1 << (part % States.PARTS_PER_FLOAT)
	if _has(index):
		_states.set_parts(index, mask)
		_queue_flush()


## Puts a mesh in a socket, at [param offset] within it. Hide or free the returned node to take it
## away. With [param held] off, no instance has it until [method set_prop] gives it one.
func attach(socket_name: String, mesh: Mesh, offset := Transform3D(), held := true) -> Node3D:
	var socket := _find("socket", socket_name, package["sockets"])
	if socket < 0:
		return null
	_build()
	_cells.touch_all()
	_queue_flush()
	return _drawing.add_prop(mesh, socket, offset, held)


## Gives an instance a prop that [method attach] returned, or takes it away.
func set_prop(index: int, prop: Node3D, held: bool) -> void:
	if prop == null or prop.get_parent() != self:
		push_error("That is not a prop of this crowd. Give a node that attach() returned.")
	elif _has(index):
		prop.set_drawn(index, held)
		_cells.touch(index)
		_queue_flush()


## Where an instance's socket is now, in the crowd's space.
func get_socket_transform(index: int, socket_name: String) -> Transform3D:
	var socket := _find("socket", socket_name, package["sockets"])
	if socket < 0 or not (_has_own_clock("get_socket_transform") and _has(index)):
		return Transform3D()
	return _cells.placements[index] * _states.socket_at(index, package, socket)


## This crowd's own material for each surface, whose uniforms you may set.
func get_materials() -> Array[ShaderMaterial]:
	_build()
	return _drawing.body_materials()


## Where extracted root motion has taken an instance, [param time] seconds into one pass of a clip.
func root_at(clip: int, time: float) -> Transform3D:
	return Clips.on_ground(Clips.track_at(package["clips"][clip], time))


# Any call may come before the node is in the tree.
func _build() -> void:
	if _states == null:
		_states = States.new(package["clips"])
		_cells = Cells.new()
		_drawing = Drawing.new(self, _states.texture)
		_size_cells()
		_resize()


func _size_cells() -> void:
	var automatic := _drawing.bounds.get_longest_axis_size() * MODELS_PER_CELL
	_cells.set_size(cell_size if cell_size > 0.0 else automatic, cell_size <= 0.0)
	_queue_flush()


func _resize() -> void:
	var kept := _states.count
	for index in range(count, kept):
		_travellers.erase(index)
		if _agenda:
			_agenda.forget(index)
	_states.resize(count)
	_cells.resize(count)
	for layer in _drawing.layers():
		layer.truncate(count)
	var spacing: float = package.get("castSize", 0.0)
	if spacing == 0.0:
		spacing = maxf(_drawing.bounds.size.x, _drawing.bounds.size.z)
	# The grid grows ring by ring, so that a higher count leaves every square where it was.
	for index in range(kept, count):
		var ring := floori(sqrt(index))
		var step := index - ring * ring
		var square := Vector3(mini(ring, 2 * ring - step), 0.0, mini(ring, step))
		_cells.place(index, Transform3D(Basis(), square * spacing))
	_start(kept)
	_show_first()


func _start(first: int) -> void:
	var labelled := autoplay not in _clip_names() and autoplay in _clip_labels()
	var clip := _clip_labels().find(autoplay) if labelled else 0
	if autoplay and not labelled:
		clip = clip_index(autoplay)
	var duration: float = package["clips"][clip]["duration"]
	for index in range(first, count):
		# Steps of the golden ratio keep neighbours out of step.
		_states.play(index, clip, 1.0, fmod(index * 0.618034, 1.0) * duration, 0.0)
		_on_timing_changed(index)


func _show_first() -> void:
	_cells.set_visible_count(visible_instance_count if visible_instance_count >= 0 else count)
	_queue_flush()


func _on_timing_changed(index: int) -> void:
	if _agenda:
		_agenda.file(index)
	_queue_flush()


# A deferred call comes after every node's _process and before the drawing.
func _queue_flush() -> void:
	if not _is_flush_queued:
		_is_flush_queued = true
		_flush.call_deferred()


func _flush() -> void:
	_is_flush_queued = false
	_states.upload()
	_drawing.update(_states.shader_clock())
	_cells.flush(_drawing.layers())


func _has(index: int) -> bool:
	_build()
	if index < 0 or index >= count:
		push_error("There is no instance %d in a crowd of %d." % [index, count])
	return index >= 0 and index < count


func _has_own_clock(what: String) -> bool:
	if use_engine_time:
		push_error("%s needs the script's own clock. Turn off Use Engine Time." % what)
	return not use_engine_time


func _are_finite(numbers: Array) -> bool:
	for number: float in numbers:
		if not is_finite(number):
			push_error("A time or a speed must be finite, not %s." % number)
			return false
	return true


func _find(kind: String, wanted: String, names: Array) -> int:
	if wanted not in names:
		push_error("There is no %s '%s'. The %ss are %s." % [kind, wanted, kind, names])
	return names.find(wanted)


func _clip_names() -> Array:
	return package["clips"].map(func(clip: Dictionary) -> String: return clip["name"])


# The inspector's drop-down cannot hold a comma or a colon.
func _clip_labels() -> Array:
	return _clip_names().map(
		func(clip: String) -> String: return clip.replace(",", ";").replace(":", ".")
	)
