"""Skeletons, instancers, splines, clips and visibility that Pixar's library writes, held against what it draws."""

import os
from pathlib import Path

import numpy as np
import pytest
from baked import grid, waved
from pixar import assert_plays_as_drawn, new_stage, play
from pxr import Gf, Sdf, Ts, Usd, UsdGeom, UsdSkel, UsdUtils, Vt

POINTS, FACES = grid(4)
CODES = (1, 13)
JOINTS = ["Hip", "Hip/Knee", "Hip/Knee/Skipped/Foot", "Tail"]


def add_sheet(stage, path, offset=None):
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreateFaceVertexCountsAttr([4] * len(FACES))
    mesh.CreateFaceVertexIndicesAttr(FACES.ravel().tolist())
    mesh.CreatePointsAttr(vectors(waved(POINTS, 0)))
    if offset:
        mesh.AddTranslateOp().Set(offset)
    return mesh


def vectors(array):
    return Vt.Vec3fArray.FromNumpy(np.array(array, np.float32))


def turns(random, count, kind=Gf.Quatf):
    return [kind(Gf.Rotation(random.normal(size=3).tolist(), random.uniform(0, 70)).GetQuat()) for _ in range(count)]


def rigid(random):
    return Gf.Matrix4d(Gf.Rotation(turns(random, 1, Gf.Quatd)[0]), Gf.Vec3d(*random.uniform(-1, 1, 3)))


def add_character(stage, random, method="classicLinear"):
    """The skeleton, its animation and one mesh each list the joints in an order of their own."""
    root = UsdSkel.Root.Define(stage, "/Hero")
    root.AddRotateYOp().Set(30)
    UsdGeom.Scope.Define(stage, "/Hero/Geo")
    skin = add_sheet(stage, "/Hero/Geo/Skin", offset=(9, 9, 9))
    skeleton = UsdSkel.Skeleton.Define(stage, "/Hero/Rig")
    travel = skeleton.AddTranslateOp()
    skeleton.CreateJointsAttr(JOINTS)
    skeleton.CreateBindTransformsAttr([rigid(random) for _ in JOINTS])
    skeleton.CreateRestTransformsAttr([rigid(random) for _ in JOINTS])
    animation = UsdSkel.Animation.Define(stage, "/Clips/Walk")
    animation.CreateJointsAttr(["Hip/Knee/Skipped/Foot", "Unused", "Hip", "Hip/Knee"])
    for code in (1, 6, 13):
        travel.Set((0, code / 10, 0), code)
        animation.GetTranslationsAttr().Set(vectors(random.uniform(-1, 1, (4, 3))), code)
        animation.GetRotationsAttr().Set(turns(random, 4), code + 0.5 * (code == 6))
    animation.CreateScalesAttr([(1, 1, 1), (1, 1, 1), (1.5, 1.5, 1.5), (1, 1, 1)])
    binding = UsdSkel.BindingAPI.Apply(root.GetPrim())
    binding.CreateSkeletonRel().SetTargets(["/Hero/Rig"])
    binding.CreateAnimationSourceRel().SetTargets(["/Clips/Walk"])

    binding = UsdSkel.BindingAPI.Apply(skin.GetPrim())
    binding.CreateJointsAttr(JOINTS[::-1])
    binding.CreateSkinningMethodAttr(method)
    binding.CreateGeomBindTransformAttr(rigid(random))
    binding.CreateJointIndicesPrimvar(False, 3).Set(np.ravel([random.permutation(4)[:3] for _ in POINTS]).tolist())
    binding.CreateJointWeightsPrimvar(False, 3).Set(random.dirichlet([1, 1, 1], len(POINTS)).ravel().tolist())
    armour = UsdSkel.BindingAPI.Apply(UsdGeom.Xform.Define(stage, "/Hero/Armour").GetPrim())
    armour.SetRigidJointInfluence(2)
    armour.CreateGeomBindTransformAttr(rigid(random))
    add_sheet(stage, "/Hero/Armour/Plate")
    add_sheet(stage, "/Hero/Unbound", offset=(2, 0, 0))
    return skin, animation


def add_shapes(stage, mesh, animation, random):
    """The weights pass both in-betweens, and go beyond both ends."""
    path = mesh.GetPath()
    smile, blink = (UsdSkel.BlendShape.Define(stage, path.AppendChild(name)) for name in ("Smile", "Blink"))
    smile.CreateOffsetsAttr(vectors(random.uniform(-0.3, 0.3, POINTS.shape)))
    blink.CreatePointIndicesAttr([7, 2, 11])
    blink.CreateOffsetsAttr(vectors(random.uniform(-0.5, 0.5, (3, 3))))
    for name, weight in (("half", 0.4), ("wide", -0.25)):
        between = blink.CreateInbetween(name)
        between.SetWeight(weight)
        between.SetOffsets(vectors(random.uniform(-0.5, 0.5, (3, 3))))
    binding = UsdSkel.BindingAPI.Apply(mesh.GetPrim())
    binding.CreateBlendShapesAttr(["smile", "blink"])
    binding.CreateBlendShapeTargetsRel().SetTargets([smile.GetPath(), blink.GetPath()])
    animation.CreateBlendShapesAttr(["blink", "other", "smile"])
    animation.GetBlendShapeWeightsAttr().Set([-0.5, 1, 0], 1)
    animation.GetBlendShapeWeightsAttr().Set([1.25, 0, 1], 13)


@pytest.mark.parametrize(("name", "mode", "up"), [("a.usda", "soft", "Y"), ("a.usdc", "bone", "Z")])
def test_skins(tmp_path, name, mode, up):
    stage = new_stage(tmp_path / name, up, 0.1)
    add_character(stage, np.random.default_rng(1))
    report = assert_plays_as_drawn(stage, tmp_path, "--mode", mode, "--fps", 30)
    assert report["mode"] == mode


@pytest.mark.parametrize("method", ["classicLinear", "dualQuaternion"])
def test_blend_shapes_and_moving_points_under_a_skin(tmp_path, method):
    stage, random = new_stage(tmp_path / "a.usdc"), np.random.default_rng(2)
    skin, animation = add_character(stage, random, method)
    add_shapes(stage, skin, animation, random)
    add_shapes(stage, UsdGeom.Mesh.Get(stage, "/Hero/Unbound"), animation, random)
    for code in CODES:
        skin.GetPointsAttr().Set(vectors(waved(POINTS, code)), code)
    assert_plays_as_drawn(stage, tmp_path, "--fps", 30)


def test_a_skin_that_was_baked_into_its_points_is_not_applied_again(tmp_path):
    stage = new_stage(tmp_path / "a.usdc", codes=CODES)
    add_character(stage, np.random.default_rng(3))
    assert UsdSkel.BakeSkinning(stage.Traverse())
    assert_plays_as_drawn(stage, tmp_path, "--fps", 24)


def test_instances_of_a_character_with_offsets(tmp_path):
    asset = new_stage(tmp_path / "hero.usdc")
    add_character(asset, np.random.default_rng(4))
    Sdf.CopySpec(asset.GetRootLayer(), "/Clips/Walk", asset.GetRootLayer(), "/Hero/Walk")
    UsdSkel.BindingAPI(asset.GetPrimAtPath("/Hero")).GetAnimationSourceRel().SetTargets(["/Hero/Walk"])
    asset.Save()
    stage = new_stage(tmp_path / "crowd.usda")
    for index, offset in enumerate([Sdf.LayerOffset(), Sdf.LayerOffset(), Sdf.LayerOffset(3, 0.5)]):
        UsdGeom.Xform.Define(stage, f"/Spot{index}").AddTranslateOp().Set((5 * index, 0, 0))
        prim = stage.DefinePrim(f"/Spot{index}/Hero")
        prim.GetReferences().AddReference("./hero.usdc", "/Hero", offset)
        prim.SetInstanceable(True)
    assert_plays_as_drawn(stage, tmp_path, "--mode", "bone", "--fps", 24)


@pytest.mark.parametrize("mode", ["soft", "bone"])
def test_a_character_from_blender(tmp_path, mode):
    folder = Path(os.environ["BLENDER_CLOTH"])
    stage = Usd.Stage.Open(str(folder / ("arm.usdc" if mode == "bone" else "arm_with_shapes.usda")))
    assert any(prim.IsA(UsdSkel.BlendShape) for prim in stage.Traverse()) == (mode == "soft")
    assert_plays_as_drawn(stage, tmp_path, "--mode", mode, "--fps", 24)


def add_instancer(stage, path, prototypes, random, count, codes=CODES):
    instancer = UsdGeom.PointInstancer.Define(stage, path)
    instancer.CreatePrototypesRel().SetTargets(prototypes)
    instancer.CreateProtoIndicesAttr([index % len(prototypes) for index in range(count)])
    for code in codes:
        instancer.GetPositionsAttr().Set(vectors(random.uniform(-4, 4, (count, 3))), code)
        instancer.GetOrientationsfAttr().Set(turns(random, count), code)
        instancer.GetScalesAttr().Set(vectors(random.uniform(0.5, 2, (count, 3))), code)
    return instancer


@pytest.mark.parametrize(("name", "mode"), [("a.usda", "soft"), ("a.usdc", "bone")])
def test_nested_instancers_with_masks(tmp_path, name, mode):
    stage, random = new_stage(tmp_path / name, codes=CODES), np.random.default_rng(5)
    outer = add_instancer(stage, "/Debris", ["/Debris/Kinds/Chip", "/Library/Cluster"], random, 6)
    outer.AddRotateXOp().Set(20)
    stage.OverridePrim("/Library")
    add_sheet(stage, "/Debris/Kinds/Chip", offset=(0, 1, 0))
    UsdGeom.Xform.Define(stage, "/Debris/Kinds").AddTranslateOp().Set((50, 0, 0))
    inner = add_instancer(stage, "/Library/Cluster", ["/Library/Cluster/Grain"], random, 2)
    inner.GetScalesAttr().Clear()
    add_sheet(stage, "/Library/Cluster/Grain")
    stage.GetPrimAtPath("/Library").SetSpecifier(Sdf.SpecifierOver)
    outer.GetScalesAttr().Clear()
    outer.CreateIdsAttr([10, 11, 12, 13, 14, 15])
    outer.DeactivateId(14)
    for code, ids in ((1, []), (4, [10, 11]), (9, [11])):
        outer.GetInvisibleIdsAttr().Set(ids, code)
    assert_plays_as_drawn(stage, tmp_path, "--mode", mode, "--fps", 24)


def test_particles_that_are_born_die_and_change_prototype(tmp_path):
    stage, random = new_stage(tmp_path / "a.usdc", codes=CODES), np.random.default_rng(6)
    instancer = add_instancer(stage, "/Sparks", ["/Sparks/A", "/Sparks/B"], random, 0, codes=[])
    add_sheet(stage, "/Sparks/A")
    add_sheet(stage, "/Sparks/B", offset=(0, 0, 1)).GetPointsAttr().Set(vectors(POINTS * 2), 5)
    for code in range(1, 14):
        ids = random.permutation(np.arange(code // 3, 2 + code // 2))
        instancer.GetIdsAttr().Set(ids.tolist(), code)
        instancer.GetProtoIndicesAttr().Set(((ids + code // 7) % 2).tolist(), code)
        instancer.GetPositionsAttr().Set(vectors([(2 * id, code / 5, 0) for id in ids]), code)
        instancer.GetOrientationsAttr().Set(turns(random, len(ids), Gf.Quath), code)
    assert_plays_as_drawn(stage, tmp_path, "--fps", 24)


def test_instances_follow_their_velocities_from_sparse_samples(tmp_path):
    stage, random = new_stage(tmp_path / "a.usdc", codes=CODES), np.random.default_rng(7)
    instancer = add_instancer(stage, "/Rain", ["/Rain/Drop"], random, 3, codes=(1, 7))
    add_sheet(stage, "/Rain/Drop")
    instancer.GetScalesAttr().Clear()
    for code in (1, 7):
        instancer.GetVelocitiesAttr().Set(vectors(random.uniform(-9, 9, (3, 3))), code)
        instancer.GetAccelerationsAttr().Set(vectors([(0, -30, 0)] * 3), code)
        instancer.GetAngularVelocitiesAttr().Set(vectors(random.uniform(-300, 300, (3, 3))), code)
    assert_plays_as_drawn(stage, tmp_path, "--fps", 24)


def random_spline(random, before, after):
    kind = ["double", "float"][random.integers(2)]
    spline = Ts.Spline(kind)
    is_hermite = random.random() < 0.3
    spline.SetCurveType(Ts.CurveTypeHermite if is_hermite else Ts.CurveTypeBezier)
    for time in (4.25, 5.5, 7, 8.6):
        knot = Ts.Knot(kind, time=time, value=random.uniform(-1, 1))
        knot.SetNextInterpolation([Ts.InterpHeld, Ts.InterpLinear, Ts.InterpCurve][min(random.integers(5), 2)])
        knot.SetPreTanSlope(random.uniform(-1, 1))
        knot.SetPostTanSlope(random.uniform(-1, 1))
        if not is_hermite:
            knot.SetPreTanWidth(random.uniform(0, 2.5))
            knot.SetPostTanWidth(random.uniform(0, 2.5))
        if random.random() < 0.25:
            knot.SetPreValue(random.uniform(-1, 1))
        if random.random() < 0.1:
            knot.SetPostTanAlgorithm(Ts.TangentAlgorithmAutoEase)
            knot.SetCustomData({"note": "a } in a string"})
        with Ts.AntiRegressionAuthoringSelector(Ts.AntiRegressionNone):
            spline.SetKnot(knot)
    for setter, mode in ((spline.SetPreExtrapolation, before), (spline.SetPostExtrapolation, after)):
        beyond = Ts.Extrapolation(mode)
        beyond.slope = 0.25
        setter(beyond)
    return kind, spline


@pytest.mark.parametrize("name", ["a.usda", "a.usdc", "a.usdz"])
def test_splines_of_every_kind(tmp_path, name):
    stage, random = new_stage(tmp_path / name.replace("usdz", "usdc"), codes=CODES), np.random.default_rng(8)
    modes = Ts.ExtrapMode.allValues[1:]
    for index, (before, after) in enumerate((before, after) for before in modes for after in modes):
        kind, spline = random_spline(random, before, after)
        precision = UsdGeom.XformOp.PrecisionFloat if kind == "float" else UsdGeom.XformOp.PrecisionDouble
        mesh = add_sheet(stage, f"/Door{index}", offset=(0, 0, index / 10))
        mesh.AddTranslateXOp(precision).GetAttr().SetSpline(spline)
    stage.Save()
    if name == "a.usdz":
        assert UsdUtils.CreateNewUsdzPackage(str(tmp_path / "a.usdc"), str(tmp_path / name))
    assert_plays_as_drawn(Usd.Stage.Open(str(tmp_path / name)), tmp_path, "--fps", 24)


def test_pivots_shear_and_mirrors_between_frames(tmp_path):
    stage = new_stage(tmp_path / "a.usdc")
    hinged, sheared, mirrored = (add_sheet(stage, f"/{name}") for name in ("Hinged", "Sheared", "Mirrored"))
    hinged.AddTranslateOp(opSuffix="pivot").Set((3, 0, 0))
    swing = hinged.AddRotateYOp()
    hinged.AddTranslateOp(opSuffix="pivot", isInverseOp=True)
    stretch, spin = sheared.AddScaleOp(), sheared.AddRotateXYZOp()
    mirrored.AddRotateZOp().Set(25)
    flip = mirrored.AddScaleOp()
    for share, code in enumerate(CODES):
        swing.Set(400 * share, code)
        stretch.Set((1 + 2 * share, 1, 0.5), code)
        spin.Set((50 * share, 20, 170 * share), code)
        flip.Set((1, 1 - 2.3 * share, 1), code)
    assert_plays_as_drawn(stage, tmp_path, "--fps", 34)


def test_visibility_and_purpose_come_down_from_above(tmp_path):
    stage = new_stage(tmp_path / "a.usdc", codes=CODES)
    add_sheet(stage, "/Floor")
    group, guides = UsdGeom.Xform.Define(stage, "/Group"), UsdGeom.Xform.Define(stage, "/Guides")
    blinking = add_sheet(stage, "/Group/Blinking", offset=(2, 0, 0))
    add_sheet(stage, "/Group/Free", offset=(4, 0, 0)).SetResetXformStack(True)
    for prim, keys in (
        (group, {2: "inherited", 5: "invisible", 7: "inherited"}),
        (blinking, {1: "invisible", 3: "inherited"}),
    ):
        for code, token in keys.items():
            prim.GetVisibilityAttr().Set(token, code)
    guides.CreatePurposeAttr("guide")
    add_sheet(stage, "/Guides/Arrow", offset=(6, 0, 0))
    add_sheet(stage, "/Guides/Real", offset=(8, 0, 0)).CreatePurposeAttr("render")
    UsdGeom.Xform.Define(stage, "/Hidden").CreateVisibilityAttr("invisible")
    add_sheet(stage, "/Hidden/Child", offset=(10, 0, 0))
    UsdGeom.Camera.Define(stage, "/Camera").AddTranslateOp().Set((12, 0, 0))
    add_sheet(stage, "/Camera/Visor")
    UsdGeom.Xformable(UsdGeom.Xform.Define(stage, "/Scope")).AddTranslateOp().Set((0, 9, 0))
    stage.GetPrimAtPath("/Scope").SetTypeName("Scope")
    add_sheet(stage, "/Scope/Inside", offset=(14, 0, 0))
    late = add_sheet(stage, "/Late", offset=(16, 0, 0))
    for code, points in ((1, []), (6, POINTS), (13, POINTS * 2)):
        late.GetPointsAttr().Set(vectors(np.reshape(points, (-1, 3))), code)
    report = assert_plays_as_drawn(stage, tmp_path, "--fps", 24)
    assert report["clips"][0]["frames"] == 13


def test_a_strong_default_beats_weak_samples(tmp_path):
    weak = new_stage(tmp_path / "weak.usda")
    for name in ("Pinned", "Free", "Blocked"):
        lift = add_sheet(weak, f"/{name}").AddTranslateOp()
        lift.Set((0, 0, 1), 1)
        lift.Set((0, len(name), 1), 13)
    weak.Save()
    stage = new_stage(tmp_path / "a.usda")
    stage.GetRootLayer().subLayerPaths = ["./weak.usda"]
    stage.GetAttributeAtPath("/Pinned.xformOp:translate").Set((5, 0, 0))
    stage.GetAttributeAtPath("/Blocked.xformOp:translate").Block()
    assert_plays_as_drawn(stage, tmp_path, "--fps", 24)


@pytest.mark.parametrize("form", ["looped", "reversed", "template"])
def test_value_clips_behind_a_reference(tmp_path, form):
    for code in range(6):
        layer = new_stage(tmp_path / f"wave.{code:03}.usdc")
        mesh = add_sheet(layer, "/Sim/Flag")
        for sample in [code] if form == "template" else range(6):
            mesh.GetPointsAttr().Set(vectors(waved(POINTS, 3 * sample) * [1, 1, 9]), sample)
        layer.Save()
    asset = new_stage(tmp_path / "asset.usda")
    asset.GetRootLayer().subLayerPaths = ["./model.usda"]
    model = new_stage(tmp_path / "model.usda")
    add_sheet(model, "/Asset/Flag")
    model.Save()
    clips = Usd.ClipsAPI(asset.OverridePrim("/Asset"))
    clips.SetClipPrimPath("/Sim")
    if form == "template":
        clips.SetClipTemplateAssetPath("./wave.###.usdc")
        clips.SetClipTemplateStartTime(0)
        clips.SetClipTemplateEndTime(5)
        clips.SetClipTemplateStride(1)
    else:
        clips.SetClipAssetPaths(["./wave.000.usdc"])
        clips.SetClipActive([(0, 0)])
        clips.SetClipTimes([(0, 0), (5, 5), (5, 0), (10, 5)] if form == "looped" else [(0, 0), (3, 5), (10, 1.5)])
    asset.Save()
    stage = new_stage(tmp_path / "shot.usda")
    stage.DefinePrim("/Shot").GetReferences().AddReference("./asset.usda", "/Asset", Sdf.LayerOffset(100))
    report = assert_plays_as_drawn(Usd.Stage.Open(stage.GetRootLayer()), tmp_path, "--fps", 48)
    assert report["metrics"]["maxErrorBetweenFrames"] < 0.3


@pytest.mark.parametrize("axis", "XYZ")
def test_implicit_shapes_fill_their_extents(tmp_path, axis):
    stage = new_stage(tmp_path / "a.usda")
    kinds = ["Cube", "Sphere", "Plane", "Cone", "Cylinder", "Cylinder_1", "Capsule"]
    sizes = {"size": 1.5, "radius": 0.75, "height": 2.5, "width": 1, "length": 3, "radiusTop": 0.5, "axis": axis}
    for index, kind in enumerate(kinds):
        prim = stage.DefinePrim(f"/{kind}", kind)
        for name in filter(prim.HasAttribute, sizes):
            prim.GetAttribute(name).Set(sizes[name])
        UsdGeom.Xformable(prim).AddTranslateOp().Set((10 * index, 0, 0))
    for code in CODES:
        stage.GetAttributeAtPath("/Sphere.radius").Set(code / 10, code)
    stage.Save()
    for seconds, triangles in play(tmp_path / "a.usda", tmp_path, "--fps", 24, most_frames=3)[1].items():
        for index, prim in enumerate(stage.Traverse()):
            own = triangles[abs(triangles[:, 0, 0] - 10 * index) < 5] - (10 * index, 0, 0)
            extent = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), 24 * seconds)
            assert np.allclose([own.min((0, 1)), own.max((0, 1))], extent, atol=0.005), prim
            # The faces of a convex shape about the origin all look away from it.
            assert prim.GetName() == "Plane" or (np.linalg.det(own) > 0).all(), prim
