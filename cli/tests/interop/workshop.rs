//! A folder with the model in it, in which the program runs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use glam::Vec3;
use serde_json::Value;

use crate::engine::{Corner, glb_corners};
use crate::model::{self, Clip, FPS};

pub struct Workshop(tempfile::TempDir);

impl Workshop {
    pub fn new() -> Self {
        let workshop = Self(tempfile::tempdir().unwrap());
        fs::write(workshop.path("sheet.glb"), model::glb()).unwrap();
        workshop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    pub fn exits(&self, status: i32, line: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vatforge"));
        let output = command.args(line.split_whitespace()).current_dir(&self.0).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}\n{text}");
        text
    }

    /// The one asset of a command's report.
    #[track_caller]
    pub fn report(&self, line: &str) -> Value {
        let report: Value =
            serde_json::from_str(&self.exits(0, &format!("{line} --report json --fail-on never"))).unwrap();
        report["assets"][0].clone()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// `what` is the package or export, with any flags.
    pub fn sample(&self, what: &str, time: f32) -> Vec<Corner> {
        self.exits(0, &format!("sample {what} --time {time} -o pose.glb"));
        glb_corners(&self.path("pose.glb"))
    }

    /// Checks the first, a middle and the last frame.
    #[track_caller]
    pub fn assert_plays(&self, what: &str, clip: Clip, metres: f32, degrees: f32) {
        for frame in [0, 3, clip.steps] {
            // Just short of the frame, so that a rounded time cannot wrap a loop.
            let time = (frame as f32 / FPS - 1e-6).max(0.0);
            for corner in self.sample(&format!("{what} --clip {}", clip.name), time) {
                let wanted = clip.vertex(corner.uv, frame);
                assert_near(corner.position, wanted.position, metres, what);
                assert_aligned(corner.normal, wanted.normal, degrees, what);
            }
        }
    }
}

#[track_caller]
pub fn assert_near(found: Vec3, wanted: Vec3, metres: f32, context: &str) {
    assert!(found.distance(wanted) <= metres, "{context}: {found} is not {wanted}");
}

#[track_caller]
pub fn assert_aligned(found: Vec3, wanted: Vec3, degrees: f32, context: &str) {
    assert!(found.angle_between(wanted).to_degrees() <= degrees, "{context}: {found} is not along {wanted}");
}

/// The warnings and errors, as `severity rule`.
pub fn faults(asset: &Value) -> Vec<String> {
    let findings = asset["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "note");
    findings.map(|finding| ["severity", "rule"].map(|key| finding[key].as_str().unwrap()).join(" ")).collect()
}
