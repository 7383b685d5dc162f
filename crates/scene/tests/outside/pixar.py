"""What Pixar's library says a stage draws, and a comparison of a bake with that."""

import json

import numpy as np
from baked import VATFORGE, run, y_up
from check_bake import clip_time, sampled
from pxr import Sdf, Usd, UsdGeom, UsdSkel, Vt
from scipy.spatial import cKDTree

EXACTLY = ("--position-format", "exr32", "--check", "--report", "json")


def new_stage(path, up="Y", unit=1.0, codes=None):
    stage = Usd.Stage.CreateNew(str(path))
    UsdGeom.SetStageUpAxis(stage, up)
    UsdGeom.SetStageMetersPerUnit(stage, unit)
    stage.SetTimeCodesPerSecond(24)
    if codes:
        stage.SetStartTimeCode(codes[0])
        stage.SetEndTimeCode(codes[-1])
    return stage


def moved(points, matrix):
    matrix = np.array(matrix)
    return np.array(points) @ matrix[:3, :3] + matrix[3, :3]


def deformed(prim, code):
    """A mesh's points after its blend shapes and skin, and the prim in whose space they are."""
    points = UsdGeom.Mesh(prim).GetPointsAttr().Get(code)
    root, cache = UsdSkel.Root.Find(prim), UsdSkel.Cache()
    skeleton = UsdSkel.BindingAPI(prim).GetInheritedSkeleton()
    if not (root and skeleton and points):
        return points, prim
    cache.Populate(root, Usd.TraverseInstanceProxies())
    skinning, posing = cache.GetSkinningQuery(prim), cache.GetSkelQuery(skeleton)
    points = Vt.Vec3fArray(list(points))
    if skinning and skinning.HasBlendShapes() and posing.GetAnimQuery():
        animation, shapes = posing.GetAnimQuery(), UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(prim))
        named = dict(zip(animation.GetBlendShapeOrder(), animation.ComputeBlendShapeWeights(code) or []))
        weights = Vt.FloatArray([named.get(name, 0) for name in skinning.GetBlendShapeOrder()])
        indices, offsets = shapes.ComputeBlendShapePointIndices(), shapes.ComputeSubShapePointOffsets()
        assert shapes.ComputeDeformedPoints(*shapes.ComputeSubShapeWeights(weights), indices, offsets, points)
    if not (skinning and skinning.HasJointInfluences()):
        return points, prim
    assert skinning.ComputeSkinnedPoints(posing.ComputeSkinningTransforms(code), points, code)
    return points, skeleton.GetPrim()


def drawn(top, code):
    """The corners of every face at or below a prim, in its parent's space, and their number of triangles."""
    found, triangles = [np.zeros((0, 3))], 0
    above = UsdGeom.XformCache(code).GetLocalToWorldTransform(top.GetParent() or top).GetInverse()
    prims = iter(Usd.PrimRange(top, Usd.TraverseInstanceProxies(Usd.PrimIsActive & ~Usd.PrimIsAbstract)))
    for prim in prims:
        image = UsdGeom.Imageable(prim)
        is_override = prim != top and prim.GetSpecifier() != Sdf.SpecifierDef
        if is_override or image and image.GetVisibilityAttr().Get(code) == "invisible":
            prims.PruneChildren()
        elif instancer := UsdGeom.PointInstancer(prim):
            prims.PruneChildren()
            prototypes = [drawn(prim.GetPrimAtPath(path), code) for path in instancer.GetPrototypesRel().GetTargets()]
            matrices = instancer.ComputeInstanceTransformsAtTime(code, code, instancer.ExcludeProtoXform)
            numbers = np.array(instancer.GetProtoIndicesAttr().Get(code), int)
            for matrix, number in zip(matrices, numbers[instancer.ComputeMaskAtTime(code) or slice(None)]):
                found.append(moved(prototypes[number][0], matrix * image.ComputeLocalToWorldTransform(code) * above))
                triangles += prototypes[number][1]
        elif (mesh := UsdGeom.Mesh(prim)) and image.ComputePurpose() in ("default", "render"):
            points, space = deformed(prim, code)
            if points:
                corners = np.array(points)[np.array(mesh.GetFaceVertexIndicesAttr().Get(code))]
                found.append(moved(corners, UsdGeom.Imageable(space).ComputeLocalToWorldTransform(code) * above))
                triangles += sum(count - 2 for count in mesh.GetFaceVertexCountsAttr().Get(code))
    return np.concatenate(found), triangles


def world_points(stage, seconds):
    points, triangles = drawn(stage.GetPseudoRoot(), round(seconds * stage.GetTimeCodesPerSecond(), 6))
    points = points * UsdGeom.GetStageMetersPerUnit(stage)
    return y_up(points) if UsdGeom.GetStageUpAxis(stage) == "Z" else points, triangles


def play(source, out, *flags, most_frames=13):
    """Bakes and checks a stage. Gives its report, and the triangles that have an area at some of its frames' times."""
    result = run("bake", source, "-o", out, "--name", "model", "--force", *EXACTLY, *flags)
    assert result.returncode == 0, result
    package = out / "model.vat.json"
    clip = json.loads(package.read_text())["clips"][0]
    frames = np.unique(np.linspace(0, clip["frameCount"] - 1, most_frames).round()).astype(int).tolist()
    played = {}
    for k, pose in zip(frames, sampled(VATFORGE, package, [(clip, k) for k in frames])[1]):
        a, b, c = pose.positions.transpose(1, 0, 2)
        played[clip["source"]["start"] + clip_time(clip, k)] = pose.positions[
            abs(np.cross(b - a, c - a)).max(1) > 1e-10
        ]
    return json.loads(result.stdout)["assets"][0], played


def assert_plays_as_drawn(stage, out, *flags, has_slivers=False):
    """At each frame, every corner must be where Pixar has one, and the other way round. Gives the report."""
    if stage.GetRootLayer().dirty:
        stage.Save()
    report, played = play(stage.GetRootLayer().realPath, out, *flags)
    expected = {seconds: world_points(stage, seconds) for seconds in played}
    limit = 0.0005 * np.linalg.norm(np.ptp(np.concatenate([points for points, _ in expected.values()]), axis=0))
    for seconds, (theirs, triangles) in expected.items():
        ours = played[seconds].reshape(-1, 3)
        assert has_slivers or len(played[seconds]) == triangles, seconds
        for points, others in ((theirs, ours), (ours, theirs)):
            assert cKDTree(others).query(points)[0].max() <= limit, seconds
    return report
