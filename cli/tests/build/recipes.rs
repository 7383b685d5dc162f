//! What a recipe means, and what a wrong one is told.

use serde_json::json;

use crate::project::{Project, column};

const RECIPE: &str = "\
output: out/é
defaults: {fps: 10, max-error: 1mm}
assets:
  - source: cast/*.gltf
  - source: héros.gltf
    name: far
    fps: 4
    clips: [{name: Flap, loop: true}, {name: Flap, as: Half, start: 0.25, end: 0.75}]
";
const MODELS: [&str; 3] = ["cast/b.gltf", "cast/a.gltf", "héros.gltf"];

#[test]
fn an_asset_overrides_the_defaults_and_paths_start_from_the_recipe() {
    let project = Project::new("", &MODELS.map(|model| format!("game/{model}")).each_ref().map(String::as_str));
    project.write("game/vatforge.yml", RECIPE);
    let paths = column(&project.build("game", 0), "path");
    assert_eq!(paths, ["a", "b", "far"].map(|name| format!("game/out/é/{name}.vat.json")));
    assert_eq!(project.json(&paths[0])["frameCount"], 11);
    let far = project.json(&paths[2]);
    let clip = |at: usize| json!(["name", "frameCount", "duration", "loop"].map(|field| &far["clips"][at][field]));
    assert_eq!([clip(0), clip(1)], [json!(["Flap", 5, 1, true]), json!(["Half", 3, 0.5, false])]);
    assert_eq!(far["settings"]["error-limit"], 0.001);
}

#[test]
fn keys_write_the_same_files_as_flags() {
    let keys = "clip: 0, fps: 12, position-format: png16, tangents: on, power-of-two: yes, once: F*, scale: 2";
    let flags = "--clip 0 --fps 12 --position-format png16 --tangents on --power-of-two --once F* --scale 2";
    let project = Project::new(format!("assets: [{{source: a.gltf, {keys}}}]"), &["a.gltf"]);
    project.build("", 0);
    assert_eq!(project.run(&format!("bake a.gltf -o by-hand {flags}")).code, 0);
    let mut built = project.files("baked");
    built.remove(".vatforge/a.json").unwrap();
    assert!(built == project.files("by-hand"));
}

#[test]
fn every_flag_of_bake_is_a_key_or_a_flag_of_build() {
    let project = Project::new("", &["a.gltf"]);
    let flags_of = |command: &str| -> Vec<String> {
        let help = project.run(&format!("{command} -h")).out;
        let flag = |line: &str| Some(line.get(6..)?.strip_prefix("--")?.split([' ', '[']).next()?.to_owned());
        help.lines().filter_map(flag).collect()
    };
    let (bake, build) = (flags_of("bake"), flags_of("build"));
    assert!(bake.len() > 20, "{bake:?}");
    for flag in bake.iter().filter(|flag| !build.contains(flag)) {
        project.write("vatforge.yaml", format!("assets:\n  - source: a.gltf\n    {flag}:\n"));
        let run = project.run("build");
        assert_eq!(run.code, 0, "{flag}: {}", run.err);
    }
}

#[test]
fn a_recipe_means_the_same_however_it_was_saved() {
    let built = |recipe: &[u8]| {
        let project = Project::new(recipe, &MODELS);
        (project.build("", 0), project.files("out"))
    };
    let clean = built(RECIPE.as_bytes());
    let windows = RECIPE.replace('\n', "\r\n").replace('/', "\\");
    let quoted = RECIPE.replace("10", "'10'").replace("0.25", "\"0.25\"").replace("true", "\"True\"");
    let utf16 = format!("\u{FEFF}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [format!("\u{FEFF}{RECIPE}").into_bytes(), windows.into_bytes(), quoted.into_bytes(), utf16] {
        assert!(built(&saved) == clean, "{}", String::from_utf8_lossy(&saved));
    }
}

#[test]
fn an_accent_finds_its_file_whether_or_not_it_is_a_character_of_its_own() {
    for (typed, saved) in [("é", "e\u{301}"), ("e\u{301}", "é")] {
        let recipe =
            format!("assets: [{{source: {typed}/{typed}.gltf, name: a}}, {{source: {typed}/{typed}.*, name: b}}]");
        assert_eq!(Project::new(recipe, &[&format!("{saved}/{saved}.gltf")]).states("", 0), "built built");
    }
}

#[test]
fn a_mistake_gets_its_line_and_remedy_and_nothing_is_built() {
    for (from, to, expected) in [
        (
            "max-error",
            "max_eror",
            r#"line 2, defaults.max_eror: "max_eror" is not a key here; did you mean "max-error"?"#,
        ),
        ("assets", "asets", r#"line 3, asets: "asets" is not a key here; did you mean "assets"?"#),
        ("start", "strat", r#"line 8, assets[1].clips[1].strat: "strat" is not a key here; did you mean "start"?"#),
        ("fps: 4", "fps: 4,5", r#"line 7, assets[1].fps: "4,5" is not a frame rate"#),
        ("fps: 4", "scale: 4,5", r#"line 7, assets[1].scale: found "4,5"; write a number"#),
        ("fps: 4", "fps: -4", "line 7, assets[1].fps: `fps` -4 is out of range"),
        ("1mm", "1", r#"line 2, defaults.max-error: "1" is not a length"#),
        ("    fps: 4", "\tfps: 4", "line 7: the line is indented with a tab"),
        (
            "fps: 4",
            "normals: paked",
            r#"line 7, assets[1].normals: "paked" is not a choice here; did you mean "packed"?"#,
        ),
        ("fps: 4", "name: near", r#"line 7, assets[1]: the key "name" is given twice"#),
        ("output:", "fps:", r#"line 1, fps: "fps" is not a key here; indent it"#),
        ("cast/*", "cats/*", r#"line 4, assets[0].source: "cats/*.gltf" matches no file"#),
        ("name: far", "name: A", "a.gltf (line 4) and héros.gltf would both be written as"),
        ("name: far", "name: ../far", r#"line 6, assets[1].name: `name` "../far" is not a plain file name"#),
        ("source: héros.gltf", "scale: 1", r#"line 5, assets[1]: the key "source" is missing"#),
    ] {
        let project = Project::new(RECIPE.replace(from, to), &MODELS);
        let run = project.run("build");
        assert!(run.code == 2 && run.err.contains(expected), "{to}: {}", run.err);
        assert!(!project.path("out").exists());
    }
}

#[test]
fn patterns_skip_exceptions_hidden_files_and_baked_meshes() {
    let recipe = "output: art/baked\nassets: [{source: 'art/**/*.gl*', except: ['*_old.*', art/wip/**]}]";
    let models = ["art/a.gltf", "art/x/y/B.GLTF", "art/x/a_old.gltf", "art/wip/c.gltf", "art/._a.gltf"];
    let project = Project::new(recipe, &models);
    for _ in 0..2 {
        assert_eq!(column(&project.build("", 0), "path"), ["art/baked/a.vat.json", "art/baked/B.vat.json"]);
    }
}

#[test]
fn anchors_are_merged_and_an_empty_key_undoes_a_default() {
    let recipe = "\
x-far: &far {fps: 2}
defaults: {fps: 8}
assets: [a.gltf, {<<: *far, source: a.gltf, name: b}, {source: a.gltf, name: '007', fps: }]";
    let project = Project::new(recipe, &["a.gltf"]);
    project.build("", 0);
    assert_eq!(
        ["a", "b", "007"].map(|name| project.json(&format!("baked/{name}.vat.json"))["fps"].clone()),
        [8, 2, 30]
    );
}

#[test]
fn init_lists_the_models_and_never_replaces_a_recipe() {
    let project = Project::new("mine", &["new/a.gltf", "new/more #1/a.gltf", "new/node_modules/x.gltf"]);
    assert_eq!((project.run("init").code, project.text("vatforge.yaml").as_str()), (2, "mine"));
    assert_eq!(project.run("init new").code, 0);
    let paths = column(&project.build("new", 0), "path");
    assert_eq!(paths, ["new/baked/a.vat.json", "new/baked/more #1/gltf/a.vat.json"]);
}
