//! What a bake came to, by its report. With `--check`, the errors are those found in the written files.

use serde_json::Value;

use crate::Result;
use crate::measure::Job;

pub struct Outcome {
    /// The mode and the format.
    way: String,
    frames: f64,
    pub gpu_bytes: f64,
    fetches: f64,
    on_frames: f64,
    pub in_play: f64,
    normal_degrees: f64,
}

impl Outcome {
    pub const HEADINGS: &str = "Mode | Frames | GPU memory | Fetches | On the frames | In play | Normals";

    /// Runs the bake, and removes what it wrote.
    pub fn of(Job { mut command, output }: Job) -> Result<Self> {
        let done = command.args(["--report", "json"]).output()?;
        if !done.status.success() {
            return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&done.stderr)).into());
        }
        output.map(std::fs::remove_dir_all).transpose()?;
        let asset = &serde_json::from_slice::<Value>(&done.stdout)?["assets"][0];
        let metric = |name: &str| asset["metrics"][name].as_f64().ok_or(format!("the report has no {name}"));
        let words = [&asset["mode"], &asset["textures"][0]["format"]].map(|word| word.as_str().unwrap_or_default());
        Ok(Self {
            way: if words[0] == "basis" { words[0].into() } else { words.join(" ") },
            frames: metric("frames")?,
            gpu_bytes: metric("gpuBytes")?,
            fetches: metric("fetchesPerVertex")?,
            on_frames: metric("maxError")?,
            in_play: metric("maxErrorBetweenFrames")?,
            normal_degrees: metric("maxNormalDegrees")?,
        })
    }

    pub fn memory(&self) -> String {
        format!("{:.2} MiB", self.gpu_bytes / f64::from(1 << 20))
    }

    pub fn cells(&self) -> String {
        let Self { way, frames, fetches, normal_degrees, .. } = self;
        let (memory, on_frames, in_play) = (self.memory(), self.on_frames * 1e3, self.in_play * 1e3);
        format!("{way} | {frames} | {memory} | {fetches} | {on_frames:.2} mm | {in_play:.2} mm | {normal_degrees:.2}°")
    }
}
