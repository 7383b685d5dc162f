//! Size and measured error by character and mode, and the time that the smallest bake takes beside the soft one.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::measure::{Measure, print_head};
use crate::{Bench, Result};

const CHARACTERS: [(&str, &str); 6] = [
    ("KayKit knight", "kaykit_knight.glb"),
    ("Quaternius library", "quaternius_library/AnimationLibrary_Godot_Standard.gltf"),
    ("Quaternius wolf", "quaternius_wolf.glb"),
    ("Lumberjack", "lumberjack.glb"),
    ("Kenney soldier", "kenney_soldier/character-soldier.glb"),
    ("Godot player", "godot_player.glb"),
];
const BAKES: [&str; 4] = ["", "--mode auto", "--mode auto --fps auto --max-error 1%", "--budget 512KiB"];

pub fn run(bench: &Bench) -> Result<()> {
    let characters: Vec<(&str, PathBuf)> = match &bench.corpus {
        Some(corpus) => CHARACTERS.map(|(name, file)| (name, corpus.join("characters").join(file))).into(),
        None => vec![("Scout", vatforge_testdata::scout::PATH.into())],
    };
    let bake = |source: &PathBuf, flags: &str| {
        let mut command = bench.vatforge(&format!("bake {flags}"));
        command.arg(source).arg("-o");
        bench.job(command)
    };
    print_head("Character | Flags | Mode | Frames | GPU memory | On the frames | In play | Normals");
    for (name, source) in &characters {
        for flags in BAKES {
            let cells = cells(&mut bake(source, &format!("{flags} --check --fail-on never --report json")).command)?;
            println!("| {name} | {} | {cells} |", if flags.is_empty() { "none".into() } else { format!("`{flags}`") });
            fs::remove_dir_all(bench.output("out"))?;
        }
    }
    let (name, source) = &characters[0];
    let measures = bench.race(BAKES.map(|flags| bake(source, flags)).into())?;
    println!();
    print_head(&format!("Bake | {} | Against soft", Measure::HEADINGS));
    for (flags, measure) in BAKES.iter().zip(&measures) {
        let label = if flags.is_empty() { name.to_string() } else { format!("{name}, `{flags}`") };
        println!("| {label} | {} | {:.2} |", measure.cells(), measure.seconds / measures[0].seconds);
    }
    Ok(())
}

/// The errors are those that `check` finds in the written files.
fn cells(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    let asset = &serde_json::from_slice::<Value>(&output.stdout)?["assets"][0];
    let metric = |name: &str| asset["metrics"][name].as_f64().ok_or(format!("the report has no {name}"));
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    Ok(format!(
        "{} {} | {} | {:.2} MiB | {:.2} mm | {:.1} mm | {:.2}°",
        word(&asset["mode"]),
        word(&asset["textures"][0]["format"]),
        metric("frames")?,
        metric("gpuBytes")? / f64::from(1 << 20),
        metric("maxError")? * 1e3,
        metric("maxErrorBetweenFrames")? * 1e3,
        metric("maxNormalDegrees")?
    ))
}
