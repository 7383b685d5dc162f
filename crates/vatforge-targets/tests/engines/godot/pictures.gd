extends SceneTree
## After `--` come a folder and names. It draws those of cases.json and their references there.

const Clips := preload("baked/vatforge-godot/vat_clips.gd")
const Stage := preload("stage.gd")

var _stage := Stage.new(OS.get_cmdline_user_args()[0])


func _initialize() -> void:
	root.add_child(_stage)
	await process_frame
	await _stage.shoot("empty", Node3D.new())
	var wanted := OS.get_cmdline_user_args()
	for case: Dictionary in JSON.parse_string(FileAccess.get_file_as_string("res://cases.json")):
		if case["name"] in wanted:
			_stage.sun.shadow_enabled = not case.get("sunless", false)
			if not _stage.sun.shadow_enabled:
				await _stage.shoot(case["name"] + "_empty", Node3D.new())
			await _stage.shoot(case["name"], _crowd_for(case))
			if case["reference"] == case["name"]:
				await _stage.shoot(case["name"] + "_reference", _reference_for(case))
	_stage.sun.shadow_enabled = true
	if "own_multimesh" in wanted:
		await _stage.shoot("own_multimesh", _own_multimesh())
	if "stale_shader" in wanted:
		await _stage.shoot("stale_shader", _wearing("stale"))
		await _stage.shoot("stale_shader_reference", _wearing("bone"))
	if "last_of_many" in wanted:
		await _draw_the_last_of_many()
	if "square" in wanted:
		await _draw_a_square()
	quit()


func _reference_for(case: Dictionary) -> Node:
	return load("res://references/%s.gltf" % case["name"]).instantiate()


func _crowd_for(case: Dictionary) -> Node3D:
	var crowd := _stage.crowd_of(case["package"], 1, _attribute_material(case))
	var turn: Array = case["rotation"]
	var axes := Basis(Quaternion(turn[0], turn[1], turn[2], turn[3]))
	axes *= Basis.from_scale(Clips.vector(case["scale"]))
	crowd.place(0, Transform3D(axes, Clips.vector(case["translation"])))
	# Each case starts early and is played up to its moment.
	var lead := minf(case["time"], 0.2)
	var fade := 0.0
	if "fading" in case:
		crowd.play(0, crowd.clip_index(case["fading"]["clip"]), 1.0, case["fading"]["time"] - lead)
		fade = lead / case["fading"]["share"]
	var clip: int = crowd.clip_index(case["clip"])
	crowd.play(0, clip, 1.0, case["time"] - lead, fade)
	crowd.advance(case.get("loops", 0) * crowd.package["clips"][clip]["duration"])
	crowd.advance(lead)
	if "parts" in case:
		crowd.set_parts(0, case["parts"])
	if "tint" in case:
		crowd.set_tint(0, Color(case["tint"][0], case["tint"][1], case["tint"][2]).linear_to_srgb())
	if "prop" in case:
		var offset := Transform3D(Basis(), Clips.vector(case["prop"]["offset"]))
		crowd.attach(case["prop"]["socket"], _red_box(Clips.vector(case["prop"]["size"])), offset)
	return crowd


# The manual's recipe: the package's shader, with another fragment stage.
func _attribute_material(case: Dictionary) -> Material:
	if not case.get("attributes", false):
		return null
	var material := ShaderMaterial.new()
	material.shader = load("res://baked/%s_attributes.gdshader" % case["package"])
	return material


# The stale shader is a copy from a bake in another format.
func _wearing(shader: String) -> Node:
	var material := ShaderMaterial.new()
	material.shader = load("res://baked/%s.gdshader" % shader)
	return _stage.crowd_of("bone", 1, material)


func _red_box(size: Vector3) -> Mesh:
	var box := BoxMesh.new()
	box.size = size
	box.material = StandardMaterial3D.new()
	box.material.albedo_color = Color.RED
	return box


# The manual's recipe.
func _own_multimesh() -> Node:
	var scene: Node = load("res://baked/soft.tscn").instantiate()
	var material := ShaderMaterial.new()
	material.shader = scene.shader
	for texture: String in scene.textures:
		material.set_shader_parameter(texture, scene.textures[texture])
	for vector: Dictionary in scene.package["vectors"]:
		var value: Array = vector["value"]
		material.set_shader_parameter(
			vector["name"], Vector4(value[0], value[1], value[2], value[3])
		)
	var node := MultiMeshInstance3D.new()
	node.material_override = material
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.use_custom_data = true
	node.multimesh.mesh = scene.Drawing.Meshes.mesh_of(scene.meshes[0])
	node.multimesh.instance_count = 1
	node.multimesh.set_instance_transform(0, Transform3D())
	node.multimesh.set_instance_custom_data(0, Color(0.0, 0.31, 0.0))
	scene.free()
	return node


# All the others are in view too, but are hidden in one way or another. Each holds a prop.
func _draw_the_last_of_many() -> void:
	for count: int in [1, 4200]:
		var crowd := _stage.crowd_of("bone")
		var prop: Node3D = crowd.attach("hand.R", _red_box(Vector3.ONE * 0.2))
		var spare: Node3D = crowd.attach(
			"hand.R", _red_box(Vector3.ONE * 0.4), Transform3D(), false
		)
		crowd.count = count + 1
		await process_frame
		for index in count + 1:
			crowd.place(index, Transform3D(Basis(), Vector3.RIGHT * int(index != count - 1)))
			crowd.set_hidden(index, index < count - 1)
			crowd.set_prop(index, spare, index != count - 1)
		crowd.visible_instance_count = count
		crowd.set_prop(0, prop, count == 1)
		crowd.play(count - 1, 0, 0.0, 0.3)
		if count == 1:
			crowd.count = 1
		await _stage.shoot("last_of_many" + ("_reference" if count == 1 else ""), crowd)


# Godot counts a MultiMesh's triangles once, however many instances it has. So the cells are drawn
# in groups of equal number, with one instance each.
func _draw_a_square() -> void:
	var crowd := _stage.crowd_of("bone", 5000)
	var placements := []
	for index in 5000:
		var square := Vector3(index % 71 - 35.5, 0.0, floorf(index / 71.0) - 35.0)
		placements.append(Transform3D(Basis(), square * 1.5))
	crowd.place_all(placements)
	crowd.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	_stage.size = Vector2i(284, 160)
	_stage.camera.fov = 75.0
	await process_frame
	var groups := {}
	for cell in crowd.find_children("*", "MultiMeshInstance3D", true, false):
		groups.get_or_add(cell.multimesh.instance_count, []).append(cell)
		cell.custom_aabb = cell.get_aabb()
		cell.multimesh.visible_instance_count = 1
		cell.hide()
	var triangles := 0
	for count: int in groups:
		groups[count].map(func(cell: Node3D) -> void: cell.show())
		await _stage.draw()
		var kind := Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME
		triangles += count * _stage.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, kind)
		groups[count].map(func(cell: Node3D) -> void: cell.hide())
	print("triangles: ", triangles)
