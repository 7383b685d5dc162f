//! What cannot be baked is named, and stands in the way only of those who want it.

use super::*;

#[test]
fn the_fault_of_a_mesh_stops_a_bake_only_if_that_mesh_is_chosen() {
    let torn = "point3f[] points.timeSamples = {0: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], 2: [(0, 0, 0)]}";
    let instancer = "def PointInstancer \"bad\" {\nrel prototypes = </bad>\nint[] protoIndices = [0]\npoint3f[] positions = [(0, 0, 0)]\n}";
    let rigged = |rest: &str| {
        let mesh = triangle("bad", "int[] primvars:skel:jointIndices = [3]\nfloat[] primvars:skel:jointWeights = [1]");
        format!("def SkelRoot \"R\" {{\nrel skel:skeleton = </R/S>\n{mesh}{rest}}}")
    };
    let below = |rest: &str| format!("def Xform \"g\" {{\n{rest}\n{}}}", triangle("bad", ""));
    for (bad, words) in [
        (triangle("bad", torn), "the topology changes at frame 2"),
        (triangle("bad", "int[] holeIndices.timeSamples = {0: [], 2: [0]}"), "holeIndices of \"/bad\" changes"),
        (
            rigged("def Skeleton \"S\" {}").replace("Indices = [3]", "Indices.timeSamples = {0: [0], 2: [1]}"),
            "jointIndices of \"/R/bad\" changes",
        ),
        (instancer.to_owned(), "inside one of its own prototypes"),
        (instancer.replace("</bad>", "</gone>"), "its prototype \"/gone\" is not on the stage"),
        (rigged(""), "its skeleton \"/R/S\" is not on the stage"),
        (rigged("def Skeleton \"S\" {}"), "weighted to joint 3, of 0"),
        (rigged("def Skeleton \"S\" {\nrel skel:animationSource = </A>\n}"), "is not a SkelAnimation"),
        (
            below("double xformOp:warp = 1\nuniform token[] xformOpOrder = [\"xformOp:warp\"]"),
            "not a transform operation",
        ),
        (
            below(
                "double xformOp:rotateX.spline = {post: loop repeat(2), 0: 0}\nuniform token[] xformOpOrder = [\"xformOp:rotateX\"]",
            ),
            "export it as time samples",
        ),
        ("def \"bad\" (references = @./gone.usda@) {}".to_owned(), "a layer is missing"),
        ("def \"bad\" (payload = @/far/away.usda@) {}".to_owned(), "relative path"),
    ] {
        let stage = triangle("good", RISING) + &bad;
        let refusal = bake(&stage, json!({"mode": "soft"})).err().expect(words).to_string();
        assert!(refusal.contains(words), "{refusal}");
        for keys in [json!({"exclude": ["bad"]}), json!({"include": ["good"]})] {
            assert_drawn(&bake(&stage, keys).unwrap(), 1.0, 1, [0.0, 2.0, 0.0], [1.0, 3.0, 0.0]);
        }
    }
    let hidden = triangle("good", RISING) + &triangle("bad", &format!("{torn}\ntoken visibility = \"invisible\""));
    assert_finds(&bake(&hidden, json!({})).unwrap(), Severity::Note, "hidden meshes were left out");
}

#[test]
fn what_changes_the_picture_and_is_not_baked_is_a_warning() {
    let uvs = "texCoord2f[] primvars:st.timeSamples = {0: [(0, 0)], 4: [(1, 0)]}";
    let variants = "def Xform \"v\" (prepend variantSets = \"size\") {\nvariantSet \"size\" = {\n\"big\" {\ndef Cube \"c\" {}\n}\n}\n}";
    for (prims, words) in [
        ("def BasisCurves \"hair\" {}".to_owned(), "BasisCurves hair"),
        ("def Procedural \"fur\" {}".to_owned(), "Procedural fur"),
        ("def \"a\" (references = @./stage.usda@) {}".to_owned(), "lead to no prim"),
        (variants.to_owned(), "no variant is selected"),
        (triangle("b", "uniform token subdivisionScheme = \"catmullClark\""), "control meshes"),
        (
            "def SkelAnimation \"Run\" {\nfloat3[] translations.timeSamples = {0: [], 4: []}\n}".to_owned(),
            "no skeleton names",
        ),
        ("def Xform \"g\" {\nrel material:binding:collection:all = </g>\n}".to_owned(), "through collections"),
        (triangle("b", "rel material:binding = </Gone>"), "became plain grey"),
        (triangle("b", uvs), "UVs that change"),
    ] {
        assert_finds(&bake(&(triangle("good", RISING) + &prims), json!({})).unwrap(), Severity::Warning, words);
    }
}

#[test]
fn motion_that_cannot_be_played_is_an_error_and_not_a_still_part() {
    let body = triangle("box", "").replacen('{', "(prepend apiSchemas = [\"PhysicsRigidBodyAPI\"]) {", 1);
    let weighted = triangle("box", "int[] primvars:skel:jointIndices = [0]");
    for (prims, words) in [
        (body, "physics bodies"),
        (triangle("box", "vector3f[] velocities.timeSamples = {0: [(1, 0, 0), (1, 0, 0), (1, 0, 0)]}"), "velocities"),
        (format!("def SkelRoot \"R\" {{\n{weighted}}}"), "name no skeleton"),
    ] {
        let stage = triangle("good", RISING) + &prims;
        assert_finds(&bake(&stage, json!({})).unwrap(), Severity::Error, words);
        assert!(bake(&stage, json!({"exclude": ["box"]})).unwrap().finding("unbaked-motion").is_none());
    }
}

#[test]
fn a_stage_with_nothing_to_draw_says_what_it_has() {
    for (prims, words) in
        [("def PointInstancer \"i\" {}", "instancer that has no instances"), ("def Points \"p\" {}", "Points prim")]
    {
        let refusal = bake(prims, json!({})).err().unwrap().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_mesh_of_any_format_that_fails_validation_can_be_excluded() {
    let mut rig = vatforge_testdata::rig::Rig::sliding();
    rig.mesh_node(None, json!({"name": "bad"}), &[[0.0; 3], [1e20, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    assert!(crate::harness::refusal(&rig, json!({})).to_string().contains("\"bad\": a position holds"));
    assert_eq!(Baked::new(&rig, json!({"exclude": ["bad"]})).asset.metrics.triangles, Some(1));
}
