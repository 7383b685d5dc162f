"""Real exports: our conversion against their files, decoded here with their tools' formulas."""

import json

import cv2
import numpy as np
import OpenEXR
import pytest
from gltf_pose import Scene, unit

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
