"""Stages that Pixar's library writes, held against where that library says the points are."""

import numpy as np
import pytest
from baked import Baked, grid, peak_bytes, refusal, waved, y_up
from PIL import Image
from pixar import new_stage
from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade, UsdUtils, Vt

POINTS, FACES = grid(12)
CODES = range(1001, 1013)


def add_flag(stage, path, codes=CODES):
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreateFaceVertexCountsAttr([4] * len(FACES))
    mesh.CreateFaceVertexIndicesAttr(FACES.ravel().tolist())
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(POINTS))
    for code in codes:
        mesh.GetPointsAttr().Set(Vt.Vec3fArray.FromNumpy(waved(POINTS, code)), code)
    uvs = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", Sdf.ValueTypeNames.TexCoord2fArray, "faceVarying")
    uvs.Set(Vt.Vec2fArray.FromNumpy(POINTS[:, :2]))
    uvs.SetIndices(FACES.ravel().tolist())
    return mesh


def stored_points(stage, seconds):
    """Each point once, in the file's order."""
    code, found = seconds * stage.GetTimeCodesPerSecond(), []
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        mesh = UsdGeom.Mesh(prim)
        if mesh and mesh.ComputeVisibility(code) != "invisible" and mesh.ComputePurpose() in ("default", "render"):
            matrix = np.array(mesh.ComputeLocalToWorldTransform(code))
            found.append(np.array(mesh.GetPointsAttr().Get(code)) @ matrix[:3, :3] + matrix[3, :3])
    points = np.concatenate(found) * UsdGeom.GetStageMetersPerUnit(stage)
    return y_up(points) if UsdGeom.GetStageUpAxis(stage) == "Z" else points


def prove(stage, out, frames=None, fps=24):
    stage.Save()
    baked = Baked(stage.GetRootLayer().realPath, out, "--fps", fps)
    assert baked.clip["frameCount"] == (frames or len(CODES))
    return baked, baked.assert_moves_like({k: stored_points(stage, time) for k, time in enumerate(baked.times())})


def bind_material(stage, prim, name, image=None):
    material = UsdShade.Material.Define(stage, f"/Looks/{name}")
    shader = UsdShade.Shader.Define(stage, f"/Looks/{name}/Surface")
    shader.CreateIdAttr("UsdPreviewSurface")
    color = shader.CreateInput("diffuseColor", Sdf.ValueTypeNames.Color3f)
    color.Set((0.5, 0.25, 0))
    if image:
        texture = UsdShade.Shader.Define(stage, f"/Looks/{name}/Texture")
        texture.CreateIdAttr("UsdUVTexture")
        texture.CreateInput("file", Sdf.ValueTypeNames.Asset).Set(image)
        color.ConnectToSource(texture.CreateOutput("rgb", Sdf.ValueTypeNames.Float3))
    material.CreateSurfaceOutput().ConnectToSource(shader.ConnectableAPI(), "surface")
    UsdShade.MaterialBindingAPI.Apply(prim.GetPrim()).Bind(material)


@pytest.mark.parametrize(("name", "up", "unit"), [("a.usda", "Y", 1), ("a.usdc", "Z", 0.01), ("a.usd", "Z", 1)])
def test_points_and_uvs_between_samples_too(tmp_path, name, up, unit):
    stage = new_stage(tmp_path / name, up, unit)
    add_flag(stage, "/Flag")
    baked, corners = prove(stage, tmp_path, frames=23, fps=48)
    assert np.allclose(baked.mesh.corners("TEXCOORD_0", 2), POINTS[corners, :2] * [1, -1] + [0, 1])
    baked.assert_normals_follow_faces(9, degrees=15)


@pytest.mark.parametrize(("orientation", "side"), [("rightHanded", 1), ("leftHanded", -1)])
def test_orientation_decides_the_front(tmp_path, orientation, side):
    stage = new_stage(tmp_path / "a.usdc")
    add_flag(stage, "/Flag").CreateOrientationAttr(orientation)
    baked, _ = prove(stage, tmp_path)
    baked.assert_normals_follow_faces(5, degrees=15)
    assert (side * baked.pose(baked.clip, 5).normals[0][..., 2] > 0.8).all()


def test_every_kind_of_transform(tmp_path):
    stage = new_stage(tmp_path / "a.usdc", "Z")
    outer, inner = UsdGeom.Xform.Define(stage, "/A"), UsdGeom.Xform.Define(stage, "/A/B")
    travel = outer.AddTranslateOp()
    outer.AddTranslateOp(opSuffix="pivot").Set((1, 2, 0))
    spin = outer.AddRotateZXYOp()
    outer.AddScaleOp().Set((2, 2, 2))
    outer.AddTranslateOp(opSuffix="pivot", isInverseOp=True)
    turn, matrix = inner.AddOrientOp(), inner.AddTransformOp()
    for share, code in enumerate((CODES[0], CODES[-1])):
        travel.Set((share, 0, 2 * share), code)
        spin.Set((10, 80 * share, 400 * share), code)
        turn.Set(Gf.Quatf(Gf.Rotation((1, 1, 0), 100 * share).GetQuat()), code)
        matrix.Set(Gf.Matrix4d().SetTranslate((0, share, 1)), code)
    add_flag(stage, "/A/B/Cloth")
    add_flag(stage, "/A/B/Rigid", codes=[]).AddScaleOp().Set((-1, 3, 1))
    add_flag(stage, "/A/Free").SetResetXformStack(True)
    prove(stage, tmp_path)


def test_references_payloads_instances_variants_and_offsets(tmp_path):
    asset = new_stage(tmp_path / "asset.usdc")
    asset.SetDefaultPrim(UsdGeom.Xform.Define(asset, "/Asset").GetPrim())
    add_flag(asset, "/Asset/Cloth")
    add_flag(asset, "/Asset/Proxy", codes=[]).CreatePurposeAttr("proxy")
    add_flag(asset, "/Asset/Hidden", codes=[]).CreateVisibilityAttr("invisible")
    asset.Save()
    stage = new_stage(tmp_path / "shot.usda")
    prims = [UsdGeom.Xform.Define(stage, f"/Flag{index}").GetPrim() for index in range(5)]
    for index, prim in enumerate(prims):
        UsdGeom.XformCommonAPI(prim).SetTranslate((2 * index, 0, 0))
    for prim in prims[:2]:
        prim.GetReferences().AddReference("./asset.usdc")
        prim.SetInstanceable(True)
    prims[2].GetReferences().AddReference("./asset.usdc", layerOffset=Sdf.LayerOffset(4))
    prims[3].GetPayloads().AddPayload("./asset.usdc")
    variants = prims[4].GetVariantSets().AddVariantSet("weather")
    variants.AddVariant("windy")
    variants.SetVariantSelection("windy")
    with variants.GetVariantEditContext():
        add_flag(stage, "/Flag4/Cloth")
    baked, _ = prove(stage, tmp_path, frames=len(CODES) + 4)
    assert list(baked.manifest["sources"][0]["sideFiles"]) == ["asset.usdc"]


def test_a_simulation_layered_over_a_model_at_another_rate(tmp_path):
    model, motion = new_stage(tmp_path / "model.usdc"), new_stage(tmp_path / "motion.usdc")
    add_flag(model, "/Flag", codes=[])
    motion.SetTimeCodesPerSecond(12)
    add_flag(motion, "/Flag")
    model.Save()
    motion.Save()
    stage = new_stage(tmp_path / "shot.usda")
    stage.GetRootLayer().subLayerPaths = ["./motion.usdc", "./model.usdc"]
    prove(stage, tmp_path, frames=23)


def test_value_clips_with_a_file_for_each_frame(tmp_path):
    files = [str(tmp_path / f"frame.{code}.usdc") for code in CODES]
    for code, file in zip(CODES, files):
        frame = new_stage(file)
        add_flag(frame, "/World/Flag", codes=[code])
        add_flag(frame, "/World/Still", codes=[]).AddTranslateOp().Set((3, 0, 0))
        frame.SetStartTimeCode(code)
        frame.SetEndTimeCode(code)
        frame.Save()
    stage = new_stage(tmp_path / "stitched.usda")
    UsdUtils.StitchClips(stage.GetRootLayer(), files, "/World")
    prove(stage, tmp_path)


@pytest.mark.parametrize("name", ["a.usdc", "a.usdz"])
def test_materials_by_subset_and_their_images(tmp_path, name):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "weave.png")
    stage = new_stage(tmp_path / "a.usdc")
    mesh = add_flag(stage, "/Flag")
    bind_material(stage, mesh, "Woven", "./weave.png")
    bind_material(stage, UsdShade.MaterialBindingAPI(mesh).CreateMaterialBindSubset("Hem", [0, 1, 2]), "Hem")
    stage.Save()
    assert UsdUtils.CreateNewUsdzPackage(str(tmp_path / "a.usdc"), str(tmp_path / "a.usdz"))
    baked = Baked(tmp_path / name, tmp_path, "--fps", 24)
    baked.assert_moves_like({k: waved(POINTS, code) for k, code in enumerate(CODES)})
    materials = baked.mesh.doc["materials"]
    triangles = {materials[part.primitive["material"]]["name"]: len(part.triangles) for part in baked.mesh.parts}
    assert triangles == {"Hem": 6, "Woven": 2 * len(FACES) - 6}
    assert materials[0]["pbrMetallicRoughness"]["baseColorFactor"] == [0.5, 0.25, 0, 1]
    assert (tmp_path / "weave.png").read_bytes() in (tmp_path / "model_mesh.glb").read_bytes()


def test_a_tear_is_refused_at_its_frame(tmp_path):
    stage = new_stage(tmp_path / "a.usdc")
    add_flag(stage, "/Flag").GetPointsAttr().Set(Vt.Vec3fArray.FromNumpy(grid(13)[0]), 1007)
    stage.Save()
    assert "the topology changes at frame 1007" in refusal(tmp_path / "a.usdc", tmp_path / "out", "--mode", "soft")


def test_a_long_stage_is_never_in_memory(tmp_path):
    stage, (points, faces) = new_stage(tmp_path / "long.usdc"), grid(100)
    mesh = UsdGeom.Mesh.Define(stage, "/Flag")
    mesh.CreateFaceVertexCountsAttr([4] * len(faces))
    for code in range(1200):
        mesh.GetFaceVertexIndicesAttr().Set(Vt.IntArray.FromNumpy(faces.ravel()), code)
        mesh.GetPointsAttr().Set(Vt.Vec3fArray.FromNumpy(waved(points, code)), code)
        mesh.GetNormalsAttr().Set(Vt.Vec3fArray.FromNumpy(waved(points, code) + [0, 0, 1]), code)
    stage.Save()
    assert peak_bytes(tmp_path / "long.usdc", tmp_path, "--fps", "6") < (tmp_path / "long.usdc").stat().st_size / 4


@pytest.mark.parametrize("fills_gaps", [False, True])
def test_retimed_value_clips_are_blended(tmp_path, fills_gaps):
    for name, codes in (("model", []), ("early", range(5)), ("late", range(20, 25))):
        layer = new_stage(tmp_path / f"{name}.usdc")
        add_flag(layer, "/World/Flag", codes)
        layer.Save()
    stage = new_stage(tmp_path / "shot.usda")
    stage.GetRootLayer().subLayerPaths = ["./model.usdc"]
    clips = Usd.ClipsAPI(stage.OverridePrim("/World"))
    clips.SetClipPrimPath("/World")
    clips.SetClipAssetPaths(["./early.usdc", "./late.usdc"])
    clips.SetClipActive([(0, 0), (8, 1)])
    clips.SetClipTimes([(0, 0.5), (7, 4), (8, 20.5), (15, 24)])
    if fills_gaps:
        clips.SetInterpolateMissingClipValues(True)
    prove(stage, tmp_path, frames=16)
