"""Fluids, sprites and attributes in each decoder, on small textures whose results are worked out by hand."""

import decoders
import numpy as np
import pytest

pytestmark = pytest.mark.parametrize("language", decoders.LANGUAGES)

COLOR, UV, ATTRIBUTES = 0, 1, 2
# One clip of two frames and one second, whose texels run from 10 to 12 on every axis.
CLIPS = np.array([[(0, 2, 1, 1), (10, 10, 10, 0), (2, 2, 2, 1)]], "f4")


def image(columns, texels):
    """Fills rows of this many texels, and pads the last."""
    padded = np.zeros((-(-len(texels) // columns) * columns, 4), "f4")
    padded[: len(texels)] = texels
    return padded.reshape(-1, columns, 4)


def words(columns, values):
    return image(columns, np.array(values, ">u4").view("u1").reshape(-1, 4) / 255)


def play(language, defines, textures, vectors, time, wanted=COLOR, **probe):
    """A cross-fade from the clip's start is under way, which only soft mode may show."""
    moment = {"state": (0, time, 0), "previous": (0, 0, 0), "moment": (0, 4, 1, wanted)}
    defines = [f"VAT_{name}" for name in defines.split()]
    return decoders.run(language, "simulation", moment | probe, defines, textures | {"vatClips": CLIPS}, vectors)


def near(rows):
    return pytest.approx(np.array(rows, "f8"), abs=1e-5)


@pytest.mark.parametrize("index_bytes", [2, 4])
def test_a_fluid_takes_each_corner_from_its_frames_own_points(language, index_bytes):
    # Frame 0 has the corners 2 0 1 of points 0 to 2. Frame 1 has 1 0 2 2 0 1 of points 3 to 5.
    lists = [2 << 16 | 0, 1 << 16, 1 << 16 | 0, 2 << 16 | 2, 0 << 16 | 1]
    if index_bytes == 4:
        lists = [2, 0, 1, 1, 0, 2, 2, 0, 1]
    lookup = words(5, [6, 3, 0, 8 if index_bytes == 2 else 9, 6, 3, *lists])
    places = image(4, [(point / 10, 0, 0, 1) for point in range(6)])
    textures = {
        "vatLookup": lookup,
        "vatPositions": np.hstack([places, places + (0, 1, 0, 0)]),
        "vatNormals": image(4, [(1, 0.5, 0.5, 1)] * 3 + [(0.5, 0.5, 0, 1)] * 3),
        "vatUvs": words(4, [13107 * point << 16 | 65535 for point in range(6)]),
        "vatAttributes": image(4, [(-point, 7, 0, 300) for point in range(6)]),
    }
    corners = [((corner % 3 + 0.5) / 3, (corner // 3 + 0.5) / 2) for corner in range(6)]

    def at(time, velocities=1, wanted=COLOR):
        vectors = {"vatLayout": [3, 2, 1, 0], "vatFluid": [5, 4, index_bytes, velocities], "vatUvRange": [1, 0, 5, 2]}
        probe = {"uv": corners, "position": (9, 9, 9)}
        return play(language, "FLUID NORMALS UVS ATTRIBUTES", textures, vectors, time, wanted, **probe)

    first, second = [2, 0, 1, 0, 0, 0], [4, 3, 5, 5, 3, 4]
    assert at(0.25)["position"] == near([(10 + point / 5, 10.5, 10) for point in first])
    assert at(0.25, velocities=0)["position"] == near([(10 + point / 5, 10, 10) for point in first])
    assert at(1)["position"] == near([(10 + point / 5, 10, 10) for point in second])
    assert at(1)["normal"] == near([(0, 0, -1)] * 6)
    assert at(1, wanted=UV)["color"][:, :2] == near([(1 + point, 2) for point in second])
    assert at(1, wanted=ATTRIBUTES)["color"] == near([(-point, 7, 0, 300) for point in second])


# The second of two slots goes along X and grows from nothing. At 0.5 s it is at (11, 10, 10), with scale 2.
SLOTS = {
    "vatPositions": image(2, [(0, 0, 0, 0), (0, 0, 0, 0), (0, 0, 0, 0), (1, 0, 0, 1)]),
    "vatColors": image(2, [(0, 0, 0, 0), (1, 0, 0, 1), (0, 0, 0, 0), (0, 0, 1, 0)]),
    "vatAttributes": image(2, [(0, 0, 0, 0), (-4, 0, 0, 0), (0, 0, 0, 0), (8, 0, 0, 2)]),
}
SPRITE = {"vatLayout": [2, 1, 1, 0], "vatSprite": [4, 0.25, 0, 0]}


def test_a_card_faces_the_view_under_a_turn_a_scale_or_a_mirror(language):
    # A view from +Z, one from +X of a model three times the size, and one from +Z of a mirrored model.
    axes = {
        "axisX": [(1, 0, 0), (0, 0, 3), (-1, 0, 0)],
        "axisY": [(0, 1, 0), (0, 3, 0), (0, 1, 0)],
        "axisZ": [(0, 0, 1), (-3, 0, 0), (0, 0, 1)],
    }
    probe = {"uv": (0.75, 0.5), "position": (1.25, -1, 0), "normal": (0, 0, 1)} | axes
    found = play(language, "SPRITE CARDS COLORS", SLOTS, SPRITE, 0.5, **probe)
    assert found["position"] == near([(13, 8, 10), (11, 8, 8), (13, 8, 10)])
    assert found["normal"] == near([(0, 0, 1), (1, 0, 0), (0, 0, 1)])
    assert found["color"] == near([(0.5, 0, 0.5, 0.5)] * 3)


def test_a_particles_mesh_turns_the_short_way(language):
    # From no turn to half a turn less two degrees about Z, stored as the negated quaternion.
    end = -np.array([0, 0, np.sin(np.radians(89)), np.cos(np.radians(89))])
    textures = SLOTS | {"vatRotations": image(2, (np.array([(0, 0, 0, 1)] * 3 + [end]) + 1) / 2)}
    probe = {"uv": (0.75, 0.5), "position": (1.25, 0, 3), "normal": (1, 0, 0)}
    found = play(language, "SPRITE ROTATIONS ATTRIBUTES", textures, SPRITE, 0.5, ATTRIBUTES, **probe)
    cos, sin = np.cos(np.radians(89)), np.sin(np.radians(89))
    assert found["position"] == near([(11 + 2 * cos, 10 + 2 * sin, 16)])
    assert found["normal"] == near([(cos, sin, 0)])
    assert found["color"] == near([(2, 0, 0, 1)])


def test_soft_attributes_are_blended_and_cross_faded(language):
    found = play(language, "ATTRIBUTES", SLOTS, SPRITE, 0.5, ATTRIBUTES, uv=(0.75, 0.5))
    assert found["color"] == near([(0.75 * -4 + 0.25 * 2, 0, 0, 0.25)])
