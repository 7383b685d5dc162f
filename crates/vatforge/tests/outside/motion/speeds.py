"""Holds the speeds of real walks on the spot against how fast a toe of the reference poser goes while it is lowest."""

import numpy as np
from baked import CORPUS, Baked, Scene

# The model, a toe, the clips in which it is well planted, and words in the names of all clips that should have a speed.
CASES = [
    (
        "quaternius_library/AnimationLibrary_Godot_Standard.gltf",
        "DEF-toe.L",
        ["Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop", "Crouch_Fwd_Loop"],
        ["Walk", "Jog", "Sprint", "Crouch_Fwd", "Push"],
    ),
    ("kaykit_knight.glb", "toes.l", ["Walking_A", "Walking_Backwards", "Running_A"], ["Walking", "Running"]),
]
STEPS = 48


def toe_speed(scene, toe, clip):
    """The median over the moments at which the toe is within 3 cm of its lowest."""
    (node,) = (index for index, node in enumerate(scene.nodes) if node.get("name") == toe)
    times = clip["source"]["start"] + np.linspace(0, clip["duration"], STEPS + 1)
    path = np.array([scene._state(clip["source"]["animation"], time)[0][node][:3, 3] for time in times])
    is_low = np.maximum(path[1:, 1], path[:-1, 1]) <= path[:, 1].min() + 0.03
    return np.median(np.linalg.norm(np.diff(path, axis=0)[is_low][:, [0, 2]], axis=1)) * STEPS / clip["duration"]


for file, toe, planted, words in CASES:
    path = CORPUS / "characters" / file
    scene, baked = Scene(path), Baked(path, "--mode", "bone")
    for name, clip in baked.clips.items():
        assert ("speed" in clip) == any(word in name for word in words), name
    for name in planted:
        found, expected = baked.clips[name]["speed"], toe_speed(scene, toe, baked.clips[name])
        print(f"{name:24} {found:.3f} m/s, and its toe goes {expected:.3f} m/s")
        assert abs(found - expected) <= 0.1 * expected
