extends SceneTree
## Times frames of a crowd, and prints them as JSON. The project's folder has plan.json and the
## files that it names. frames_page.js draws the same scene.

var _plan: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://plan.json"))
var _players: Array[AnimationPlayer] = []


func _initialize() -> void:
	await process_frame
	var stages := {"skinned": _stage(_skinned())}
	var movers := {"skinned": _players}
	for package: String in _plan["packages"]:
		var crowd := _baked(package)
		stages[package] = _stage(crowd)
		crowd.set_process(false)
		movers[package] = [crowd]
	var milliseconds := {}
	for turn in int(_plan["rounds"]) + 1:
		for key: String in stages:
			await process_frame
			var start := Time.get_ticks_usec()
			for mover: Node in movers[key]:
				mover.advance(1.0 / 60.0)
			stages[key].render_target_update_mode = SubViewport.UPDATE_ONCE
			await RenderingServer.frame_post_draw
			# Reading the picture waits until the frame has been drawn.
			var picture: Image = stages[key].get_texture().get_image()
			if turn > 0:
				milliseconds.get_or_add(key, []).append((Time.get_ticks_usec() - start) / 1000.0)
			else:
				picture.save_png("res://%s.png" % key)
		if turn == 0 and RenderingServer.get_rendering_device():
			# Forward+ goes on compiling its faster pipelines in the background.
			OS.delay_msec(8000)
	var names := [
		Engine.get_version_info()["string"],
		RenderingServer.get_current_rendering_method(),
		RenderingServer.get_video_adapter_name(),
	]
	print(JSON.stringify({"renderer": "Godot %s, %s, %s" % names, "milliseconds": milliseconds}))
	quit()


func _stage(crowd: Node) -> SubViewport:
	var stage := SubViewport.new()
	stage.size = Vector2i(_plan["width"], _plan["height"])
	stage.own_world_3d = true
	stage.positional_shadow_atlas_size = 0
	stage.render_target_update_mode = SubViewport.UPDATE_DISABLED
	var camera := Camera3D.new()
	camera.fov = _plan["fov"]
	camera.look_at_from_position(_vector(_plan["eye"]), Vector3.ZERO)
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	var sun := DirectionalLight3D.new()
	sun.shadow_enabled = true
	sun.light_energy = 0.6
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	sun.directional_shadow_max_distance = 3.0 * _plan["reach"]
	sun.look_at_from_position(_vector(_plan["sun"]), Vector3.ZERO)
	RenderingServer.directional_shadow_atlas_set_size(_plan["shadowSize"], true)
	var ground := MeshInstance3D.new()
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = Vector2.ONE * 2.0 * _plan["reach"]
	for node: Node in [camera, sun, ground, crowd]:
		stage.add_child(node)
	root.add_child(stage)
	return stage


func _skinned() -> Node:
	var model: PackedScene = load("res://source.glb")
	var crowd := Node3D.new()
	for instance: Dictionary in _plan["instances"]:
		var copy: Node3D = model.instantiate()
		copy.position = _vector(instance["place"])
		crowd.add_child(copy)
		var player: AnimationPlayer = copy.get_node("AnimationPlayer")
		player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
		player.get_animation(instance["clip"]).loop_mode = Animation.LOOP_LINEAR
		player.ready.connect(_start.bind(player, instance))
		_players.append(player)
	return crowd


func _start(player: AnimationPlayer, instance: Dictionary) -> void:
	player.play(instance["clip"])
	player.seek(instance["time"], true)


func _baked(package: String) -> Node:
	var crowd: Node = load("res://%s/source.tscn" % package).instantiate()
	crowd.count = _plan["instances"].size()
	for index: int in crowd.count:
		var instance: Dictionary = _plan["instances"][index]
		crowd.place(index, Transform3D(Basis(), _vector(instance["place"])))
		crowd.play(index, crowd.clip_index(instance["clip"]), 1.0, instance["time"])
	return crowd


func _vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])
