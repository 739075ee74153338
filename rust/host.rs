//! Lends the Python walker the privacy filter, which stays in Python.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFrozenSet, PyString};

use crate::facts::Str;
use crate::python::{self, Excessive, Host};

struct Lent<'py> {
    storable_literal: Bound<'py, PyAny>,
    unmask_marks: Bound<'py, PyAny>,
    builtins: Bound<'py, PyFrozenSet>,
    /// The first exception, which is raised when the walk ends.
    failure: OnceCell<PyErr>,
}

impl Lent<'_> {
    fn ask<T: Default>(&self, question: impl FnOnce() -> PyResult<T>) -> T {
        question().map_err(|error| self.failure.set(error)).unwrap_or_default()
    }
}

impl Host for Lent<'_> {
    fn storable_literal<'a>(&self, text: Str<'a>) -> Option<Str<'a>> {
        self.ask(|| {
            let given = PyString::new(self.storable_literal.py(), &text);
            let kept = self.storable_literal.call1((&given,))?;
            Ok(if kept.is(&given) { Some(text) } else { kept.extract::<Option<String>>()?.map(Str::from) })
        })
    }

    fn unmask_marks(&self, masked: &[u8]) -> String {
        self.ask(|| {
            let marked = self.unmask_marks.call1((masked,))?;
            Ok(String::from_utf8_lossy(marked.cast::<PyBytes>()?.as_bytes()).into_owned())
        })
    }

    fn is_builtin(&self, name: &str) -> bool {
        self.ask(|| self.builtins.contains(name))
    }
}

#[pyfunction]
pub fn walk_python<'py>(
    source: &[u8],
    masked: &[u8],
    storable_literal: Bound<'py, PyAny>,
    unmask_marks: Bound<'py, PyAny>,
    builtins: Bound<'py, PyFrozenSet>,
) -> PyResult<Option<Vec<Vec<u8>>>> {
    let lent = Lent { storable_literal, unmask_marks, builtins, failure: OnceCell::new() };
    // A file on which the parser panics is declined like any other that it cannot take.
    let tables = catch_unwind(AssertUnwindSafe(|| python::walk(str::from_utf8(source).ok()?, masked, &lent)));
    let tables = tables.ok().flatten().transpose().map_err(|Excessive| PyOverflowError::new_err(()));
    lent.failure.into_inner().map_or(tables, Err)
}
