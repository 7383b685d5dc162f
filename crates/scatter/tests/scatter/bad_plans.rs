use crate::site::Site;

const PLAN: &str = "area: {size: [20, 20]}\ncell: 5\nvariants:\n  - package: fan.vat.json\n    density: 1\n";

#[test]
fn a_bad_plan_gets_its_line_and_cause() {
    let with = |line: &str| format!("{PLAN}    {line}\n");
    let cases = [
        (with("spaceing: 1"), "line 6, variants[0].spaceing", r#"did you mean "spacing"?"#),
        (with("spacing: -1"), "line 6, variants[0].spacing", "-1.0 is out of range"),
        (with("speed: [0,9, 1,1]"), "line 6, variants[0].speed", "found a list of 4; write a number, or two"),
        (with("speed: [1, fast]"), "line 6, variants[0].speed", r#"found "fast""#),
        (with("scale: [2, 1]"), "line 6, variants[0].scale", "put the lower number first"),
        (with("face: [1]"), "line 6, variants[0].face", "write a point as [x, z]"),
        (with("clips:\n      Idle: 1\n      cheer: 2"), "line 8, variants[0].clips.cheer", r#"did you mean "Cheer"?"#),
        (with("clips: {Idle: 0}"), "line 6, variants[0].clips", "no clip has a share"),
        (with("weights: gone.png"), "line 6, variants[0].weights", "gone.png: the file does not exist"),
        (with("weights: mesh.glb"), "line 6, variants[0].weights", "not a readable PNG"),
        (PLAN.replace("fan.vat.json", "mesh.glb"), "line 4, variants[0].package", "not a vatforge manifest"),
        (PLAN.replace("[20, 20]", "[20, 0]"), "line 1, area.size", "0.0 is out of range"),
        (PLAN.replace("cell: 5", "cell: 0.01"), "line 2, cell", "4000000 nodes, over the limit of 200000"),
        (PLAN.replace("ty: 1", "ty: 1e6"), "line 5, variants[0].density", "up to 400000000 instances"),
        ("area: {size: 9}\nvariants: []".to_owned(), "line 2, variants", "there are 0 variants"),
    ];
    let site = Site::new();
    for (plan, place, words) in cases {
        let error = site.read(&plan).unwrap_err();
        assert!(error.place.as_deref() == Some(place) && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn extreme_numbers_within_the_limits_are_scattered() {
    let site = Site::new();
    for (top, variant, count) in [
        ("area: {size: 9}", "density: 0", 0),
        ("area: {size: 9}", "density: 1e-320", 0),
        ("area: {size: 0.001}", "density: 1, jitter: 0", 0),
        ("area: {size: 100000}\ncell: 1000000", "density: 1e9, spacing: 25000, jitter: 0", 16),
    ] {
        assert_eq!(site.scatter(top, &[variant]).all().len(), count, "{variant}");
    }
}
