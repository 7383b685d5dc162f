//! A sequence of Houdini's geometry is one source, however it is named.

use serde_json::json;

use crate::project::Project;

fn frame(height: u32) -> String {
    let points = json!(["size", 3, "values", ["tuples", [[0, height, 0], [1, 0, 0], [0, 0, 1]]]]);
    let fields = [
        ("pointcount", json!(3)),
        ("vertexcount", json!(3)),
        ("primitivecount", json!(1)),
        ("topology", json!(["pointref", ["indices", [0, 1, 2]]])),
        ("attributes", json!(["pointattributes", [[["type", "numeric", "name", "P"], points]]])),
        ("primitives", json!([[["type", "Poly"], ["vertex", [0, 1, 2]]]])),
    ];
    fields.into_iter().flat_map(|(key, value)| [json!(key), value]).collect::<serde_json::Value>().to_string()
}

fn with_frames(recipe: &str) -> Project {
    let project = Project::new(recipe, &[]);
    (8..11).for_each(|number| project.write(&format!("geo/flag.{number}.geo"), frame(number)));
    project
}

#[test]
fn a_frame_that_joins_or_changes_is_a_change() {
    for source in ["geo/flag.$F.geo", "geo/flag.9.geo", "geo/*.geo"] {
        let project = with_frames(&format!("assets: [{source}]"));
        assert_eq!(project.states("", 0), "built");
        for name in ["geo/flag.10.geo", "geo/flag.11.geo", "geo/flag.7.geo"] {
            assert_eq!(project.states("", 0), "unchanged");
            project.write(name, frame(1));
            assert_eq!(project.states("", 0), "built");
        }
        assert_eq!(project.json("baked/flag.vat.json")["frameCount"], 5);
    }
}

#[test]
fn any_frame_gives_the_same_package_and_checks_it() {
    let project = with_frames("");
    project.exits(0, "bake geo/flag.$F4.geo -o a");
    project.exits(0, "bake geo/flag.10.geo -o b");
    assert_eq!(project.files("a"), project.files("b"));
    for source in ["geo", "geo/flag.9.geo", "geo/flag.$F.geo"] {
        project.exits(0, &format!("check a b --source {source}"));
    }
    project.write("geo/flag.9.geo", frame(0));
    project.exits(1, "check a --source geo/flag.8.geo");
}

#[test]
fn a_sequence_is_baked_at_its_own_rate_unless_another_is_given() {
    let project = with_frames("");
    for (flags, frames) in [("--cache-fps 12", 3), ("--cache-fps 12 --fps 24", 5)] {
        project.exits(0, &format!("bake geo/flag.8.geo -o out --check {flags}"));
        assert_eq!(project.json("out/flag.vat.json")["frameCount"], frames);
    }
}

#[test]
fn init_lists_a_sequence_once() {
    let project = with_frames("");
    std::fs::remove_file(project.path("vatforge.yaml")).unwrap();
    project.exits(0, "init");
    assert_eq!(project.states("", 0), "built");
    assert_eq!(project.json("baked/flag.vat.json")["frameCount"], 3);
}
