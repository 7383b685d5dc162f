"""Plays a soft-mode package at dense random times, and holds the error that its reports claim against what it finds.

Prints one JSON line, and exits 1 when a report understates the error by more than 5%.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from check_bake import Package, clip_time, pair_triangles, stacked
from gltf_pose import Scene

SNAP = 0.001
MOST_UNDERSTATEMENT = 1.05


def played(package: Package, clip: dict[str, Any], time: float) -> np.ndarray:
    """The corners at a time, by the formulas of the format's page."""
    last = clip["frameCount"] - 1
    place = time / clip["duration"] * last
    frame = min(int(place + SNAP), last)
    start, end = (frame, float(frame)), (min(frame + 1, last), float(min(frame + 1, last)))
    jumps = [jump / clip["duration"] * last for jump in clip.get("jumps", [])]
    reached = sum(place + SNAP >= jump for jump in jumps)
    if reached > 0 and jumps[reached - 1] >= frame - SNAP:
        start = (last + 2 * reached, jumps[reached - 1])
    if reached < len(jumps) and jumps[reached] <= frame + 1 + SNAP:
        end = (last + 1 + 2 * reached, jumps[reached])
    span = end[1] - start[1]
    share = np.clip((place - start[1]) / span, 0, 1) if span > 0 and clip["interpolate"] else 0
    first, second = (package.pose(clip, stored).positions for stored, _ in (start, end))
    return first + share * (second - first)


def worst_error(source: Scene, package: Package, clip: dict[str, Any], times: np.ndarray) -> float:
    def wanted(time: float) -> np.ndarray:
        return source.pose(clip["source"]["animation"], clip["source"]["start"] + time).positions

    def features(poses: list[np.ndarray]) -> np.ndarray:
        corners = stacked(poses).reshape(len(poses[0]), 3, -1)
        return np.concatenate([np.zeros_like(corners[..., :3]), corners], -1)

    frames = np.linspace(0, clip["frameCount"] - 1, 6).astype(int)
    ours = features([package.pose(clip, frame).positions for frame in frames])
    theirs = features([wanted(clip_time(clip, frame)) for frame in frames])
    pair = pair_triangles(ours, theirs, np.ones(len(theirs), bool))
    return max(float(np.linalg.norm(played(package, clip, t) - wanted(t)[pair], axis=-1).max()) for t in times)


def is_at_a_step(clip: dict[str, Any], times: np.ndarray) -> np.ndarray:
    """A player snaps to a step a thousandth of a frame early, so that rounding never shows the pose before it."""
    frame_length = clip["duration"] / (clip["frameCount"] - 1)
    held = [] if clip["interpolate"] else frame_length * np.arange(clip["frameCount"])
    steps = np.array([*clip.get("jumps", []), *held, np.inf])
    return np.abs(times[:, None] - steps).min(1) < 2 * SNAP * frame_length


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("package", type=Path, help="NAME.vat.json")
    parser.add_argument("reports", type=Path, nargs="+", help="JSON reports of bake and check")
    parser.add_argument("--times", type=int, default=200, help="how many times to try in each clip")
    args = parser.parse_args()
    source, package, random = Scene(args.source), Package(args.package), np.random.default_rng(0)
    found = 0.0
    for clip in package.manifest["clips"]:
        if clip["duration"] > 0:
            times = random.uniform(0, clip["duration"], args.times)
            found = max(found, worst_error(source, package, clip, times[~is_at_a_step(clip, times)]))
    metrics = [json.loads(path.read_text(encoding="utf-8"))["assets"][0]["metrics"] for path in args.reports]
    claimed = [one["maxErrorBetweenFrames"] for one in metrics]
    print(json.dumps({"found": found, "claimed": claimed}))
    # The checker poses in doubles and vatforge in floats, which shows when the error is next to nothing.
    noise = 1e-6 * float(np.abs(package.rest).max())
    return int(found > MOST_UNDERSTATEMENT * min(claimed) + noise)


if __name__ == "__main__":
    sys.exit(main())
