"""Runs the program, and reads the poses that it writes with the reference glTF reader."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from gltf_pose import Scene


class Program:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *words):
        return subprocess.run(
            [os.environ["VATFORGE"], *map(str, words)], cwd=self.folder, capture_output=True, text=True, check=False
        )

    def report(self, *words, status=0):
        done = self.run(*words, "--report", "json")
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)["assets"][0]

    def sample(self, what, time, *flags):
        done = self.run("sample", what, "--time", time, *flags, "-o", "pose.glb")
        assert done.returncode == 0, done.stderr
        return Scene(self.folder / "pose.glb")


@pytest.fixture
def vatforge(tmp_path):
    return Program(tmp_path)


@pytest.fixture
def corpus():
    return Path(os.environ["CORPUS"])
