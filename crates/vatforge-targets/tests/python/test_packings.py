"""Eleven bits, paired directions, packed joints and a basis, on small textures whose results are worked out by hand."""

import decoders
import numpy as np
import pytest
from test_simulations import CLIPS, image, near

each_language = pytest.mark.parametrize("language", decoders.LANGUAGES)
each_way = pytest.mark.parametrize(
    ("language", "as_bytes"), [*((name, False) for name in decoders.LANGUAGES), ("glsl", True)]
)
REST = {"position": (1, 2, 3), "normal": (1, 0, 0), "tangent": (0, 1, 0)}


def play(language, defines, textures, vectors, time, uv, as_bytes=False):
    """The clip has two frames and lasts a second, and its texels run from 10 to 12."""
    textures = textures | {"vatClips": CLIPS}
    if as_bytes:
        defines += " FLOATS_AS_BYTES"
        exact = {name: each for name, each in textures.items() if name != "vatInfluences"}
        textures |= {name: each.view("u1").reshape(len(each), -1, 4) / 255 for name, each in exact.items()}
    probe = REST | {"state": (0, time, 0), "moment": (0, 0, 0, -1), "uv": uv}
    defines = [f"VAT_{name}" for name in defines.split()]
    return decoders.run(language, "play", probe, defines, textures, vectors)


def floats(words):
    return (np.array(words, "u4") + 0x00800000).view("f4")


@each_language
def test_eleven_bits_and_paired_directions(language):
    # Two frames of three points lie side by side, so the second starts in the middle of a pixel of directions.
    places = [(0, 0, 0, 0)] * 3 + [(128, 64, 32, 0b101_011_10), (255, 255, 255, 255), (0, 0, 0, 0b001_000_01)]
    up, back, own, left = (127, 254), (254, 254), (255, 255), (0, 127)
    textures = {
        "vatPositions": image(6, np.array(places) / 255),
        "vatNormals": image(3, np.reshape([left, left, left, up, own, back], (3, 4)) / 255),
        "vatTangents": image(3, np.reshape([up, up, up, own, left, left], (3, 4)) / 255),
    }
    defines, uv = "ELEVEN_BITS PAIRED_DIRECTIONS NORMALS TANGENTS", [(column / 3 + 0.1, 0.5) for column in range(3)]
    found = play(language, defines, textures, {"vatLayout": [3, 1, 2, 0]}, 1, uv)
    steps = np.array([(1029, 515, 260), (2047, 2047, 2046), (1, 0, 2)])
    assert found["position"] == near(steps / 1024 + (11, 12, 13))
    assert found["normal"] == near([(0, 1, 0), (1, 0, 0), (0, 0, -1)])
    assert found["tangent"] == near([(0, 1, 0), (-1, 0, 0), (-1, 0, 0)])


def joint(first, second):
    """A texel of two parts, which are given from -1 to 1."""
    high, low = (np.round((np.array(part) + 1) * 16383).astype(int) for part in (first, second))
    return floats(high << 15 | low)


# Three lists: all of joint 1, a fifth of it beside joint 0, and an empty one. What follows a full list is never read.
LISTS = image(3, np.array([(0, 1, 255, 255), (0, 0, 204, 204), (0, 0, 0, 0), *[(0, 1, 51, 51)] * 3]) / 255)
BONES = {"vatLayout": [3, 1, 1, 0], "vatPivotMin": [1, 0, 0, 0], "vatPivotSize": [0, 1, 0, 0]}
LIST_UVS = [(column / 3 + 0.1, 0.5) for column in range(3)]


@each_way
@pytest.mark.parametrize("shortcuts", ["", "EVEN_SCALE NO_JUMPS"])
def test_packed_joints(language, as_bytes, shortcuts):
    # Joint 0 stands at 10. Joint 1 goes from 10 to 12 along X and makes half a turn about Z, about the pivot (1, 1, 0).
    still, turned = joint((-1, -1, -1, 1), (0, 0, 0, 1)), joint((1, -1, -1, 1), (0, 0, 1, 0))
    pivots = [joint((-1, -1, -1, 0), (0, 0, 0, 0)), joint((-1, 1, -1, 0), (0, 0, 0, 0))]
    textures = {"vatPositions": image(2, [still, still, still, turned, *pivots]), "vatInfluences": LISTS}
    vectors = BONES | {"vatBoneLayout": [2, 1, 1, 0], "vatBones": [1, 2, 2, 2]}
    found = play(language, f"BONES PACKED_JOINTS {shortcuts}", textures, vectors, 0.5, LIST_UVS, as_bytes)
    assert found["position"] == near([(9, 10, 16), (9.8, 13.2, 16), (1, 2, 3)])
    assert found["normal"] == near([(0, 1, 0), np.array([4, 1, 0]) / 17**0.5, (1, 0, 0)])
    assert found["tangent"][2] == near((0, 1, 0))


@each_language
def test_a_packed_joint_with_uneven_scale(language):
    # Both joints stand at 10. They double X and Z, keep nothing of Y's own, and shear X and Y into each other.
    parts = [joint((-1, -1, -1, 0), (0, 0, 0, 1)), joint((1, 0, 1, 0), (1, 0, 0, 0))]
    textures = {"vatPositions": image(3, (parts * 2 + [[0] * 4] * 2) * 3), "vatInfluences": LISTS}
    vectors = BONES | {"vatBoneLayout": [3, 2, 1, 0], "vatBones": [2, 2, 2, 2]}
    found = play(language, "BONES PACKED_JOINTS", textures, vectors, 0.5, LIST_UVS[:1])
    assert found["position"] == near([(14, 10, 16)])
    assert (found["normal"], found["tangent"]) == (near([(0, 1, 0)]), near([(1, 0, 0)]))


def fields(*channels):
    """A texel whose channels each hold three numbers from -511 to 511. Those left out are zeros."""
    values = np.array([*channels, *[(0, 0, 0)] * (4 - len(channels))]) + 512
    return floats(values[:, 0] | values[:, 1] << 10 | values[:, 2] << 20)


@each_way
def test_a_basis(language, as_bytes):
    # Row 0 has no groups. Row 1 has the groups 2 to 5: two of positions, one of normals and one of tangents.
    headers = [(2, 0, 0, 9), (2, 2, 2 + 256 + 65536, 10)]
    x, y, z = np.eye(3, dtype=int) * 511
    second_point = [fields(x, y), fields(0 * x, 0 * x, 0 * x, -z), fields(y), fields(z)]
    # A weight is the signed square of its field, so 73 of 511 is 1 / 49.
    frames = [fields((9, 9, 0), (9, 9, 511)), fields((0, 511, 0), (0, 0, 0), (0, 0, 0), (73, 0, 0))]
    frames += [fields((9, 9, 511), (9, 9, -511)), fields((0, 511, -511), (0, 0, 0), (0, 0, 0), (73, 0, 0))]
    textures = {"vatVectors": image(3, headers + [fields()] * 4 + second_point), "vatPositions": image(4, frames)}
    vectors = {"vatLayout": [2, 2, 1, 0], "vatBasis": [2, 1, 2, 3]}
    found = play(language, "BASIS", textures, vectors, 0.25, [(0.75, 0.25), (0.75, 0.75)], as_bytes)
    assert found["position"] == near([(1, 2, 3), (3.5, 7, 3 - 10 / 49)])
    assert found["normal"] == near([(1, 0, 0), np.array([1, 2, 0]) / 5**0.5])
    assert found["tangent"] == near([(0, 1, 0), np.array([0, 2, -1]) / 5**0.5])
