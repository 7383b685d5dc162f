//! A run that is killed or runs out of disk. A limit on the size of files does either at an exact byte.

use std::collections::BTreeMap;
use std::process::{Command, Output};

use crate::project::Project;

const BAKE: &str = "bake a.gltf -o baked --compression none --fps 1000";
/// In the shell's blocks. The files of `BAKE` have from 1 to 30 kB.
const LIMITS: [u32; 6] = [0, 1, 2, 4, 8, 16];

fn limited(project: &Project, before: &str, blocks: u32, words: &str) -> Output {
    let script = format!("{before} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" {words}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_vatforge")]).current_dir(project.path("")).output().unwrap()
}

fn with_an_old_package() -> (Project, BTreeMap<String, Vec<u8>>) {
    let project = Project::new("assets: [a.gltf]", &["a.gltf"]);
    project.build("", 0);
    project.write("vatforge.yaml", "assets: [{source: a.gltf, compression: none, fps: 1000}]");
    let old = project.files("baked");
    (project, old)
}

#[test]
fn a_failed_write_leaves_the_old_package_and_nothing_else() {
    let (project, old) = with_an_old_package();
    for (blocks, words) in LIMITS.into_iter().flat_map(|blocks| [(blocks, BAKE), (blocks, "build")]) {
        let run = limited(&project, "trap '' XFSZ;", blocks, words);
        let message = String::from_utf8(run.stderr).unwrap();
        assert!(run.status.code() == Some(2) && message.contains("free space"), "{blocks}: {message}");
        assert!(project.files("baked") == old, "{blocks}");
    }
}

#[test]
fn a_mix_of_two_packages_is_refused_and_built_again() {
    let (project, old) = with_an_old_package();
    project.build("", 0);
    let new = project.files("baked");
    // As after a kill just before the manifest's rename.
    for name in ["a.vat.json", ".vatforge/a.json"] {
        project.write(&format!("baked/{name}"), &old[name]);
    }
    let check = project.run("check baked/a.vat.json");
    assert!(check.code == 1 && check.out.contains("error [stale]"), "{}", check.out);
    assert_eq!(project.states("", 0), "built");
    assert!(project.files("baked") == new);
}

#[test]
fn a_kill_leaves_the_old_package_and_the_next_run_clears_up() {
    let (project, old) = with_an_old_package();
    for (blocks, words) in LIMITS.into_iter().flat_map(|blocks| [(blocks, BAKE), (blocks, "build")]) {
        assert_eq!(limited(&project, "", blocks, words).status.code(), None, "{blocks}");
        let (litter, files): (BTreeMap<_, _>, _) =
            project.files("baked").into_iter().partition(|(name, _)| name.ends_with(".tmp"));
        assert!(files == old && !litter.is_empty(), "{blocks}");
    }
    assert_eq!(project.states("", 0), "built");
    assert!(project.files("baked").keys().eq(old.keys()));
}
