//! Writes the committed models again: `cargo run -p vatforge-testdata`.

fn main() -> std::io::Result<()> {
    for (path, bytes) in vatforge_testdata::scout::committed_files() {
        std::fs::write(&path, &bytes)?;
        println!("wrote {path} ({} bytes)", bytes.len());
    }
    Ok(())
}
