@tool
extends RefCounted
## What each instance plays and wears. The shader reads it from a float texture: unlike a
## MultiMesh's custom data, that has room for a cross-fade, and 32 bits in every renderer.

## An instance's doubles. It played CLIP at TIME when the clock was SINCE. The clip that fades out
## has the same four from PREVIOUS on.
enum { CLIP, TIME, SPEED, SINCE, PREVIOUS, FADE_START = 8, FADE, SIZE }
## An instance's texels, which vat_vertex.gdshaderinc describes.
enum Texel { STATE, PREVIOUS, TINT, PARTS, COUNT }

const Clips := preload("vat_clips.gd")
const Inputs := preload("vat_inputs.gd")

## A layer is a square of instances with this side, and only those that change are uploaded.
const SIDE := 64
const PER_LAYER := SIDE * SIDE
const PARTS_PER_FLOAT := 24
const ALL_PARTS := Color(0xffffff, 0xffffff, 0xffffff, 0xffffff)
## The shader counts each instance's time from an epoch of its own, a multiple of this many seconds.
const EPOCH_STEP := 16.0
## Epochs are moved up this often, so that 32 bits keep time to 0.03 ms.
const SWEEP_SECONDS := 128.0
const SWEEP_PER_FRAME := 256

var texture := Texture2DArray.new()
var clock := 0.0
var count := 0

var _clips: Array
var _values := PackedFloat64Array()
var _layers: Array[Image] = []
var _changed_layers := {}
var _sweep_start := 0.0
var _swept := 0


func _init(clips: Array) -> void:
	_clips = clips


## Where an instance's texels are, in numbers that survive the half floats of custom data.
static func address(index: int) -> Vector3i:
	@warning_ignore("integer_division")
	return Vector3i(index % SIDE, index / SIDE % SIDE, index / PER_LAYER)


## New instances are white and show all their parts. Each must then be given a clip.
func resize(instances: int) -> void:
	_values.resize(instances * SIZE)
	var layers := maxi(ceili(float(instances) / PER_LAYER), 1)
	if layers > _layers.size():
		while layers > _layers.size():
			_layers.append(Image.create(SIDE * Texel.COUNT, SIDE, false, Image.FORMAT_RGBAF))
		var images: Array[Image] = []
		images.assign(_layers.map(_for_gpu))
		texture.create_from_images(images)
	for index in range(count, instances):
		_write(index, Texel.TINT, Color.WHITE)
		_write(index, Texel.PARTS, ALL_PARTS)
	count = instances


func play(index: int, clip: int, speed: float, from: float, fade: float) -> void:
	var at := index * SIZE
	# Only two clips can show at once, so a fade that is interrupted goes on from its stronger side.
	if fade > 0.0 and weight(index, clock) >= 0.5:
		for field: int in PREVIOUS:
			_values[at + PREVIOUS + field] = _values[at + field]
	_values[at + CLIP] = clip
	_values[at + FADE_START] = clock
	_values[at + FADE] = maxf(fade, 0.0)
	_restart(index, Clips.time_within(_clips[clip], from), speed)


func set_speed(index: int, speed: float) -> void:
	var clip := clip_at(index)
	var time := time_at(index, clock)
	# A finished clip that is turned round starts back at once.
	if speed != 0.0 and not Clips.repeats(clip):
		time = maxf(time, 0.0) if speed > 0.0 else minf(time, clip["duration"])
	_restart(index, time, speed)


## [param tint] is linear.
func set_tint(index: int, tint: Color) -> void:
	_write(index, Texel.TINT, Color(tint, _read(index, Texel.TINT).a))


func set_parts(index: int, mask: Color) -> void:
	_write(index, Texel.PARTS, mask)


func clip_index_at(index: int) -> int:
	return int(_values[index * SIZE + CLIP])


func clip_at(index: int, side := 0) -> Dictionary:
	return _clips[int(_values[index * SIZE + side + CLIP])]


func speed_at(index: int) -> float:
	return _values[index * SIZE + SPEED]


## A clip's time at a reading of the clock, neither wrapped nor clamped.
func time_at(index: int, reading: float, side := 0) -> float:
	var at := index * SIZE + side
	return _values[at + TIME] + _values[at + SPEED] * (reading - _values[at + SINCE])


## The current clip's share of the pose.
func weight(index: int, reading: float) -> float:
	var fade := _values[index * SIZE + FADE]
	var start := _values[index * SIZE + FADE_START]
	return clampf((reading - start) / fade, 0.0, 1.0) if fade > 0.0 else 1.0


## The root's move since an earlier reading. In a cross-fade, both clips have their share.
func travel(index: int, since: float) -> Transform3D:
	var move := _travel_of(index, since, 0)
	var share := weight(index, (since + clock) / 2.0)
	return _travel_of(index, since, PREVIOUS).interpolate_with(move, share) if share < 1 else move


## From a socket's space to the instance's.
func socket_at(index: int, package: Dictionary, socket: int) -> Transform3D:
	var pose := _socket_of(index, package, socket, 0)
	var share := weight(index, clock)
	if share < 1.0:
		pose = Clips.mix_poses(_socket_of(index, package, socket, PREVIOUS), pose, share)
	return Transform3D(Basis(pose[1]) * Basis.from_scale(pose[2]), pose[0])


## The latest epoch, and the seconds since.
func shader_clock() -> Vector2:
	return Vector2(_epoch(), clock - _epoch())


func advance(delta: float) -> void:
	clock += delta
	if absf(clock - _sweep_start) >= SWEEP_SECONDS:
		# An instance that waits its turn plays on from its old epoch, so no frame has to do them all.
		for index in range(_swept, mini(_swept + SWEEP_PER_FRAME, count)):
			_send(index)
		_swept += SWEEP_PER_FRAME
		if _swept >= count:
			_swept = 0
			_sweep_start = clock


func upload() -> void:
	for layer: int in _changed_layers:
		texture.update_layer(_for_gpu(_layers[layer]), layer)
	_changed_layers.clear()


func _epoch() -> float:
	return floorf(clock / EPOCH_STEP) * EPOCH_STEP


func _travel_of(index: int, since: float, side: int) -> Transform3D:
	var clip := clip_at(index, side)
	return Clips.travel(clip, time_at(index, since, side), time_at(index, clock, side))


func _socket_of(index: int, package: Dictionary, socket: int, side: int) -> Array:
	var clip := clip_at(index, side)
	var time := Clips.time_within(clip, time_at(index, clock, side))
	return Clips.socket_pose(package, socket, clip, time)


func _restart(index: int, time: float, speed: float) -> void:
	var at := index * SIZE
	_values[at + TIME] = time
	_values[at + SPEED] = speed
	_values[at + SINCE] = clock
	_send(index)


func _send(index: int) -> void:
	var at := index * SIZE
	var epoch := _epoch()
	var cell := address(index)
	var image := _layers[cell.z]
	var x := cell.x * Texel.COUNT
	var fade := _values[at + FADE]
	var previous := _triple(index, PREVIOUS, epoch, fade) if fade > 0.0 else Color(0, 0, 0, 0)
	image.set_pixel(x, cell.y, _triple(index, 0, epoch, _values[at + FADE_START] - epoch))
	image.set_pixel(x + Texel.PREVIOUS, cell.y, previous)
	image.set_pixel(x + Texel.TINT, cell.y, Color(image.get_pixel(x + Texel.TINT, cell.y), epoch))
	_changed_layers[cell.z] = true


# The decoder's (clip, position, speed), for a clock that counts from the epoch.
func _triple(index: int, side: int, epoch: float, fourth: float) -> Color:
	var at := index * SIZE + side
	var speed := _values[at + SPEED]
	var time := Clips.time_within(clip_at(index, side), time_at(index, clock, side))
	return Color(_values[at + CLIP], time - speed * (clock - epoch), speed, fourth)


func _read(index: int, texel: int) -> Color:
	var cell := address(index)
	return _layers[cell.z].get_pixel(cell.x * Texel.COUNT + texel, cell.y)


func _write(index: int, texel: int, value: Color) -> void:
	var cell := address(index)
	_layers[cell.z].set_pixel(cell.x * Texel.COUNT + texel, cell.y, value)
	_changed_layers[cell.z] = true


func _for_gpu(layer: Image) -> Image:
	return Inputs.as_bytes(layer.get_size(), layer.get_data()) if Inputs.narrows_floats() else layer
