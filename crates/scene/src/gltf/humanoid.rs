//! The table in which a VRM or a VRM animation says which node is which joint of a humanoid.

use serde_json::Value;
use vatforge_gltf::json::Root;

/// Gives each joint under its name in VRM 1. An entry that names no node of the file is passed over.
pub(super) fn read(root: &Root) -> Vec<(String, usize)> {
    let table = |extension: &str| root.extensions.get(extension).map(|value| &value["humanoid"]["humanBones"]);
    let by_name =
        ["VRMC_vrm", "VRMC_vrm_animation"].into_iter().filter_map(table).filter_map(Value::as_object).flatten();
    // VRM 0 has a list, and calls each of the thumb's first two joints by the name of the next.
    let listed = table("VRM").and_then(Value::as_array).into_iter().flatten().filter_map(|entry| {
        let name = entry["bone"].as_str()?.replace("ThumbProximal", "ThumbMetacarpal");
        Some((name.replace("ThumbIntermediate", "ThumbProximal"), entry))
    });
    let node = |entry: &Value| usize::try_from(entry["node"].as_u64()?).ok().filter(|&node| node < root.nodes.len());
    let entries = by_name.map(|(name, entry)| (name.clone(), entry)).chain(listed);
    entries.filter_map(|(name, entry)| Some((name, node(entry)?))).collect()
}
