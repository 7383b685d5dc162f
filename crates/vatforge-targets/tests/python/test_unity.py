"""Unity's importer, crowd and self-test against stand-ins for the engine, and its other shader code."""

import json
import re

import gpu
import numpy as np
import pytest
from baked import read_glb
from decoders import define
from drivers import run_unity, unity_project
from engine_shaders import UNITY_AXES, numbers, unity_passes
from looks import columns, look_of, scatter
from scipy.spatial.transform import Rotation

WITH_LODS = "engines-exr16"


def test_the_meta_files_satisfy_the_importer_which_depends_on_its_shader(baked):
    project = unity_project(baked("engines-png8x2-wrapped", "unity"))
    (plain,), (custom,) = run_unity(project, "import"), run_unity(project | {"usesCustomShader": True}, "import")
    assert plain["errors"] == []
    files = {each["path"] for each in project["images"] + project["models"]}
    assert set(plain["dependencies"]) == {*files, project["shaderGuid"]}
    assert set(custom["dependencies"]) == {*files, "Assets/Own.shadergraph"}


def test_the_importer_names_the_keyword_that_a_graph_lacks(baked):
    # The stand-in for a graph declares VAT_ELEVEN_BITS alone.
    project = unity_project(baked("engines-png11", "unity")) | {"usesCustomShader": True}
    ((error,),) = (each["errors"] for each in run_unity(project, "import"))
    assert "Own.shadergraph" in error and "VAT_PAIRED_DIRECTIONS" in error


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format": 12}, "imported as DXT5. Format must be RGBAHalf"),
        ({"srgb": True}, "sRGB (Color Texture) must be off"),
        ({"maxSize": 64}, "Max Size must be"),
    ],
)
def test_the_importer_and_the_self_test_name_a_wrong_setting(baked, change, words):
    project = unity_project(baked(WITH_LODS, "unity"), with_vertices=True)
    project["images"][1] |= change
    imported, (setting, symptom) = run_unity(project, "import; self-test 0.01")
    assert imported["errors"] == [setting] and "case_pos.exr" in setting and words in setting
    assert "up to 10 mm" in symptom and "settings above" in symptom


def test_the_self_test_passes_a_good_import_and_finds_a_changed_mesh(baked):
    project = unity_project(baked(WITH_LODS, "unity"), with_vertices=True)
    assert run_unity(project, "self-test 0") == [[]]
    vertices = np.array(project["models"][0]["vertices"])
    for factors, words in (((1, 1, 1, 0.5, 0.5), "lost its index UV"), ((2, 2, 2, 1, 1), "vertices have moved")):
        project["models"][0]["vertices"] = (vertices * factors).tolist()
        ((fault,),) = run_unity(project, "self-test 0")
        assert words in fault


@pytest.mark.parametrize("case", [WITH_LODS, "engines-bone-sockets", "engines-basis"])
def test_the_self_tests_shader_decodes_the_bakes_probes(baked, case):
    package = baked(case, "unity")
    expected = json.loads((package.folder / "case.vatprobe").read_text())
    column = {key: np.array([each[key] for each in expected["probes"]]) for key in expected["probes"][0]}
    editor = package.folder / "vatforge-unity/Editor"
    code = re.search(r"HLSLPROGRAM(.*)ENDHLSL", (editor / "VatSelfTest.shader").read_text(), re.DOTALL)[1]
    code = re.sub(r"(float4? _\w+;)", r"static \1", re.sub(r"#pragma.*", "", code))
    host = """void probe(Probe p, out float3 position, out float3 normal, out float3 tangent, out float4 color) {
        _State = p.state; _IndexUv = p.uv; _Position = p.position; _Normal = p.normal; tangent = 0.0; color = 0.0;
        _GivesNormal = 0.0; position = Decode().xyz; _GivesNormal = 1.0; normal = Decode().xyz;
    }"""
    probe = {
        "state": np.column_stack([column["clip"], column["time"]]),
        "uv": column["indexUv"] * (1, -1) + (0, 1),
        "position": column["restPosition"] @ UNITY_AXES,
        "normal": column["restNormal"] @ UNITY_AXES,
    }
    flipped = {name: texels[::-1] for name, texels in package.textures.items()}
    found = gpu.run_hlsl(define(package.defines) + code + host, probe, flipped, package.vectors, includes=[editor])
    assert np.abs(column["position"] - column["restPosition"]).max() > 100 * expected["tolerance"]
    assert found["position"] @ UNITY_AXES == pytest.approx(column["position"], abs=expected["tolerance"] / 5)
    assert found["normal"] @ UNITY_AXES * ("bone" not in case) == pytest.approx(column["normal"], abs=1e-3)


def test_materials_keep_their_blending_their_light_and_their_texture_transforms(baked):
    package = baked("painted", "unity")
    ((lit, blended, unlit),) = run_unity(unity_project(package), "materials")
    assert [each["queue"] for each in (lit, blended, unlit)] == [2000, 3000, 2450]
    own = [set(each["keywords"]) - set(package.defines) for each in (lit, blended, unlit)]
    assert own == [set(), {"_SURFACE_TYPE_TRANSPARENT"}, {"_ALPHATEST_ON", "VAT_UNLIT"}]
    assert [blended["values"][name] for name in ("_SrcBlend", "_DstBlend", "_ZWrite", "_Cull")] == [5, 10, 0, 0]
    assert (unlit["values"]["_Cutoff"], lit["values"]["_EmissionColor"][:3]) == (0.25, [4, 4, 4])
    assert set(lit["values"]) == set(unity_project(package)["shaderProperties"])

    def uv_of(name):
        rows, shift = (numbers("float4", lit["values"][f"{name}{part}"]) for part in ("Matrix", "Shift"))
        return f"vatFlipV(MapUv(input, {rows}, {shift}))"

    passes, includes = unity_passes(package, [])
    main = f"""float4 main() : SV_Target {{
        Varyings input = (Varyings)0;
        input.uvs = float4(vatFlipV(float2(1.0, 2.0)), vatFlipV(float2(7.0, 8.0)));
        return float4({uv_of("_BaseMap")}, {uv_of("_OcclusionMap")}.y, 1.0);
    }}"""
    assert gpu.shade_hlsl(passes + main, includes=includes) == pytest.approx([6.1, -1.8, 8], abs=1e-5)


def test_screen_space_shadows_are_looked_up_on_the_screen_except_through_glass(baked):
    # The stand-in for the lighting returns the shadow coordinate, which is 0.5 on the screen and 0 in the light's space.
    main = "float4 main() : SV_Target { return float4(Lit((Varyings)0, (float4)1.0, true), 1.0); }"
    screen = "_MAIN_LIGHT_SHADOWS_SCREEN"
    for defines, expected in (([screen], 0.5), ([screen, "_SURFACE_TYPE_TRANSPARENT"], 0), ([], 0)):
        passes, includes = unity_passes(baked("painted", "unity"), defines)
        assert list(gpu.shade_hlsl(passes + main, includes=includes)) == [expected] * 3


def test_the_other_variants_and_the_shader_graph_functions_compile(baked):
    package = baked("ranger", "unity")
    variant = ["VAT_CROWD", "VAT_MOTION_PASS", "VAT_SOCKETS", "VAT_ATTRIBUTES", "VAT_UNLIT", "_ALPHATEST_ON"]
    passes, includes = unity_passes(package, variant, as_variables=False)
    graph = (includes[0] / "VatShaderGraph.hlsl").read_text()
    main = "float4 main(Attributes input) : SV_Position { return ShadowVertex(input).previousCS; }"
    source = f"{passes}\nfloat4 _TimeParameters;\n{graph}\n{main}"
    assert "vatInstances" in gpu.hlsl_to_glsl(source, "vertex", includes)


@pytest.mark.parametrize(("lod_scale", "share"), [(1, 0.3), (0.5, 0.25)])
def test_from_inside_a_crowd_of_5000_few_of_the_triangles_are_drawn(baked, lod_scale, share):
    """The view alone holds a quarter of the crowd, and at a scale of 1 the scout's first LOD starts only at its edge."""
    package = baked(WITH_LODS, "unity")
    lines = f"crowd 5000; grid 71 1.5; lod-scale {lod_scale}; view 53 1.7 53; frame 0.1; draws"
    _, draws = run_unity(unity_project(package), lines)

    def triangles(draw):
        gltf = read_glb(package.folder / f"{draw['mesh']}.glb")[0]
        indices = gltf["meshes"][0]["primitives"][draw["submesh"]]["indices"]
        return len(draw["instances"]) * gltf["accessors"][indices]["count"] // 3

    def is_in_view(draw):
        """Unity tests each call's box against the planes of the view: 60 degrees high, 16 to 9, and looking along z."""
        (left, _, _), (right, _, far) = np.subtract([draw["min"], draw["max"]], (53, 0, 53))
        return far > 0 and max(left, -right) < far * np.tan(np.radians(30)) * 16 / 9

    seen = [draw for draw in draws if draw["shadows"] != "ShadowsOnly"]
    whole = 5000 * sum(triangles(draw) // len(draw["instances"]) for draw in first_cell_at_full_detail(seen))
    assert sum(map(triangles, filter(is_in_view, seen))) <= whole * share
    casters = [
        index for draw in draws if draw["shadows"] != "Off" and draw["submesh"] == 0 for index in draw["instances"]
    ]
    assert sorted(casters) == list(range(5000))
    low, high = (np.array(package.manifest["bounds"][end]) for end in ("min", "max"))
    corners = np.array([low, high]) @ UNITY_AXES
    for draw in draws:
        spots = np.array([(index % 71, 0, index // 71) for index in draw["instances"]]) * 1.5
        assert np.all(spots + corners.min(axis=0) >= np.array(draw["min"]) - 1e-3)
        assert np.all(spots + corners.max(axis=0) <= np.array(draw["max"]) + 1e-3)


def first_cell_at_full_detail(draws):
    full = [draw for draw in draws if draw["mesh"] == "case_mesh"]
    return [draw for draw in full if draw["instances"] == full[0]["instances"]]


def test_a_crowd_can_grow_and_mirror_hide_and_equip_an_instance(baked):
    found = run_unity(
        unity_project(baked("engines-sockets", "unity")),
        "crowd 2; prop hand.L; prop hand.R; frame 0; crowd 3; scale -1 1 1; hide-prop 1; frame 0; draws; shader",
        "hide; frame 0; draws; prop foot; play 99 1 0 0",
    )
    draws, inputs, without, no_socket, no_clip = (each for each in found if each)
    assert {(tuple(draw["instances"]), draw["mirrored"]) for draw in draws} == {((0, 1), False), ((2,), True)}
    assert [draw["prop"] for draw in draws if draw["mesh"] == "prop"] == [[1, 0], [2, 1]] * 2 and inputs[-1] == 0b10
    assert {tuple(draw["instances"]) for draw in without} == {(0, 1)}
    assert "Its sockets are: hand.L, hand.R" in no_socket["error"] and "clips" in no_clip["error"]


def test_a_field_has_the_tables_places_and_looks(baked):
    package, name = baked("ranger", "unity"), '=the "tall", ones'
    rows = scatter(package, name)
    (found,) = run_unity(unity_project(package), f"field {package.folder / 'field.csv'} {name}")
    for row, instance in zip(rows, found, strict=True):
        turn = Rotation.from_quat(columns(row, "QX QY QZ QW")).as_matrix() * float(row["Scale"])
        matrix = np.column_stack([UNITY_AXES @ turn @ UNITY_AXES, UNITY_AXES @ columns(row, "X Y Z")])
        assert instance[:15] == pytest.approx([*matrix.T.ravel(), *columns(row, "ClipIndex Position Speed")], abs=1e-5)
        assert instance[21:28] == pytest.approx(look_of(row), abs=1e-5)
