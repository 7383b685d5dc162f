use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use vatforge_core::Staging;
use vatforge_package::Manifest;
use vatforge_package::texture::Format;
use vatforge_targets::{Target, write_files};

const AWKWARD_CLIP: &str = "Sit \"down\"\n[node]\\";

fn written(engine: Target, name: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let mut staging = Staging::new(folder.path(), &[]);
    write_files(engine, name, &Manifest::parse(include_bytes!("fox.vat.json")).unwrap(), &mut staging).unwrap();
    staging.commit().unwrap();
    folder
}

fn text(folder: &TempDir, file: &str) -> String {
    fs::read_to_string(folder.path().join(file)).unwrap()
}

fn file_names(folder: &Path) -> BTreeSet<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let names = |path: &Path| match path.is_dir() {
        true => file_names(path),
        false => [path.file_name().unwrap().to_string_lossy().into_owned()].into(),
    };
    paths.filter(|path| !path.ends_with("__pycache__")).flat_map(|path| names(&path)).collect()
}

#[test]
fn every_source_file_of_an_engine_is_written() {
    let is_template = |name: &str| name == "launcher.py" || name.ends_with(".import") || name.ends_with(".in");
    for (engine, folder) in
        [(Target::Unreal, "unreal"), (Target::Unity, "unity"), (Target::Godot, "godot"), (Target::Bevy, "bevy")]
    {
        let sources = file_names(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
        let written = file_names(written(engine, "Fox").path());
        let missing: Vec<_> =
            sources.difference(&written).filter(|name| !is_template(name) && *name != "ruff.toml").collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}

#[test]
fn the_description_names_the_decoders_inputs() {
    let description: Value = serde_json::from_str(&text(&written(Target::Unity, "Fox"), "Fox.vatplay")).unwrap();
    assert_eq!(description["defines"], json!(["VAT_SPLIT", "VAT_NORMALS"]));
    assert_eq!(
        description["textures"],
        json!([
            {"name": "vatClips", "file": "Fox_clips.exr", "storage": "float"},
            {"name": "vatPositions", "file": "Fox_pos_hi.png", "storage": "unorm8"},
            {"name": "vatPositionsLow", "file": "Fox_pos_lo.png", "storage": "unorm8"},
            {"name": "vatNormals", "file": "Fox_nrm.png", "storage": "unorm8"},
        ])
    );
    assert_eq!(
        description["clips"][1],
        json!({
            "name": AWKWARD_CLIP, "firstFrame": 4, "frameCount": 3, "interpolate": false, "jumps": [],
            "duration": 1.0, "loop": false, "speed": 0.0, "track": [], "events": [],
        })
    );
}

#[test]
fn names_stay_text_in_a_godot_scene() {
    let folder = written(Target::Godot, "50% 狐.v2] x='1'");
    let scene = text(&folder, "50% 狐.v2] x='1'.tscn");
    let nodes: Vec<_> = scene.lines().filter(|line| line.starts_with("[node")).collect();
    assert_eq!(nodes, [r#"[node name="50_ 狐_v2] x='1'" type="MultiMeshInstance3D"]"#]);
    let package: Value = serde_json::from_str(scene.split_once("\npackage = ").unwrap().1).unwrap();
    assert_eq!(package["clips"][1]["name"], AWKWARD_CLIP);
    assert!(text(&folder, "Fox_pos_lo.png.import").contains("compress/mode=0"));
}

#[test]
fn the_unreal_script_is_the_same_for_every_name() {
    let plain = text(&written(Target::Unreal, "Fox"), "Fox-unreal.py");
    assert_eq!(text(&written(Target::Unreal, "it's {x}"), "it's {x}-unreal.py"), plain);
}

#[test]
fn the_web_player_is_written_whole_and_without_its_development_tools() {
    let folder = written(Target::Web, "Fox");
    let mut sources = file_names(&Path::new(env!("CARGO_MANIFEST_DIR")).join("web/src"));
    sources.insert("decoder.js".into());
    assert_eq!(file_names(&folder.path().join("vatforge-web/src")), sources);
    let package: Value = serde_json::from_str(&text(&folder, "vatforge-web/package.json")).unwrap();
    assert_eq!(package["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(package["exports"]["./three"], "./src/three/index.js");
    assert_eq!((package.get("devDependencies"), package.get("scripts")), (None, None));
}

#[test]
fn a_name_stays_text_in_the_example_page() {
    let page = text(&written(Target::Web, "it's #1"), "it's #1_three.html");
    assert!(page.contains("loadVat('it%27s%20%231.vat.json')"));
}

#[test]
fn the_unity_importer_knows_the_guid_of_its_shader() {
    let folder = written(Target::Unity, "Fox");
    let meta = text(&folder, "vatforge-unity/Shaders/VatLit.shader.meta");
    let guid = meta.lines().find_map(|line| line.strip_prefix("guid: ")).unwrap();
    assert!(text(&folder, "vatforge-unity/Editor/VatImporter.cs").contains(guid));
}

#[test]
fn each_unity_texture_has_import_settings_with_a_guid_of_its_own() {
    let folder = written(Target::Unity, "Fox");
    let metas =
        ["Fox_clips.exr", "Fox_pos_hi.png", "Fox_pos_lo.png"].map(|file| text(&folder, &format!("{file}.meta")));
    let guids: BTreeSet<_> = metas.iter().filter_map(|meta| meta.lines().nth(1)?.strip_prefix("guid: ")).collect();
    assert_eq!(guids.len(), 3);
    assert!(guids.iter().all(|guid| guid.len() == 32 && guid.chars().all(|digit| digit.is_ascii_hexdigit())));
    assert!(metas[0].contains("textureFormat: 20\n") && metas[1].contains("textureFormat: 4\n"));
    assert!(!folder.path().join("Fox_mesh.glb.meta").exists());
}

#[test]
fn godot_and_the_web_never_get_a_16_bit_png() {
    for profile in [Target::Godot, Target::Web].map(Target::profile) {
        assert!(!profile.keeps(Format::Png16));
        assert!(profile.auto_formats.iter().all(|&format| profile.keeps(format)));
    }
}
