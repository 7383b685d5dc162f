"""What a player must have observed when its script has run. Both engines' scripts do the same things."""

import csv
import json
import re

import numpy as np
import pytest
from gltf_pose import Scene
from scenes import SCOUT
from scipy.spatial.transform import Rotation

SCOUT_TRIANGLES = 4688


def parse(log):
    return json.loads(next(line for line in log.splitlines() if line.startswith("seen: ")).removeprefix("seen: "))


def clips_of(folder):
    return {clip["name"]: clip for clip in json.loads((folder / "baked/bone.vat.json").read_text())["clips"]}


def check_triangles(log):
    triangles = int(re.search(r"triangles: (\d+)", log)[1])
    print(f"{triangles} triangles are {triangles / 5000 / SCOUT_TRIANGLES:.1%} of the crowd")
    assert 50 * SCOUT_TRIANGLES < triangles <= 5000 * SCOUT_TRIANGLES / 4


def check_signals(seen, folder):
    """Steps are 0.11 s long. The walker has events at 0 and 0.5 s, and turns round at 0.66 s."""
    clips = clips_of(folder)
    wave = list(clips).index("Wave")
    assert seen["heard"] == [[0, 0, "left"], [2, 1, wave], [3, 2, wave], [4, 0, "right"], [7, 0, "right"]]
    assert seen["clip"] == wave
    assert seen["times"] == pytest.approx([0.11, clips["Wave"]["duration"], 0], abs=1e-5)


def source_node(name, clip, time):
    scene = Scene(SCOUT)
    animation = [each["name"] for each in scene.doc["animations"]].index(clip)
    return scene._state(animation, time)[0][[node["name"] for node in scene.nodes].index(name)][:3]


def check_motion(seen, folder):
    """The strider starts at (1, 0, 2), and goes on for three passes and 0.4 s."""
    assert np.array(seen["hand"]) == pytest.approx(source_node("hand.R", "Wave", 0.72), abs=0.01)
    duration = clips_of(folder)["Stride"]["duration"]
    one_pass = (source_node("hips", "Stride", duration) - source_node("hips", "Stride", 0))[:, 3]
    assert np.linalg.norm(one_pass) > 0.5
    wanted = source_node("hand.R", "Stride", 0.4)[:, 3] + 3 * one_pass + (1, 0, 2)
    assert np.array(seen["travelled"])[:, 3] == pytest.approx(wanted, abs=0.01)
    # An instance of twice the size covers the clip's own speed at half the rate.
    assert seen["matched"] == pytest.approx(0.2, abs=1e-5)


def check_field(seen, folder):
    """The CSV is written apart from the GLB that the players read."""
    rows = list(csv.DictReader((folder / "baked/field.csv").read_text().splitlines()))
    assert len(rows) == len(seen) > 30
    for row in rows:
        origin, turn = ([float(row[key]) for key in keys] for keys in ("XYZ", ("QX", "QY", "QZ", "QW")))
        wanted = np.column_stack([Rotation.from_quat(turn).as_matrix() * float(row["Scale"]), origin])
        ((variant, _, clip, time),) = [each for each in seen if np.allclose(each[1], wanted, atol=1e-3)]
        assert (variant, clip) == (row["Variant"], int(row["ClipIndex"]))
        assert time == pytest.approx(float(row["Position"]), abs=1e-3)
