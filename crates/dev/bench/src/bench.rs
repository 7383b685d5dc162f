//! What the cases share: the program, the models and a place to write.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::Result;
use crate::measure::{Job, Measure, race, succeed};

/// The folder of the script that makes the characters, and of the baseline.
pub const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts");

const RAM_DISK: &str = "/dev/shm";

pub struct Bench {
    /// The folder of public models, if one was named.
    pub corpus: Option<PathBuf>,
    program: PathBuf,
    folder: PathBuf,
    /// The timed commands write here, so that a disk's noise can be kept out.
    outputs: TempDir,
    pub runs: usize,
}

impl Bench {
    /// Builds the program, unless `VATFORGE` names one.
    pub fn new(corpus: Option<&Path>, outputs: Option<&Path>, runs: usize) -> Result<Self> {
        let own = env::current_exe()?;
        let target = own.ancestors().nth(2).ok_or("run this with cargo")?;
        let program = match env::var_os("VATFORGE") {
            Some(path) => Path::new(&path).canonicalize()?,
            None => {
                succeed(Command::new(env!("CARGO")).args(["build", "--release", "-p", "vatforge-cli"]))?;
                target.join("release").join(format!("vatforge{}", env::consts::EXE_SUFFIX))
            }
        };
        let corpus = corpus.map(std::path::absolute).transpose()?;
        let folder = target.join("bench");
        fs::create_dir_all(&folder)?;
        let usual = if Path::new(RAM_DISK).is_dir() { Path::new(RAM_DISK) } else { &folder };
        let parent = std::path::absolute(outputs.unwrap_or(usual))?;
        let outputs = TempDir::with_prefix_in("vatforge-bench-", &parent)
            .map_err(|error| format!("cannot write in {}: {error}", parent.display()))?;
        Ok(Self { corpus, program, folder, outputs, runs })
    }

    pub fn describe_outputs(&self) -> String {
        let parent = self.outputs.path().parent().unwrap_or(self.outputs.path());
        format!("{}{}", parent.display(), if parent.starts_with(RAM_DISK) { ", a RAM disk" } else { "" })
    }

    /// A path in the folder that commands write to.
    pub fn output(&self, name: &str) -> PathBuf {
        self.outputs.path().join(name)
    }

    /// A path in the folder where every command runs.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split_whitespace()).current_dir(&self.folder);
        command
    }

    /// The line is split at spaces.
    pub fn vatforge(&self, line: &str) -> Command {
        self.command(&self.program, line)
    }

    /// Makes `NAME.glb` for one of the characters that the script knows. It needs Python and numpy.
    pub fn character(&self, name: &str) -> Result<PathBuf> {
        self.made_by("make_character.py", name, name)
    }

    /// Makes `NAME.glb` with a script whose last argument is the file to write.
    pub fn made_by(&self, script: &str, arguments: &str, name: &str) -> Result<PathBuf> {
        let path = self.path(&format!("{name}.glb"));
        if !path.exists() {
            let script = Path::new(SCRIPTS).join(script);
            succeed(self.command("python3", "-B").arg(script).args(arguments.split_whitespace()).arg(&path))?;
        }
        Ok(path)
    }

    /// A job whose command lacks only its last argument: the folder to write to, which is emptied after each run.
    pub fn job(&self, mut command: Command) -> Job {
        let output = self.output("out");
        command.arg(&output);
        Job { command, output: Some(output) }
    }

    pub fn race(&self, jobs: Vec<Job>) -> Result<Vec<Measure>> {
        race(jobs, self.runs)
    }
}
