use vatforge::{BakeOptions, ScatterOptions};

#[test]
fn a_baked_package_is_scattered_and_shortfalls_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    let (plan, output) = (folder.path().join("plan.yaml"), folder.path().join("field.glb"));
    let mut options = BakeOptions::default();
    options.clips.push("Walk".into());
    vatforge::bake(vatforge_testdata::scout::PATH, folder.path(), &options).unwrap();
    let text = "area: {size: [60, 10]}
variants:
  - {package: scout.vat.json, density: 2, spacing: 1, jitter: 0}
  - {package: scout.vat.json, density: 0, name: ghost}";
    std::fs::write(&plan, text).unwrap();

    let asset = vatforge::scatter(&plan, &output, &ScatterOptions::default()).unwrap();
    let placed = asset.scatter.unwrap();
    assert_eq!((placed.instances, placed.cells, placed.variants[0].asked), (600, 3, 1200));
    assert_eq!(asset.metrics.file_bytes, Some(output.metadata().unwrap().len()));
    let found: Vec<_> = asset.findings.iter().map(|finding| finding.rule.id()).collect();
    assert_eq!(found, ["crowded-out", "nothing-placed"]);
}
