use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// Four vertices, and one clip of a second called Flap.
pub const FLAP: &str = include_str!("../../../testdata/flap.gltf");

/// A scratch folder that commands run in.
pub struct Project(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Project {
    /// Each of `models` is a copy of the flap.
    pub fn new(recipe: impl AsRef<[u8]>, models: &[&str]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("vatforge.yaml", recipe);
        models.iter().for_each(|model| project.write(model, FLAP));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vatforge"));
        command.args(words.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, words: &str) -> Run {
        let output = self.command(words).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: output.status.code().unwrap(), out, err }
    }

    /// All that a command printed, which must end with `code`.
    #[track_caller]
    pub fn exits(&self, code: i32, words: &str) -> String {
        let run = self.run(words);
        assert_eq!(run.code, code, "{words}\n{}{}", run.err, run.out);
        run.out + &run.err
    }

    /// The same files without their stamps, as after a clone, or as the last release left them.
    pub fn cloned(&self) -> Self {
        let copy = Self::new("", &[]);
        self.files("").iter().for_each(|(name, bytes)| copy.write(name, bytes));
        copy
    }

    /// The report's assets, from a build that must end with `code`.
    pub fn build(&self, flags: &str, code: i32) -> Vec<Value> {
        let run = self.run(&format!("build --report json {flags}"));
        assert_eq!(run.code, code, "{}{}", run.err, run.out);
        serde_json::from_str::<Value>(&run.out).unwrap()["assets"].as_array().unwrap().clone()
    }

    /// What a build did with each asset, separated by spaces.
    pub fn states(&self, flags: &str, code: i32) -> String {
        column(&self.build(flags, code), "build").join(" ")
    }

    /// Every file in and below a folder, hidden ones too.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        collect(&self.path(folder), "", &mut files);
        files
    }
}

fn collect(folder: &Path, prefix: &str, files: &mut BTreeMap<String, Vec<u8>>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().to_str().unwrap());
        if entry.path().is_dir() {
            collect(&entry.path(), &format!("{name}/"), files);
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
}

/// One text field of each item, with forward slashes on every system.
pub fn column(items: &[Value], field: &str) -> Vec<String> {
    items.iter().map(|item| item[field].as_str().unwrap().replace('\\', "/")).collect()
}

pub fn rules(asset: &Value) -> Vec<String> {
    column(asset["findings"].as_array().unwrap(), "rule")
}
