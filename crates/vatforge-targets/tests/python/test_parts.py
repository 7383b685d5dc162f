"""Which vertices each decoder shows and tints, against the mesh nodes of the source and against sums done by hand."""

import functools

import decoders
import numpy as np
import pytest
from baked import Baked, read_accessor, read_glb, read_mesh
from cases import CRATE

pytestmark = pytest.mark.parametrize("language", decoders.LANGUAGES)

RANGER = CRATE.parents[1] / "testdata/tutorial/ranger.glb"
FLAGS = "--rest-pose --part hat_* --part gear_* --untinted body --untinted gear_* --lods 0.4 --shadow-mesh --columns 37"


@pytest.fixture(scope="module", params=["soft", "bone"])
def ranger(request, tmp_path_factory):
    return Baked(RANGER, f"{FLAGS} --mesh-format glb --mode {request.param}", "web", tmp_path_factory.mktemp("ranger"))


def mask_of(bits):
    return [sum(1 << bit % 24 for bit in bits if bit // 24 == word) for word in range(4)]


def run(language, sections, layout, **probe):
    """The table is made as the header of vat.glsl says. The columns that come back are shown, tint and the probed bit."""
    columns = layout["columns"]
    row = [
        (*divmod(each["firstPoint"], columns)[::-1], -1 if each["part"] is None else each["part"], each["tint"])
        for each in sections
    ]
    textures = {"vatSections": np.array([row], "f4")}
    vectors = {"vatLayout": [columns, layout["rowsPerFrame"], 1, 0]}
    return decoders.run(language, "parts", probe, ["VAT_PARTS"], textures, vectors)["position"]


@functools.cache
def nodes_of(path):
    """For each of the source's mesh nodes, which of a baked mesh's vertices are where it has one."""
    positions, places = np.unique(read_mesh(path)["POSITION"], axis=0, return_inverse=True)
    gltf, binary = read_glb(RANGER)
    nodes = {}
    for mesh in gltf["meshes"]:
        own = np.unique(read_accessor(gltf, binary, mesh["primitives"][0]["attributes"]["POSITION"], 3), axis=0)
        nodes[mesh["name"]] = np.array([np.abs(own - place).max(axis=1).min() < 1e-5 for place in positions])[places]
    return nodes


@pytest.mark.parametrize("file", ["mesh", "lod1", "shadow"])
def test_a_mask_shows_the_nodes_that_it_names_even_with_half_float_uvs(ranger, language, file):
    path = ranger.folder / f"case_{file}.glb"
    nodes = nodes_of(path)
    # A few vertices of two hats are in one place, and could be either's.
    is_plain = sum(nodes.values()) == 1
    assert is_plain.mean() > 0.95 and all((own & is_plain).any() for own in nodes.values())
    names = [part["name"] for part in ranger.manifest["parts"]]
    tinted = sum(own for name, own in nodes.items() if name == "coat" or name.startswith("hat_"))
    uv = read_mesh(path)["TEXCOORD_1"].astype("f2")
    for chosen in [[], ["hat_cone", "gear_staff"], ["hat_felt", "hat_helmet", "gear_pack", "gear_lantern"]]:
        mask = mask_of([names.index(name) for name in chosen])
        found = run(language, ranger.manifest["sections"], ranger.manifest["layout"], uv=uv, state=mask)
        shown = sum(nodes[name] for name in ["body", "coat", *chosen])
        assert np.array_equal(found[is_plain, 0], shown[is_plain])
        assert np.array_equal(found[is_plain, 1], tinted[is_plain])


def test_every_bit_of_a_mask_has_its_part_in_the_largest_frame(language):
    """Part i starts at point 10,000 (i + 1) of 1024 x 1024, and is probed at its first point and its last."""
    sections = [
        {"firstPoint": 10_000 * (i + 1), "part": i if i >= 0 else None, "tint": i % 3 == 0} for i in range(-1, 96)
    ]
    parts = np.repeat(np.arange(-1, 96), 2)
    points = 10_000 * (parts + 1) + np.tile([0, 9_999], 97)
    uv = (np.stack([points % 1024, points // 1024], axis=1) + 0.5) / 1024
    moment = np.stack([0 * parts] * 3 + [np.maximum(parts, 0)], axis=1)
    for bits in [[0, 23, 24, 47, 48, 71, 72, 95], list(range(1, 96, 2)), list(range(96))]:
        layout = {"columns": 1024, "rowsPerFrame": 1024}
        found = run(language, sections, layout, uv=uv.astype("f2"), state=mask_of(bits), moment=moment)
        assert np.array_equal(found[:, 0], np.isin(parts, [-1, *bits]))
        assert np.array_equal(found[:, 1], parts % 3 == 0)
        assert np.array_equal(found[2:, 2], np.isin(parts[2:], bits))
