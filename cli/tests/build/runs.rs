//! Many assets at once: failures, shards and depfiles.

use crate::project::{FLAP, Project, column, rules};

const FIVE: [&str; 5] = ["a.gltf", "b.gltf", "c.gltf", "d.gltf", "e.gltf"];

#[test]
fn a_bad_asset_is_reported_and_the_rest_are_built() {
    let project = Project::new("assets: ['*.gltf', gone.glb, {source: a.gltf, name: z, clip: Run}]", &FIVE[..3]);
    project.write("b.gltf", "{");
    let assets = project.build("--fail-on never", 2);
    assert_eq!(column(&assets, "build"), ["built", "failed", "built", "failed", "failed"]);
    assert_eq!(rules(&assets[1]), ["build-failed"]);
    let run = project.run("build");
    assert!(run.err.starts_with("error: 3 assets failed, the first with b.gltf: "), "{}", run.err);
    assert!(run.out.contains("gone.glb: the file does not exist"), "{}", run.out);
    assert!(run.out.contains("\n5 assets, 2 unchanged, 3 failed, 3 errors"), "{}", run.out);
}

#[test]
fn no_output_replaces_an_input() {
    let project = Project::new("output: .\nassets: [a.gltf, a_mesh.glb]", &["a.gltf", "a_mesh.glb"]);
    assert_eq!(project.states("", 2), "failed built");
    for flags in ["--report json=vatforge.yaml", "--depfile vatforge.yaml", "--depfile a.gltf"] {
        assert!(project.run(&format!("build {flags}")).err.contains("would overwrite this input"), "{flags}");
    }
    assert_eq!([project.text("a.gltf"), project.text("a_mesh.glb")], [FLAP; 2]);
}

#[test]
fn shards_and_any_threads_or_memory_write_the_same_files() {
    let [whole, sharded] = [(); 2].map(|()| Project::new("assets: ['*.gltf']", &FIVE));
    whole.build("--threads 4", 0);
    let shard = |shard: &str| column(&sharded.build(&format!("--shard {shard} --memory 1B"), 0), "path");
    assert_eq!(shard("2/2"), ["baked/b.vat.json", "baked/d.vat.json"]);
    assert_eq!([shard("1/2").len(), shard("9/9").len()], [3, 0]);
    assert!(sharded.files("baked") == whole.files("baked"));
    for bad in ["0/2", "3/2", "1/0", "2"] {
        assert!(whole.run(&format!("build --shard {bad}")).err.contains("is not a shard"), "{bad}");
    }
}

#[test]
fn a_depfile_has_a_rule_for_each_package_or_one_for_a_stamp() {
    let project = Project::new("assets: [art/*.gltf]", &["art/a $#.gltf"]);
    let depfile = |flags: &str| {
        project.build(&format!("--depfile deps {flags}"), 0);
        project.text("deps").replace(" \\\n ", "")
    };
    let (model, package) = (r"art/a\ $$\#.gltf", r"baked/a\ $$\#.vat.json");
    assert_eq!(depfile(""), format!("{package}: {model} vatforge.yaml\n{model}:\nvatforge.yaml:\n"));
    assert!(depfile("--depfile-target done").starts_with(&format!("done: art {model} vatforge.yaml\n")));
}

#[test]
fn completions_know_the_commands_and_flags() {
    let project = Project::new("", &[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = project.run(&format!("completions {shell}")).out;
        assert!(script.contains("depfile") && script.contains("position-format"), "{shell}");
    }
}
