"""Moments of playback, as inputs for a shader together with what it should return."""

import numpy as np
from baked import read_mesh
from scipy.spatial.transform import Rotation

FADE_START, FADE_SECONDS = 100.0, 2.0


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def reference(package, clip, time, lod=0, mesh=None):
    pose, rest_color = package.sample(clip, time, lod), (mesh or package.mesh)["COLOR_0"]
    color = np.ones_like(pose["COLOR_0"])
    np.divide(pose["COLOR_0"], rest_color, out=color, where=rest_color != 0)
    return {"position": pose["POSITION"], "normal": pose["NORMAL"], "tangent": pose["TANGENT"][:, :3], "color": color}


def inputs(package, state, clock=0.0, previous=(0, 0, 0), fade=(0, 0), socket=-1, mesh=None):
    mesh = mesh or package.mesh
    same_for_all = {"state": state, "previous": previous, "moment": (*fade, clock, socket)}
    probe = {name: np.tile(value, (len(mesh["POSITION"]), 1)) for name, value in same_for_all.items()}
    return probe | {
        "position": mesh["POSITION"],
        "normal": mesh["NORMAL"],
        "tangent": mesh["TANGENT"],
        "uv": mesh["TEXCOORD_1"],
    }


def within_clips(package):
    """Both ends, a point between frames, and times past either end, reached through speed and the clock."""
    for index, clip in enumerate(package.manifest["clips"]):
        duration = clip["duration"]
        for time in (0.0, 0.437 * duration, duration, 2.31 * duration):
            yield inputs(package, (index, time, 0)), reference(package, index, time)
        between = 0.437 * duration
        yield inputs(package, (index, between - 3, 1.5), clock=2), reference(package, index, between)
        before_start = between if clip["loop"] else 0.0
        yield inputs(package, (index, between, -1), clock=duration), reference(package, index, before_start)


def around_jumps(package):
    """A fiftieth of a frame before each clip's first jumps, on them, and as far after."""
    for index, clip in enumerate(package.manifest["clips"]):
        for jump in clip.get("jumps", [])[:2]:
            step = 0.02 * clip["duration"] / (clip["frameCount"] - 1)
            for time in (jump - step, jump, jump + step):
                yield inputs(package, (index, time, 0)), reference(package, index, time)


def fading(package, before, after, weight, **options):
    """The inputs for a share of the way from one (clip, time) to another."""
    clock = FADE_START + weight * FADE_SECONDS
    return inputs(package, (*after, 0), clock, (*before, 0), (FADE_START, FADE_SECONDS), **options)


def cross_fade(package, before, after, weight):
    start, end = reference(package, *before), reference(package, *after)
    expected = {name: start[name] + (end[name] - start[name]) * min(weight, 1) for name in start}
    return fading(package, before, after, weight), expected


def cross_fades(package):
    """From the first clip to the second."""
    clips = package.manifest["clips"]
    before, after = ((index, 0.437 * clips[index]["duration"]) for index in (0, min(1, len(clips) - 1)))
    for weight in (0, 0.25, 1, 1.5):
        yield cross_fade(package, before, after, weight)


def levels_of_detail(package):
    """The meshes that the engine is told to load after the full one."""
    time = 0.437 * package.manifest["clips"][0]["duration"]
    assert len(package.description["meshes"]) == 1 + len(package.manifest.get("lods", []))
    for lod, entry in list(enumerate(package.description["meshes"]))[1:]:
        mesh = read_mesh(package.folder / entry["file"])
        yield inputs(package, (0, time, 0), mesh=mesh), reference(package, 0, time, lod, mesh)


def props(package):
    """The mesh as its own prop, halfway between two frames, against the manifest's table of the socket."""
    clips = package.manifest["clips"]
    for index, socket in enumerate(package.manifest.get("sockets", [])):
        clip = clips[-1]
        frames = np.array(socket["frames"][clip["firstFrame"] + 2 :][:2])
        rotation, middle = Rotation.from_quat(frames[:, 3:7]).mean(), frames.mean(axis=0)
        time = 2.5 * clip["duration"] / (clip["frameCount"] - 1)
        probe = inputs(package, (len(clips) - 1, time, 0), socket=index)
        yield (
            probe,
            {
                "position": middle[:3] + rotation.apply((probe["position"] - socket["anchor"]) * middle[7:]),
                "normal": rotation.apply(probe["normal"] / middle[7:]),
                "tangent": rotation.apply(probe["tangent"][:, :3] * middle[7:]),
                "color": np.ones((len(probe["position"]), 4)),
            },
        )


def joined(moments):
    """The moments' inputs end to end, and the same of the expected results."""
    return [{name: np.vstack([part[name] for part in parts]) for name in parts[0]} for parts in zip(*moments)]


def all_moments(package):
    kinds = [within_clips, around_jumps, cross_fades, levels_of_detail, props]
    return joined(moment for kind in kinds for moment in kind(package))


def size_of(package):
    bounds = package.manifest["bounds"]
    return np.linalg.norm(np.subtract(bounds["max"], bounds["min"]))


def assert_matches(package, found, expected, metre=1.0):
    """Within what float32 allows: a fifty-thousandth of the model's size, and a twentieth of a degree."""
    size = size_of(package) * metre
    assert np.abs(found["position"] - expected["position"]).max() < 2e-5 * size
    assert np.abs(found["color"] - expected["color"]).max() < 1e-4
    for name in ["normal"] + ["tangent"] * package.has_tangents:
        degrees = np.degrees(np.linalg.norm(unit(found[name]) - unit(expected[name]), axis=1))
        assert degrees.max() < 0.05, name
