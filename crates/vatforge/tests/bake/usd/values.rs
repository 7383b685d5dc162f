//! What moves, hides and colours a mesh.

use super::*;

#[test]
fn keyed_visibility_alone_makes_a_clip_as_long_as_the_stage() {
    let open = triangle("open", "token visibility.timeSamples = {0: \"inherited\", 2: \"invisible\"}");
    let shut = format!(
        "def Xform \"lid\" {{\ntoken visibility.timeSamples = {{0: \"invisible\", 2: \"inherited\"}}\n{}}}",
        triangle(
            "shut",
            "double3 xformOp:translate = (5, 0, 0)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]"
        ),
    );
    for mode in ["soft", "bone"] {
        let baked = bake(&format!("{open}{shut}"), json!({"mode": mode})).unwrap();
        assert_eq!(baked.manifest.clips[0].duration, 1.0);
        assert_drawn(&baked, 0.49, 1, [0.0; 3], [1.0, 1.0, 0.0]);
        assert_drawn(&baked, 0.75, 1, [5.0, 0.0, 0.0], [6.0, 1.0, 0.0]);
    }
}

#[test]
fn a_bezier_spline_eases_and_its_loop_climbs() {
    // With tangents a third of the way long, the ease is 3s² - 2s³.
    let spline = "double xformOp:translateX.spline = {\nbezier,\npost: loop repeat,\n\
        0: 0; post curve (0.6666667, 0), # a } in a comment\n2: 4; pre (0.6666667, 0, autoEase); post held,\n}\n\
        uniform token[] xformOpOrder = [\"xformOp:translateX\"]";
    let baked = bake(&triangle("door", spline), json!({"fps": 8})).unwrap();
    for (time, x) in [(0.125, 0.625), (0.25, 2.0), (0.625, 4.625), (1.0, 8.0)] {
        assert_drawn(&baked, time, 1, [x, 0.0, 0.0], [x + 1.0, 1.0, 0.0]);
    }
}

#[test]
fn a_blend_shape_passes_through_its_in_between_before_the_skin() {
    let identity = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))";
    let face = triangle(
        "face",
        "uniform token[] skel:blendShapes = [\"smile\"]\nrel skel:blendShapeTargets = </Hero/face/Smile>\n\
        int[] primvars:skel:jointIndices = [0]\nfloat[] primvars:skel:jointWeights = [1]\n\
        def BlendShape \"Smile\" {\nuniform int[] pointIndices = [1]\nuniform vector3f[] offsets = [(2, 0, 0)]\n\
        uniform vector3f[] inbetweens:half = [(0, 0, 1)] (weight = 0.5)\n}",
    );
    let hero = format!(
        "def SkelRoot \"Hero\" {{\nrel skel:skeleton = </Hero/Rig>\nrel skel:animationSource = </Hero/Act>\n{face}\
        def Skeleton \"Rig\" {{\nuniform token[] joints = [\"head\"]\nuniform matrix4d[] bindTransforms = [{identity}]\n}}\n\
        def SkelAnimation \"Act\" {{\nuniform token[] joints = [\"head\"]\nhalf3[] scales = [(2, 2, 2)]\n\
        uniform token[] blendShapes = [\"smile\"]\nfloat[] blendShapeWeights.timeSamples = {{0: [0], 4: [1]}}\n}}\n}}"
    );
    let baked = bake(&hero, json!({"fps": 4})).unwrap();
    for (time, x, z) in [(0.25, 2.0, 1.0), (0.5, 2.0, 2.0), (0.75, 4.0, 1.0), (1.0, 6.0, 0.0)] {
        assert_drawn(&baked, time, 1, [0.0; 3], [x, 2.0, z]);
    }
}

#[test]
fn instances_are_masked_by_id_and_take_their_own_colours() {
    let instancer = format!(
        "def PointInstancer \"dust\" (append inactiveIds = [7]) {{\nrel prototypes = </dust/grain>\n\
        int[] protoIndices = [0, 0, 0]\nint64[] ids = [7, 8, 9]\npoint3f[] positions = [(0, 0, 0), (2, 0, 0), (4, 0, 0)]\n\
        int64[] invisibleIds.timeSamples = {{0: [], 2: [9]}}\n\
        color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0), (0, 0, 1)] (interpolation = \"vertex\")\n{}}}",
        triangle("grain", ""),
    );
    let baked = bake(&instancer, json!({})).unwrap();
    assert_drawn(&baked, 0.49, 2, [2.0, 0.0, 0.0], [5.0, 1.0, 0.0]);
    assert_drawn(&baked, 0.75, 1, [2.0, 0.0, 0.0], [3.0, 1.0, 0.0]);
    assert_within(1e-6, &colors(&baked, 0.0), &[[[0.0, 1.0, 0.0, 1.0]; 3], [[0.0, 0.0, 1.0, 1.0]; 3]].concat());
}

#[test]
fn a_colour_from_above_and_an_opacity_that_changes_make_a_clip() {
    let fading = "float[] primvars:displayOpacity (interpolation = \"vertex\")\n\
        float[] primvars:displayOpacity.timeSamples = {0: [1, 1, 1], 4: [0, 0.2, 1]}";
    let group =
        format!("def Xform \"g\" {{\ncolor3f[] primvars:displayColor = [(0, 1, 0)]\n{}}}", triangle("m", fading));
    let baked = bake(&group, json!({})).unwrap();
    assert_within(0.003, &colors(&baked, 0.5), &[0.5, 0.6, 1.0].map(|alpha| [0.0, 1.0, 0.0, alpha]));
    assert_eq!(baked.mesh().appearance.materials[0]["alphaMode"], "BLEND");
}

#[test]
fn a_material_shows_the_primvar_that_it_reads_and_no_other() {
    let stage = |input: &str| {
        let mesh = "rel material:binding = </Look>\ncolor3f[] primvars:heat.timeSamples = {0: [(0, 0, 0)], 4: [(1, 0, 0)]}\n\
            color3f[] primvars:displayColor.timeSamples = {0: [(0, 0, 0)], 4: [(0, 1, 0)]}\n";
        let look = format!(
            "def Material \"Look\" {{\ntoken outputs:surface.connect = </Look/S.outputs:surface>\n\
            def Shader \"S\" {{\nuniform token info:id = \"UsdPreviewSurface\"\ntoken outputs:surface\ncolor3f {input}\n}}\n\
            def Shader \"R\" {{\nuniform token info:id = \"UsdPrimvarReader_float3\"\nstring inputs:varname = \"heat\"\n\
            float3 outputs:result\n}}\n}}"
        );
        bake(&(triangle("m", &format!("{mesh}{RISING}")) + &look), json!({})).unwrap()
    };
    let reading = stage("inputs:diffuseColor.connect = </Look/R.outputs:result>");
    assert_within(0.003, &colors(&reading, 1.0), &[[1.0, 0.0, 0.0, 1.0]; 3]);
    let keyed = stage("inputs:diffuseColor.timeSamples = {0: (1, 0, 0), 4: (0, 0, 1)}");
    assert!(keyed.manifest.color.is_none());
    assert_finds(&keyed, Severity::Warning, "materials that change");
}

#[test]
fn text_is_read_as_pixar_reads_it() {
    let mesh = format!(
        "// a ( comment\ndef Mesh \"m\" {{\n{FACES}{RISING}point3f[] points = [(0, 0, 0), (.5, 0, 0), (0, 2., -.5)]\n}}"
    );
    for first_line in ["#usda 1.0 ", "#usda 1.0\t# from a tool", "#usda 1.1"] {
        let text = HEADER.replace("#usda 1.0", first_line) + &mesh;
        let baked = bake_files(&[("stage.usda", text.as_bytes())], json!({})).unwrap();
        assert_drawn(&baked, 1.0, 1, [0.0, 2.0, -0.5], [0.5, 4.0, 0.0]);
    }
}
