use std::fs;

use serde_json::Value;
use tempfile::TempDir;
use vatforge_testdata::rig::Rig;

use crate::vatforge;

fn folder_with(rig: &Rig) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plate.glb"), rig.to_glb()).unwrap();
    folder
}

#[test]
fn the_summary_and_the_json_report_agree() {
    let folder = folder_with(&Rig::sliding());
    let run = vatforge(folder.path(), "bake plate.glb -o out --report json=report.json");
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    for fact in ["31 in 1 clip", "plate_pos.exr, exr16, 3 x 31", "1.1 KiB on the GPU", "mm at worst"] {
        assert!(run.stdout.contains(fact), "{}", run.stdout);
    }
    let printed = vatforge(folder.path(), "bake plate.glb -o out --report json").stdout;
    assert_eq!(printed, fs::read_to_string(folder.path().join("report.json")).unwrap());
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["assets"][0]["metrics"]["gpuBytes"], 3 * 31 * 12);
}

#[test]
fn findings_set_the_status_and_the_package_is_still_written() {
    let folder = folder_with(&Rig::sliding());
    let status =
        |flags: &str| vatforge(folder.path(), &format!("bake plate.glb -o out --position-format png8 {flags}")).status;
    assert_eq!(status("--max-error 0.1mm"), 1);
    assert_eq!(vatforge(folder.path(), "sample out/plate.vat.json --clip Slide --time 0.5 -o pose.glb").status, 0);
    assert_eq!(
        [status("--fail-on error"), status("--fail-on warning"), status("--max-error 0.1mm --fail-on never")],
        [0, 1, 0]
    );
}

#[test]
fn bad_input_is_one_line_on_stderr_and_status_two() {
    let folder = folder_with(&Rig::sliding());
    let run = vatforge(folder.path(), "bake gone.glb -o out");
    assert_eq!((run.status, run.stdout.as_str(), run.stderr.lines().count()), (2, "", 1));
    assert!(run.stderr.contains("gone.glb: the file does not exist"), "{}", run.stderr);
    assert_eq!(vatforge(folder.path(), "bake plate.glb -o out --max-error 3").status, 2);
    assert!(!folder.path().join("out").exists());
}

#[test]
fn names_cannot_steer_the_terminal() {
    let mut rig = Rig::sliding();
    rig.newest("animations")["name"] = "\u{1b}[2Jwipe".into();
    let run = vatforge(folder_with(&rig).path(), "inspect plate.glb");
    assert!(run.stdout.contains("[2Jwipe") && !run.stdout.contains('\u{1b}'), "{}", run.stdout);
}

#[test]
fn each_depth_of_an_inspection_adds_to_the_one_before_and_says_nothing_twice() {
    let folder = folder_with(&Rig::sliding());
    let run = |flags: &str| vatforge(folder.path(), &format!("inspect plate.glb{flags}")).stdout;
    let counts = |text: &str| ["seconds", "on the GPU", "GPU size"].map(|words| text.matches(words).count());
    assert_eq!(counts(&run(" --depth clips")), [1, 0, 0]);
    assert_eq!(counts(&run(" --depth summary")), [1, 1, 0]);
    let printed = run(" --report text=whole.txt");
    assert_eq!(counts(&printed), [1, 1, 1]);
    assert_eq!(printed, std::fs::read_to_string(folder.path().join("whole.txt")).unwrap());
    let report: serde_json::Value = serde_json::from_str(&run(" --report json")).unwrap();
    assert!(report["assets"][0]["tradeOffs"][0]["gpuBytes"].is_u64());
}

#[test]
fn a_check_finds_packages_at_any_depth_and_passes_no_limit_unmeasured() {
    let folder = folder_with(&Rig::sliding());
    let run = |line: &str| vatforge(folder.path(), line);
    assert_eq!(run("bake plate.glb -o out").status + run("bake plate.glb -o out/deep --mode bone").status, 0);
    assert!(run("check out/plate.vat.json --max-error 1mm").stdout.contains("[no-source]"));
    let influences = folder.path().join("out/deep/plate_influences.png");
    let bytes = fs::read(&influences).unwrap();
    fs::write(influences, &bytes[..bytes.len() - 10]).unwrap();
    let checked = run("check out");
    assert!(checked.status == 1 && checked.stdout.contains("[texture]"), "{}", checked.stdout);
}
