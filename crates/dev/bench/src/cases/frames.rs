//! The frame time of a crowd in Godot and in three.js: baked, and skinned by the engine itself.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};

use crate::bench::SCRIPTS;
use crate::measure::{print_head, succeed};
use crate::{Bench, Result};

const MODES: [&str; 2] = ["soft", "bone"];
const FORMATS: [&str; 2] = ["png11", "exr15"];
const COLUMNS: usize = 20;
const ROWS: usize = 10;

/// All but whether Godot's importer gives the source levels of detail.
const GODOT_PROJECT: &str = "config_version=5
[display]
window/size/viewport_width=64
window/size/viewport_height=64
[importer_defaults]
";

pub fn run(bench: &Bench) -> Result<()> {
    print_head(&format!("{} characters | Skinned | Soft | Bone | Soft / skinned | Bone / skinned", COLUMNS * ROWS));
    in_godot(bench, false, &["forward_plus", "gl_compatibility"])?;
    in_godot(bench, true, &["gl_compatibility"])?;
    let site = prepare(bench, "frames-web", "--target web")?;
    print_row(bench.command("node", "").arg(Path::new(SCRIPTS).join("frames_three.mjs")).arg(site), "")
}

fn in_godot(bench: &Bench, has_lods: bool, renderers: &[&str]) -> Result<()> {
    let godot = env::var_os("GODOT").unwrap_or_else(|| "godot".into());
    let (name, lods, note) =
        if has_lods { ("frames-godot-lods", "--lods 0.5,0.25,0.1", ", with LODs") } else { ("frames-godot", "", "") };
    // Godot's importer gives the source a shadow mesh too.
    let project = prepare(bench, name, &format!("--target godot --shadow-mesh {lods}"))?;
    let settings = format!("{GODOT_PROJECT}scene={}\n", json!({"meshes/generate_lods": has_lods}));
    fs::write(project.join("project.godot"), settings)?;
    fs::copy(Path::new(SCRIPTS).join("frames_godot.gd"), project.join("frames.gd"))?;
    succeed(&mut bench.command(&godot, &format!("--path {name} --headless --import")))?;
    for renderer in renderers {
        // A script that fails leaves Godot running, so it gets a limit of frames.
        let flags = "--disable-vsync --quit-after 5000 --script frames.gd";
        print_row(&mut bench.command(&godot, &format!("--path {name} --rendering-method {renderer} {flags}")), note)?;
    }
    Ok(())
}

/// Makes a folder with the source, its bakes and the plan of the scene.
fn prepare(bench: &Bench, name: &str, flags: &str) -> Result<PathBuf> {
    let (source, clips, spacing) = match &bench.corpus {
        Some(corpus) => (corpus.join("characters/kaykit_knight.glb"), ["Walking_A", "Running_A", "Idle"], 2.5),
        None => (vatforge_testdata::scout::PATH.into(), ["Walk", "Wave", "Idle"], 1.5),
    };
    let folder = bench.path(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    fs::write(folder.join("source.glb"), fs::read(source)?)?;
    for (mode, format) in MODES.into_iter().zip(FORMATS) {
        let flags = format!(
            "{flags} --mode {mode} --position-format {format} --fps 30 --fail-on never --clip {}",
            clips.join(" --clip ")
        );
        succeed(&mut bench.vatforge(&format!("bake {name}/source.glb -o {name}/{mode} {flags}")))?;
    }
    fs::write(folder.join("plan.json"), plan(&clips, spacing, bench.runs).to_string())?;
    Ok(folder)
}

/// A grid that is all in view, whose neighbours are in different clips and out of step.
fn plan(clips: &[&str], spacing: f64, rounds: usize) -> Value {
    let along = |cell: usize, cells: usize| (cell as f64 - (cells - 1) as f64 / 2.0) * spacing;
    let instance = |index: usize| {
        let place = [along(index % COLUMNS, COLUMNS), 0.0, along(index / COLUMNS, ROWS)];
        json!({"place": place, "clip": clips[index % clips.len()], "time": (index as f64 * 0.618).fract() * 0.7})
    };
    let reach = 0.6 * COLUMNS as f64 * spacing;
    json!({
        "packages": MODES, "rounds": rounds, "instances": (0..COLUMNS * ROWS).map(instance).collect::<Vec<_>>(),
        "width": 640, "height": 360, "fov": 40, "eye": [0.0, 0.9 * reach, 1.5 * reach], "reach": reach,
        "sun": [1, 2, 1.5], "shadowSize": 1024,
    })
}

/// The command prints a line of JSON with its `renderer`, and the `milliseconds` of each crowd's frames.
fn print_row(command: &mut Command, note: &str) -> Result<()> {
    let output = command.stderr(Stdio::inherit()).output().map_err(|error| format!("{command:?}: {error}"))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let line = text.lines().find(|line| line.starts_with('{')).ok_or_else(|| format!("{command:?} failed: {text}"))?;
    let result: Value = serde_json::from_str(line)?;
    let median = |crowd: &str| -> Result<f64> {
        let mut times: Vec<f64> = serde_json::from_value(result["milliseconds"][crowd].clone())?;
        times.sort_by(f64::total_cmp);
        Ok(times[times.len() / 2])
    };
    let (skinned, soft, bone) = (median("skinned")?, median("soft")?, median("bone")?);
    let renderer = result["renderer"].as_str().unwrap_or_default();
    let ratios = format!("{:.2} | {:.2}", soft / skinned, bone / skinned);
    println!("| {renderer}{note} | {skinned:.0} ms | {soft:.0} ms | {bone:.0} ms | {ratios} |");
    Ok(())
}
