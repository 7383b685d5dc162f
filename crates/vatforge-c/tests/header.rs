use std::fs;

#[test]
fn the_header_is_what_the_source_generates() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap().write(&mut header);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write("include/vatforge.h", &header).unwrap();
    }
    assert!(fs::read("include/vatforge.h").unwrap() == header, "run UPDATE_DOCS=1 cargo test -p vatforge-c");
}
