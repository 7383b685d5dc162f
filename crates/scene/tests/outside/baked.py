"""Runs the command, and holds what it wrote against expected motion through the independent decoder."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
from check_bake import Package, clip_time
from scipy.spatial import cKDTree

VATFORGE = os.environ["VATFORGE"]


def corpus(name: str) -> Path:
    """A file or folder of the public corpus, which only the tests marked `corpus` are given."""
    return Path(os.environ["CORPUS"]) / name


def run(*arguments):
    return subprocess.run([VATFORGE, *map(str, arguments)], capture_output=True, text=True, check=False)


def refusal(source, out, *flags):
    result = run("bake", source, "-o", out, *flags)
    assert result.returncode == 2 and not out.exists(), result
    return result.stderr


def peak_bytes(source, out, *flags):
    command = [VATFORGE, "bake", source, "-o", out, "--threads", "2", "--normals", "none", *flags]
    return 1024 * int(
        subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True).stderr.split()[-1]
    )


class Baked(Package):
    def __init__(self, source, out, *flags):
        result = run("bake", source, "-o", out, "--name", "model", "--force", "--report", "json", *flags)
        assert result.returncode == 0, result
        self.path = out / "model.vat.json"
        super().__init__(self.path)
        assert self.faults() == []
        self.clip = self.manifest["clips"][0]
        self.rules = {finding["rule"] for finding in json.loads(result.stdout)["assets"][0]["findings"]}

    def times(self):
        """Of each frame, on the source's timeline."""
        return [self.clip["source"]["start"] + clip_time(self.clip, k) for k in range(self.clip["frameCount"])]

    def assert_moves_like(self, expected):
        """Every corner must take one expected point's whole path, and every point must be some corner's.

        `expected` maps frames of the clip to (points, 3). Gives the expected point of each corner.
        """
        theirs = np.stack(list(expected.values()), 1)
        ours = np.stack([self.pose(self.clip, k).positions.reshape(-1, 3) for k in expected], 1)
        limit = 0.0005 * np.linalg.norm(np.ptp(theirs, axis=0), axis=-1).max()
        for paths, others in ((theirs, ours), (ours, theirs)):
            nearest = cKDTree(others.reshape(len(others), -1)).query(paths.reshape(len(paths), -1))[1]
            assert np.linalg.norm(paths - others[nearest], axis=-1).max() <= limit
        return nearest.reshape(-1, 3)

    def assert_normals_follow_faces(self, k, degrees):
        pose = self.pose(self.clip, k)
        a, b, c = pose.positions.transpose(1, 0, 2)
        faces = np.cross(b - a, c - a)
        faces /= np.linalg.norm(faces, axis=-1, keepdims=True)
        assert np.einsum("tcx,tx->tc", pose.normals[0], faces).min() > np.cos(np.radians(degrees))


def grid(side):
    """A unit square in the XY plane that faces +Z: its points, row by row, and its quads."""
    y, x = np.mgrid[:side, :side].reshape(2, -1) / (side - 1)
    first = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return np.stack([x, y, 0 * x], 1), first + [0, 1, side + 1, side]


def waved(points, frame):
    x, y, _ = points.T
    return np.stack([x, y, 0.08 * x * np.sin(6 * x + 2 * y - 0.3 * frame)], 1)


def y_up(points):
    return points[:, [0, 2, 1]] * [1, 1, -1]


def write_obj(path, points, faces):
    lines = [f"v {x:.7g} {y:.7g} {z:.7g}" for x, y, z in points]
    path.write_text("\n".join(lines + ["f " + " ".join(map(str, face + 1)) for face in faces]))
    return path


def obj_points(path):
    return np.array([line.split()[1:4] for line in path.read_text().splitlines() if line.startswith("v ")], float)


def write_pc2(path, points, count, frames):
    with path.open("wb") as file:
        file.write(b"POINTCACHE2\0" + np.array((1, points, 0, 1, count), "<i4,<i4,<f4,<f4,<i4").tobytes())
        for frame in frames:
            file.write(frame.astype("<f4").tobytes())
    return path
