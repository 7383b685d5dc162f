"""Holds every mix of glTF and FBX model and clips against the glTF that Blender made the FBX files from.

Usage: round_trip.py MODEL.glb FOLDER CLIP...
"""

import sys
from pathlib import Path

from baked import Baked, Scene, cloud_distance, size, vatforge

LIMIT = 0.001
source, folder, clips = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
scene = Scene(source)
animations = [animation["name"] for animation in scene.doc["animations"]]
files = [folder / f"{clip}.fbx" for clip in clips]
shares = []
for model, libraries in [(folder / "model.fbx", files), (source, files), (folder / "model.fbx", [source])]:
    # A clip's name gets a suffix where the model has one like it.
    names = [f"{clip}_2" if model == source else clip for clip in clips]
    flags = [f"--clips-from={library}" for library in libraries] + [f"--clip={name}" for name in names]
    baked = Baked(model, *flags)
    vatforge("check", baked.path, *(f"--source={file}" for file in [model, *libraries]))
    for clip, name in zip(clips, names, strict=True):
        animation, stored = animations.index(clip), baked.clips[name]
        start, end = scene.key_range(animation)
        assert abs(stored["duration"] - (end - start)) < 1e-3, (name, stored["duration"], end - start)
        for frame in (0, stored["frameCount"] // 3):
            time = frame * stored["duration"] / (stored["frameCount"] - 1)
            expected = scene.pose(animation, start + time).positions.reshape(-1, 3)
            shares.append(cloud_distance(baked.corners(name, time), expected) / size(expected))
        print(f"{model.name} + {libraries[0].suffix} {clip:24} {max(shares[-2:]):.4%} of its size")
assert max(shares) <= LIMIT
