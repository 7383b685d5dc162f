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
fn hidden_meshes_and_lower_levels_are_left_out_and_an_opt_out_is_read() {
    let (mut fbx, _) = slider(Fbx::in_metres(), &number("vat", 0));
    let group = fbx.node("levels", ROOT, "");
    fbx.child(group, "NodeAttribute", "", "LodGroup", "");
    for (name, parent, visibility) in [("target", ROOT, 0), ("near", group, 1), ("far", group, 1)] {
        let node = fbx.node(name, parent, &number("Visibility", visibility));
        fbx.triangle(node);
    }
    let scene = fbx.read().unwrap();
    let drawn = scene.parts.iter().map(|part| (&*scene.nodes[part.node].name, scene.nodes[part.node].opted_out));
    assert_eq!(drawn.collect::<Vec<_>>(), [("slider", true), ("near", false)]);
    assert_eq!((rules(&scene), scene.undrawn.len()), (vec!["dropped-geometry"], 2));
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
