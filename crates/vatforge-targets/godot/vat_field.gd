@tool
extends Node3D
## Plays the GLB that [code]vatforge scatter[/code] wrote, with a crowd for each variant.

const Crowd := preload("vat_crowd.gd")
const States := preload("vat_states.gd")

const GLB_MAGIC := 0x46546c67
const JSON_START := 20
const CHUNK_HEADER := 8
const VERSIONS := [1.0, 2.0]
const SHORT := 32767.0
const BYTES := {
	"TRANSLATION": 12,
	"SCALE": 12,
	"ROTATION": 8,
	"_VAT_PLAYBACK": 6,
	"_VAT_PARTS": 16,
	"_COLOR_0": 12
}

## The packages that it names must have been baked with --target godot.
@export_file("*.glb") var file := "":
	set(value):
		file = value
		if is_node_ready():
			_load()

## In the order of the plan's variants.
var crowds: Array[Crowd] = []


func _ready() -> void:
	_load()


func _load() -> void:
	_clear()
	var path := file
	if path.begins_with("uid://"):
		path = ResourceUID.get_id_path(ResourceUID.text_to_id(path))
	var fault := _read(path) if path else ""
	if fault:
		_clear()
		push_error("The field '%s' cannot be loaded: %s." % [path, fault])


func _clear() -> void:
	for crowd in crowds:
		crowd.queue_free()
	crowds.clear()


# Gives what is wrong with the file, or nothing.
func _read(path: String) -> String:
	if not FileAccess.file_exists(path):
		return "there is no such file; in an exported game, add it to the export's filters"
	var bytes := FileAccess.get_file_as_bytes(path)
	if bytes.size() < JSON_START or bytes.decode_u32(0) != GLB_MAGIC:
		return "it is not a GLB; give the file that `vatforge scatter` wrote"
	if bytes.decode_u32(8) != bytes.size():
		return "it is cut short; copy it or scatter again"
	var json_end := JSON_START + bytes.decode_u32(12)
	var gltf: Variant = JSON.parse_string(bytes.slice(JSON_START, json_end).get_string_from_utf8())
	var index: Variant = gltf.get("extras", {}).get("vatforgeScatter") if gltf else null
	if index == null or index["version"] not in VERSIONS:
		return "it is not a field that this player knows; scatter and bake with one vatforge"
	var fault := _add_crowds(index, path.get_base_dir())
	return fault if fault else _fill_crowds(gltf, bytes.slice(json_end + CHUNK_HEADER))


func _add_crowds(index: Dictionary, folder: String) -> String:
	for variant: Dictionary in index["variants"]:
		# A plus is itself in a path, but uri_decode takes it for a space.
		var manifest: String = variant["package"].replace("+", "%2B").uri_decode()
		var scene := folder.path_join(manifest.trim_suffix(".vat.json") + ".tscn").simplify_path()
		if not ResourceLoader.exists(scene):
			return "there is no '%s'; bake that package with --target godot" % scene
		if variant["count"] > Crowd.MAX_COUNT:
			return "a variant has over %d instances; split the area" % Crowd.MAX_COUNT
		var crowd: Crowd = load(scene).instantiate()
		crowd.name = variant["name"].validate_node_name()
		crowd.count = int(variant["count"])
		crowd.cell_size = index["cell"]
		crowds.append(crowd)
		add_child(crowd, false, INTERNAL_MODE_BACK)
		if variant.get("parts", crowd.package["parts"]) != crowd.package["parts"]:
			return "'%s' no longer has the same parts; scatter again" % scene
	return ""


func _fill_crowds(gltf: Dictionary, binary: PackedByteArray) -> String:
	var filled := PackedInt32Array()
	filled.resize(crowds.size())
	for node: Dictionary in gltf.get("nodes", []):
		var variant := int(node["mesh"])
		var attributes: Dictionary = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
		var count := int(gltf["accessors"][attributes["TRANSLATION"]]["count"])
		var columns := {}
		for key: String in attributes:
			var accessor: Dictionary = gltf["accessors"][attributes[key]]
			var start := int(gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0))
			start += int(accessor.get("byteOffset", 0))
			columns[key] = binary.slice(start, start + count * BYTES[key])
			if columns[key].size() != count * BYTES[key]:
				return "it is damaged; copy it or scatter again"
		for row in count:
			if not _set_instance(crowds[variant], filled[variant] + row, columns, row):
				return "it names a clip that its package no longer has; scatter again"
		filled[variant] += count
	return ""


func _set_instance(crowd: Crowd, index: int, columns: Dictionary, row: int) -> bool:
	var playback := _shorts(columns["_VAT_PLAYBACK"], row, 3)
	var clips: Array = crowd.package["clips"]
	if playback[0] >= clips.size():
		return false
	var from: float = playback[1] / SHORT * clips[playback[0]]["duration"]
	crowd.play(index, playback[0], playback[2] / 1000.0, from)
	var turn := _shorts(columns["ROTATION"], row, 4)
	var axes := Basis(Quaternion(turn[0], turn[1], turn[2], turn[3]).normalized())
	axes *= Basis.from_scale(_vector(columns["SCALE"], row))
	crowd.place(index, Transform3D(axes, _vector(columns["TRANSLATION"], row)))
	if "_COLOR_0" in columns:
		var tint := _vector(columns["_COLOR_0"], row)
		crowd.set_tint(index, Color(tint.x, tint.y, tint.z).linear_to_srgb())
	if "_VAT_PARTS" in columns:
		crowd.set_parts(index, _parts(crowd.package["parts"], columns["_VAT_PARTS"], row))
	return true


func _parts(names: Array, masks: PackedByteArray, row: int) -> PackedStringArray:
	var shown := PackedStringArray()
	for part in names.size():
		var word := masks.decode_float(row * 16 + floori(float(part) / States.PARTS_PER_FLOAT) * 4)
		if int(word) >> (part % States.PARTS_PER_FLOAT) & 1:
			shown.append(names[part])
	return shown


func _shorts(bytes: PackedByteArray, row: int, width: int) -> PackedInt32Array:
	var values := PackedInt32Array()
	for column in width:
		values.append(bytes.decode_s16((row * width + column) * 2))
	return values


func _vector(bytes: PackedByteArray, row: int) -> Vector3:
	var at := row * 12
	return Vector3(bytes.decode_float(at), bytes.decode_float(at + 4), bytes.decode_float(at + 8))
