extends RefCounted
## Turns a mesh's standard materials into VAT materials that look the same.

var _shader: Shader
var _uniforms: Dictionary
var _variants := {}
var _materials: Array[ShaderMaterial] = []


func _init(shader: Shader, uniforms: Dictionary) -> void:
	_shader = shader
	_uniforms = uniforms


## One for each surface. They ride in [param socket] unless that is -1.
func for_mesh(mesh: Mesh, socket: int) -> Array[ShaderMaterial]:
	var converted: Array[ShaderMaterial] = []
	for surface in mesh.get_surface_count():
		var standard := mesh.surface_get_material(surface) as BaseMaterial3D
		var material := _convert_material(standard if standard else StandardMaterial3D.new())
		material.set_shader_parameter("vat_socket", socket)
		converted.append(material)
	_materials.append_array(converted)
	return converted


func set_clock(clock: float) -> void:
	for material in _materials:
		material.set_shader_parameter("vat_clock", clock)


func _convert_material(source: BaseMaterial3D) -> ShaderMaterial:
	var values := {
		"albedo": source.albedo_color,
		"albedo_texture": source.albedo_texture,
		"metallic": source.metallic,
		"roughness": source.roughness,
		"metallic_roughness_texture": source.roughness_texture,
		"alpha_scissor": source.alpha_scissor_threshold,
	}
	if source.normal_enabled:
		values["normal_texture"] = source.normal_texture
		values["normal_scale"] = source.normal_scale
	if source.emission_enabled:
		# Godot imports an emissive texture as one that is added to black.
		var added := source.emission_operator == BaseMaterial3D.EMISSION_OP_ADD
		values["emission"] = Color.WHITE if source.emission_texture and added else source.emission
		values["emission_texture"] = source.emission_texture
	values.merge(_uniforms)

	var material := ShaderMaterial.new()
	material.shader = _variant(source)
	for key: String in values:
		material.set_shader_parameter(key, values[key])
	return material


# Culling and cut-outs are fixed when a shader compiles, so each pairing needs its own.
func _variant(source: BaseMaterial3D) -> Shader:
	var defines := ""
	if source.cull_mode == BaseMaterial3D.CULL_DISABLED:
		defines += "#define VAT_TWO_SIDED\n"
	if source.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED:
		defines += "#define VAT_CUTOUT\n"
	if defines.is_empty():
		return _shader
	if defines not in _variants:
		# A shader that is not a file cannot use relative includes.
		var absolute := (
			'#include "' + _shader.resource_path.get_base_dir().path_join("vatforge-godot")
		)
		var variant := Shader.new()
		variant.code = defines + _shader.code.replace('#include "vatforge-godot', absolute)
		_variants[defines] = variant
	return _variants[defines]
