//! What the cases share: the program, the models and a place to write.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Result;
use crate::measure::{Job, Measure, race, succeed};

/// The folder of the script that makes the characters, and of the baseline.
pub const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts");

pub struct Bench {
    /// The folder of public models, if one was named.
    pub corpus: Option<PathBuf>,
    program: PathBuf,
    folder: PathBuf,
    pub runs: usize,
}

impl Bench {
    /// Builds the program, unless `VATFORGE` names one.
    pub fn new(corpus: Option<&Path>, runs: usize) -> Result<Self> {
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
        Ok(Self { corpus, program, folder, runs })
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

    /// Makes `NAME.glb` for `crowd`, `hero` or `giant`. The script needs Python and numpy.
    pub fn character(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(&format!("{name}.glb"));
        if !path.exists() {
            let script = Path::new(SCRIPTS).join("make_character.py");
            succeed(self.command("python3", "-B").arg(script).arg(name).arg(&path))?;
        }
        Ok(path)
    }

    /// A job whose command writes into the folder `output`, which is emptied before each run.
    pub fn job(&self, command: Command, output: &str) -> Job {
        Job { command, output: Some(self.path(output)) }
    }

    pub fn race(&self, jobs: Vec<Job>) -> Result<Vec<Measure>> {
        race(jobs, self.runs)
    }
}
