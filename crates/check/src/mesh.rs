//! Reads the package's mesh, and holds it to the rule `static-mesh`.

use vatforge_core::{Finding, Folder, MAX_FILE_BYTES, Rule, excerpt, read_file};
use vatforge_gltf::Document;
use vatforge_gltf::json::{Node, Primitive, Root};
use vatforge_package::{Package, StaticMesh};

use crate::index_uv::KEEP_UVS;
use crate::limits::Limits;
use crate::words::REBAKE;

const FLOAT: usize = 5126;

pub(crate) fn read(package: &Package, file: &str, limits: &Limits, findings: &mut Vec<Finding>) -> Option<StaticMesh> {
    let path = package.file(file);
    // A mesh in another format than glTF has only its vertices looked at.
    if let Ok(bytes) = read_file(&path, MAX_FILE_BYTES)
        && let Ok(document) = Document::parse(&bytes, &Folder::beside(&path))
    {
        findings.extend(not_static(&document.root, file));
        if limits.index_uv.is_none() {
            findings.extend(integer_uvs(&document.root, file, package.manifest.mesh.index_uv));
        }
    }
    let cause = match package.read_mesh(file) {
        Ok(mesh) if mesh.triangle_count() > 0 => return Some(mesh),
        Ok(_) => "it has no triangles".to_owned(),
        Err(error) => error.cause.into(),
    };
    findings.push(Finding::new(Rule::StaticMesh, 1, format!("{} cannot be used: {cause}", excerpt(file)), REBAKE));
    None
}

fn primitives(root: &Root) -> impl Iterator<Item = &Primitive> {
    root.meshes.iter().flat_map(|mesh| &mesh.primitives)
}

fn not_static(root: &Root, file: &str) -> Option<Finding> {
    let weighted = primitives(root).any(|primitive| primitive.attributes.contains_key("JOINTS_0"));
    let kinds = [
        (root.skins.len().max(weighted.into()), "a skin"),
        (root.animations.len(), "an animation"),
        (primitives(root).map(|primitive| primitive.targets.len()).sum(), "a morph target"),
        (root.nodes.iter().filter(|node| moves_a_mesh(node)).count(), "a node that is moved, turned or scaled"),
    ];
    let found: Vec<&str> = kinds.iter().filter(|kind| kind.0 > 0).map(|kind| kind.1).collect();
    let message = format!("{} is not a plain static mesh: it has {}", excerpt(file), found.join(", and "));
    let fix = "bake the package again, and use the mesh that the bake wrote";
    (!found.is_empty()).then(|| Finding::new(Rule::StaticMesh, kinds.iter().map(|kind| kind.0).sum(), message, fix))
}

fn moves_a_mesh(node: &Node) -> bool {
    fn differs<const N: usize>(given: Option<[f64; N]>, identity: [f64; N]) -> bool {
        given.is_some_and(|given| given.iter().zip(identity).any(|(value, wanted)| (value - wanted).abs() > 1e-6))
    }
    let axis = node.rotation.map(|[x, y, z, _]| [x, y, z]);
    (node.mesh.is_some() || !node.children.is_empty())
        && (differs(node.matrix, glam::DMat4::IDENTITY.to_cols_array())
            || differs(node.translation, [0.0; 3])
            || differs(axis, [0.0; 3])
            || differs(node.scale, [1.0; 3]))
}

fn integer_uvs(root: &Root, file: &str, set: usize) -> Option<Finding> {
    let name = format!("TEXCOORD_{set}");
    let accessors = primitives(root).filter_map(|primitive| root.accessors.get(primitive.attributes.get(&name)?.0));
    let count: usize =
        accessors.filter(|one| one.component_type.0 != FLOAT).fold(0, |sum, one| one.count.0.saturating_add(sum));
    let message = format!("{}: the index UV, {name}, was quantized to integers", excerpt(file));
    (count > 0).then(|| Finding::new(Rule::IndexUv, count, message, KEEP_UVS))
}
