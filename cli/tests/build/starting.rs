//! What a user gets from a folder of files without saying anything about them.

use std::fs;

use serde_json::Value;

use crate::project::{FLAP, Project, column};

fn flap_without(key: &str) -> String {
    let mut model: Value = serde_json::from_str(FLAP).unwrap();
    let nodes = model["nodes"].as_array_mut().unwrap();
    nodes.iter_mut().for_each(|node| _ = node.as_object_mut().unwrap().remove(key));
    model.as_object_mut().unwrap().remove(key);
    model.to_string()
}

#[test]
fn init_sorts_a_folder_into_a_recipe_that_builds() {
    let project = Project::new("", &["art/props/flag.gltf"]);
    project.write("art/hero/hero.gltf", flap_without("animations"));
    project.write("art/hero/clips/wave.gltf", flap_without("mesh"));
    project.write("art/rock.gltf", flap_without("animations"));
    project.write("art/broken.glb", "not a model");
    for frame in 1..4 {
        project.write(&format!("art/sim/cloth_{frame}.obj"), format!("v 0 0 0\nv 1 0 0\nv 0 {frame} 0\nf 1 2 3\n"));
    }
    project.exits(0, "bake art/props/flag.gltf -o art/labs --layout labs3-unreal --name fast --fps 60 --columns 3");
    project.exits(0, "init art");
    let (recipe, assets) = (project.text("art/vatforge.yaml"), project.build("art", 0));
    let names = ["fast", "hero", "flag", "cloth"];
    assert_eq!(column(&assets, "path"), names.map(|name| format!("art/baked/{name}.vat.json")), "{recipe}");
    assert_eq!(assets[1]["clips"][0]["name"], "Flap");
    assert_eq!(project.json("art/baked/fast.vat.json")["fps"], 60);
    for part in ["props/*.gltf", r#"# "rock.gltf" is left out: it has no animation"#, r#"# "broken.glb" is left out"#] {
        assert!(recipe.contains(part) && !recipe.contains("fps"), "{recipe}");
    }
}

#[test]
fn a_rate_that_an_export_states_keeps_its_speed() {
    let project = Project::new("assets: [{source: labs, fps: 30}]", &["a.gltf"]);
    project.exits(0, "bake a.gltf -o labs --layout labs3-unreal --fps 60 --once Flap --columns 3");
    assert!(project.exits(0, "build").contains("the export states 60 fps"));
    assert_eq!(project.json("baked/labs.vat.json")["clips"][0]["duration"], 1);
}

#[test]
fn an_animated_model_is_no_export_whatever_lies_beside_it() {
    let project = Project::new("", &["hero_mesh.gltf"]);
    project.write("hero_pos.png", "a position map");
    project.exits(0, "bake hero_mesh.gltf -o out");
    assert_eq!(project.json("out/hero_mesh.vat.json")["clips"][0]["name"], "Flap");
}

#[test]
fn an_empty_clip_name_gives_way_to_the_files_unless_it_is_asked_for() {
    for old in ["mixamo.com", "Armature|mixamo.com|Layer0", "Take_001"] {
        let project = Project::new("", &[]);
        project.write("Samba.gltf", FLAP.replace("\"Flap\"", &format!("\"{old}\"")));
        let cases =
            [("--clip", old, old), ("--loop", old, old), ("--clip", "*", "Samba"), ("--clip", "Samba", "Samba")];
        for (flag, pattern, name) in cases {
            project.exits(0, &format!("bake Samba.gltf -o out {flag} {pattern}"));
            assert_eq!(project.json("out/Samba.vat.json")["clips"][0]["name"], name);
            project.exits(0, "check out --source Samba.gltf");
        }
        // The last release gave a package the old name without being asked.
        project.exits(0, "bake Samba.gltf -o out");
        let manifest = project.path("out/Samba.vat.json");
        let renamed =
            project.text("out/Samba.vat.json").replace(r#""name": "Samba","#, &format!(r#""name": "{old}","#));
        fs::write(manifest, renamed).unwrap();
        assert!(project.exits(0, "check out --source Samba.gltf").contains(old));
    }
}
