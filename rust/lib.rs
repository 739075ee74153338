//! `graphlin._native`: the reducer, reads of its graph, and the loops that a profile of a large scan has moved here.
//! Only this file, `records.rs` and `words.rs` hold Python objects.

mod canonical;
mod graph;
mod reads;
mod records;
mod reducer;
mod schema;
mod snippets;
mod wire;
mod words;

use std::collections::BTreeSet;
use std::sync::{RwLock, RwLockReadGuard};

use pyo3::prelude::*;
use pyo3::sync::RwLockExt;

use crate::graph::Graph;
use crate::reducer::Refusal;
use crate::schema::Schema;

pyo3::import_exception!(graphlin.core.graph.refusal, PatchRefused);

/// Getting the GIL back can take a whole switch interval, far longer than a patch below this size does.
const LONG_PATCH_BYTES: usize = 64 * 1024;

const POISONED: &str = "an earlier change to the graph panicked";

impl From<Refusal> for PyErr {
    fn from(refusal: Refusal) -> Self {
        PatchRefused::new_err((refusal.reason, refusal.subject))
    }
}

#[pyclass(frozen, module = "graphlin._native")]
struct Reducer(RwLock<Graph>);

impl Reducer {
    /// For reads that cost the size of their answer. Lets go of the GIL only to wait for a writer.
    fn peek(&self, py: Python) -> RwLockReadGuard<'_, Graph> {
        self.0.read_py_attached(py).expect(POISONED)
    }

    /// For reads that cost the size of the graph.
    fn sweep<T: Send>(&self, py: Python, read: impl FnOnce(&Graph) -> T + Send) -> T {
        py.detach(|| read(&self.0.read().expect(POISONED)))
    }
}

#[pymethods]
impl Reducer {
    #[new]
    #[pyo3(signature = (schema, snapshot_json=None))]
    fn new(py: Python, schema: Schema, snapshot_json: Option<&[u8]>) -> PyResult<Self> {
        let mut graph = Graph::new(schema);
        if let Some(json) = snapshot_json {
            py.detach(|| graph.load(json))?;
        }
        Ok(Self(RwLock::new(graph)))
    }

    fn copy(&self, py: Python) -> Self {
        Self(RwLock::new(self.sweep(py, Graph::clone)))
    }

    fn differences(&self, py: Python, other: &Self) -> Vec<String> {
        if std::ptr::eq(self, other) {
            return Vec::new(); // Taking one lock twice could wait for ever behind a writer.
        }
        self.sweep(py, |mine| {
            let theirs = other.0.read().expect(POISONED);
            let ids: BTreeSet<_> = mine.unlike(&theirs).chain(theirs.unlike(mine)).collect();
            ids.into_iter().map(String::from).collect()
        })
    }

    fn apply(&self, py: Python, patch_json: &[u8]) -> Result<(), Refusal> {
        if patch_json.len() < LONG_PATCH_BYTES {
            self.0.write_py_attached(py).expect(POISONED).apply(patch_json)
        } else {
            py.detach(|| self.0.write().expect(POISONED).apply(patch_json))
        }
    }

    fn revision(&self, py: Python) -> i64 {
        self.peek(py).revision
    }

    fn node_count(&self, py: Python) -> usize {
        self.peek(py).nodes.len()
    }

    fn edge_count(&self, py: Python) -> usize {
        self.peek(py).edges.len()
    }

    fn ids(&self, py: Python) -> Vec<String> {
        let graph = self.peek(py);
        let nodes = graph.nodes.iter().map(|(_, node)| &node.id);
        nodes.chain(graph.edges.iter().map(|(_, edge)| &edge.id)).map(ToString::to_string).collect()
    }

    fn node(&self, py: Python, id: &str) -> Option<Vec<u8>> {
        self.peek(py).node(id).map(|node| node.json.to_vec())
    }

    fn edge(&self, py: Python, id: &str) -> Option<Vec<u8>> {
        self.peek(py).edge(id).map(|edge| edge.json.to_vec())
    }

    fn nodes_of_kind(&self, py: Python, kind: &str) -> Vec<u8> {
        self.sweep(py, |graph| graph.nodes_of_kind(kind))
    }

    fn children(&self, py: Python, parent: Option<&str>) -> Vec<u8> {
        self.peek(py).children(parent)
    }

    fn edges_from(&self, py: Python, id: &str) -> Vec<u8> {
        self.peek(py).edges_at(id, |node| &node.outgoing)
    }

    fn edges_to(&self, py: Python, id: &str) -> Vec<u8> {
        self.peek(py).edges_at(id, |node| &node.incoming)
    }

    fn descendant_count(&self, py: Python, id: &str) -> usize {
        self.peek(py).descendant_count(id)
    }

    fn search(&self, py: Python, text: &str, limit: usize) -> Vec<u8> {
        self.sweep(py, |graph| graph.search(text, limit))
    }

    fn rollup(&self, py: Python, boxes: Vec<(String, String)>, samples: usize) -> Vec<u8> {
        self.sweep(py, |graph| graph.rollup(&boxes, samples))
    }

    fn snapshot(&self, py: Python) -> Vec<u8> {
        self.sweep(py, Graph::snapshot)
    }
}

#[pyfunction]
fn digest_lines(text: &[u8]) -> Vec<u8> {
    snippets::digest_lines(text)
}

#[pyfunction]
fn snippet_hash(digests: &[u8], start_line: usize, end_line: usize) -> String {
    snippets::snippet_hash(digests, start_line, end_line)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Reducer, digest_lines, records::RecordWriter, snippet_hash, words::Words, words::long_runs, words::quoted_runs,
    };
}
