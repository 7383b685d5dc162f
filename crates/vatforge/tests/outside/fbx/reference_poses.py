"""Holds FBX bakes against the meshes that Maya, 3ds Max and Blender themselves exported at some frames."""

import numpy as np
from baked import CORPUS, Baked, cloud_distance, size

LIMIT = 0.001
# The model, its frame rate, metres in a unit of the reference, and the references with a part of their clip's name.
CASES = [
    ("fbx/maya_kenney_character_7700_binary.fbx", 24, 0.01, {"fbx/maya_kenney_character_*.obj": ""}),
    ("fbx/maya_dq_weights_7500_binary.fbx", 24, 0.01, {"fbx/maya_dq_weights_*.obj": ""}),
    ("fbx/maya_blend_inbetween_7500_ascii.fbx", 24, 0.01, {"caches/obj_sequence/*.obj": ""}),
    ("fbx/max_transformed_skin_7500_binary.fbx", 30, 0.01, {"fbx/max_transformed_skin_*.obj": ""}),
    (
        "fbx/blender_279_sausage_7400_binary.fbx",
        24,
        1,
        {f"fbx/blender_279_sausage_{take}_*.obj": take for take in ("base", "spin", "wiggle")},
    ),
    ("caches/pc2/max_cache_box_7500_binary.fbx", 30, 0.01, {"caches/pc2/*.obj": ""}),
    ("caches/maya_mcx/maya_cache_sine_7500_binary.fbx", 24, 0.01, {"caches/maya_mcx/*.obj": ""}),
    ("../fbx-poses/maya_transformed_skin_7700_binary.fbx", 24, 0.01, {"../fbx-poses/*.obj": ""}),
]

assert {CORPUS / case[0] for case in CASES} >= set(CORPUS.rglob("*.fbx")), "an FBX has no case"
shares = []
for model, fps, unit, references in CASES:
    baked = Baked(CORPUS / model, "--fps", fps)
    for pattern, take in references.items():
        (clip,) = (clip for name, clip in baked.clips.items() if take in name.lower())
        paths = sorted(CORPUS.glob(pattern))
        assert paths, pattern
        for path in paths:
            rows = [line.split()[1:4] for line in path.read_text().splitlines() if line.startswith("v ")]
            expected = np.array(rows, float) * unit
            if "3ds Max" in path.read_text():  # These were saved with Z up.
                expected = expected[:, [0, 2, 1]] * [1, 1, -1]
            time = int(path.stem.rsplit("_", 1)[1]) / fps - clip["source"]["start"]
            found = baked.corners(clip["name"], min(max(time, 0), clip["duration"]))
            shares.append(cloud_distance(found, expected) / size(expected))
            print(f"{path.name:40} {shares[-1]:.4%} of its size")
assert max(shares) <= LIMIT
