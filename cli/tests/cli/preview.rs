use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;
use vatforge_testdata::rig::Rig;

use crate::vatforge;

fn baked() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plate.glb"), Rig::sliding().to_glb()).unwrap();
    assert_eq!(vatforge(folder.path(), "bake plate.glb -o out").status, 0);
    folder
}

fn payload(page: &Path) -> Value {
    let html = fs::read_to_string(page).unwrap();
    serde_json::from_str(html.split_once(r#"id="payload">"#).unwrap().1.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn a_source_adds_an_error_for_every_frame_and_every_gap() {
    let folder = baked();
    assert_eq!(vatforge(folder.path(), "preview out/plate.vat.json -o plain.html").status, 0);
    assert_eq!(payload(&folder.path().join("plain.html"))["errors"], Value::Null);
    assert_eq!(vatforge(folder.path(), "preview out/plate.vat.json -o full.html --source plate.glb").status, 0);
    let full = payload(&folder.path().join("full.html"));
    let [on, between] = ["onFrames", "betweenFrames"].map(|key| full["errors"][0][key]["worst"].as_array().unwrap());
    assert_eq!((on.len(), between.len()), (31, 30));
    let peak = on.iter().filter_map(Value::as_f64).fold(0.0, f64::max);
    assert!((peak - full["report"]["metrics"]["maxError"].as_f64().unwrap()).abs() < 1e-8);
}

#[test]
fn the_page_does_not_depend_on_folder_or_threads() {
    let pages = [1, 3].map(|threads| {
        let folder = baked();
        let line = format!("preview out/plate.vat.json -o page.html --source plate.glb --threads {threads}");
        let package = folder.path().join("out/plate.vat.json").display().to_string();
        vatforge(folder.path(), &if threads == 1 { line } else { line.replace("out/plate.vat.json", &package) });
        fs::read(folder.path().join("page.html")).unwrap()
    });
    assert!(pages[0] == pages[1]);
}

#[test]
fn a_name_cannot_end_the_element_that_holds_it() {
    let (folder, name) = (baked(), "</script><!--<b>&amp;");
    let path = folder.path().join("out/plate.vat.json");
    let mut manifest: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    manifest["clips"][0]["name"] = name.into();
    fs::write(&path, manifest.to_string()).unwrap();
    vatforge(folder.path(), "preview out/plate.vat.json -o page.html");
    assert_eq!(payload(&folder.path().join("page.html"))["manifest"]["clips"][0]["name"], name);
}

#[test]
fn a_lost_texture_is_a_finding_and_the_page_is_still_written() {
    let folder = baked();
    fs::remove_file(folder.path().join("out/plate_pos.exr")).unwrap();
    assert_eq!(vatforge(folder.path(), "preview out/plate.vat.json -o page.html").status, 1);
    assert_eq!(payload(&folder.path().join("page.html"))["report"]["findings"][0]["severity"], "error");
}

#[test]
fn nothing_is_replaced_by_mistake() {
    let folder = baked();
    let run = vatforge(folder.path(), "preview out/plate.vat.json -o plate.glb");
    assert!(run.status == 2 && run.stderr.contains("end the name with .html"), "{}", run.stderr);
    assert_eq!(fs::read(folder.path().join("plate.glb")).unwrap(), Rig::sliding().to_glb());
    assert_eq!(vatforge(folder.path(), "preview out/plate.vat.json -o page.html --report html=page.html").status, 2);
    assert_eq!(payload(&folder.path().join("page.html"))["name"], "plate");
}

#[test]
fn an_export_has_the_findings_and_errors_of_its_check() {
    let folder = baked();
    assert_eq!(vatforge(folder.path(), "bake plate.glb -o export --layout openvat").status, 0);
    for source in ["", " --source plate.glb"] {
        let checked = vatforge(folder.path(), &format!("check export --report json{source}")).stdout;
        let previewed = vatforge(folder.path(), &format!("preview export -o page.html --report json{source}"));
        assert_eq!(previewed.stdout, checked, "{}", previewed.stderr);
        assert_eq!(payload(&folder.path().join("page.html"))["errors"].is_array(), !source.is_empty());
    }
}
