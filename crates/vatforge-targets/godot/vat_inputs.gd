@tool
extends RefCounted
## The decoder's defines and uniforms for one package, on this device.

const LATEST_VERSION := 4
## The defines that say how a package is stored, which may change from one bake to the next.
const STORAGE := [
	"VAT_BASIS",
	"VAT_BASIS_TANGENTS",
	"VAT_BONES",
	"VAT_ELEVEN_BITS",
	"VAT_FLOATS_AS_BYTES",
	"VAT_NORMALS",
	"VAT_PACKED_JOINTS",
	"VAT_PACKED_NORMALS",
	"VAT_PAIRED_DIRECTIONS",
	"VAT_SPLIT",
	"VAT_TANGENTS",
]
## Half floats would spoil these textures.
const EXACT := ["vatClips", "vatSections", "vatSockets", "vatVectors"]

static var _probe: Image

var uniforms: Dictionary
## Those of [constant STORAGE] that hold.
var storage: Array
## Defines that only save time. NAME.gdshader lacks them, since a copy of it would go stale.
var shortcuts := []


func _init(package: Dictionary, textures: Dictionary) -> void:
	if package["version"] > LATEST_VERSION:
		push_error("This package is from a later vatforge. Use the scripts written beside it.")
	uniforms = textures.duplicate()
	for vector: Dictionary in package["vectors"]:
		var value: Array = vector["value"]
		uniforms[vector["name"]] = Vector4(value[0], value[1], value[2], value[3])
	storage = package["defines"].filter(func(define: String) -> bool: return define in STORAGE)
	var has_packed_joints := "VAT_PACKED_JOINTS" in storage
	if narrows_floats():
		storage.append("VAT_FLOATS_AS_BYTES")
		var has_words := has_packed_joints or "VAT_BASIS" in storage
		for key: String in textures:
			if key in EXACT or (key == "vatPositions" and has_words):
				uniforms[key] = _imported_bytes(textures[key])
	if package["clips"].all(func(clip: Dictionary) -> bool: return not clip.get("jumps")):
		shortcuts.append("VAT_NO_JUMPS")
	if "VAT_BONES" in storage and uniforms["vatBones"].x == (1.0 if has_packed_joints else 2.0):
		shortcuts.append("VAT_EVEN_SCALE")


## Whether a shader's own defines are those of this bake and device.
func suits(code: String) -> bool:
	var agrees := func(define: String) -> bool:
		var line := RegEx.create_from_string("(?m)^\\s*#define\\s+%s\\b" % define)
		return (line.search(code) != null) == (define in storage)
	return STORAGE.all(agrees)


## A shader's code, with these defines in place of its own where it includes the decoder.
func applied_to(code: String) -> String:
	var lines := ""
	for define: String in STORAGE + shortcuts:
		lines += "#undef %s\n" % define
	for define: String in storage + shortcuts:
		lines += "#define %s\n" % define
	return RegEx.create_from_string('#include "(.*/)?vat\\.gdshaderinc"').sub(code, lines + "$0")


## Where a GPU cannot filter 32-bit floats, as in many phones, the Compatibility renderer converts
## the image that it is given to half floats.
static func narrows_floats() -> bool:
	if _probe == null:
		_probe = Image.create(1, 1, false, Image.FORMAT_RGBAF)
		var texture := ImageTexture.create_from_image(_probe)
		# This call waits for the render thread, if there is one.
		RenderingServer.texture_get_path(texture.get_rid())
	return _probe.get_format() != Image.FORMAT_RGBAF


## An image of RGBA floats in the form that VAT_FLOATS_AS_BYTES reads.
static func as_bytes(size: Vector2i, floats: PackedByteArray) -> Image:
	return Image.create_from_data(4 * size.x, size.y, false, Image.FORMAT_RGBA8, floats)


# The GPU's copy has lost its bits, but the imported file ends with the floats as they were.
static func _imported_bytes(texture: CompressedTexture2D) -> Texture2D:
	if not texture.has_meta("vat_bytes"):
		var size := Vector2i(texture.get_size())
		var floats := FileAccess.get_file_as_bytes(texture.load_path).slice(-16 * size.x * size.y)
		texture.set_meta("vat_bytes", ImageTexture.create_from_image(as_bytes(size, floats)))
	return texture.get_meta("vat_bytes")
