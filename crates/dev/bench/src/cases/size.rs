//! Size and measured error by character and mode, and the time that the smallest bake takes beside the soft one.

use std::path::PathBuf;

use crate::measure::{Measure, print_head};
use crate::outcome::Outcome;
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
    print_head(&format!("Character | Flags | {}", Outcome::HEADINGS));
    for (name, source) in &characters {
        for flags in BAKES {
            let cells = Outcome::of(bake(source, &format!("{flags} --check --fail-on never")))?.cells();
            println!("| {name} | {} | {cells} |", if flags.is_empty() { "none".into() } else { format!("`{flags}`") });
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
