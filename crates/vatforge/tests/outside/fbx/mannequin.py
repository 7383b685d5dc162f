"""Plays a glTF clip library on a model without clips, against the two joined by name in the reference poser."""

import numpy as np
from baked import CORPUS, Baked, Scene, cloud_distance, size

folder = CORPUS / "characters/kaykit_mannequin"
model, library = Scene(folder / "manny_med_mod.gltf"), Scene(folder / "Med_MovementBasic.glb")
baked = Baked(folder / "manny_med_mod.gltf", "--clips-from", folder / "Med_MovementBasic.glb")
assert list(baked.clips) == [animation["name"] for animation in library.doc["animations"]]
twins = {node["name"]: index for index, node in enumerate(library.nodes)}
rest = model._state(None, 0)[0]

shares = []
for clip in list(baked.clips.values())[::2]:
    time = clip["duration"] * (clip["frameCount"] // 2) / (clip["frameCount"] - 1)
    theirs = library._state(clip["source"]["animation"], clip["source"]["start"] + time)[0]
    world = [theirs[twins[node["name"]]] if node["name"] in twins else rest[i] for i, node in enumerate(model.nodes)]
    model._state = lambda *_, world=world: (world, {})
    expected = model.pose(None, 0).positions.reshape(-1, 3)
    shares.append(cloud_distance(baked.corners(clip["name"], time), expected) / size(expected))
print(f"mannequin: {len(baked.clips)} clips, at worst {np.max(shares):.4%} of its size")
assert max(shares) <= 0.0005
