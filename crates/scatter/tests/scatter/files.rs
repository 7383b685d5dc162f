use std::fs;

use glam::DVec3;
use serde_json::json;
use vatforge_scatter::{Field, Outputs, color_of};

use crate::site::{Site, whole};

#[test]
fn a_cell_holds_its_own_instances_and_bounds_their_animation() {
    let site = Site::new();
    site.paint("h.png", 9, |x, y| (x * y * 3) as u8);
    let top = "area: {size: [50, 30]}\ncell: 20\nheight: {map: h.png, range: [0, 30]}";
    let field = site.scatter(top, &["density: 0.5, scale: [1, 3], align: 1", "density: 0.2, spacing: 1"]);
    assert_eq!(field.cells().len(), 3 * 2);
    for cell in field.cells() {
        let (mut low, mut high) = (DVec3::MAX, DVec3::MIN);
        for one in field.in_cell(cell) {
            let found = [(one.at.x + 25.0) / 20.0, (one.at.z + 15.0) / 20.0].map(|index| index as usize);
            assert_eq!(found, [whole(&cell["column"]), whole(&cell["row"])]);
            for k in 0..8 {
                let corner = DVec3::new([-0.2, 0.2][k % 2], [0.0, 2.0][k / 2 % 2], [-0.1, 0.5][k / 4]);
                let corner = one.at + one.rotation * corner * one.scale;
                (low, high) = (low.min(corner), high.max(corner));
            }
        }
        let side = |name: &str| DVec3::from([0, 1, 2].map(|axis| cell["bounds"][name][axis].as_f64().unwrap()));
        for gap in [low - side("min"), side("max") - high] {
            assert!(gap.min_element() >= 0.0 && gap.max_element() < 0.003, "{gap}");
        }
    }
}

#[test]
fn a_variant_names_its_package_by_a_uri_from_the_glb() {
    let site = Site::new();
    fs::rename(site.path("fan.vat.json"), site.path("fän #1.vat.json")).unwrap();
    let plan = site
        .read("area: {size: 10}\nvariants:\n  - package: '.\\fän #1.vat.json'\n    density: 1\n    scale: [1, 2.5]")
        .unwrap();
    let expected = json!([{"name": "fän #1", "package": "../f%C3%A4n%20%231.vat.json", "count": 100, "maxScale": 2.5}]);
    assert_eq!(site.write(&plan, 1).json["extras"]["vatforgeScatter"]["variants"], expected);
}

#[test]
fn an_instance_takes_under_48_bytes_with_all_overhead() {
    let field = Site::new().scatter("area: {size: 400}", &["density: 0.3, scale: [1, 2]", "density: 0.2"]);
    assert!(field.bytes.len() < 48 * field.all().len());
}

#[test]
fn the_table_and_the_map_show_the_same_instance() {
    let site = Site::new();
    let variant =
        r#"name: '@a', density: 0.25, spacing: 1, jitter: 0, yaw: 0, phase: 1, speed: 1.5, clips: ['=1+"é",2']"#;
    site.paint("w.png", 2, |x, y| if (x, y) == (1, 0) { 255 } else { 0 });
    let plan = site.plan("area: {size: 4}", &[&format!("{variant}, weights: w.png")]);
    let [glb, csv, map] = ["a.glb", "b/a.csv", "a.png"].map(|name| site.path(name));
    Field::scatter(&plan, 1).write(Outputs { glb: &glb, csv: Some(&csv), map: Some(&map), force: false }).unwrap();
    let table = fs::read_to_string(csv).unwrap();
    let expected = r#"cell_0_0_0_0,"'@a",0,0,1,0,-1,0,0,0,1,1,"'=1+""é"",2",2,2,1.5"#;
    assert_eq!(table.lines().skip(1).collect::<Vec<_>>(), [expected]);

    let mut pixels = vec![[0; 3]; 1200 * 1200];
    let decoder = png::Decoder::new(std::io::Cursor::new(fs::read(map).unwrap()));
    decoder.read_info().unwrap().next_frame(pixels.as_flattened_mut()).unwrap();
    let is_marked = |(x, y): (usize, usize)| pixels[y * 1200 + x] == color_of(0);
    assert_eq!([(900, 300), (300, 300), (900, 900)].map(is_marked), [true, false, false]);
}

#[test]
fn a_refused_output_leaves_no_file_and_no_input_changed() {
    let site = Site::new();
    site.paint("w.png", 1, |_, _| 255);
    let plan = site.plan("area: {size: 4}", &["density: 1, weights: w.png"]);
    for (map, cause) in
        [("w.png", "overwrite this input"), ("mesh.glb", "overwrite this input"), ("x/../a.glb", "two outputs")]
    {
        let outputs = Outputs { glb: &site.path("a.glb"), csv: None, map: Some(&site.path(map)), force: true };
        assert!(Field::scatter(&plan, 1).write(outputs).unwrap_err().cause.contains(cause));
        assert_eq!(fs::read_dir(site.path("")).unwrap().count(), 4);
    }
}
