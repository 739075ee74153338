//! Finds the places that the secret filter's patterns are worth trying at.

use std::iter::successors;

use aho_corasick::{AhoCorasick, Input, MatchKind};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Fixed words, of which none starts another.
#[pyclass(frozen, module = "graphlin._native")]
pub struct Words(AhoCorasick);

#[pymethods]
impl Words {
    #[new]
    fn new(words: Vec<Vec<u8>>) -> PyResult<Self> {
        let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words);
        built.map(Self).map_err(|error| PyValueError::new_err(error.to_string()))
    }

    /// Each place where one starts, as which word it is and where.
    fn find(&self, text: &[u8]) -> Vec<(usize, usize)> {
        let from = |start| self.0.find(Input::new(text).range(start..));
        let found = successors(from(0), |last| from(last.start() + 1));
        found.map(|each| (each.pattern().as_usize(), each.start())).collect()
    }
}

/// Where each run of these bytes starts, if it is long enough.
#[pyfunction]
pub fn long_runs(text: &[u8], alphabet: &[u8], shortest: usize) -> Vec<usize> {
    let mut belongs = [false; 256];
    alphabet.iter().for_each(|&byte| belongs[usize::from(byte)] = true);
    let is_outside = |&byte: &u8| !belongs[usize::from(byte)];
    let (mut starts, mut start) = (Vec::new(), 0);
    // Looking from the far end of a window skips most of the text.
    while let Some(window) = text.get(start..start + shortest) {
        start += 1 + window.iter().rposition(is_outside).unwrap_or_else(|| {
            starts.push(start);
            text[start..].iter().position(is_outside).unwrap_or(text.len())
        });
    }
    starts
}
