@tool
extends RefCounted
## Finds the events and the ends of clips that instances pass. Each instance is filed under the
## moment of its next one, so a frame looks only at those that are due.

const Clips := preload("vat_clips.gd")
const States := preload("vat_states.gd")

const TICKS_PER_SECOND := 16.0
## A game that was suspended for an hour should not wake to thousands of footsteps.
const MAX_PASSES := 16

var _states: States
# For each tick, the set of instances that are due in it, each with its reading of the clock.
var _ticks := {}
# For each filed instance: its tick, and the clip time up to which it has been reported.
var _filed := {}


func _init(states: States) -> void:
	_states = states
	for index in states.count:
		file(index)


## Call it whenever an instance's clip or speed has changed.
func file(index: int) -> void:
	forget(index)
	var speed := _states.speed_at(index)
	var time := _states.time_at(index, _states.clock)
	var clip := _states.clip_at(index)
	var ahead := _passed(clip, time, time + signf(speed) * (clip["duration"] + 0.001))
	if not ahead.is_empty():
		var due: float = _states.clock + (ahead[0][0] - signf(speed) * time) / absf(speed)
		var tick := floorf(due * TICKS_PER_SECOND)
		_ticks.get_or_add(tick, {})[index] = due
		_filed[index] = [tick, time]


func forget(index: int) -> void:
	if index in _filed:
		var tick: float = _filed[index][0]
		_ticks[tick].erase(index)
		if _ticks[tick].is_empty():
			_ticks.erase(tick)
		_filed.erase(index)


## All that was passed since the last call: the instance, its clip, and the event's name or null.
func collect() -> Array[Array]:
	var due: Array[int] = []
	for tick: float in _ticks:
		if tick <= _states.clock * TICKS_PER_SECOND:
			for index: int in _ticks[tick]:
				# Sooner is harmless, and later would let a change of speed lose the event.
				if _ticks[tick][index] <= _states.clock + 1e-6:
					due.append(index)
	var news: Array[Array] = []
	for index in due:
		var now := _states.time_at(index, _states.clock)
		for mark in _passed(_states.clip_at(index), _filed[index][1], now):
			news.append([index, _states.clip_index_at(index), mark[2]])
		file(index)
	return news


# The marks on the way between two times, in order, each as how far along the way it is, its rank
# and its name. The start counts and the end does not, so that each is reported once.
func _passed(clip: Dictionary, from: float, to: float) -> Array[Array]:
	var marks: Array[Array] = []
	var direction := signf(to - from)
	var duration: float = clip["duration"]
	var events: Array = clip["events"]
	var passes := [0]
	if not Clips.repeats(clip):
		events = events + [{"name": null, "time": duration if direction > 0.0 else 0.0}]
	elif not events.is_empty():
		from = to - direction * minf(absf(to - from), MAX_PASSES * duration)
		passes = range(floori(minf(from, to) / duration) - 1, floori(maxf(from, to) / duration) + 1)
	for passed: int in passes:
		for event: Dictionary in events:
			var along: float = direction * (event["time"] + passed * duration)
			if along >= direction * from and along < direction * to:
				marks.append([along, marks.size(), event["name"]])
	marks.sort()
	return marks
