"""Fluids, sprites and attributes: Pixar's library and Blender read the sources, and transient.py plays the packages."""

import os
from pathlib import Path

import numpy as np
import pytest
from baked import Baked, corpus, grid, obj_points, peak_bytes, run, waved, write_obj
from gltf_pose import Scene
from pxr import Usd
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from transient import Drawn, Transient, read_rgba

SOURCES = Path(__file__).parents[4] / "testdata/simulations"
FPS = 24
CARD = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
TOLERANCES = {"position": 6e-4, "normal": 0.01, "color": 0.003, "uv": 1e-4, "attributes": 0.005}


def bake(source: Path, out: Path, *flags: object) -> Transient:
    result = run("bake", source, "-o", out, "--name", "model", *flags)
    assert result.returncode == 0, result
    result = run("check", out / "model.vat.json", "--source", source, "--half-uvs")
    assert result.returncode == 0, result
    return Transient(out / "model.vat.json")


def read_usd(name: str, frame: int) -> Drawn:
    stage = Usd.Stage.Open(str(SOURCES / f"{name}.usda"))
    attributes = stage.GetPrimAtPath(f"/{name}").GetAuthoredAttributes()
    values = {own.GetBaseName(): list(own.Get(frame)) for own in attributes}
    values["orient"] = [(*turn.imaginary, turn.real) for turn in values.get("orient", [])]
    return {key: np.array(own) for key, own in values.items()}


def assert_same_corners(drawn: Drawn, wanted: Drawn, tolerances: dict[str, float] = TOLERANCES) -> None:
    """Each corner of either is one of the other's, in every quantity at once."""
    ours, theirs = (
        np.hstack([own[name].reshape(-1, own[name].shape[-1]) / tolerances[name] for name in wanted])
        for own in (drawn, wanted)
    )
    for these, those in ((ours, theirs), (theirs, ours)):
        assert cKDTree(those).query(these, p=np.inf)[0].max(initial=0) <= 1


def with_faces(triangles: np.ndarray) -> np.ndarray:
    """Gives each corner the one after it too, so that only the same triangles, wound alike, are the same."""
    return np.concatenate([triangles, np.roll(triangles, -1, 1)], -1)


def sampled(package: Transient, time: float) -> np.ndarray:
    path = package.folder / "sampled.glb"
    assert run("sample", package.folder / "model.vat.json", "-o", path, "--time", time, "--force").returncode == 0
    return Scene(path).corners("POSITION", 3)


@pytest.mark.parametrize(
    "flags", [(), ("--position-format", "png8x2"), ("--max-size", 64, "--position-format", "exr32")]
)
def test_a_fluid_has_each_frames_own_triangles_and_follows_its_velocities(tmp_path, flags):
    package = bake(SOURCES / "drops.usda", tmp_path, "--attribute", "foam", *flags)
    assert (package.manifest["mode"], package.clip["frameCount"]) == ("fluid", 10)
    for frame, share in [(1, 0), (2, 0.5), (5, 0.99), (6, 0), (8, 0.25), (9, 0.75)]:
        source, time = read_usd("drops", frame), (frame - 1 + share) / FPS
        corners, drawn = source["faceVertexIndices"].reshape(-1, 3), package.draw(time)
        wanted = {
            "position": with_faces((source["points"] + source["velocities"] * share / FPS)[corners]),
            "normal": source["normals"][corners],
            "color": np.insert(source["displayColor"], 3, 1, 1)[corners],
            "uv": (source["st"] * [1, -1] + [0, 1])[corners],
            "attributes": source["foam"][corners, None],
        }
        ours = {"position": with_faces(drawn["position"]), "attributes": drawn["attributes"][..., :1]}
        assert_same_corners(drawn | ours, wanted)
        assert len(drawn["position"]) == len(corners)
        np.testing.assert_allclose(sampled(package, time), drawn["position"], atol=1e-5)
    assert len(package.draw(9 / FPS)["position"]) == 0
    assert run("sample", tmp_path / "model.vat.json", "-o", tmp_path / "empty.glb", "--time", 1).returncode == 0


def particles_at(frame: int, share: float, shape: np.ndarray, turns: bool) -> Drawn:
    """A particle that only one of the two frames has stays in its place, and has no size on the other."""
    sides = [read_usd("sparks", frame + step) for step in (0, 1)]
    wanted: dict[str, list[np.ndarray]] = {"position": [], "color": [], "attributes": []}
    for number in {*sides[0]["ids"], *sides[1]["ids"]}:
        found = [np.flatnonzero(side["ids"] == number) for side in sides]
        ends = [
            {key: own[at[0]] for key, own in side.items()} for side, at in zip(sides, found, strict=True) if len(at)
        ]
        mixed = {key: ends[0][key] + share * (ends[-1][key] - ends[0][key]) for key in ends[0]}
        radius = mixed["widths"] / 2 * (len(found[0]) * (1 - share) + len(found[1]) * share)
        if radius > 0:
            turned = Rotation.from_quat(mixed["orient"]).apply(shape) if turns else shape
            wanted["position"].append(mixed["points"] + radius * turned)
            wanted["color"].append(np.tile([*mixed["displayColor"], mixed["displayOpacity"]], (len(shape), 1)))
            wanted["attributes"].append(np.full((len(shape), 1), mixed["age"]))
    return {name: np.array(values) for name, values in wanted.items()}


@pytest.mark.parametrize("is_mesh", [False, True])
def test_particles_keep_their_slots_and_come_and_go_in_place(tmp_path, is_mesh):
    shard = SOURCES / "shard.obj"
    flags = ["--particle-mesh", shard] if is_mesh else []
    package = bake(SOURCES / "sparks.usda", tmp_path, "--attribute", "age", *flags)
    assert package.manifest["sprite"]["facesCamera"] != is_mesh
    # No more than 14 of the 20 live at once.
    assert 14 <= package.layout["points"] <= 18
    for frame, share in [(1, 0), (3, 0.5), (7, 0.25), (8, 0), (9, 0.5), (10, 0.75), (15, 0.5)]:
        time = (frame - 1 + share) / FPS
        drawn, wanted = package.draw(time), particles_at(frame, share, obj_points(shard) if is_mesh else CARD, is_mesh)
        assert_same_corners(drawn | {"attributes": drawn["attributes"][..., :1]}, wanted)
        np.testing.assert_allclose(sampled(package, time), drawn["position"], atol=1e-5)
    assert len(package.draw(16 / FPS)["position"]) == 0


def test_a_cloth_carries_an_attribute(tmp_path):
    baked = Baked(SOURCES / "banner.usda", tmp_path, "--attribute", "heat", "--fps", FPS)
    (listed,), layout = baked.manifest["attributes"]["list"], baked.layout
    assert (listed["name"], listed["min"], listed["max"]) == ("heat", pytest.approx(300), pytest.approx(1200))
    image = read_rgba(tmp_path / baked.manifest["attributes"]["files"][0])
    x, y = baked.address.astype(int).transpose(2, 0, 1)
    for k in range(9):
        source, (down, across) = read_usd("banner", k + 1), divmod(k, layout["framesPerRow"])
        heat = image[y + down * layout["rowsPerFrame"], x + across * layout["columns"], :1]
        drawn = {"position": baked.pose(baked.clip, k).positions, "attributes": heat}
        wanted = {"position": source["points"], "attributes": source["heat"][:, None]}
        assert_same_corners(drawn, wanted, {"position": 6e-4, "attributes": 1})


def assert_plays_as_blender_reads(source: Path, out: Path) -> None:
    package = bake(source, out)
    frames = np.load(Path(os.environ["BLENDER_FLUIDS"]) / f"{source.stem}.npz")
    assert package.manifest["mode"] == "fluid" and len({len(own) for own in frames.values()}) > 1
    limit = 0.0005 * max(np.linalg.norm(np.ptp(own, axis=(0, 1))) for own in frames.values() if len(own))
    for time, theirs in frames.items():
        drawn = package.draw(max(float(time) - package.clip["source"]["start"], 0))["position"]
        # Rounding may shrink a triangle that is smaller than the error to a point.
        assert (np.ptp(theirs, axis=1).max(-1) > 2 * limit).sum() <= len(drawn) <= len(theirs)
        assert_same_corners({"position": drawn}, {"position": theirs}, {"position": limit})
        # The volume under the faces changes its sign if they are inside out.
        assert np.linalg.det(drawn).sum() == pytest.approx(np.linalg.det(theirs).sum(), rel=0.02)


def test_blenders_remeshed_alembic_plays_as_blender_reads_it(tmp_path):
    assert_plays_as_blender_reads(Path(os.environ["BLENDER_FLUIDS"]) / "blobs.abc", tmp_path)


def test_a_long_fluid_is_never_in_memory(tmp_path):
    points, quads = grid(40)
    shapes = [write_obj(tmp_path / f"{k}.shape", waved(points, k), quads[k:]) for k in range(5)]
    peaks = []
    for frames in (20, 200):
        (tmp_path / str(frames)).mkdir()
        for frame in range(frames):
            os.link(shapes[frame % 5], tmp_path / f"{frames}/sea.{frame + 1}.obj")
        peaks.append(peak_bytes(tmp_path / f"{frames}/sea.1.obj", tmp_path / f"out{frames}", "--mode", "fluid"))
    assert peaks[1] <= 1.25 * peaks[0]


@pytest.mark.corpus
def test_cinema_4ds_changing_topology_plays_as_blender_reads_it(tmp_path):
    assert_plays_as_blender_reads(corpus("simulations/abc/c4d_changing_topology.abc"), tmp_path)


@pytest.mark.corpus
@pytest.mark.parametrize("name", ["abc/cortex_points.abc", "bgeo/labs_splatter/splatter_demoscene.24.bgeo.sc"])
def test_bare_points_become_sprites_that_pass_their_check(tmp_path, name):
    package = bake(corpus(f"simulations/{name}"), tmp_path)
    assert package.manifest["mode"] == "sprite" and len(package.draw(package.clip["duration"])["position"])
