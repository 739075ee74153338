//! Finds the places that the secret filter's patterns are worth trying at.

use std::iter::successors;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Fixed words. Where several start at one place, the first that is listed is found.
#[pyclass(frozen, module = "graphlin._native")]
pub struct Words(AhoCorasick);

#[pymethods]
impl Words {
    #[new]
    fn new(words: Vec<Vec<u8>>) -> PyResult<Self> {
        let kind = Some(AhoCorasickKind::DFA);
        let built = AhoCorasick::builder().kind(kind).match_kind(MatchKind::LeftmostFirst).build(words);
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
    let belongs = byte_set(alphabet);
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

/// Each run of these bytes that stands between two quotes and holds one of `needed`, as its start and end.
#[pyfunction]
pub fn quoted_runs(text: &[u8], alphabet: &[u8], needed: &[u8]) -> Vec<(usize, usize)> {
    let (belongs, is_needed) = (byte_set(alphabet), byte_set(needed));
    let mut quotes = memchr::memchr3_iter(b'"', b'\'', b'`', text);
    let mut start = quotes.next().map_or(0, |quote| quote + 1);
    let between = quotes.map(|end| (std::mem::replace(&mut start, end + 1), end));
    let fits = |run: &[u8]| {
        run.iter().all(|&byte| belongs[usize::from(byte)]) && run.iter().any(|&byte| is_needed[usize::from(byte)])
    };
    between.filter(|&(start, end)| fits(&text[start..end])).collect()
}

fn byte_set(bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    bytes.iter().for_each(|&byte| set[usize::from(byte)] = true);
    set
}
