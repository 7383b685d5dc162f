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
    # An upper arm and its elbow, if it has elbows.
    arm: tuple[str, ...]
    # A hip, and its knee and ankle if it has them.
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
    Humanoid("RobotExpressive.glb", ("UpperArm.L", "LowerArm.L"), ("UpperLeg.L", "LowerLeg.L", "Foot.L"), "Walking"),
    Humanoid("kenney_soldier/character-soldier.glb", (), ("leg-left",), "walk"),
    Humanoid("kenney_platformer/character.glb", (), ("leg-left",), "walk"),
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


def added_clip(model, library):
    """A clip whose name the model has too is renamed after its file."""
    is_taken = any(clip.get("name") == library.walk for clip in scene_of(model).doc["animations"])
    return f"{library.path.stem}_{library.walk}" if is_taken else library.walk


def arm_degrees(model, library, baked, clip):
    """The widest angle between the two upper arms on any frame."""
    worst = 0.0
    for frame, time in enumerate(np.linspace(0, clip["duration"], clip["frameCount"])):
        ours = socket_places(baked, clip, frame)
        theirs = joints(library, library.arm, clip["source"]["animation"], clip["source"]["start"] + time)
        worst = max(worst, np.degrees(np.arccos(min(unit(ours[1] - ours[0]) @ unit(theirs[1] - theirs[0]), 1))))
    return worst


def leg_length(humanoid):
    places = joints(humanoid, humanoid.leg, None, 0)
    return np.linalg.norm(np.diff(places, axis=0), axis=1).sum() if len(places) > 1 else places[0, 1]


def feet_of(rest):
    return rest[:, 1] < 0.04 * np.ptp(rest[:, 1])


def floor_miss(model, library, baked, clip):
    """How far the lowest vertex of the feet is from the source's, scaled by the legs, as a share of the height."""
    source = scene_of(library)
    rest = baked.corners("rest_pose", 0)
    ours, theirs = feet_of(rest), feet_of(source.pose(None, 0).positions.reshape(-1, 3))
    scale = leg_length(model) / leg_length(library)
    misses = []
    for time in clip["duration"] * np.array([0.05, 0.3, 0.63]):
        wanted = source.pose(clip["source"]["animation"], clip["source"]["start"] + time).positions.reshape(-1, 3)
        misses.append(baked.corners(clip["name"], time)[ours, 1].min() - scale * wanted[theirs, 1].min())
    return max(misses, key=abs) / np.ptp(rest[:, 1])


def measure_walk(pair):
    model, library = pair
    name = added_clip(model, library)
    sockets = [word for joint in model.arm for word in ("--socket", joint)]
    baked = Baked(model.path, "--clips-from", library.path, "--clip", name, "--rest-pose", *sockets)
    clip = baked.clips[name]
    degrees = arm_degrees(model, library, baked, clip) if model.arm and library.arm else 0
    return f"{library.file[:20]:20} on {model.file[:20]:20}", degrees, floor_miss(model, library, baked, clip)


def measure_library(pair):
    """The bake's own measures of every clip, which fail it when one is over its limit."""
    model, library = pair
    flags = ("--fps", 0.1, "--report", "json", "--force")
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
