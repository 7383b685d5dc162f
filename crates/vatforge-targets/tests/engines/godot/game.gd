@tool
extends Node3D
## Says what its crowd does, in the editor or in an exported game.


func _ready() -> void:
	var crowd := $Crowd
	var before: float = crowd.get_time(0)
	for frame in 3:
		await get_tree().process_frame
	var seen := {"moves": crowd.get_time(0) != before, "clip": crowd.get_clip(0), "instances": 0}
	for cell in crowd.find_children("*", "MultiMeshInstance3D", true, false):
		if cell.cast_shadow == GeometryInstance3D.SHADOW_CASTING_SETTING_OFF:
			seen["instances"] += cell.multimesh.instance_count
	for property in crowd.get_property_list():
		if property["name"] == "autoplay":
			seen["choices"] = property["hint_string"]
	if not Engine.is_editor_hint():
		await RenderingServer.frame_post_draw
		var picture := get_viewport().get_texture().get_image()
		seen["is_drawn"] = picture.get_pixel(32, 32) != picture.get_pixel(0, 0)
		get_tree().quit()
	print("seen: ", JSON.stringify(seen))
