@tool
extends RefCounted
## What the shader works out from a clip and a time, for the script: frames, root motion, sockets.

## A time that is this many frames short of a frame or a jump counts as on it.
const MARGIN := 0.001
const FLOATS_PER_SOCKET := 10


## The three numbers from [param at] on.
static func vector(values: Array, at := 0) -> Vector3:
	return Vector3(values[at], values[at + 1], values[at + 2])


static func repeats(clip: Dictionary) -> bool:
	return clip["loop"] and clip["duration"] > 0.0


## Wraps a time into a loop, or clamps it to a clip that plays once. The very end stays the end.
static func time_within(clip: Dictionary, time: float) -> float:
	var duration: float = clip["duration"]
	if (time < 0.0 or time > duration) and repeats(clip):
		return fposmod(time, duration)
	return clampf(time, 0.0, duration)


## The root's x, z and yaw, [param time] seconds into one pass.
static func track_at(clip: Dictionary, time: float) -> Vector3:
	var track: Array = clip["track"]
	var last := floori(track.size() / 3.0) - 1
	if last < 1:
		return Vector3.ZERO
	var place := _place_among_keys(clip, time, last)
	var first := mini(floori(place), last - 1)
	return vector(track, first * 3).lerp(vector(track, first * 3 + 3), place - first)


static func on_ground(move: Vector3) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, move.z), Vector3(move.x, 0.0, move.y))


## The root's move between two times that are not wrapped, seen from where it stands at the first.
static func travel(clip: Dictionary, from: float, to: float) -> Transform3D:
	var start := time_within(clip, from)
	var end := time_within(clip, to)
	var move := on_ground(track_at(clip, start)).inverse()
	var passes := roundi((to - end - from + start) / clip["duration"]) if repeats(clip) else 0
	if passes != 0:
		var whole := on_ground(track_at(clip, clip["duration"]))
		whole = whole if passes > 0 else whole.inverse()
		passes = absi(passes)
		while passes > 0:
			move = move * whole if passes & 1 else move
			whole *= whole
			passes >>= 1
	return move * on_ground(track_at(clip, end))


## The scale is kept apart, so that neither a turn nor hours of rounding change an instance's shape.
static func after_move(placement: Transform3D, move: Transform3D) -> Transform3D:
	var turned := (placement.basis.orthonormalized() * move.basis).orthonormalized()
	var scale := Basis.from_scale(placement.basis.get_scale().abs())
	return Transform3D(turned * scale, placement * move.origin)


## A socket's origin, rotation and scale. They stay apart, because a scale may be zero.
static func socket_pose(package: Dictionary, socket: int, clip: Dictionary, time: float) -> Array:
	var frames := _frames_at(clip, time)
	var first: int = socket * frame_count(package) + clip["firstFrame"]
	var pose := mix_poses(
		stored_pose(package, first + frames[0]), stored_pose(package, first + frames[1]), frames[2]
	)
	# Between frames a socket swings about its anchor.
	pose[0] -= pose[1] * (pose[2] * vector(package["socketAnchors"], socket * 3))
	return pose


static func mix_poses(from: Array, to: Array, share: float) -> Array:
	var short_arc: Quaternion = -to[1] if from[1].dot(to[1]) < 0.0 else to[1]
	var turn: Quaternion = from[1] * (1.0 - share) + short_arc * share
	return [from[0].lerp(to[0], share), turn.normalized(), from[2].lerp(to[2], share)]


static func stored_pose(package: Dictionary, entry: int) -> Array:
	var values: Array = package["socketFrames"]
	var at := entry * FLOATS_PER_SOCKET
	var turn := Quaternion(values[at + 3], values[at + 4], values[at + 5], values[at + 6])
	return [vector(values, at), turn, vector(values, at + 7)]


## How many frames each socket has.
static func frame_count(package: Dictionary) -> int:
	return package["socketFrames"].size() / (package["sockets"].size() * FLOATS_PER_SOCKET)


## A box around everywhere that a socket can carry another.
static func swept_box(package: Dictionary, socket: int, carried: AABB) -> AABB:
	var frames := frame_count(package)
	var box := AABB(stored_pose(package, socket * frames)[0], Vector3.ZERO)
	var scale := Vector3.ZERO
	for frame in frames:
		var pose := stored_pose(package, socket * frames + frame)
		box = box.expand(pose[0])
		scale = scale.max(pose[2].abs())
	var anchor := vector(package["socketAnchors"], socket * 3)
	var reach := anchor.length() + carried.get_center().length() + carried.size.length() / 2.0
	return box.grow(reach * scale[scale.max_axis_index()])


# The two frames to blend, which have no jump between them, and the second one's share.
static func _frames_at(clip: Dictionary, time: float) -> Array:
	var last: int = clip["frameCount"] - 1
	if last == 0 or clip["duration"] <= 0.0:
		return [0, 0, 0.0]
	var rate: float = last / float(clip["duration"])
	var place := time * rate
	var whole := mini(floori(place + MARGIN), last)
	var frames := [whole, mini(whole + 1, last)]
	var places := frames.duplicate()
	var jumps: Array = clip["jumps"]
	var reached := jumps.bsearch((place + MARGIN) / rate, false)
	if reached > 0 and jumps[reached - 1] * rate >= whole - MARGIN:
		frames[0] = last + 2 * reached
		places[0] = jumps[reached - 1] * rate
	if reached < jumps.size() and jumps[reached] * rate <= whole + 1 + MARGIN:
		frames[1] = last + 2 * reached + 1
		places[1] = jumps[reached] * rate
	var blends: bool = clip["interpolate"] and places[1] > places[0]
	return frames + [clampf(inverse_lerp(places[0], places[1], place), 0, 1) if blends else 0.0]


static func _place_among_keys(clip: Dictionary, time: float, last: int) -> float:
	var times: Array = clip.get("trackTimes", [])
	if times.is_empty():
		return clampf(time / clip["duration"], 0.0, 1.0) * last
	var next := times.bsearch(time, false)
	if next == 0 or next > last:
		return mini(next, last)
	return next - 1 + inverse_lerp(times[next - 1], times[next], time)
