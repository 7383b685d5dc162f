"""Plays every humanoid's clips on every other humanoid, and measures the result with the reference poser.

The joints are named here, so nothing rests on how vatforge pairs them. Every one of these models faces +Z.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
from baked import CORPUS, Baked, Scene, size, vatforge
from gltf_pose import unit
from renamed import renamed_copy
from scipy.spatial.transform import Rotation


@dataclass(frozen=True)
class Humanoid:
    file: str
    # An upper arm and its elbow, if it has one. Then a hip and its ankle, likewise.
    arm: tuple[str, ...]
    leg: tuple[str, ...]
    walk: str

    @property
    def path(self):
        return CORPUS / "characters" / self.file


QUATERNIUS = Humanoid(
    "quaternius_library/AnimationLibrary_Godot_Standard.gltf",
    ("DEF-upper_arm.L", "DEF-forearm.L"),
    ("DEF-thigh.L", "DEF-shin.L", "DEF-foot.L"),
    "Walk_Loop",
)
KNIGHT = Humanoid(
    "kaykit_knight.glb", ("upperarm.l", "lowerarm.l"), ("upperleg.l", "lowerleg.l", "foot.l"), "Walking_A"
)
HUMANOIDS = [
    QUATERNIUS,
    KNIGHT,
    Humanoid(
        "lumberjack.glb",
        ("DEF-upper_arm.L_045", "DEF-forearm.L_047"),
        ("DEF-thigh.L_023", "DEF-shin.L_025", "DEF-foot.L_027"),
        "Walk",
    ),
    Humanoid("RobotExpressive.glb", ("UpperArm.L", "LowerArm.L"), (), "Walking"),
    Humanoid("kenney_soldier/character-soldier.glb", (), (), "walk"),
    Humanoid("kenney_platformer/character.glb", (), (), "walk"),
]


@cache
def scene_of(humanoid):
    return Scene(humanoid.path)


def joints(humanoid, names, animation, time):
    scene = scene_of(humanoid)
    world, labels = scene._state(animation, time)[0], [node.get("name") for node in scene.nodes]
    return np.array([world[labels.index(name)][:3, 3] for name in names])


def socket_places(baked, clip, frame):
    places = []
    for socket in baked.manifest["sockets"]:
        values = np.reshape(socket["frames"], (-1, 10))[clip["firstFrame"] + frame]
        places.append(values[:3] - Rotation.from_quat(values[3:7]).apply(values[7:] * socket["anchor"]))
    return np.array(places)


def length(chain):
    return np.linalg.norm(np.diff(chain, axis=0), axis=1).sum()


def added_clip(model, library):
    """A clip whose name the model has too is renamed after its file."""
    is_taken = any(clip.get("name") == library.walk for clip in scene_of(model).doc["animations"])
    return f"{library.path.stem}_{library.walk}" if is_taken else library.walk


def measure_walk(pair):
    model, library = pair
    name = added_clip(model, library)
    sockets = [word for joint in model.arm + model.leg for word in ("--socket", joint)]
    baked = Baked(model.path, "--clips-from", library.path, "--clip", name, "--mode", "bone", "--fps", 12, *sockets)
    clip, rest = baked.clips[name], scene_of(model).pose(None, 0).positions.reshape(-1, 3)
    animation, height = clip["source"]["animation"], np.ptp(rest[:, 1])
    times = np.linspace(0, clip["duration"], clip["frameCount"])
    degrees = 0.0
    for frame, time in enumerate(times + clip["source"]["start"]):
        ours = socket_places(baked, clip, frame) if sockets else None
        if model.arm and library.arm:
            theirs = joints(library, library.arm, animation, time)
            degrees = max(degrees, np.degrees(np.arccos(min(unit(ours[1] - ours[0]) @ unit(theirs[1] - theirs[0]), 1))))
        if model.leg:
            stretch = length(ours[2:]) / length(joints(model, model.leg, None, 0)) - 1
            assert abs(stretch) < 0.01, f"{name} stretches a leg of {model.file} by {stretch:.1%}"
    # A walk has a foot on the floor at some of these moments, and is never in it by more than its source is.
    moments = times[:: max(len(times) // 4, 1)]
    lowest = min(baked.corners(name, time)[:, 1].min() for time in moments)
    source = scene_of(library)
    theirs = min(source.pose(animation, clip["source"]["start"] + time).positions[..., 1].min() for time in moments)
    floor = lowest / height - theirs / np.ptp(source.pose(None, 0).positions[..., 1])
    return f"{library.file[:20]:20} on {model.file[:20]:20}", degrees, floor


def measure_library(pair):
    """The bake's own measures of every clip, which fail it when one is over its limit."""
    model, library = pair
    flags = ("--mode", "bone", "--fps", 1, "--report", "json", "--force")
    folder = Path(os.environ["SCRATCH"]) / f"{HUMANOIDS.index(model)}{HUMANOIDS.index(library)}"
    report = json.loads(vatforge("bake", model.path, "--clips-from", library.path, "-o", folder, *flags))
    metrics = report["assets"][0]["metrics"]
    return [metrics[key] for key in ("retargetLimbDegrees", "retargetFootHeight", "retargetFootSlide")]


def measure_renamed(humanoid):
    copy = Path(os.environ["SCRATCH"]) / f"copy_of_{humanoid.path.stem}.glb"
    copy.write_bytes(renamed_copy(Scene(humanoid.path)))
    baked = Baked(copy, "--clips-from", humanoid.path, "--clip", humanoid.walk, "--position-format", "exr32")
    clip, worst = baked.clips[humanoid.walk], 0.0
    for time in np.linspace(0, clip["duration"], clip["frameCount"])[::7]:
        wanted = scene_of(humanoid).pose(clip["source"]["animation"], clip["source"]["start"] + time).positions
        wanted, found = wanted.reshape(-1, 3), baked.corners(humanoid.walk, time)
        # The bake groups the triangles by material, so each axis is compared in rising order.
        worst = max(worst, np.abs(np.sort(found, axis=0) - np.sort(wanted, axis=0)).max() / size(wanted))
    return worst


pairs = list(permutations(HUMANOIDS, 2))
with ThreadPoolExecutor(2) as pool:
    for (label, degrees, floor), own in zip(pool.map(measure_walk, pairs), pool.map(measure_library, pairs)):
        print(
            f"{label} arm {degrees:.2f} degrees, floor {floor:+.2%}; all clips: {own[0]:.2f} {own[1]:.2%} {own[2]:.2%}"
        )
        assert degrees <= 5 and abs(floor) <= 0.02
for humanoid in (QUATERNIUS, KNIGHT):
    error = measure_renamed(humanoid)
    print(f"{humanoid.file} on a renamed copy with other axes is off by {error:.5%}")
    assert error <= 0.0005
