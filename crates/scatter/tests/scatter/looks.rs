use std::fs;

use serde_json::{Value, json};
use vatforge_scatter::{Field, Outputs};

use crate::site::Site;

const AREA: &str = "area: {size: 60}\ncell: 20\nseed: 4";

/// The fan has the parts `cap`, `hat` and `flag`.
fn dressed_site() -> Site {
    let site = Site::new();
    let mut manifest: Value = serde_json::from_slice(&fs::read(site.path("fan.vat.json")).unwrap()).unwrap();
    manifest["parts"] = json!([{"name": "cap"}, {"name": "hat"}, {"name": "flag"}]);
    manifest["sections"] = (0..3).map(|part| json!({"firstPoint": part, "part": part, "tint": true})).collect();
    fs::write(site.path("fan.vat.json"), manifest.to_string()).unwrap();
    site
}

#[test]
fn an_instance_takes_one_of_each_group_by_its_share() {
    let scattered = dressed_site().scatter(AREA, &["density: 1, parts: [{'?a?': 1, none: 2}, {flag: 1, none: 9}]"]);
    let masks = scattered.attribute("_VAT_PARTS");
    let share = |mask: f64| masks.chunks(4).filter(|own| *own == [mask, 0.0, 0.0, 0.0]).count() as f64 / 3600.0;
    let wanted = [(0.0, 0.45), (1.0, 0.225), (2.0, 0.225), (3.0, 0.0), (4.0, 0.05), (5.0, 0.025), (6.0, 0.025)];
    for (mask, wanted) in wanted {
        assert!((share(mask) - wanted).abs() <= 0.07 * f64::sqrt(wanted), "{mask}: {}", share(mask));
    }
    let index = &scattered.json["extras"]["vatforgeScatter"];
    assert_eq!((&index["version"], &index["variants"][0]["parts"]), (&json!(2), &json!(["cap", "hat", "flag"])));
}

#[test]
fn parts_and_tints_change_neither_the_placements_nor_each_other() {
    let site = dressed_site();
    let run = |keys: &str| site.scatter(AREA, &[&format!("density: 0.11, scale: [1, 2]{keys}"), "density: 0.1"]);
    let plain = run("");
    let parts = run(", parts: [[cap, hat]]");
    let both = run(", parts: [[cap, hat]], tints: ['#ff8000', '#00f']");
    assert_eq!(plain.json["extras"]["vatforgeScatter"]["version"], 1);
    assert!(plain.all() == parts.all() && plain.all() == both.all());
    assert_eq!(parts.attribute("_VAT_PARTS"), both.attribute("_VAT_PARTS"));

    // By the sRGB curve, 128 of 255 is 0.2159.
    let tints: Vec<_> = both.attribute("_COLOR_0").iter().map(|value| (value * 1e4).round() as u32).collect();
    let count = |tint: [u32; 3]| tints.chunks(3).filter(|own| *own == tint).count() as u64;
    let (orange, blue) = (count([10_000, 2159, 0]), count([0, 0, 10_000]));
    assert!(orange + blue == both.tallies[0].placed && orange.abs_diff(blue) < 80, "{orange} and {blue}");
}

#[test]
fn the_table_names_the_parts_and_the_tint_for_any_threads() {
    let site = dressed_site();
    let plan = site.plan(AREA, &["density: 0.1, parts: [cap, flag], tints: '#F80'", "density: 0.1"]);
    let [one, many] = [1, 3].map(|threads| {
        let outputs = Outputs { glb: &site.path("f.glb"), csv: Some(&site.path("f.csv")), map: None, force: false };
        Field::scatter(&plan, threads).write(outputs).unwrap();
        fs::read_to_string(site.path("f.csv")).unwrap()
    });
    let mut endings: Vec<&str> =
        one.lines().map(|line| &line[line.rmatch_indices(',').nth(5).unwrap().0 + 1..]).collect();
    endings.sort_unstable();
    endings.dedup();
    let wanted =
        [r#""cap;flag",5,0,0,0,#ff8800"#, r#""cap;hat;flag",7,0,0,0,#ffffff"#, "Parts,MaskX,MaskY,MaskZ,MaskW,Tint"];
    assert!(one == many && endings == wanted, "{endings:?}");
}

#[test]
fn a_bad_choice_gets_its_line_and_cause() {
    let site = dressed_site();
    for (line, words) in [
        ("parts: [[cap, boots]]", r#"the package has no part "boots""#),
        ("parts: [{cap: 0}]", "nothing has a share"),
        ("parts: [{cap: -1}]", "-1.0 is out of range"),
        ("tints: [red]", r#""red" is not a colour"#),
        ("tints: []", "nothing has a share"),
    ] {
        let plan = format!("area: {{size: 9}}\nvariants:\n  - package: fan.vat.json\n    density: 1\n    {line}\n");
        let error = site.read(&plan).unwrap_err().to_string();
        assert!(error.contains("line 5") && error.contains(words), "{error}");
    }
}
