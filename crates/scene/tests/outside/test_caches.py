"""Public caches, Blender's exports, and a cache that is too long to hold."""

import os
from pathlib import Path

import numpy as np
import pytest
from baked import Baked, corpus, grid, obj_points, peak_bytes, refusal, waved, write_obj, write_pc2, y_up


def numbered(folder):
    return {int(path.stem.rsplit("_", 1)[1]): obj_points(path) for path in folder.glob("*.obj")}


@pytest.mark.corpus
@pytest.mark.parametrize(("folder", "unit"), [("obj_sequence", 0.01), ("maya_mcx", 0.01), ("pc2", 1)])
def test_public_obj_sequences_hit_each_file_at_its_number(tmp_path, folder, unit):
    frames = numbered(corpus("caches") / folder)
    baked = Baked(max((corpus("caches") / folder).glob("*.obj")), tmp_path)
    assert baked.clip["frameCount"] == max(frames) - min(frames) + 1
    baked.assert_moves_like({number - min(frames): points * unit for number, points in frames.items()})


@pytest.mark.corpus
def test_a_pc2_from_3ds_max_moves_its_fbx_but_not_an_obj_that_was_reordered_and_moved(tmp_path):
    folder = corpus("caches/pc2")
    cache = next(folder.glob("*/*.pc2"))
    baked = Baked(next(folder.glob("*.fbx")), tmp_path, "--cache", cache)
    assert baked.clip["frameCount"] == 11
    baked.assert_moves_like({number - 40: y_up(points) / 100 for number, points in numbered(folder).items()})
    assert "another order" in refusal(folder / "max_cache_box_44.obj", tmp_path / "out", "--cache", cache)


@pytest.mark.corpus
def test_the_public_mdd_moves_a_grid(tmp_path):
    frames = np.fromfile(corpus("caches/cloth.mdd"), ">f4", offset=8 + 4 * 41).reshape(42, 2500, 3).astype(float)
    mesh = write_obj(tmp_path / "cloth.obj", frames[0], grid(50)[1])
    baked = Baked(mesh, tmp_path, "--cache", corpus("caches/cloth.mdd"), "--fps", 24)
    assert baked.clip["duration"] == pytest.approx(40 / 24)
    baked.assert_moves_like(dict(enumerate(frames[:41])))
    assert "this file with --cache" in refusal(corpus("caches/cloth.mdd"), tmp_path / "alone")


@pytest.mark.parametrize(
    ("source", "cache"),
    [
        ("flag0001.obj", None),
        ("flag.usdc", None),
        ("flag.usda", None),
        ("flag.glb", "flag0007.obj"),
        ("flag.glb", "flag.pc2"),
        ("flag.fbx", "flag.pc2"),
        ("flag0001.obj", "flag.pc2"),
    ],
)
def test_blenders_cloth_is_the_same_by_every_road(tmp_path, source, cache):
    folder = Path(os.environ["BLENDER_CLOTH"])
    world, flags = np.load(folder / "world.npy"), ["--fps", 24]
    if cache:
        # An OBJ has lost its object's transform, so only a cache in world space can fit it.
        frames = world if source.endswith(".obj") else np.load(folder / "local.npy")
        write_pc2(folder / "flag.pc2", frames.shape[1], len(frames), frames)
        flags += ["--cache", folder / cache]
    baked = Baked(folder / source, tmp_path, *flags)
    assert baked.clip["frameCount"] == len(world)
    baked.assert_moves_like(dict(enumerate(map(y_up, world))))
    assert [image["mimeType"] for image in baked.mesh.doc["images"]] == ["image/png"]
    assert baked.mesh.doc["materials"][0]["name"] == "Fabric"


def test_blenders_alembic_cloth_moves_as_it_did(tmp_path):
    folder = Path(os.environ["BLENDER_CLOTH"])
    baked = Baked(folder / "flag.abc", tmp_path, "--fps", 24)
    baked.assert_moves_like(dict(enumerate(map(y_up, np.load(folder / "world.npy")))))


def test_a_long_cache_is_never_in_memory(tmp_path):
    points, faces = grid(100)
    cache = write_pc2(tmp_path / "long.pc2", len(points), 2500, (waved(points, frame) for frame in range(2500)))
    mesh = write_obj(tmp_path / "flag.obj", waved(points, 0), faces)
    assert peak_bytes(mesh, tmp_path, "--cache", cache) < cache.stat().st_size / 4
