"""Alembic against Blender, and Houdini's geometry against its own stated bounds and its text twins."""

import itertools
import json
import os
from pathlib import Path

import binary_geo
import numpy as np
import pytest
from baked import Baked, corpus, grid, peak_bytes, refusal, run, waved, write_obj, write_pc2
from binary_geo import positions, primitives, record
from gltf_pose import Scene
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

pytestmark = pytest.mark.corpus
EXACT = ("--fps", 24, "--position-format", "exr32")


def from_blender(name):
    return Path(os.environ["BLENDER_ALEMBIC"]) / name


def frames_of(name):
    return sorted(corpus(f"simulations/bgeo/{name}").iterdir(), key=lambda path: int(path.name.split(".")[1]))


def area_vectors(triangles):
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def joints(source, out, *flags):
    """Of a bone bake that passes its check against the source."""
    result = run("bake", source, "-o", out, "--name", "bones", "--mode", "bone", "--fps", 24, *flags)
    assert result.returncode == 0, result
    assert run("check", out / "bones.vat.json", "--source", source).returncode == 0
    return json.loads((out / "bones.vat.json").read_text())["bones"]["joints"]


@pytest.mark.parametrize(
    "name",
    [
        "instances",
        "short",
        "houdini_softbody",
        "blender_destruction",
        "blender_hypercube",
        "cortex_animatedCube",
        "cortex_rotatingCube",
    ],
)
def test_alembic_moves_and_faces_as_blender_reads_it(tmp_path, name):
    source = from_blender(f"{name}.abc")
    baked = Baked(source if source.exists() else corpus(f"simulations/abc/{name}.abc"), tmp_path, *EXACT)
    theirs, first = np.load(from_blender(f"{name}.npz")), round(24 * baked.clip["source"]["start"])
    poses = {min(max(frame - first, 0), baked.clip["frameCount"] - 1): pose for frame, pose in zip(*theirs.values())}
    baked.assert_moves_like({k: pose.reshape(-1, 3) for k, pose in poses.items()})
    # The volume under the faces changes its sign if they are inside out.
    k, pose = next(iter(poses.items()))
    volumes = [(area_vectors(it) * (it[:, 0] + 9)).sum() for it in (baked.pose(baked.clip, k).positions, pose)]
    assert volumes[0] == pytest.approx(volumes[1], rel=0.05)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("abc/c4d_changing_topology.abc", "the topology changes at frame"),
        ("abc/cortex_points.abc", "no polygons"),
        ("abc/cortex_animatedCube_hdf5.abc", "HDF5"),
        ("bgeo/labs_splatter/splatter_demoscene.$F.bgeo.sc", "loose points"),
        ("bgeo/laika/packed_disk_16_5.bgeo", "PackedDisk"),
        ("bgeo/laika/pack_level2_16_5.geo", "Sphere (4)"),
    ],
)
def test_what_has_no_fixed_polygons_is_refused(tmp_path, name, words):
    assert words in refusal(corpus(f"simulations/{name}"), tmp_path / "out", "--mode", "soft")


def decoded_frames(name, out):
    """Each file of a sequence, with the corners that its bake has on that frame."""
    files = frames_of(name)
    baked = Baked(files[-1], out, *EXACT)
    for path in files:
        k = int(path.name.split(".")[1]) - int(files[0].name.split(".")[1])
        yield binary_geo.read(path), baked.pose(baked.clip, k).positions.reshape(-1, 3)


def assert_fills_stated_bounds(points, detail):
    stated = np.reshape(detail["info"]["bounds"], (3, 2))
    assert np.abs(np.stack([np.min(points, 0), np.max(points, 0)], 1) - stated).max() < 1e-6 * np.ptp(stated)


def assert_fragments_are_placed(ours, detail):
    """Houdini bounds a packed piece by its turned box. The rule that gives those bounds must also give our corners."""
    shared = {key: positions(record(geometry)) for _, key, geometry in detail["sharedprimitivedata"][1::2]}
    points = positions(detail)[record(record(detail["topology"])["pointref"])["indices"]]
    box_corners, pieces = [], []
    for fields in primitives(detail):
        whole, position, pivot = shared[fields["parameters"]["embedded"]], points[fields["vertex"]], fields["pivot"]
        sides = np.reshape(fields["parameters"].get("bounds", np.c_[whole.min(0), whole.max(0)]), (3, 2))
        transform = np.reshape(fields["transform"], (3, 3))
        box_corners.extend((np.array(list(itertools.product(*sides))) - pivot) @ transform + position)
        is_inside = ((whole > sides[:, 0] - 1e-5) & (whole < sides[:, 1] + 1e-5)).all(1)
        pieces.append((whole[is_inside] - pivot) @ transform + position)
    assert_fills_stated_bounds(box_corners, detail)
    limit, tree = 1e-6 * np.ptp(box_corners), cKDTree(ours)
    assert cKDTree(np.concatenate(pieces)).query(ours)[0].max() < limit
    assert all((tree.query(piece)[0] < limit).sum() >= 4 for piece in pieces)


def test_each_frame_fills_the_bounds_that_it_states(tmp_path):
    for detail, ours in decoded_frames("labs_path_deform", tmp_path):
        assert_fills_stated_bounds(ours, detail)


@pytest.mark.parametrize("name", ["labs_retime", "labs_destruction_cleanup"])
def test_fragments_of_each_frame_are_placed_by_the_rule_that_gives_its_stated_bounds(tmp_path, name):
    for detail, ours in decoded_frames(name, tmp_path):
        assert_fragments_are_placed(ours, detail)


def test_fragments_of_a_text_file_are_placed_by_the_same_rule(tmp_path):
    source = corpus("simulations/bgeo/laika/pack_fragments6_anim_16_5.geo")
    baked = Baked(source, tmp_path, "--rest-pose", *EXACT)
    ours = baked.pose(baked.clip, 0).positions.reshape(-1, 3)
    assert_fragments_are_placed(ours, record(json.loads(source.read_text())))


@pytest.mark.parametrize(
    "name", ["cube_primgroup", "cube_multi_groups_16_5", "psoup_cubes_16", "pack_fragments6_anim_16_5"]
)
def test_binary_and_text_twins_give_one_mesh(tmp_path, name):
    twins = [corpus(f"simulations/bgeo/laika/{name}.{ending}") for ending in ("bgeo", "geo")]
    bakes = [Baked(twin, tmp_path / twin.suffix[1:], "--rest-pose", *EXACT) for twin in twins]
    binary, text = (baked.pose(baked.clip, 0).positions for baked in bakes)
    assert np.abs(binary - text).max() < 1e-6
    assert (area_vectors(text) * text[:, 0]).sum() > 0


def test_groups_and_names_choose_faces(tmp_path):
    def triangles(source, *flags):
        baked = Baked(source, tmp_path, "--rest-pose", *flags)
        return len(baked.pose(baked.clip, 0).positions)

    cubes = corpus("simulations/bgeo/laika/cube_multi_groups_16_5.bgeo")
    assert [triangles(cubes, "--include", group) for group in ("faces", "all")] == [24, 48]
    assert triangles(cubes, "--include", "all", "--exclude", "faces") == 24
    assert joints(frames_of("labs_retime")[0], tmp_path, "--include", "piece1?") == 10


def test_thirty_pieces_are_thirty_joints_whether_packed_or_not(tmp_path):
    packed = frames_of("labs_retime")[0]
    assert joints(packed, tmp_path / "packed") == 30
    soft = Baked(packed, tmp_path / "soft", *EXACT)
    paths = np.stack([soft.pose(soft.clip, k).positions.reshape(-1, 3) for k in range(11)], 1)
    # Hard edges have split the points. Those that always lie together are one again.
    points, faces = np.unique(paths.round(5), axis=0, return_inverse=True)
    for k in range(11):
        write_obj(tmp_path / f"loose_{k}.obj", points[:, k], faces.reshape(-1, 3))
    assert joints(tmp_path / "loose_0.obj", tmp_path / "loose") == 30


def write_geo(path, points, quads):
    values = ["size", 3, "values", ["size", 3, "tuples", points.round(4).tolist()]]
    run_of_quads = ["startvertex", 0, "nprimitives", len(quads), "nvertices_rle", [4, len(quads)]]
    fields = {
        "pointcount": len(points),
        "vertexcount": quads.size,
        "primitivecount": len(quads),
        "topology": ["pointref", ["indices", quads.ravel().tolist()]],
        "attributes": ["pointattributes", [[["type", "numeric", "name", "P"], values]]],
        "primitives": [[["type", "Polygon_run"], run_of_quads]],
    }
    path.write_text(json.dumps([item for pair in fields.items() for item in pair]))


def test_ten_times_the_frames_take_hardly_more_memory(tmp_path):
    points, quads = grid(60)
    for name, count in (("short", 30), ("long", 300)):
        for frame in range(count):
            write_geo(tmp_path / f"{name}.{frame}.geo", waved(points, frame), quads)
    for short, long in [
        map(from_blender, ("short.abc", "long.abc")),
        (tmp_path / "short.0.geo", tmp_path / "long.0.geo"),
    ]:
        assert peak_bytes(long, tmp_path / long.suffix) <= 1.25 * peak_bytes(short, tmp_path / short.suffix)


def rubble(count, frame):
    """Tetrahedra on a lattice, each of which tumbles at its own rate as it flies."""
    random = np.random.default_rng(0)
    corners, velocities, spins = (random.normal(size=shape) for shape in [(count, 4, 3), (count, 3), (count, 3)])
    corners = 0.1 * (corners - corners.mean(1, keepdims=True))
    lattice, time = np.stack(np.unravel_index(np.arange(count), (22, 22, 22)), 1) / 2, frame / 30
    turned = np.einsum("pij,pcj->pci", Rotation.from_rotvec(3 * spins * time).as_matrix(), corners)
    return (turned + (lattice + velocities * time - [0, 0.2 * time**2, 0])[:, None]).reshape(-1, 3)


def test_ten_thousand_pieces_over_three_hundred_frames(tmp_path):
    count, frames = 10_000, 300
    faces = (4 * np.arange(count)[:, None, None] + [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]).reshape(-1, 3)
    mesh = write_obj(tmp_path / "rubble.obj", rubble(count, 0), faces)
    cache = write_pc2(tmp_path / "fall.pc2", 4 * count, frames, (rubble(count, frame) for frame in range(frames)))
    result = run("bake", mesh, "--cache", cache, "-o", tmp_path, "--mode", "bone", "--report", "json")
    assert result.returncode == 0, result
    assert json.loads((tmp_path / "rubble.vat.json").read_text())["bones"]["joints"] == count
    reported = json.loads(result.stdout)["assets"][0]["metrics"]["maxErrorBetweenFrames"]
    assert reported < 0.01
    run("sample", tmp_path / "rubble.vat.json", "--time", (frames - 1.5) / 30, "-o", tmp_path / "pose.glb")
    played = Scene(tmp_path / "pose.glb").corners("POSITION", 3)
    assert np.linalg.norm(played - rubble(count, frames - 1.5)[faces], axis=-1).max() <= reported + 1e-4
