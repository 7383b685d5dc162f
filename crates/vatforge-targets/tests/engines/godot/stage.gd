extends SubViewport
## A floor, a sun and a camera, around whatever is to be drawn.

var camera := Camera3D.new()
var sun := DirectionalLight3D.new()
var folder: String


func _init(pictures: String) -> void:
	folder = pictures
	size = Vector2i(160, 160)
	own_world_3d = true
	positional_shadow_atlas_size = 0
	render_target_update_mode = UPDATE_DISABLED
	# Levels of detail are then chosen as in Godot's default window, which has 648 lines.
	mesh_lod_threshold = size.y / 648.0
	camera.fov = 40.0
	camera.look_at_from_position(Vector3(0.0, 1.6, 3.2), Vector3(0.0, 0.8, 0.0))
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(0.1, 0.2, 0.3)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	sun.shadow_enabled = true
	sun.light_energy = 0.8
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	sun.directional_shadow_max_distance = 8.0
	sun.look_at_from_position(Vector3(1.0, 2.0, 1.5), Vector3.ZERO)
	var ground := MeshInstance3D.new()
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = Vector2(6.0, 6.0)
	for node: Node in [camera, sun, ground]:
		add_child(node)


## Draws a node, saves the picture and frees the node.
func shoot(picture: String, node: Node) -> void:
	if not node.is_inside_tree():
		add_child(node)
	await draw()
	get_texture().get_image().save_png(folder.path_join(picture + ".png"))
	node.free()


func draw() -> void:
	await get_tree().process_frame
	render_target_update_mode = UPDATE_ONCE
	await RenderingServer.frame_post_draw


func crowd_of(package: String, count := 1, material: Material = null) -> Node3D:
	var crowd: Node3D = load("res://baked/%s.tscn" % package).instantiate()
	crowd.count = count
	crowd.material_override = material
	add_child(crowd)
	crowd.set_process(false)
	return crowd
