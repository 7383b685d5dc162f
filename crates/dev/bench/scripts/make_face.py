"""Writes the benchmark's face: a head of 10,000 vertices whose 50 morph targets all move, on 300 frames at 30 fps.

usage: make_face.py OUT.glb
"""

import sys
from pathlib import Path

import numpy as np
from gltf_write import Builder

SIDE = 100
TARGETS = 50
FRAMES = 300
RADII = np.array([0.08, 0.11, 0.09])


def normals(positions: np.ndarray) -> np.ndarray:
    grid = positions.reshape(SIDE, SIDE, 3)
    outward = np.cross(np.gradient(grid, axis=1), np.gradient(grid, axis=0)).reshape(-1, 3)
    return outward / np.linalg.norm(outward, axis=1, keepdims=True)


def face() -> Builder:
    rng = np.random.default_rng(7)
    latitude, longitude = (angle.ravel() for angle in np.mgrid[-1.3 : 1.3 : SIDE * 1j, -1.5 : 1.5 : SIDE * 1j])
    ring = np.cos(latitude)
    rest = np.c_[ring * np.sin(longitude), np.sin(latitude), ring * np.cos(longitude)] * RADII
    out = Builder()
    targets = []
    for _ in range(TARGETS):
        # Each target pulls on a patch, from as small as an eyelid to as large as a jaw.
        distance = np.linalg.norm(rest - rest[rng.integers(len(rest))], axis=1)
        reach = rng.uniform(0.015, 0.06)
        delta = np.outer(np.exp(-((distance / reach) ** 2)), rng.normal(size=3) * reach / 8)
        targets.append({"POSITION": out.accessor(delta), "NORMAL": out.accessor(normals(rest + delta) - normals(rest))})
    a = (np.arange(SIDE - 1)[:, None] * SIDE + np.arange(SIDE - 1)).ravel()
    primitive = {
        "attributes": {"POSITION": out.accessor(rest), "NORMAL": out.accessor(normals(rest))},
        "indices": out.accessor(np.c_[a, a + 1, a + SIDE, a + 1, a + SIDE + 1, a + SIDE].ravel(), "uint32"),
        "targets": targets,
    }
    node = out.node(name="face", mesh=out.add("meshes", {"primitives": [primitive]}))
    times = np.arange(FRAMES) / 30
    waves = sum(np.sin(np.outer(times, rng.uniform(1, 9, TARGETS)) + rng.uniform(0, 7, TARGETS)) for _ in range(3))
    weights = np.clip(0.3 + 0.3 * np.asarray(waves), 0, 1)
    out.animation("talk", [(node, "weights", out.accessor(times), out.accessor(weights.ravel()), "LINEAR")])
    return out


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    face().save(Path(sys.argv[1]))
