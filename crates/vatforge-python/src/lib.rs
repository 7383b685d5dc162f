//! `vatforge._native`. The public Python API, in `python/vatforge`, hands it JSON and bytes.

mod decoder;
mod exception;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use vatforge::{Input, Mesh, Progress, Simulation, SimulationFrame, Spelling};
use vatforge_bridge::{Job, watched};

use crate::exception::exception;

/// A name, positions, triangles, normals and UVs, and each clip's name, rate and frames.
type Arrays = (String, PyBackedBytes, PyBackedBytes, PyBackedBytes, PyBackedBytes, Vec<(String, f64, PyBackedBytes)>);

/// The lists of one frame in the order of `Simulation.add_frame`, and its attributes.
type Frame = ([PyBackedBytes; 9], BTreeMap<String, PyBackedBytes>);

#[derive(FromPyObject)]
enum Source {
    Path(PathBuf),
    Arrays(Arrays),
    /// A name, a rate and frames.
    Simulation((String, f64, Vec<Frame>)),
}

impl From<Source> for Input {
    fn from(source: Source) -> Self {
        let (name, positions, triangles, normals, uvs, clips) = match source {
            Source::Path(path) => return path.into(),
            Source::Arrays(arrays) => arrays,
            Source::Simulation((name, fps, frames)) => {
                let mut simulation = Simulation::new(name, fps);
                simulation.frames = frames.iter().map(frame).collect();
                return simulation.into();
            }
        };
        let mut mesh = Mesh::new(name, rows(&positions, f32::from_ne_bytes), rows(&triangles, u32::from_ne_bytes));
        (mesh.normals, mesh.uvs) = (rows(&normals, f32::from_ne_bytes), rows(&uvs, f32::from_ne_bytes));
        for (name, fps, frames) in clips {
            mesh.add_clip(name, fps, rows(&frames, f32::from_ne_bytes));
        }
        mesh.into()
    }
}

fn frame(
    ([positions, triangles, normals, uvs, velocities, colors, ids, radii, orientations], named): &Frame,
) -> SimulationFrame {
    let numbers = |bytes: &[u8]| rows::<_, 1>(bytes, f32::from_ne_bytes).into_flattened();
    let mut frame = SimulationFrame::default();
    [frame.positions, frame.normals, frame.velocities] =
        [positions, normals, velocities].map(|bytes| rows(bytes, f32::from_ne_bytes));
    [frame.colors, frame.orientations] = [colors, orientations].map(|bytes| rows(bytes, f32::from_ne_bytes));
    frame.triangles = rows(triangles, u32::from_ne_bytes);
    frame.uvs = rows(uvs, f32::from_ne_bytes);
    frame.ids = ids.as_chunks().0.iter().map(|&id| i64::from_ne_bytes(id)).collect();
    frame.radii = numbers(radii);
    frame.attributes = named.iter().map(|(name, bytes)| (name.clone(), numbers(bytes))).collect();
    frame
}

fn rows<T, const N: usize>(bytes: &[u8], number: fn([u8; 4]) -> T) -> Vec<[T; N]> {
    bytes.as_chunks::<4>().0.as_chunks::<N>().0.iter().map(|row| row.map(number)).collect()
}

/// The asset as JSON, and the files of a bake to memory.
type Outcome<'py> = PyResult<(String, BTreeMap<String, Bound<'py, PyBytes>>)>;

/// Holds the GIL only to look for Ctrl-C and to call `progress`. An exception from either cancels the job.
fn run<'py>(py: Python<'py>, job: Job, options: &str, progress: Option<Py<PyAny>>) -> Outcome<'py> {
    let mut raised = None;
    let tell = |py: Python<'_>, step: Option<Progress>| {
        py.check_signals()?;
        let Some((progress, step)) = progress.as_ref().zip(step) else { return Ok(()) };
        progress.call1(py, (step.stage, step.done, step.total)).map(drop)
    };
    let result = py.detach(|| {
        let watch = |step| {
            raised = Python::attach(|py| tell(py, step)).err();
            if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        watched(|monitor| job.run(options, monitor, Spelling::Identifier), watch)
    });
    if let Some(error) = raised {
        return Err(error);
    }
    let done = result.map_err(|failure| exception(py, failure))?;
    let files = done.files.into_iter().map(|(name, bytes)| (name, PyBytes::new(py, &bytes))).collect();
    Ok((serde_json::json!(done.asset).to_string(), files))
}

#[pyfunction]
fn bake<'py>(
    py: Python<'py>,
    source: Source,
    output: Option<PathBuf>,
    options: &str,
    progress: Option<Py<PyAny>>,
) -> Outcome<'py> {
    let source = source.into();
    let job = match output {
        Some(output) => Job::Bake { source, output },
        None => Job::BakeToMemory { source },
    };
    run(py, job, options, progress)
}

#[pyfunction]
fn check<'py>(
    py: Python<'py>,
    package: PathBuf,
    sources: Vec<PathBuf>,
    options: &str,
    progress: Option<Py<PyAny>>,
) -> Outcome<'py> {
    run(py, Job::Check { package, sources }, options, progress)
}

#[pyfunction]
fn inspect<'py>(py: Python<'py>, path: PathBuf, options: &str, progress: Option<Py<PyAny>>) -> Outcome<'py> {
    run(py, Job::Inspect { path }, options, progress)
}

#[pyfunction]
fn command(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| vatforge_cli::run(words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{bake, check, command, decoder::Decoder, inspect};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
