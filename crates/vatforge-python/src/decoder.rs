use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::exception::exception;

type Matrix = [[f32; 4]; 4];

#[pyclass(frozen)]
pub struct Decoder(Mutex<vatforge::Decoder>);

impl Decoder {
    /// The lock is taken without the GIL, so that neither waits for the other.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut vatforge::Decoder) -> vatforge::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
            .map_err(|error| exception(py, error))
    }
}

fn packed<'py, T: Copy>(py: Python<'py>, rows: &[[T; 3]], bytes: fn(T) -> [u8; 4]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, &rows.as_flattened().iter().flat_map(|&value| bytes(value)).collect::<Vec<_>>())
}

#[pymethods]
impl Decoder {
    #[new]
    fn new(py: Python<'_>, package: PathBuf) -> PyResult<Self> {
        py.detach(|| vatforge::Decoder::open(package))
            .map(|open| Self(open.into()))
            .map_err(|error| exception(py, error))
    }

    fn clips(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |decoder| Ok(serde_json::json!(decoder.clips()).to_string()))
    }

    fn sockets(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |decoder| Ok(decoder.sockets()))
    }

    fn triangles<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        Ok(packed(py, &self.with(py, |decoder| Ok(decoder.triangles()))?, u32::to_ne_bytes))
    }

    fn parts(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |decoder| Ok(decoder.parts()))
    }

    fn triangles_with<'py>(&self, py: Python<'py>, parts: Vec<String>) -> PyResult<Bound<'py, PyByteArray>> {
        let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
        Ok(packed(py, &self.with(py, |decoder| decoder.triangles_with(&parts))?, u32::to_ne_bytes))
    }

    fn pose<'py>(&self, py: Python<'py>, clip: &str, time: f64) -> PyResult<[Bound<'py, PyByteArray>; 2]> {
        let pose = self.with(py, |decoder| decoder.pose(clip, time))?;
        Ok([pose.positions, pose.normals].map(|vectors| packed(py, &vectors, f32::to_ne_bytes)))
    }

    fn socket(&self, py: Python<'_>, name: &str, clip: &str, time: f64) -> PyResult<Matrix> {
        self.with(py, |decoder| decoder.socket(name, clip, time))
    }

    fn root_motion(&self, py: Python<'_>, clip: &str, time: f64) -> PyResult<Matrix> {
        self.with(py, |decoder| decoder.root_motion(clip, time))
    }
}
