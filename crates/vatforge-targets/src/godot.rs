//! A scene with its shader and scripts, and an `.import` file for each mesh and texture.

use serde_json::Value;
use vatforge_core::{Result, Staging};

use crate::{Description, GLSL_DECODER, embed, write_folder};

const FOLDER: &str = "vatforge-godot";
const NODES: &[(&str, &str)] = &embed!("godot": "vat_crowd.gd", "vat_field.gd");
const SCRIPTS: &[(&str, &str)] = &embed!("godot":
    "vat_agenda.gd", "vat_cells.gd", "vat_clips.gd", "vat_drawing.gd", "vat_inputs.gd", "vat_layer.gd",
    "vat_materials.gd", "vat_meshes.gd", "vat_states.gd",
);
const INCLUDES: &[(&str, &str)] =
    &embed!("godot": "vat_spatial.gdshaderinc", "vat_surface.gdshaderinc", "vat_vertex.gdshaderinc");
const DECODER: &[(&str, &str)] = &[("vat.gdshaderinc", GLSL_DECODER)];
const MESH_IMPORT: &str = include_str!("../godot/mesh.import");
const TEXTURE_IMPORT: &str = include_str!("../godot/texture.import");

pub(crate) fn write(description: &Description, staging: &mut Staging) -> Result<()> {
    write_folder(staging, FOLDER, &[NODES, SCRIPTS, INCLUDES, DECODER].concat())?;
    for texture in &description.inputs.textures {
        staging.write(&format!("{}.import", texture.file), TEXTURE_IMPORT.as_bytes())?;
    }
    for file in description.meshes.iter().map(|mesh| mesh.file.as_str()).chain(shadow_mesh(description)) {
        staging.write(&format!("{file}.import"), MESH_IMPORT.as_bytes())?;
    }
    staging.write(&shader_file(description), shader(description).as_bytes())?;
    staging.write(&format!("{}.tscn", description.name), scene(description)?.as_bytes())
}

fn shadow_mesh(description: &Description) -> Option<&str> {
    Some(description.shadow_mesh.as_str()).filter(|file| !file.is_empty())
}

fn shader_file(description: &Description) -> String {
    format!("{}.gdshader", description.name)
}

fn shader(description: &Description) -> String {
    let defines: String = description.inputs.defines.iter().map(|name| format!("#define {name}\n")).collect();
    format!(
        "shader_type spatial;\n\n{defines}#include \"{FOLDER}/vat.gdshaderinc\"\n\
         #include \"{FOLDER}/vat_spatial.gdshaderinc\"\n"
    )
}

/// Godot's text scenes read JSON's strings, numbers, arrays and objects as their own.
fn scene(description: &Description) -> Result<String> {
    let mut resources = Vec::new();
    let mut link = |kind: &str, path: &str| {
        let id = resources.len() + 1;
        resources.push(format!("[ext_resource type=\"{kind}\" path={} id=\"{id}\"]", Value::from(path)));
        format!("ExtResource(\"{id}\")")
    };
    let meshes: Vec<_> = description.meshes.iter().map(|mesh| link("PackedScene", &mesh.file)).collect();
    let textures: Vec<_> = (description.inputs.textures.iter())
        .map(|texture| format!("\"{}\": {}", texture.name, link("Texture2D", &texture.file)))
        .collect();
    // Godot does not count a preload or an include as a dependency, so an export would leave these out.
    let sources: Vec<_> = [("Script", SCRIPTS), ("ShaderInclude", INCLUDES), ("ShaderInclude", DECODER)]
        .into_iter()
        .flat_map(|(kind, files)| files.iter().map(move |(file, _)| (kind, file)))
        .map(|(kind, file)| link(kind, &format!("{FOLDER}/{file}")))
        .collect();
    // The script comes first, because it declares the other properties.
    let mut properties = vec![
        format!("script = {}", link("Script", &format!("{FOLDER}/vat_crowd.gd"))),
        format!("shader = {}", link("Shader", &shader_file(description))),
        format!("meshes = Array[PackedScene]([{}])", meshes.join(", ")),
        format!("sources = Array[Resource]([{}])", sources.join(", ")),
        format!("textures = {{\n{}\n}}", textures.join(",\n")),
        format!("package = {}", description.to_json()?),
    ];
    properties.extend(shadow_mesh(description).map(|file| format!("shadow_mesh = {}", link("PackedScene", file))));
    // These are the characters that Godot does not allow in a node's name.
    let node = Value::from(description.name.replace(['.', ':', '@', '/', '"', '%'], "_"));
    Ok(format!(
        "[gd_scene format=3]\n\n{}\n\n[node name={node} type=\"MultiMeshInstance3D\"]\n{}\n",
        resources.join("\n"),
        properties.join("\n")
    ))
}
