//! Writes `testdata/scout.glb` again: `cargo run -p vatforge-testdata`.

use vatforge_testdata::scout;

fn main() -> std::io::Result<()> {
    let bytes = scout::glb();
    std::fs::write(scout::PATH, &bytes)?;
    println!("wrote {} ({} bytes)", scout::PATH, bytes.len());
    Ok(())
}
