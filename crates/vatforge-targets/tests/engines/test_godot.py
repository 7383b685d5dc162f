"""Imports the bakes into a real Godot, and plays them in each of its renderers."""

import functools
import re
import shutil
from os import environ
from pathlib import Path

import cv2
import observations
import pytest
import scenes
from pictures import compare

COMPATIBILITY = "gl_compatibility"
# The other two renderers take several seconds to compile each shader, so they draw fewer cases.
EVERYWHERE = ["soft", "bone", "mid_fade", "fluid", "cards"]
# Compatibility on a GPU that cannot filter floats, as in many phones. Mesa is told to hide the extension.
PHONE = "phone"
CASES = {
    "forward_plus": [*EVERYWHERE, "basis"],
    "mobile": EVERYWHERE,
    COMPATIBILITY: [*scenes.ALIKE, "last_of_many", "stale_shader"],
    PHONE: ["soft", "a_day_later", "bone", "basis", "outfit"],
}
# In Compatibility alone, a normal map on Godot's own skin is lit a little otherwise than on a mesh that is not skinned.
SKINNED_AND_NORMAL_MAPPED = ["soft", "a_day_later", "bone"]
PROBE = "render_mode unshaded;\nvoid fragment() { ALBEDO = vec3(vat_attributes.x, UV); }\n"
NARROWING = "RGBAFloat not supported by hardware"


def godot(*arguments, on_phone=False):
    """A script that fails leaves the engine running, so each run has a time limit."""
    hidden = ["MESA_EXTENSION_OVERRIDE=-GL_OES_texture_float_linear"] * on_phone
    driver = ["--rendering-driver", "opengl3_es"] * on_phone
    log = scenes.run("env", *hidden, "timeout", 600, environ["GODOT"], "--quit-after", 1000, *driver, *arguments)
    assert (NARROWING in log) == on_phone, log
    # The virtual screen cannot wait for the display.
    harmless = "Could not set V-Sync mode|Float not supported by hardware" if on_phone else "Could not set V-Sync mode"
    assert not [line for line in re.findall(".*(?:ERROR|WARNING).*", log) if not re.search(harmless, line)], log
    return log


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, sources = tmp_path_factory.mktemp("godot", numbered=False), tmp_path_factory.mktemp("sources")
    shutil.copytree(Path(__file__).parent / "godot", folder, dirs_exist_ok=True)
    scenes.bake(folder, sources, "godot")
    for package in ("fluid", "cards", "cloth"):
        shader = (folder / f"baked/{package}.gdshader").read_text().replace("vat_spatial", "vat_vertex")
        (folder / f"baked/{package}_attributes.gdshader").write_text(shader + PROBE)
    shader = (folder / "baked/bone.gdshader").read_text()
    (folder / "baked/stale.gdshader").write_text(shader.replace("VAT_PACKED_JOINTS", "VAT_SPLIT"))
    cases = scenes.write_cases(folder, sources)
    godot("--path", folder, "--headless", "--import")
    return folder, cases


@pytest.fixture(scope="module")
def drawn(project, tmp_path_factory):
    @functools.cache
    def draw(renderer):
        pictures = tmp_path_factory.mktemp(renderer, numbered=False)
        names = [*CASES[renderer], "wrong_time", *["own_multimesh", "square"] * (renderer == COMPATIBILITY)]
        method = COMPATIBILITY if renderer == PHONE else renderer
        arguments = ["--rendering-method", method, "--script", "pictures.gd", "--", pictures, *names]
        return pictures, godot("--path", project[0], *arguments, on_phone=renderer == PHONE)

    return draw


@pytest.fixture(scope="module")
def seen(project):
    return observations.parse(godot("--path", project[0], "--headless", "--script", "behaviour.gd"))


@pytest.mark.parametrize(("renderer", "case"), [(renderer, case) for renderer in CASES for case in CASES[renderer]])
def test_a_bake_looks_like_its_reference(project, drawn, renderer, case):
    difference = compare(drawn(renderer)[0], case, project[1].get(case, {"reference": case})["reference"])
    is_lit_otherwise = renderer in (COMPATIBILITY, PHONE) and case in SKINNED_AND_NORMAL_MAPPED
    assert difference.is_small(2.5, 0.03) if is_lit_otherwise else difference.is_small()


@pytest.mark.parametrize("renderer", CASES)
def test_a_tenth_of_a_second_shows(drawn, renderer):
    assert compare(drawn(renderer)[0], "wrong_time", "soft").noticeable > 0.1


def test_the_shader_alone_draws_a_white_model(drawn):
    picture, empty = (cv2.imread(str(drawn(COMPATIBILITY)[0] / f"{name}.png")) for name in ("own_multimesh", "empty"))
    sky = (empty == empty[0, 0]).all(2)
    assert (picture[sky].min(1) > 120).sum() > 300


def test_from_inside_a_crowd_of_5000_a_quarter_of_it_is_drawn_at_most(drawn):
    observations.check_triangles(drawn(COMPATIBILITY)[1])


@pytest.mark.parametrize("subject", ["signals", "motion", "field"])
def test_a_script_sees(project, seen, subject):
    getattr(observations, f"check_{subject}")(seen[subject], project[0])


PLAYING = {"moves": True, "clip": 2, "instances": 4, "choices": "Walk,Wave,Stride"}


def test_a_higher_count_fills_the_free_squares_of_the_grid(seen):
    assert sorted(seen["grid"]) == [[x, z] for x in range(3) for z in range(3)][1:]


def test_the_crowd_plays_in_the_editor(project):
    log = godot("--path", project[0], "--headless", "--editor", "game.tscn", "--quit-after", 60)
    assert observations.parse(log) == PLAYING


def test_an_export_of_one_scene_and_its_dependencies_plays(project, tmp_path):
    godot("--path", project[0], "--headless", "--export-pack", "game", tmp_path / "game.pck")
    log = godot("--main-pack", tmp_path / "game.pck", "--rendering-method", COMPATIBILITY, "res://game.tscn")
    assert observations.parse(log) == PLAYING | {"is_drawn": True}
