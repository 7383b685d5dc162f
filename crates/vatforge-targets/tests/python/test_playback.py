"""What Unity's two components and Unreal's tell the game and the shader, against sums done by hand."""

import json

import numpy as np
import pytest
from drivers import run_unity, run_unreal, unity_project
from engine_shaders import UNITY_AXES, UNREAL_AXES
from scipy.spatial.transform import Rotation

PLAYERS = ["unity-player", "unity-crowd", "unreal-crowd"]
each_player = pytest.mark.parametrize("player", PLAYERS)
each_crowd = pytest.mark.parametrize("player", PLAYERS[1:])

QUARTER = np.pi / 2
CLIP = {"firstFrame": 0, "frameCount": 2, "interpolate": True, "jumps": [], "speed": 0, "track": [], "events": []}


def events(**times):
    return [{"name": name, "time": time} for name, time in times.items()]


WALK, TURN, WAVE, BLINK = range(4)
CLIPS = [
    CLIP | {"duration": 1, "loop": True, "speed": 2, "track": [0, 0, 0, 0, 2, 0], "events": events(left=0, right=0.5)},
    # Each pass goes a metre forwards and turns left, so that four of them walk round a square.
    CLIP | {"duration": 1, "loop": True, "speed": 1, "track": [0, 0, 0, 0, 1, QUARTER]},
    CLIP | {"duration": 2, "loop": False, "events": events(up=0, down=2)},
    CLIP | {"duration": 1, "loop": False, "track": [0] * 6 + [3, 0, 0] * 2, "trackTimes": [0, 0.5, 0.5, 1]},
]


@pytest.fixture
def play(player, baked):
    def run(*lines, case=None, count=1):
        package = baked(case or "engines-sockets", "unity")
        made_up = {"clips": [clip | {"name": str(index)} for index, clip in enumerate(CLIPS)]}
        description = package.description | ({} if case else made_up | {"parts": [f"p{part}" for part in range(96)]})
        start = "player" if player == "unity-player" else f"crowd {count}"
        if player == "unreal-crowd":
            return run_unreal(description, start, *lines)
        (package.folder / "played.vatplay").write_text(json.dumps(description))
        return run_unity(
            unity_project(package) | {"description": str(package.folder / "played.vatplay")}, start, *lines
        )

    return run


def in_gltf(player, columns):
    """Three axes and an origin of the engine, as a 3 x 4 matrix in glTF's axes and metres."""
    axes, metre = (UNREAL_AXES, 100) if player == "unreal-crowd" else (UNITY_AXES, 1)
    matrix = np.reshape(columns, (4, 3)).T
    return np.column_stack([axes.T @ matrix[:, :3] @ axes, axes.T @ matrix[:, 3] / metre])


def standing(x, z, yaw=0.0, scale=(1, 1, 1)):
    return pytest.approx(np.column_stack([Rotation.from_euler("y", yaw).as_matrix() * scale, (x, 0, z)]), abs=1e-4)


@each_player
def test_each_event_comes_once_and_a_clip_finishes_once(play):
    found = play(
        f"play {WALK} 1 0 0; listen; frame 0.25; frame 0.25; frame 1.25; speed -1; frame 1",
        f"play {WAVE} 1 0 0; frame 1; frame 1.5; frame 5; pose; speed -1; frame 1.5; pose; frame 1",
    )
    walking = [["left"], [], ["right", "left", "right"], ["right", "left"]]
    assert found == [*walking, ["up"], ["down", "finished"], [], [WAVE, 2], ["down"], [WAVE, 0.5], ["up", "finished"]]


@each_player
def test_a_late_listener_hears_nothing_of_the_past_and_a_hitch_is_bounded(play):
    found = play(f"play {WAVE} 1 0 0; frame 3; listen; frame 0.25; play {WALK} 1 0.25 0; frame 1000")
    assert found == [[], [], ["right", "left"] * 16]


@each_player
def test_root_motion_goes_round_a_square_in_steps_of_any_size(player, play):
    found = play(
        f"play {TURN} 1 0 0; root; frame 0.5; matrix; frame 0.75; frame 0.75; matrix; frame 9; matrix",
        f"speed -1; frame 11; matrix; play {BLINK} 1 0 0; frame 0.25; matrix; frame 0.5; matrix",
    )
    places = [in_gltf(player, each) for each in found if each]
    half, two, three = standing(0, 0.5, QUARTER / 2), standing(1, 1, 2 * QUARTER), standing(1, 0, 3 * QUARTER)
    assert places == [half, two, three, standing(0, 0), standing(0, 0), standing(3, 0)]


@each_player
def test_root_motion_follows_a_fade_a_matched_velocity_and_a_mirror(player, play):
    # Halfway through the fade's only frame, the walk has half of the weight.
    *_, faded = play(f"play {WALK} 1 0 0; root; frame 1; play {WAVE} 1 0 1; frame 1; matrix")
    assert in_gltf(player, faded) == standing(0, 3)
    _, pose, matched = play(f"scale 2 2 2; play {WALK} 1 0 0; root; match 1; frame 1; pose; matrix")
    assert (pose, in_gltf(player, matched)) == ([WALK, 0.25], standing(0, 1, scale=2))
    *_, mirrored = play(f"scale -1 1 1; play {TURN} 1 0 0; root; frame 1; frame 1; matrix")
    assert in_gltf(player, mirrored) == standing(-1, 1, -2 * QUARTER, (-1, 1, 1))


@each_player
def test_the_shader_gets_the_fade_the_tint_and_the_parts(play):
    *_, inputs = play(
        f"frame 3; play {WALK} 0.5 0.25 0; frame 1; play {WAVE} 2 0.5 4; frame 1",
        # The wave is interrupted while it is still the weaker side, so the walk goes on fading out.
        f"play {TURN} 1 0 2; tint 1 0 1; parts p0 p23 p24 p95; frame 0.5; shader",
    )
    clip, position, speed, before, position_before, speed_before, start, seconds, clock = inputs[:9]
    assert (clip, (position + speed * clock) % 1, (clock - start) / seconds) == (TURN, 0.5, 0.25)
    assert (before, (position_before + speed_before * clock) % 1) == (WALK, 0.5)
    assert inputs[9:16] == [1, 0, 1, 2**23 + 1, 1, 0, 2**23]


@each_crowd
def test_the_epoch_moves_a_few_instances_a_frame_and_none_leaves_its_place(play):
    found = play(
        f"play {WALK} 0.7 0.1 0; frame 1; frame 300; uploaded; frame 0.01; uploaded; shader",
        *["frame 0.01"] * 5,
        "shader; frame 172800",
        *["frame 0.01"] * 6,
        "shader; uploaded; frame 0.01; uploaded",
        count=5000,
    )
    before, after, early, moved, days_later, settled, idle = (each for each in found if each)
    assert 0 < after[0] - before[0] <= 1024 and settled == idle
    for inputs, seconds in ((early, 301.01), (moved, 301.06), (days_later, 173101.12)):
        _, position, speed, *_, clock = np.float32(inputs[:9])
        assert (position + speed * clock) % 1 == pytest.approx((0.1 + float(np.float32(0.7)) * seconds) % 1, abs=1e-4)
    assert early[8] > 256 > moved[8]


def socket_between(socket, frames, share):
    """As the format defines it: the origin, the rotation and the scale."""
    first, second = np.array(socket["frames"])[list(frames)]
    return mix(first, second, share, socket["anchor"])


def mix(first, second, share, anchor=(0, 0, 0)):
    second = second * np.repeat([1, np.sign(first[3:7] @ second[3:7]), 1], [3, 4, 3])
    mixed = first + (second - first) * share
    mixed[3:7] /= np.linalg.norm(mixed[3:7])
    mixed[:3] -= Rotation.from_quat(mixed[3:7]).apply(mixed[7:] * anchor)
    return mixed


def as_matrix(placement):
    matrix = np.column_stack([Rotation.from_quat(placement[3:7]).as_matrix() * placement[7:], placement[:3]])
    return pytest.approx(matrix, abs=1e-4)


@each_player
def test_a_socket_swings_about_its_anchor_and_fades_in_a_straight_line(player, play, baked):
    manifest = baked("engines-bone-sockets", "unity").manifest
    (socket,), clips = manifest["sockets"], manifest["clips"][:2]
    assert np.linalg.norm(socket["anchor"]) > 0.1
    times = [2.25 * clip["duration"] / (clip["frameCount"] - 1) for clip in clips]
    poses = [socket_between(socket, (clip["firstFrame"] + 2, clip["firstFrame"] + 3), 0.25) for clip in clips]
    lines = f"play 0 0 {times[0]} 0; socket hand.R; play 1 0 {times[1]} 4; frame 3; socket hand.R"
    alone, _, fading = play(lines, case="engines-bone-sockets")
    assert [in_gltf(player, alone), in_gltf(player, fading)] == [as_matrix(poses[0]), as_matrix(mix(*poses, 0.75))]


@each_player
def test_a_socket_does_not_slide_across_a_jump(player, play, baked):
    manifest = baked("engines-jumps", "unity").manifest
    index, clip = next((index, clip) for index, clip in enumerate(manifest["clips"]) if clip.get("jumps"))
    step = 0.002 * clip["duration"] / (clip["frameCount"] - 1)
    lines = [f"play {index} 0 {clip['jumps'][0] + offset} 0; socket hand.R" for offset in (-step, 0)]
    first = clip["firstFrame"] + clip["frameCount"]
    for found, frame in zip(play(*lines, case="engines-jumps"), (first, first + 1), strict=True):
        expected = socket_between(manifest["sockets"][0], (frame, frame), 0)
        assert in_gltf(player, found)[:, 3] == pytest.approx(expected[:3], abs=2e-3)


def test_unreal_shows_an_instance_and_its_prop_in_the_layers_of_their_handedness(baked):
    description = baked("engines-sockets", "unity").description
    found = run_unreal(
        description,
        "crowd 2; prop hand.R; frame 0.1; crowd 3; scale -1 1 1; frame 0.1; layers; socket hand.R",
        "hide-prop 0; frame 0; layers; hide; frame 0; layers",
    )
    carrying, socket, bare, hidden = (each for each in found if each)

    def shown(layers):
        return [(is_reversed, matrix) for is_reversed, matrix in layers if any(matrix[:9])]

    mirror = [-1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]
    assert [shown(carrying), shown(bare), shown(hidden)] == [[(1, mirror), (1, socket)], [(1, mirror)], []]
