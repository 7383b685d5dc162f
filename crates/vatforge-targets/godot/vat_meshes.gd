@tool
extends RefCounted
## Joins a package's meshes into ones with Godot's own levels of detail, which the engine then
## chooses for each cell, camera and screen size.

## On a screen of this height, with the bake's field of view, a level starts at its distance.
const SCREEN_HEIGHT := 1080.0

## Each level's mesh, and the size of the details that it lacks.
var _levels: Array[Array] = []


func _init(scenes: Array[PackedScene], package: Dictionary) -> void:
	var pixel := 2.0 * tan(deg_to_rad(package["lodFovDegrees"]) / 2.0) / SCREEN_HEIGHT
	var detail := 0.0
	for level in scenes.size():
		# Godot keys levels by this size, so no two may share one.
		detail = maxf(package["meshes"][level]["distance"] * pixel, detail * 1.001 + 1e-9)
		_levels.append([mesh_of(scenes[level]), detail])


static func mesh_of(scene: PackedScene) -> ArrayMesh:
	var root := scene.instantiate()
	var nodes: Array = [root] + root.find_children("*", "MeshInstance3D", true, false)
	var mesh: ArrayMesh = nodes.back().mesh
	root.free()
	return mesh


## A mesh of any kind as an ArrayMesh, whose materials and box can be changed.
static func copy_of(source: Mesh) -> ArrayMesh:
	if source is ArrayMesh:
		var twin := source.duplicate() as ArrayMesh
		twin.shadow_mesh = null
		return twin
	var mesh := ArrayMesh.new()
	for surface in source.get_surface_count():
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, source.surface_get_arrays(surface))
		mesh.surface_set_material(surface, source.surface_get_material(surface))
	return mesh


## The full mesh, with its materials. The other levels have the same surfaces.
func body() -> ArrayMesh:
	var full: ArrayMesh = _levels[0][0]
	if _levels.size() == 1:
		return copy_of(full)
	var mesh := ArrayMesh.new()
	for surface in full.get_surface_count():
		var levels: Array[Array] = []
		for level in _levels:
			levels.append([[level[0].surface_get_arrays(surface)], level[1]])
		_add_surface(mesh, levels, Mesh.ARRAY_CUSTOM0)
		mesh.surface_set_material(surface, full.surface_get_material(surface))
	return mesh


## One surface that casts for the whole body: the shadow mesh, then each level that is lighter.
func shadow(outline: ArrayMesh) -> ArrayMesh:
	var levels: Array[Array] = [[_surfaces(outline), 0.0]]
	for level in _levels.slice(1):
		if _corners(level[0]) < _corners(outline):
			levels.append([_surfaces(level[0]), level[1]])
	var mesh := ArrayMesh.new()
	_add_surface(mesh, levels, Mesh.ARRAY_TANGENT)
	return mesh


# A level of Godot's is only a list of indices, so the vertices of all levels go end to end.
# It keeps the index UV, and the arrays before [param kinds] that the first level has.
func _add_surface(mesh: ArrayMesh, levels: Array[Array], kinds: int) -> void:
	var joined := []
	joined.resize(Mesh.ARRAY_MAX)
	var lods := {}
	var first: Array = levels[0][0][0]
	var kept := range(Mesh.ARRAY_CUSTOM0).filter(
		func(kind: int) -> bool:
			return first[kind] != null and (kind < kinds or kind == Mesh.ARRAY_TEX_UV2)
	)
	for kind: int in kept:
		joined[kind] = first[kind].slice(0, 0)
	for level in levels:
		var indices := PackedInt32Array()
		for arrays: Array in level[0]:
			var start: int = joined[Mesh.ARRAY_VERTEX].size()
			for index: int in arrays[Mesh.ARRAY_INDEX]:
				indices.append(start + index)
			for kind: int in kept:
				joined[kind].append_array(arrays[kind])
		if joined[Mesh.ARRAY_INDEX] == null:
			joined[Mesh.ARRAY_INDEX] = indices
		elif indices.size() < joined[Mesh.ARRAY_INDEX].size():
			lods[level[1]] = indices
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, joined, [], lods)


func _surfaces(mesh: ArrayMesh) -> Array:
	return range(mesh.get_surface_count()).map(mesh.surface_get_arrays)


func _corners(mesh: ArrayMesh) -> int:
	var corners := 0
	for surface in mesh.get_surface_count():
		corners += mesh.surface_get_array_index_len(surface)
	return corners
