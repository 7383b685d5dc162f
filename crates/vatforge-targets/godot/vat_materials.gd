@tool
extends RefCounted
## Turns standard materials into ones that look the same and play the package.

const Inputs := preload("vat_inputs.gd")

## Each of these lists is in the order of its enum in BaseMaterial3D.
const RENDER_MODES := {
	"blend_mode": ["blend_mix", "blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"],
	"depth_draw_mode": ["depth_draw_opaque", "depth_draw_always", "depth_draw_never"],
	"cull_mode": ["cull_back", "cull_front", "cull_disabled"],
	"diffuse_mode": ["diffuse_burley", "diffuse_lambert", "diffuse_lambert_wrap", "diffuse_toon"],
	"specular_mode": ["specular_schlick_ggx", "specular_toon", "specular_disabled"],
	"shading_mode": ["unshaded", "", "vertex_lighting"],
	"transparency": ["", "", "", "", "depth_prepass_alpha"],
}
const FILTERS := [
	"filter_nearest",
	"filter_linear",
	"filter_nearest_mipmap",
	"filter_linear_mipmap",
	"filter_nearest_mipmap_anisotropic",
	"filter_linear_mipmap_anisotropic",
]
const ALPHAS := ["", "VAT_BLEND", "VAT_CUTOUT", "VAT_HASH", "VAT_BLEND"]
const CHANNELS: Array[Vector4] = [
	Vector4(1, 0, 0, 0),
	Vector4(0, 1, 0, 0),
	Vector4(0, 0, 1, 0),
	Vector4(0, 0, 0, 1),
	Vector4(1, 1, 1, 0) / 3.0,
]
## vat_surface.gdshaderinc has a uniform with the name of each of these properties.
const COPIED := [
	"albedo_texture",
	"metallic",
	"metallic_specular",
	"metallic_texture",
	"roughness",
	"roughness_texture",
	"emission",
	"emission_enabled",
	"emission_energy_multiplier",
	"emission_on_uv2",
	"emission_texture",
	"normal_scale",
	"normal_texture",
	"ao_enabled",
	"ao_light_affect",
	"ao_on_uv2",
	"ao_texture",
	"uv1_offset",
	"uv1_scale",
	"alpha_hash_scale",
	"vertex_color_is_srgb",
]

# Shaders by their code, so that all crowds compile each one once.
static var _variants := {}

var _shader: Shader
var _inputs: Inputs


func _init(shader: Shader, inputs: Inputs) -> void:
	_shader = shader
	_inputs = inputs


## Replaces each of a mesh's materials with one that plays, and has these uniforms too.
func dress(mesh: ArrayMesh, uniforms := {}) -> void:
	for surface in mesh.get_surface_count():
		var source := mesh.surface_get_material(surface)
		var material: ShaderMaterial
		if source is ShaderMaterial and _plays(source.shader):
			material = source.duplicate()
			if not _inputs.suits(source.shader.code):
				material.shader = _copy_of(source.shader, "")
		else:
			if source and source is not BaseMaterial3D:
				push_error("A material's shader must include vat_vertex.gdshaderinc to play.")
			material = _convert(source if source is BaseMaterial3D else StandardMaterial3D.new())
		for values: Dictionary in [_inputs.uniforms, uniforms]:
			for key: String in values:
				material.set_shader_parameter(key, values[key])
		mesh.surface_set_material(surface, material)


## A material with which one plain mesh casts the same shadow as these, or null if there is none.
static func for_shadow(mesh: Mesh) -> Material:
	var plain := StandardMaterial3D.new()
	for surface in mesh.get_surface_count():
		var source := mesh.surface_get_material(surface)
		if source == null:
			continue
		if source is not BaseMaterial3D or source.transparency != plain.transparency:
			return null
		if source.cull_mode != BaseMaterial3D.CULL_BACK:
			plain.cull_mode = BaseMaterial3D.CULL_DISABLED
	return plain


func _plays(shader: Shader) -> bool:
	var uniforms := shader.get_shader_uniform_list() if shader else []
	return uniforms.any(func(uniform: Dictionary) -> bool: return uniform["name"] == "vat_states")


func _convert(source: BaseMaterial3D) -> ShaderMaterial:
	var values := {
		"albedo": source.albedo_color,
		"alpha_scissor": source.alpha_scissor_threshold,
		"emission_is_added": source.emission_operator == BaseMaterial3D.EMISSION_OP_ADD,
		"metallic_channel": CHANNELS[source.metallic_texture_channel],
		"roughness_channel": CHANNELS[source.roughness_texture_channel],
		"ao_channel": CHANNELS[source.ao_texture_channel],
		"use_vertex_color": source.vertex_color_use_as_albedo,
	}
	for property: String in COPIED:
		values[property] = source.get(property)
	if source is ORMMaterial3D:
		for map: Array in [["ao", 0], ["roughness", 1], ["metallic", 2]]:
			values[map[0]] = 1.0
			values[map[0] + "_texture"] = source.orm_texture
			values[map[0] + "_channel"] = CHANNELS[map[1]]

	var material := ShaderMaterial.new()
	material.resource_name = source.resource_name
	material.render_priority = source.render_priority
	material.shader = _variant(source)
	for key: String in values:
		material.set_shader_parameter(key, values[key])
	return material


# What is fixed when a shader compiles goes in front of its code, as defines.
func _variant(source: BaseMaterial3D) -> Shader:
	var modes := PackedStringArray()
	for property: String in RENDER_MODES:
		if RENDER_MODES[property][source.get(property)]:
			modes.append(RENDER_MODES[property][source.get(property)])
	var repeat := "repeat_enable" if source.texture_repeat else "repeat_disable"
	var code := ""
	for define: String in [
		"VAT_RENDER_MODES " + ", ".join(modes),
		"VAT_SAMPLER %s, %s" % [FILTERS[source.texture_filter], repeat],
		ALPHAS[source.transparency],
		"VAT_TWO_SIDED" if source.cull_mode == BaseMaterial3D.CULL_DISABLED else "",
		"VAT_NORMAL_MAP" if source.normal_enabled else "",
	]:
		code += "#define %s\n" % define if define else ""
	return _copy_of(_shader, code)


func _copy_of(shader: Shader, head: String) -> Shader:
	# A shader that is not a file cannot use relative includes.
	var includes := RegEx.create_from_string('#include "(?!res://)')
	var folder := shader.resource_path.get_base_dir().path_join("").replace("$", "$$")
	var code := head + _inputs.applied_to(includes.sub(shader.code, '#include "' + folder, true))
	if code not in _variants:
		_variants[code] = Shader.new()
		_variants[code].code = code
	return _variants[code]
