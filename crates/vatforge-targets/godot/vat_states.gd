extends RefCounted
## What each instance plays, in a float texture: unlike a MultiMesh's custom data, it has room for
## a cross-fade and keeps 32 bits in the Compatibility renderer.

const WIDTH := 1024
## A 32-bit clock below this many seconds is exact to 0.03 ms.
const EPOCH_SECONDS := 256.0

var texture: ImageTexture
var clock := 0.0
var count: int

var _image: Image
var _clips: Array
var _changed := false


func _init(instances: int, clips: Array) -> void:
	count = instances
	_clips = clips
	_image = Image.create(WIDTH, ceili(count * 2.0 / WIDTH), false, Image.FORMAT_RGBAF)
	texture = ImageTexture.create_from_image(_image)


func play(index: int, clip: int, speed: float, from: float, fade: float) -> void:
	if index < 0 or index >= count or clip < 0 or clip >= _clips.size():
		push_error("There is no instance %d with a clip %d." % [index, clip])
		return
	var previous := _read(index * 2)
	_write(index * 2, Color(clip, from - speed * clock, speed, clock))
	_write(index * 2 + 1, Color(previous, fade))


func advance(delta: float) -> void:
	clock += delta
	if clock < EPOCH_SECONDS:
		return
	for texel in count * 2:
		var state := _read(texel)
		var clip: Dictionary = _clips[int(state.r)]
		var time := state.g + state.b * clock
		state.g = fposmod(time, clip["duration"]) if clip["loop"] and clip["duration"] > 0 else time
		if texel % 2 == 0:
			state.a -= clock
		_write(texel, state)
	clock = 0.0


func upload() -> void:
	if _changed:
		texture.update(_image)
		_changed = false


func _read(texel: int) -> Color:
	return _image.get_pixel(texel % WIDTH, floori(float(texel) / WIDTH))


func _write(texel: int, value: Color) -> void:
	_image.set_pixel(texel % WIDTH, floori(float(texel) / WIDTH), value)
	_changed = true
