"""Fluids, particles and attributes in Unity's and Unreal's own vertex code, against what `vatforge sample` draws."""

import functools
import json
import re
from os import environ

import numpy as np
import pytest
from baked import Baked, read_accessor, read_edges, read_glb, run
from cases import CRATE
from drivers import run_unity, unity_project
from engine_shaders import run_vertices
from fake_unreal import import_in_fake_editor
from moments import inputs, size_of
from scipy.spatial.transform import Rotation

SOURCES = CRATE.parents[1] / "testdata/simulations"
CASES = {
    "fluid": ("drops.usda", "--mode fluid --attribute foam"),
    "cards": ("sparks.usda", "--mode sprite --attribute age"),
    "shards": ("sparks.usda", f"--mode sprite --particle-mesh {SOURCES / 'shard.obj'} --position-format png8x2"),
    "soft": ("banner.usda", "--attribute heat"),
}
INSTANCE = Rotation.from_euler("yxz", [70, 20, -35], degrees=True).as_matrix() * 1.5
each_engine = pytest.mark.parametrize("engine", ["unreal", "unity"])


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    @functools.cache
    def bake(case, engine):
        return Baked(SOURCES / CASES[case][0], CASES[case][1], engine, tmp_path_factory.mktemp(case))

    return bake


def moment(package):
    clip = package.manifest["clips"][0]
    return (clip["frameCount"] // 2 + 0.4) / (clip["frameCount"] - 1) * clip["duration"]


def drawn(package):
    """The sample's attributes, with a row for each corner of its triangles."""
    pose = package.folder / "drawn.glb"
    run(environ["VATFORGE"], "sample", package.path, "--time", moment(package), "-o", pose)
    gltf, binary = read_glb(pose)
    (primitive,) = gltf["meshes"][0]["primitives"]
    corners = read_accessor(gltf, binary, primitive["indices"], 1).ravel()
    widths = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
    return {
        name: read_accessor(gltf, binary, index, widths[gltf["accessors"][index]["type"]])[corners]
        for name, index in primitive["attributes"].items()
    }


def played(engine, package, instance, *shown, **look):
    """The shader's results likewise, for the triangles that have a size. What is `shown` is under its own name."""
    probe = inputs(package, (0, moment(package), 0))
    found = {name: run_vertices(engine, package, probe, instance, name, **look) for name in shown}
    found = found[shown[0]] | {name: results["color"] for name, results in found.items()}
    triangles = read_edges(package.folder / "case_mesh.glb")[:, 0].reshape(-1, 3)
    has_size = np.ptp(found["position"][triangles], axis=1).max(axis=1) > 1e-5 * size_of(package)
    return {name: values[triangles[has_size].ravel()] for name, values in found.items()}


@each_engine
@pytest.mark.parametrize("case", CASES)
def test_the_shader_draws_what_the_reference_does(simulated, engine, case):
    package = simulated(case, engine)
    attributes, expected = package.description["attributes"], drawn(package)
    shown = ["color", *["uv"] * (case == "fluid"), *["attributes"] * bool(attributes)]
    # The view looks along the instance's -Z, so that cards face as they do in a sample.
    found = played(engine, package, INSTANCE, *shown, view=INSTANCE.T / 1.5)
    assert len(expected["POSITION"]) > 30
    assert found["position"] == pytest.approx(expected["POSITION"] @ INSTANCE.T, abs=4e-5 * size_of(package))
    assert found["normal"] == pytest.approx(expected["NORMAL"] @ INSTANCE.T / 1.5, abs=1e-3)
    assert found["color"].clip(0, 1) == pytest.approx(expected.get("COLOR_0", np.ones_like(found["color"])), abs=1e-4)
    if case == "fluid":
        assert found["uv"][:, :2] == pytest.approx(expected["TEXCOORD_0"], abs=1e-5)
    for attribute in attributes:
        values = expected[f"_{attribute['name'].upper()}"]
        assert np.ptp(values) > 0 and found["attributes"][:, :1] == pytest.approx(values, rel=1e-6, abs=1e-6)


@each_engine
def test_a_card_faces_any_view_and_glows_with_its_attribute(simulated, engine):
    package = simulated("cards", engine)
    (age,), expected = package.description["attributes"], drawn(package)
    view, look = Rotation.from_euler("xyz", [40, -110, 15], degrees=True).as_matrix(), {}
    if engine == "unity":
        ((material,),) = run_unity(unity_project(package), "materials")
        look["glow"] = material["values"]["_GlowRange"]
    found = played(engine, package, INSTANCE, "glow", view=view, **look)

    def sides(corners):
        return np.diff(corners.reshape(-1, 3, 3), axis=1).reshape(-1, 3)

    assert sides(found["position"]) @ view.T == pytest.approx(1.5 * sides(expected["POSITION"]), abs=1e-4)
    assert found["normal"] == pytest.approx(np.tile(view[2], (len(found["normal"]), 1)), abs=1e-4)
    assert found["glow"][:, :1] == pytest.approx((expected["_AGE"] - age["min"]) / (age["max"] - age["min"]), abs=1e-3)


@pytest.mark.parametrize("case", CASES)
def test_unitys_shader_has_every_input_and_the_probes_are_right(simulated, case):
    package = simulated(case, "unity")
    project = unity_project(package, with_vertices=True)
    assert {*package.textures, *package.vectors} <= set(project["shaderProperties"])
    shader = (package.folder / "vatforge-unity/Shaders/VatLit.shader").read_text()
    groups = [set(line.split()) & set(package.defines) for line in re.findall(r"#pragma \w+_local (.*)", shader)]
    assert sorted(name for group in groups for name in group) == sorted(package.defines)
    assert all(len(group) <= 1 for group in groups), "Unity compiles only one keyword of a line at a time"
    assert run_unity(project, "self-test 0") == [[]]

    expected = json.loads((package.folder / "case.vatprobe").read_text())
    column = {key: np.array([each[key] for each in expected["probes"]]) for key in expected["probes"][0]}
    probe = {
        "state": np.column_stack([column["clip"], column["time"]]),
        "uv": column["indexUv"],
        "moment": (0, 0, 0, -1),
    }
    probe |= {"position": column["restPosition"], "normal": column["restNormal"], "tangent": column["restNormal"]}
    found = run_vertices("unity", package, probe, np.eye(3))
    assert found["position"] == pytest.approx(column["position"], abs=expected["tolerance"] / 5)


def test_unreal_wires_the_views_axes_for_cards_and_offers_the_attributes(simulated):
    editor = import_in_fake_editor(simulated("cards", "unreal"))
    wires = {name: source for source, _, _, name in editor.called("connect_material_expressions")}
    assert {wires[f"View{axis}"].transform_source_type for axis in ("Right", "Up", "Forward")} == {
        "TRANSFORMSOURCE_VIEW"
    }
    comments = [vars(node).get("desc") for node in editor.made("MaterialExpressionVertexInterpolator")]
    assert "Attributes, from red on: age" in comments
