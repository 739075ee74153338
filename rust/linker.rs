//! The Python face of `link`.

use std::collections::HashMap;
use std::panic::resume_unwind;
use std::thread;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::link::{self, Encoded, Project};

#[pyclass(module = "graphlin._native")]
pub struct PythonLinker(Project);

#[pymethods]
impl PythonLinker {
    #[new]
    fn new(project_name: String, dialect_json: &[u8]) -> PyResult<Self> {
        let dialect = serde_json::from_slice(dialect_json).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Self(Project::new(project_name, dialect)))
    }

    /// Takes in the changes and links the paths, on a thread of its own, while this one runs `meanwhile`.
    fn link(
        &mut self,
        changes: Vec<(String, Option<PyBackedBytes>, bool)>,
        paths: Vec<String>,
        meanwhile: Bound<PyAny>,
    ) -> PyResult<HashMap<String, [Vec<u8>; 3]>> {
        let project = &mut self.0;
        let work = move || {
            for (path, facts, is_test) in changes {
                project.replace(path, facts.map(|facts| Encoded { facts: Box::new(facts), is_test }));
            }
            link::link(project, paths)
        };
        let reports = thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(link::STACK_BYTES).spawn_scoped(scope, work)?;
            let done = meanwhile.call0();
            let reports = meanwhile.py().detach(|| worker.join()).unwrap_or_else(|panic| resume_unwind(panic));
            done.map(|_| reports)
        })?;
        Ok(reports.into_iter().map(|(path, report)| (path, report.map(Vec::from))).collect())
    }
}
