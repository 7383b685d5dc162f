extends SceneTree
## Uses a crowd as a game would, and prints what it observes as JSON.

const Field := preload("baked/vatforge-godot/vat_field.gd")


func _initialize() -> void:
	await process_frame
	var seen := {"signals": _signals(), "motion": _motion(), "field": _field(), "grid": _grid()}
	await process_frame
	print("seen: ", JSON.stringify(seen))
	quit()


func _crowd(count: int) -> Node3D:
	var crowd: Node3D = load("res://baked/bone.tscn").instantiate()
	crowd.place(0, Transform3D(Basis(), Vector3(1, 0, 2)))
	crowd.count = count
	root.add_child(crowd)
	crowd.set_process(false)
	return crowd


func _signals() -> Dictionary:
	var crowd := _crowd(3)
	var heard := []
	var step := [0]
	crowd.event_reached.connect(
		func(index: int, event: String) -> void: heard.append([step[0], index, event])
	)
	crowd.finished.connect(
		func(index: int, clip: int) -> void: heard.append([step[0], index, clip])
	)
	var wave: int = crowd.clip_index("Wave")
	crowd.play(0, crowd.clip_index("Walk"))
	crowd.play(1, wave, 2.0, crowd.package["clips"][wave]["duration"] - 0.5)
	crowd.play(2, wave, -1.0, 0.35)
	for each in 11:
		step[0] = each
		crowd.advance(0.11)
		if each == 5:
			crowd.set_speed(0, -1.0)
	return {"heard": heard, "clip": crowd.get_clip(1), "times": range(3).map(crowd.get_time)}


func _motion() -> Dictionary:
	var crowd := _crowd(3)
	var stride: int = crowd.clip_index("Stride")
	crowd.play(0, stride)
	crowd.set_root_motion(0, true)
	crowd.place(1, Transform3D())
	crowd.play(1, crowd.clip_index("Wave"), 0.0, 0.72)
	crowd.place(2, Transform3D().scaled(Vector3.ONE * 2.0))
	crowd.play(2, stride)
	crowd.match_velocity(2, crowd.package["clips"][stride]["speed"])
	crowd.advance(0.4)
	var matched: float = crowd.get_time(2)
	crowd.advance(crowd.package["clips"][stride]["duration"] * 3.0)
	return {
		"matched": matched,
		"travelled": _rows(crowd.get_socket_transform(0, "hand.R")),
		"hand": _rows(crowd.get_socket_transform(1, "hand.R")),
	}


func _grid() -> Array:
	var crowd := _crowd(4)
	crowd.count = 9
	var unit: float = crowd.get_placement(1).origin.x
	var places := range(1, 9).map(
		func(index: int) -> Vector3: return crowd.get_placement(index).origin / unit
	)
	return places.map(func(place: Vector3) -> Array: return [roundi(place.x), roundi(place.z)])


func _field() -> Array:
	var field := Field.new()
	field.file = "res://baked/field.glb"
	root.add_child(field)
	var instances := []
	for crowd in field.crowds:
		for index in crowd.count:
			var placement := _rows(crowd.get_placement(index))
			instances.append([crowd.name, placement, crowd.get_clip(index), crowd.get_time(index)])
	return instances


func _rows(matrix: Transform3D) -> Array:
	return range(3).map(
		func(row: int) -> Array:
			return [
				matrix.basis.x[row], matrix.basis.y[row], matrix.basis.z[row], matrix.origin[row]
			]
	)
