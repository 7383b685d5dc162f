"""Holds what a package draws against what its glTF source shows, at any moment and not only on the frames.

It compares the triangles that have an area, with their winding, so it suits sources that hide or mirror parts.
Prints one JSON line; exits 1 on a fault.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from gltf_pose import Scene
from scipy.spatial import cKDTree

# Rounding leaves a hidden triangle no wider than this share of the model's size.
SPECK = 0.005
# A moment this many seconds from a jump is on one side of it.
BESIDE_JUMP = 0.002


def wider_than(triangles: np.ndarray, width: float) -> np.ndarray:
    edges = np.linalg.norm(triangles - np.roll(triangles, 1, 1), axis=-1)
    return triangles[edges.max(1, initial=0) > width]


def farthest_miss(wanted: np.ndarray, among: np.ndarray) -> float:
    """The most that any coordinate of a wanted triangle is from that of its likeness, which is wound the same way."""
    if len(wanted) == 0 or len(among) == 0:
        return 0.0 if len(wanted) == 0 else np.inf
    from_each_corner = np.concatenate([np.roll(among, shift, 1) for shift in range(3)]).reshape(-1, 9)
    return float(np.max(cKDTree(from_each_corner).query(wanted.reshape(-1, 9), p=np.inf)[0]))


def played(program: str, package: Path, clip: str, time: float) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "pose.glb"
        command = [program, "sample", str(package), "--clip", clip, "--time", repr(time), "-o", str(out)]
        subprocess.run(command, check=True, capture_output=True)
        return Scene(out).pose(None, 0).positions


def check(source_path: Path, package: Path, program: str, count: int) -> dict[str, Any]:
    manifest = json.loads(package.read_text(encoding="utf-8"))
    source = Scene(source_path, manifest.get("settings", {}).get("scene"))
    size = float(np.linalg.norm(np.subtract(manifest["bounds"]["max"], manifest["bounds"]["min"])))
    rng, faults, worst = np.random.default_rng(0), [], 0.0
    for clip in manifest["clips"]:
        beside = [jump + side * BESIDE_JUMP for jump in clip.get("jumps", []) for side in (-1, 1)]
        times = [*rng.permutation(beside)[:count], *rng.uniform(0, clip["duration"], count)]
        for time in (float(time) for time in times if 0 <= time < clip["duration"]):
            wanted = source.drawn(clip["source"]["animation"], clip["source"]["start"] + time)
            got = played(program, package, clip["name"], time)
            # Each side is held to all of the other, so that a triangle of about a speck's size is no fault.
            misses = [farthest_miss(wider_than(a, SPECK * size), b) for a, b in ((wanted, got), (got, wanted))]
            worst = max(worst, *misses)
            for miss, what in zip(misses, ("is missing or wrong", "is drawn that should not be")):
                faults += [f"a triangle {what} in {clip['name']} at {time:.3f} s"] * (miss > 0.01 * size)
    return {"faults": faults, "size": round(size, 4), "worst": float(f"{min(worst, size):.4g}")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("package", type=Path, help="NAME.vat.json")
    parser.add_argument("--sample-with", metavar="PROGRAM", required=True)
    parser.add_argument("--times", type=int, default=6, help="random moments in each clip, and as many beside jumps")
    args = parser.parse_args()
    report = check(args.source, args.package, args.sample_with, args.times)
    print(json.dumps(report))
    sys.exit(1 if report["faults"] else 0)
