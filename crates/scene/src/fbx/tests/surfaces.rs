use serde_json::json;

use super::text::{Fbx, ROOT, array, number, properties, vector};
use super::{rules, slider};

fn layer(kind: &str, mapping: &str, reference: &str, arrays: &str) -> String {
    format!(
        "{kind}: 0 {{\nMappingInformationType: \"{mapping}\"\nReferenceInformationType: \"{reference}\"\n{arrays}}}\n"
    )
}

#[test]
fn polygons_are_split_by_material_and_share_their_vertices() {
    let mut fbx = Fbx::in_metres();
    let node = fbx.node("house", ROOT, "");
    let points = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.5, 2.0, 0.0];
    let uvs = array("UV", [0.0, 0.25]) + &array("UVIndex", [0, 0, 0, 0, -1, -1, -1]);
    let layers = layer("LayerElementMaterial", "ByPolygon", "IndexToDirect", &array("Materials", [1, 0]))
        + &layer("LayerElementUV", "ByPolygonVertex", "IndexToDirect", &uvs);
    fbx.mesh(node, &points, &[0, 1, 2, -4, 3, 2, -5], &layers);
    for name in ["roof", "wall"] {
        fbx.child(node, "Material", name, "", "");
    }
    let scene = fbx.read().unwrap();
    let parts = scene.parts.iter().map(|part| {
        let (geometry, material) = (&part.geometry, &scene.appearance.materials[part.material.unwrap()]);
        (material["name"].as_str().unwrap(), geometry.triangles.len(), geometry.vertices.uv_sets[0].clone())
    });
    assert_eq!(parts.collect::<Vec<_>>(), [("roof", 1, vec![[0.0, 1.0]; 3]), ("wall", 2, vec![[0.0, 0.75]; 4])]);
}

#[test]
fn a_mirroring_geometric_transform_keeps_faces_and_normals_together() {
    let scene = slider(Fbx::in_metres(), &vector("GeometricScaling", [1.0, 1.0, -1.0])).0.read().unwrap();
    let geometry = &scene.parts[0].geometry;
    assert_eq!((geometry.vertices.normals[0], geometry.triangles[0]), ([0.0, 0.0, -1.0], [0, 2, 1]));
}

#[test]
fn an_opt_out_is_read() {
    let scene = slider(Fbx::in_metres(), &number("vat", 0)).0.read().unwrap();
    assert!(scene.nodes[scene.parts[0].node].opted_out);
}

#[test]
fn tangents_are_the_files_own_and_a_mirror_turns_their_handedness() {
    for (scale, expected) in [(1.0, [0.0, 1.0, 0.0, -1.0]), (-1.0, [0.0, -1.0, 0.0, 1.0])] {
        let mut fbx = Fbx::in_metres();
        let node = fbx.node("plate", ROOT, &vector("GeometricScaling", [1.0, scale, 1.0]));
        let uniform =
            |kind, name, value: &[f64]| layer(kind, "ByPolygonVertex", "Direct", &array(name, value.repeat(3)));
        let listed = ["LayerElementUV", "LayerElementTangent", "LayerElementBinormal"]
            .map(|kind| format!("LayerElement: {{\nType: \"{kind}\"\nTypedIndex: 0\n}}\n"));
        let layers = uniform("LayerElementUV", "UV", &[0.0; 2])
            + &uniform("LayerElementTangent", "Tangents", &[0.0, 2.0, 0.0])
            + &uniform("LayerElementBinormal", "Binormals", &[1.0, 0.0, 0.0])
            + &format!("Layer: 0 {{\n{}}}\n", listed.concat());
        fbx.mesh(node, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0], &[0, 1, -3], &layers);
        assert_eq!(fbx.read().unwrap().parts[0].geometry.vertices.tangents, [expected; 3]);
    }
}

#[test]
fn transparency_counts_where_no_opacity_is_stated_and_solid_materials_stay_solid() {
    let factor = |value: f64| number("TransparencyFactor", value);
    let color = |grey: f64| vector("TransparentColor", [grey; 3]);
    for (lines, alpha) in [
        (factor(0.75), 0.25),
        (factor(1.0) + &color(0.75), 0.25),
        (factor(0.5) + &color(0.5), 0.75),
        (factor(0.75) + &number("Opacity", 0.5), 0.5),
        (factor(1.0), 1.0),
        (factor(1.0) + &color(0.0), 1.0),
        (factor(1.0) + &color(1.0), 1.0),
        (color(1.0), 1.0),
    ] {
        let (mut fbx, node) = slider(Fbx::in_metres(), "");
        fbx.child(node, "Material", "glass", "", &properties(&lines));
        let material = &fbx.read().unwrap().into_data().appearance.materials[0];
        assert_eq!(material["pbrMetallicRoughness"]["baseColorFactor"][3], alpha, "{lines}");
        assert_eq!(material.contains_key("alphaMode"), alpha < 1.0);
    }
}

#[test]
fn textures_come_from_inside_or_beside_the_file_and_a_missing_one_is_a_note() {
    let (mut fbx, node) = slider(Fbx::in_metres(), "");
    let colors =
        vector("DiffuseColor", [0.5; 3]) + &vector("EmissiveColor", [1.0, 0.5, 0.0]) + &number("Opacity", 0.25);
    let material =
        fbx.child(node, "Material", "skin", "", &format!("ShadingModel: \"phong\"\n{}", properties(&colors)));
    for (property, file) in
        [("DiffuseColor", "in.png"), ("NormalMap", "D:\\art\\by.jpg"), ("EmissiveColor", "lost.png")]
    {
        let name = format!("RelativeFilename: \"{file}\"\n");
        let texture = fbx.object("Texture", "", "", &(properties(&vector("Scaling", [2.0, 4.0, 1.0])) + &name));
        fbx.drive(texture, material, property);
        if file == "in.png" {
            // PNG's signature in Base64.
            fbx.child(texture, "Video", "", "Clip", &format!("{name}Content: , \"iVBORw0KGgo=\"\n"));
        }
    }
    fbx.files.insert("model.fbm/by.jpg".into(), b"\xFF\xD8\xFF\xE0".to_vec());
    let scene = fbx.read().unwrap();

    let images: Vec<_> = scene.appearance.images.iter().map(|image| &*image.bytes).collect();
    assert_eq!(images, [&b"\x89PNG\r\n\x1A\n"[..], b"\xFF\xD8\xFF\xE0"]);
    let material = &scene.appearance.materials[0];
    assert_eq!(material["pbrMetallicRoughness"]["baseColorFactor"], json!([1.0, 1.0, 1.0, 0.25]));
    assert_eq!((&material["emissiveFactor"], &material["alphaMode"]), (&json!([1.0, 0.5, 0.0]), &json!("BLEND")));
    let tiling = json!({ "KHR_texture_transform": { "offset": [0.0, -3.0], "scale": [2.0, 4.0] } });
    assert_eq!(material["normalTexture"], json!({ "index": 1, "extensions": tiling }));
    assert_eq!(rules(&scene), ["dropped-texture"]);
    assert!(scene.notes[0].message.contains("lost.png"));
}
