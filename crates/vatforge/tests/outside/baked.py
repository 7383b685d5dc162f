"""Runs the command line, and reads back the poses that it decodes."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from gltf_pose import Scene

CORPUS = Path(os.environ["CORPUS"])


def vatforge(*arguments):
    done = subprocess.run([os.environ["VATFORGE"], *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{arguments}: {done.stdout}{done.stderr}"
    return done.stdout


class Baked:
    def __init__(self, source, *flags):
        folder = Path(tempfile.mkdtemp(dir=os.environ["SCRATCH"]))
        vatforge("bake", source, "-o", folder, "--force", *flags)
        (self.path,) = folder.glob("*.vat.json")
        self.manifest = json.loads(self.path.read_text())
        self.clips = {clip["name"]: clip for clip in self.manifest["clips"]}

    def corners(self, clip, time):
        """Every triangle's corners, as rows."""
        pose = self.path.with_name("pose.glb")
        vatforge("sample", self.path, "--clip", clip, "--time", time, "-o", pose)
        return Scene(pose).pose(None, 0).positions.reshape(-1, 3)


def size(points):
    return np.linalg.norm(np.ptp(points, axis=0))


def cloud_distance(ours, theirs):
    """The farthest that a point of either cloud is from the other, whatever their order."""
    ours, theirs = np.unique(ours, axis=0), np.unique(theirs, axis=0)
    squared = (ours**2).sum(1)[:, None] + (theirs**2).sum(1) - 2 * ours @ theirs.T
    return np.sqrt(max(squared.min(0).max(), squared.min(1).max(), 0))
