//! Layers, links, constraints and all else that is either played or reported.

use vatforge_core::Severity;

use super::text::{Fbx, LINEAR, ROOT, array, number, properties, vector};
use super::{assert_near, deformers, place, slider};

const RISE: &[&[(f64, f64)]] = &[&[], &[(0.0, 0.0), (1.0, 3.0)]];

fn unbaked(fbx: &Fbx) -> Vec<String> {
    let scene = fbx.read().unwrap();
    scene.unbaked.iter().map(|one| format!("{}: {}", scene.node_label(one.node.unwrap()), one.cause)).collect()
}

fn warnings(fbx: &Fbx) -> String {
    let notes = fbx.read().unwrap().into_data().notes;
    notes.into_iter().filter(|note| note.severity == Severity::Warning).map(|note| note.message).collect()
}

#[test]
fn a_muted_layer_is_silent_and_a_solo_one_silences_the_others() {
    for ([first, second], expected) in
        [(["", ""], [2.0, 3.0, 4.0]), (["Mute", ""], [2.0, 0.0, 4.0]), (["Solo", ""], [2.0, 3.0, 0.0])]
    {
        let mut fbx = Fbx::in_metres();
        let node = fbx.node("box", ROOT, "");
        fbx.triangle(node);
        let stack = fbx.object("AnimationStack", "layered", "", "");
        for (axis, switch) in ["", first, second].into_iter().enumerate() {
            let lines = number("Weight", 100) + &if switch.is_empty() { String::new() } else { number(switch, 1) };
            let layer = fbx.child(stack, "AnimationLayer", "", "", &properties(&lines));
            let mut keys: [&[(f64, f64)]; 3] = [&[]; 3];
            let own = [(0.0, 0.0), (1.0, 2.0 + axis as f64)];
            keys[axis] = &own;
            fbx.keys(layer, node, "Lcl Translation", LINEAR, &keys);
        }
        assert_near(place(&fbx.read().unwrap(), 1.0, 0), expected);
    }
}

#[test]
fn a_property_that_is_linked_to_a_keyed_one_follows_it() {
    let mut fbx = Fbx::in_metres();
    let node = fbx.node("box", ROOT, &vector("Lcl Translation", [0.0; 3]));
    fbx.triangle(node);
    let control = fbx.node("control", ROOT, &vector("lift", [0.0; 3]));
    fbx.link(control, "lift", node, "Lcl Translation");
    let layer = fbx.take("lift", 0.0, 1.0);
    fbx.keys(layer, control, "lift", LINEAR, RISE);
    assert_near(place(&fbx.read().unwrap(), 0.5, 0), [0.0, 1.5, 0.0]);
}

#[test]
fn a_constraint_is_reported_unless_it_was_baked_or_moves_nothing() {
    let mut fbx = Fbx::in_metres();
    let rig = fbx.node("rig", ROOT, "");
    let [hand, socket, sword, baked, post, flag] =
        ["hand", "socket", "sword", "baked", "post", "flag"].map(|name| fbx.node(name, rig, ""));
    let layer = fbx.take("swing", 0.0, 1.0);
    for node in [rig, hand, baked] {
        fbx.keys(layer, node, "Lcl Translation", LINEAR, RISE);
    }
    for (node, target) in [(sword, socket), (socket, hand), (baked, hand), (flag, post)] {
        fbx.constrain("Parent-Child", node, target);
    }
    let cause = "a constraint of type \"Parent-Child\" moves nodes that have no keys";
    assert_eq!(unbaked(&fbx), [format!("socket: {cause}"), format!("sword: {cause}")]);
}

#[test]
fn keys_and_deformers_that_are_not_played_are_reported_by_name() {
    let (mut fbx, node) = slider(Fbx::in_metres(), "");
    let layer = fbx.take("shift", 0.0, 1.0);
    fbx.keys(layer, node, "GeometricTranslation", LINEAR, RISE);
    assert_eq!(unbaked(&fbx), ["slider: a keyed geometric transform is not played"]);

    for (kind, cause) in [("Lattice", "no skin, blend shape or cache"), ("VertexCacheDeformer", "has no file")] {
        let (mut fbx, _) = slider(Fbx::in_metres(), "");
        let node = fbx.node("cloth", ROOT, "");
        let mesh = fbx.triangle(node);
        fbx.child(mesh, "Deformer", "", kind, "");
        assert!(matches!(&unbaked(&fbx)[..], [only] if only.starts_with("cloth") && only.contains(cause)));
    }

    let fbx = deformers::bent("Linear");
    let additive = fbx.text().replacen("Indexes:", "Mode: \"Additive\"\nIndexes:", 1);
    let scene = crate::read_bytes("model.fbx", additive.as_bytes(), &fbx).unwrap();
    assert!(scene.unbaked[0].cause.contains("additive mode") && unbaked(&fbx).is_empty());
}

#[test]
fn what_looks_different_is_a_warning() {
    let limit = number("TranslationActive", 1) + &number("TranslationMaxX", 1);
    assert_eq!(warnings(&slider(Fbx::in_metres(), &(limit.clone() + &vector("TranslationMax", [2.0; 3]))).0), "");
    assert!(warnings(&slider(Fbx::in_metres(), &(limit + &vector("TranslationMax", [1.0; 3]))).0).contains("limits"));

    let (mut fbx, node) = slider(Fbx::in_metres(), "");
    let material = fbx.child(node, "Material", "lamp", "", "");
    let layer = fbx.take("glow", 0.0, 1.0);
    fbx.keys(layer, material, "DiffuseColor", LINEAR, RISE);
    assert!(warnings(&fbx).contains("keep their rest values: \"lamp\""));

    let (mut fbx, _) = slider(Fbx::in_metres(), "");
    let node = fbx.node("ball", ROOT, "");
    fbx.mesh(
        node,
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0],
        &[0, 1, -3],
        "Smoothness: 3\nPreviewDivisionLevels: 2\n",
    );
    assert!(warnings(&fbx).contains("cages: \"ball\""));
}

#[test]
fn a_nurbs_surface_is_cut_into_faces_and_other_geometry_is_faulty() {
    let mut fbx = Fbx::default();
    let node = fbx.node("sail", ROOT, "");
    let corners = [[0, 0, 0, 1], [200, 0, 0, 1], [0, 100, 0, 1], [200, 100, 0, 1]];
    let body = "NurbsSurfaceOrder: 2,2\nDimensions: 2,2\nStep: 2,3\nForm: \"Open\", \"Open\"\n".to_owned()
        + &array("Points", corners.into_iter().flatten())
        + &array("KnotVectorU", [0, 0, 1, 1])
        + &array("KnotVectorV", [0, 0, 1, 1]);
    fbx.child(node, "Geometry", "", "NurbsSurface", &body);
    for kind in ["TrimNurbsSurface", "Patch"] {
        let node = fbx.node(kind, ROOT, "");
        fbx.child(node, "Geometry", "", kind, "");
    }
    let scene = fbx.read().unwrap();
    let geometry = &scene.parts[0].geometry;
    assert_eq!(geometry.triangles.len(), 12);
    assert!(geometry.vertices.positions.contains(&[2.0, 1.0, 0.0]));
    assert_eq!(geometry.vertices.uv_sets.len(), 1);
    let causes: Vec<&str> = scene.faulty.iter().map(|faulty| &*faulty.error.cause).collect();
    assert_eq!(
        causes,
        ["it is a trimmed NURBS surface, which is not read", "it is geometry of type \"Patch\", which is not read"]
    );
}
