//! The JavaScript player as an npm package, and a page that uses it. The player reads the manifest itself.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use vatforge_core::{Result, Staging};

use crate::{GLSL_DECODER, WGSL_DECODER, embed, write_folder};

const FOLDER: &str = "vatforge-web";
const PACKAGE_JSON: &str = include_str!("../web/package.json");
const EXAMPLE: &str = include_str!("../web/example.html");
const FILES: &[(&str, &str)] = &embed!("web":
    "README.md", "src/babylon/asset.js", "src/babylon/batch.js", "src/babylon/crowd.js", "src/babylon/field.js",
    "src/babylon/index.js", "src/babylon/plugin.js", "src/babylon/props.js", "src/babylon/shader-code.js",
    "src/babylon/space.js", "src/babylon/vertices.js", "src/core/exr.js", "src/core/inflate.js", "src/core/manifest.js",
    "src/core/matrix.js", "src/core/meshopt.js", "src/core/parts.js", "src/core/playback.js", "src/core/png.js",
    "src/core/pose.js", "src/core/root-motion.js", "src/core/shader-inputs.js", "src/core/sockets.js",
    "src/core/time.js", "src/crowd/picking.js", "src/crowd/playable.js", "src/crowd/props.js", "src/crowd/roster.js",
    "src/crowd/sight.js", "src/crowd/tiers.js", "src/crowd/troupe.js", "src/fetch-package.js",
    "src/field/cell-loader.js", "src/field/cell.js", "src/field/file.js", "src/field/rings.js", "src/field/stream.js",
    "src/field/view.js", "src/shaders.js", "src/sharing.js", "src/three/api.js", "src/three/asset.js",
    "src/three/batch.js", "src/three/crowd.js", "src/three/drawing.js", "src/three/field.js", "src/three/index.js",
    "src/three/loaders.js", "src/three/nodes/index.js", "src/three/nodes/outfit.js", "src/three/nodes/part-mesh.js",
    "src/three/outfit.js", "src/three/part-mesh.js", "src/three/shader-patch.js", "src/three/skinned-pool.js",
    "src/three/wardrobe.js",
);
/// What is left cannot end a string or a script.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub(crate) fn write(name: &str, staging: &mut Staging) -> Result<()> {
    // `String` keeps the whole shader out of the inferred type.
    let export = |(name, code): (&str, &str)| format!("export const {name} = String({});\n", Value::from(code));
    let decoder = [("GLSL", GLSL_DECODER), ("WGSL", WGSL_DECODER)].map(export).concat();
    write_folder(staging, FOLDER, FILES)?;
    write_folder(staging, FOLDER, &[("package.json", &installable_package()), ("src/decoder.js", &decoder)])?;
    let page = EXAMPLE.replace("NAME.vat.json", &format!("{}.vat.json", utf8_percent_encode(name, ESCAPED)));
    staging.write(&format!("{name}_three.html"), page.as_bytes())
}

/// npm would install a linked folder's development tools, and this copy has no built declarations to point to.
fn installable_package() -> String {
    let mut package: Value = serde_json::from_str(PACKAGE_JSON).expect("our package.json is JSON");
    if let Some(fields) = package.as_object_mut() {
        fields.retain(|key, _| !["scripts", "devDependencies", "files"].contains(&key.as_str()));
    }
    for entry in package["exports"].as_object_mut().into_iter().flat_map(|exports| exports.values_mut()) {
        *entry = entry["default"].take();
    }
    // Sorted keys keep the bytes the same whichever map serde_json was built with.
    package.sort_all_objects();
    format!("{package:#}\n")
}
