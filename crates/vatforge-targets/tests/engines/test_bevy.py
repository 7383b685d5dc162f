"""Plays the bakes in a real Bevy, off screen."""

import re
import shutil
from os import environ
from pathlib import Path

import cv2
import observations
import pytest
import scenes
from pictures import compare

# The second is logged while the renderer is taken away to count triangles.
HARMLESS = "software rendering|did not receive the time"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder, sources, pictures = (tmp_path_factory.mktemp(name, False) for name in ("assets", "sources", "bevy"))
    scenes.bake(folder, sources, "bevy")
    cases = scenes.write_cases(folder, sources)
    shutil.copy(Path(__file__).parent / "bevy/attributes.wgsl", folder)
    log = scenes.run("timeout", 900, environ["BEVY_PICTURES"], folder, pictures)
    return {"folder": folder, "cases": cases, "pictures": pictures, "log": log}


def test_nothing_is_logged_as_wrong(played):
    complaints = re.findall(".*(?:ERROR|WARN).*", played["log"])
    assert not [line for line in complaints if not re.search(HARMLESS, line)]


@pytest.mark.parametrize("case", scenes.ALIKE)
def test_a_bake_looks_like_its_reference(played, case):
    assert compare(played["pictures"], case, played["cases"][case]["reference"]).is_small()


def test_a_tenth_of_a_second_shows(played):
    assert compare(played["pictures"], "wrong_time", "soft").noticeable > 0.1


def test_the_example_draws_a_crowd_that_moves(played):
    first, later = (cv2.imread(str(played["pictures"] / f"{name}.png")) for name in ("example", "example_later"))
    assert (first != first[0, 0]).any(2).mean() > 0.1
    assert (first != later).any(2).mean() > 0.03


def test_from_inside_a_crowd_of_5000_a_quarter_of_it_is_drawn_at_most(played):
    observations.check_triangles(played["log"])


@pytest.mark.parametrize("subject", ["signals", "motion", "field"])
def test_a_script_sees(played, subject):
    getattr(observations, f"check_{subject}")(observations.parse(played["log"])[subject], played["folder"])
