@tool
extends RefCounted
## The layers that draw a crowd, which take their settings from the crowd's node.

const Clips := preload("vat_clips.gd")
const Inputs := preload("vat_inputs.gd")
const Layer := preload("vat_layer.gd")
const Materials := preload("vat_materials.gd")
const Meshes := preload("vat_meshes.gd")

const INHERITED := [
	"cast_shadow",
	"extra_cull_margin",
	"gi_mode",
	"ignore_occlusion_culling",
	"layers",
	"lod_bias",
	"sorting_offset",
	"transparency",
	"visibility_range_begin",
	"visibility_range_begin_margin",
	"visibility_range_end",
	"visibility_range_end_margin",
	"visibility_range_fade_mode",
]

## Around every pose.
var bounds: AABB

var _crowd: GeometryInstance3D
var _package: Dictionary
var _materials: Materials
var _body: Layer
var _shadow: Layer
var _layers := []
var _applied := []


func _init(crowd: GeometryInstance3D, states: Texture2DArray) -> void:
	_crowd = crowd
	_package = crowd.package
	var low := Clips.vector(_package["boundsMin"])
	bounds = AABB(low, Clips.vector(_package["boundsMax"]) - low)
	var inputs := Inputs.new(_package, crowd.textures)
	inputs.uniforms.merge({"vat_states": states, "vat_use_states": true})
	_materials = Materials.new(crowd.shader, inputs)

	var meshes := Meshes.new(crowd.meshes, _package)
	var body := meshes.body()
	for surface in body.get_surface_count():
		var own: Material = crowd.materials[surface] if surface < crowd.materials.size() else null
		if crowd.material_override or own:
			body.surface_set_material(surface, own if own else crowd.material_override)
	var plain := Materials.for_shadow(body)
	_body = _add_layer(body, bounds)
	if crowd.shadow_mesh and plain:
		var outline := meshes.shadow(Meshes.mesh_of(crowd.shadow_mesh))
		outline.surface_set_material(0, plain)
		_shadow = _add_layer(outline, bounds)


func add_prop(mesh: Mesh, socket: int, offset: Transform3D, held: bool) -> Layer:
	var box := Clips.swept_box(_package, socket, offset * mesh.get_aabb())
	var uniforms := {"vat_socket": socket, "vat_prop_offset": Projection(offset)}
	return _add_layer(Meshes.copy_of(mesh), box, uniforms, held)


## Without the props that have been freed.
func layers() -> Array[Layer]:
	var living: Array[Layer] = []
	for layer: Variant in _layers:
		if is_instance_valid(layer):
			living.append(layer)
	_layers.assign(living)
	return living


func body_materials() -> Array[ShaderMaterial]:
	var materials: Array[ShaderMaterial] = []
	materials.assign(range(_body.mesh.get_surface_count()).map(_body.mesh.surface_get_material))
	return materials


func update(clock: Vector2) -> void:
	for layer in layers():
		for surface in layer.mesh.get_surface_count():
			var material: ShaderMaterial = layer.mesh.surface_get_material(surface)
			material.set_shader_parameter("vat_clock", clock)
			material.set_shader_parameter("vat_use_clock", not _crowd.use_engine_time)
	var settings := {}
	for property: String in INHERITED:
		settings[property] = _crowd.get(property)
	var scale := _crowd.global_basis.get_scale() if _crowd.is_inside_tree() else Vector3.ONE
	var wanted := [settings, scale.snappedf(0.001)]
	if wanted != _applied:
		_applied = wanted
		_configure(settings)


func _configure(settings: Dictionary) -> void:
	var casting: int = settings["cast_shadow"]
	for layer in layers():
		var own := settings.duplicate()
		if _shadow and layer == _body:
			layer.visible = casting != GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
			own["cast_shadow"] = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		elif layer == _shadow:
			layer.visible = casting != GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
			own["cast_shadow"] = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
		layer.configure(own, _package["cullDistance"])


func _add_layer(mesh: ArrayMesh, box: AABB, uniforms := {}, on_everyone := true) -> Layer:
	_materials.dress(mesh, uniforms)
	mesh.custom_aabb = box
	var layer := Layer.new(mesh, on_everyone)
	_layers.append(layer)
	_applied = []
	_crowd.add_child(layer, false, Node.INTERNAL_MODE_BACK)
	return layer
