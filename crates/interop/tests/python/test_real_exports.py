"""Real exports: our conversion against their files, decoded here with their tools' formulas."""

import json

import cv2
import numpy as np
import OpenEXR
import pytest
from gltf_pose import Scene, unit
from scipy.spatial import cKDTree

pytestmark = pytest.mark.corpus


def image(path):
    if path.suffix == ".png":
        return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[..., [2, 1, 0, 3]] / 255
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return np.stack([channels[name].pixels for name in "RGBA" if name in channels], -1).astype(float)


def rotate(q, v):
    return v + 2 * np.cross(q[..., :3], np.cross(q[..., :3], v) + q[..., 3:] * v)


class Export:
    """Values are per triangle corner. Each of these exports has one row to a frame."""

    def __init__(self, folder):
        self.folder = folder
        self.mesh = Scene(next(folder.glob("*.glb")))
        self.data = json.loads(next(folder.glob("*.json")).read_text())
        self.drawn = (self.mesh.corners("TEXCOORD_1", 2) != (0, 1)).any((1, 2))

    def attribute(self, name, width):
        return self.mesh.corners(name, width)[self.drawn]

    def texels(self, suffix, frame):
        pixels = image(next(self.folder.glob(f"*_{suffix}.*")))
        return pixels[frame, (self.attribute("TEXCOORD_1", 2)[..., 0] * pixels.shape[1]).astype(int)]


def labs_soft(export, frame):
    low, high = (np.array([export.data[0][f"Bound {end} {axis}"] for axis in "XYZ"]) for end in ("Min", "Max"))
    positions = export.attribute("POSITION", 3) + low + export.texels("pos", frame)[..., :3] * (high - low)
    return positions, rotate(unit(2 * export.texels("rot", frame) - 1), np.array([0, 1, 0]))


def labs_rigid(export, frame):
    place, three = export.texels("pos", frame), export.texels("rot", frame)[..., :3]
    x, y, z = np.moveaxis(three, -1, 0)
    big = np.sqrt(np.maximum(1 - (three**2).sum(-1), 0))
    orders = np.array([[x, y, z, big], [big, y, z, x], [x, big, z, y], [x, y, big, z]])
    q = np.moveaxis(np.choose(np.floor(4 * place[..., 3]).astype(int), orders), 0, -1)
    pivot = np.concatenate([export.attribute("TEXCOORD_2", 1), export.attribute("TEXCOORD_3", 2)], -1)
    return rotate(q, export.attribute("POSITION", 3) - pivot) + place[..., :3], rotate(q, export.attribute("NORMAL", 3))


def openvat(export, frame):
    def y_up(v):
        return v[..., [0, 2, 1]] * (1, 1, -1)

    low, high = (np.array(export.data["os-remap"][end]) for end in ("Min", "Max"))
    offsets = low + export.texels("vat", frame)[..., :3] * (high - low)
    return export.attribute("POSITION", 3) + y_up(offsets), y_up(2 * export.texels("vnrm", frame)[..., :3] - 1)


@pytest.mark.parametrize(
    ("name", "shader", "frames", "fps", "faults"),
    [
        ("labs_soft", labs_soft, 120, 30, ["clipped-range"]),
        ("labs_rigid", labs_rigid, 150, 30, []),
        ("openvat_cloth", openvat, 150, 24, ["export-assumed"]),
        ("openvat_cube", openvat, 20, 24, ["export-assumed"]),
    ],
)
def test_a_conversion_plays_as_the_export_does(vatforge, corpus, name, shader, frames, fps, faults):
    folder = corpus / "vat" / name
    asset, export = vatforge.report("convert", folder, "-o", "out"), Export(folder)
    assert [finding["rule"] for finding in asset["findings"] if finding["severity"] != "note"] == faults
    for frame in (0, frames // 3, frames - 1):
        positions, normals = shader(export, frame)
        posed = vatforge.sample(asset["path"], max(frame / fps - 1e-7, 0))
        assert np.linalg.norm(posed.corners("POSITION", 3) - positions, axis=-1).max() <= asset["metrics"]["errorLimit"]
        assert (posed.corners("NORMAL", 3) * unit(normals)).sum(-1).min() > np.cos(np.radians(0.5))
    assert (
        vatforge.report("check", asset["path"], "--source", folder)["metrics"]["maxError"]
        <= asset["metrics"]["errorLimit"]
    )


def test_rigid_pieces_stay_rigid_in_a_labs_layout(vatforge, corpus):
    folder = corpus / "vat/labs_rigid"
    written = vatforge.report("convert", folder, "-o", "out", "--layout", "labs3-unreal", "--check")
    assert written["metrics"]["gpuBytes"] <= 2 * vatforge.report("check", folder)["metrics"]["gpuBytes"]
    assert "Rigid" in vatforge.report("check", "out")["export"]
    found = vatforge.sample("out", 70 / 30).corners("POSITION", 3)
    assert np.linalg.norm(found - labs_rigid(Export(folder), 70)[0], axis=-1).max() <= written["metrics"]["errorLimit"]


def places(export, texels):
    low, high = (np.array([export.data[0][f"Bound {end} {axis}"] for axis in "XYZ"]) for end in ("Min", "Max"))
    return low + texels[..., :3] * (high - low)


def fluid_frame(export, frame):
    """The corners of the triangles that a frame uses, and their normals."""
    lookup, position, rotation = (image(next(export.folder.glob(f"*_{name}.png"))) for name in ("lookup", "pos", "rot"))
    index = export.mesh.corners("TEXCOORD_0", 2)
    index = index[index[:, 0, 1] < 0.9] + (0, frame / export.data[0]["Frame Count"])
    x, y = np.moveaxis(index * lookup.shape[1::-1], -1, 0).astype(int)
    found = lookup[y, x][lookup[y, x].any((1, 2))]
    x, y = np.moveaxis((found[..., ::2] + found[..., 1::2] / 255) * position.shape[1::-1], -1, 0).astype(int)
    return places(export, position[y, x]), rotate(unit(2 * rotation[y, x] - 1), np.array([0, 1, 0]))


def test_a_converted_fluid_has_each_frames_triangles_in_under_two_thirds_of_the_bytes(vatforge, corpus):
    folder = corpus / "simulations/vat/labs_fluid"
    asset = vatforge.report("convert", folder, "-o", "out", "--check")
    # Its PNG files are tagged with a colour space, which fails the check.
    assert asset["metrics"]["gpuBytes"] <= 2 / 3 * vatforge.report("check", folder, status=1)["metrics"]["gpuBytes"]
    vatforge.report("convert", folder, "-o", "again", "--layout", "labs3-unity", "--check")
    for what, frame in ((asset["path"], 0), (asset["path"], 47), (folder, 93), ("again", 20)):
        positions, normals = fluid_frame(Export(folder), frame)
        posed = vatforge.sample(what, frame / 30)
        assert np.linalg.norm(posed.corners("POSITION", 3) - positions, axis=-1).max() <= asset["metrics"]["errorLimit"]
        assert (posed.corners("NORMAL", 3) * normals).sum(-1).min() > np.cos(np.radians(1))


def test_converted_sprites_are_where_the_export_has_them(vatforge, corpus):
    folder = corpus / "simulations/vat/labs_sprite"
    asset, texels = vatforge.report("convert", folder, "-o", "out", "--check"), image(next(folder.glob("*_pos.png")))
    for frame in (0, 100, 230):
        wanted = places(Export(folder), texels[frame][texels[frame, :, 3] > 0])
        cards = vatforge.sample(asset["path"], frame / 24).corners("POSITION", 3).reshape(-1, 6, 3)
        cards = cards[np.ptp(cards[..., 0], axis=1) > 0.01]
        assert len(cards) == len(wanted) and np.ptp(cards[..., 0], axis=1) == pytest.approx(1, abs=0.01)
        assert cKDTree((cards.min(1) + cards.max(1)) / 2).query(wanted)[0].max() <= asset["metrics"]["errorLimit"]


def test_check_fails_on_the_motion_that_labs_soft_lost(vatforge, corpus):
    finding = vatforge.report("check", corpus / "vat/labs_soft", status=1)["findings"][0]
    assert (finding["rule"], finding["severity"]) == ("clipped-range", "error")
    assert "100.0% of Y" in finding["message"]


@pytest.mark.parametrize("name", ["labs_soft", "labs_rigid"])
def test_the_json_is_not_needed(vatforge, corpus, name):
    folder, bare = corpus / "vat" / name, vatforge.folder / "bare"
    bare.mkdir()
    for file in folder.iterdir():
        if file.suffix != ".json":
            (bare / file.name).symlink_to(file)
    found = vatforge.sample(bare, 1.5, "--fps", 30).corners("POSITION", 3)
    assert np.abs(found - vatforge.sample(folder, 1.5).corners("POSITION", 3)).max() < 1e-5


@pytest.mark.parametrize("layout", ["labs3-unreal", "labs3-unity", "labs-legacy", "openvat"])
@pytest.mark.parametrize("model", ["Fox.glb", "CesiumMan.glb"])
def test_a_character_survives_each_layout(vatforge, corpus, layout, model):
    source = Scene(corpus / "khronos" / model)
    written = vatforge.report("bake", corpus / "khronos" / model, "-o", "out", "--layout", layout)
    assert not [f for f in vatforge.report("check", "out")["findings"] if f["severity"] == "error"]
    for index, clip in enumerate(vatforge.report("inspect", corpus / "khronos" / model)["clips"]):
        time = 7 * clip["duration"] / (clip["frames"] - 1)
        wanted = source.pose(index, source.key_range(index)[0] + time).positions
        found = vatforge.sample("out", time, "--clip", index).corners("POSITION", 3)
        assert np.linalg.norm(found - wanted, axis=-1).max() <= written["metrics"]["errorLimit"]
