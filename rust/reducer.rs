//! Applies a patch whole or not at all. `graphlin/core/graph/reference.py` is the specification.

use foldhash::{HashMap, HashMapExt};
use serde::Deserialize;

use crate::canonical;
use crate::graph::Graph;
use crate::wire::{Edge, Node, Object, Operation};

/// `reason` is a value of `graphlin.core.graph.refusal.Reason`.
pub struct Refusal {
    pub reason: &'static str,
    pub subject: String,
}

fn refuse<T>(reason: &'static str, subject: &str) -> Result<T, Refusal> {
    Err(Refusal { reason, subject: subject.into() })
}

fn parse<'a, T: Deserialize<'a>>(json: &'a [u8], quickly: fn(&'a str) -> Option<T>) -> Result<T, Refusal> {
    let thoroughly = |text| serde_json::from_str(text).ok().map(|Object(value)| value);
    let parsed = std::str::from_utf8(json).ok().and_then(|text| quickly(text).or_else(|| thoroughly(text)));
    parsed.map_or_else(|| refuse("malformed", ""), Ok)
}

impl Graph {
    pub fn apply(&mut self, json: &[u8]) -> Result<(), Refusal> {
        let patch = parse(json, canonical::patch)?;
        self.check_words(&patch.operations)?;
        if patch.base_revision != self.revision {
            return refuse("wrong_revision", "");
        }
        self.change(&patch.operations)?;
        self.revision += 1;
        Ok(())
    }

    /// Fills an empty graph.
    pub fn load(&mut self, json: &[u8]) -> Result<(), Refusal> {
        let snapshot = parse(json, canonical::snapshot)?;
        let revision = snapshot.revision;
        let operations = snapshot.into_operations();
        self.check_words(&operations)?;
        self.change(&operations)?;
        self.revision = revision;
        Ok(())
    }

    fn check_words(&self, operations: &[Operation]) -> Result<(), Refusal> {
        if operations.iter().all(|operation| self.schema.knows_words(operation)) {
            Ok(())
        } else {
            refuse("malformed", "")
        }
    }

    fn change(&mut self, operations: &[Operation]) -> Result<(), Refusal> {
        let draft = Draft::of(self, operations)?;
        draft.check_nodes()?;
        draft.check_edges()?;
        draft.check_cycles()?;
        let (nodes, edges) = (draft.nodes.changes, draft.edges.changes);
        self.reserve(nodes.len(), edges.len());
        for node in nodes.iter().filter_map(|(_, node)| *node) {
            self.put_node(node);
        }
        for (id, edge) in edges {
            match edge {
                Some(edge) => self.put_edge(edge, self.node_slots[&*edge.source], self.node_slots[&*edge.target]),
                None => self.remove_edge(id),
            }
        }
        for (id, _) in nodes.iter().filter(|(_, node)| node.is_none()) {
            self.remove_node(id);
        }
        Ok(())
    }
}

/// The last word on each id, in order of first mention. `None` is a removal.
struct Changes<'a, T> {
    changes: Vec<(&'a str, Option<&'a T>)>,
    positions: HashMap<&'a str, usize>,
}

impl<'a, T> Changes<'a, T> {
    fn with_capacity(capacity: usize) -> Self {
        Self { changes: Vec::with_capacity(capacity), positions: HashMap::with_capacity(capacity) }
    }

    fn set(&mut self, id: &'a str, value: Option<&'a T>) {
        let position = *self.positions.entry(id).or_insert(self.changes.len());
        match self.changes.get_mut(position) {
            Some(change) => change.1 = value,
            None => self.changes.push((id, value)),
        }
    }

    fn get(&self, id: &str) -> Option<Option<&'a T>> {
        self.positions.get(id).map(|&position| self.changes[position].1)
    }
}

/// The graph as a patch would leave it, seen without changing anything.
struct Draft<'g, 'a> {
    graph: &'g Graph,
    nodes: Changes<'a, Node<'a>>,
    edges: Changes<'a, Edge<'a>>,
}

impl<'g, 'a> Draft<'g, 'a> {
    fn of(graph: &'g Graph, operations: &'a [Operation<'a>]) -> Result<Self, Refusal> {
        let size = operations.len();
        let mut draft = Self { graph, nodes: Changes::with_capacity(size), edges: Changes::with_capacity(size) };
        for operation in operations {
            if let Some(id) = graph.schema.out_of_bounds(operation) {
                return refuse("out_of_bounds", id);
            }
            match operation {
                Operation::UpsertNode(node) => draft.nodes.set(&node.id, Some(node)),
                Operation::UpsertEdge(edge) => draft.edges.set(&edge.id, Some(edge)),
                Operation::RemoveNode(id) if draft.has_node(id) => draft.nodes.set(id, None),
                Operation::RemoveEdge(id) if draft.has_edge(id) => draft.edges.set(id, None),
                Operation::RemoveNode(id) | Operation::RemoveEdge(id) => return refuse("absent", id),
            }
        }
        Ok(draft)
    }

    fn has_node(&self, id: &str) -> bool {
        self.nodes.get(id).map_or_else(|| self.graph.node_slots.contains_key(id), |node| node.is_some())
    }

    fn has_edge(&self, id: &str) -> bool {
        self.edges.get(id).map_or_else(|| self.graph.edge_slots.contains_key(id), |edge| edge.is_some())
    }

    fn stored_parent(&self, id: &str) -> Option<&'g str> {
        self.graph.node(id)?.parent.map(|slot| &*self.graph.nodes[slot].id)
    }

    fn parent(&self, id: &str) -> Option<&str> {
        self.nodes.get(id).map_or_else(|| self.stored_parent(id), |node| node?.parent.as_deref())
    }

    fn check_nodes(&self) -> Result<(), Refusal> {
        for &(id, node) in &self.nodes.changes {
            match node {
                Some(node) if node.parent.as_ref().is_some_and(|parent| !self.has_node(parent)) => {
                    return refuse("missing_parent", id);
                }
                None if self.is_in_use(id) => return refuse("in_use", id),
                _ => {}
            }
        }
        Ok(())
    }

    /// Stops at the first child or edge that the patch leaves alone, so it costs no more than the patch.
    fn is_in_use(&self, id: &str) -> bool {
        self.graph.node(id).is_some_and(|node| {
            let mut edges = node.outgoing.iter().chain(&node.incoming);
            node.children.iter().any(|&slot| self.nodes.get(&self.graph.nodes[slot].id).is_none())
                || edges.any(|&slot| self.edges.get(&self.graph.edges[slot].id).is_none())
        })
    }

    fn check_edges(&self) -> Result<(), Refusal> {
        let mut upserted = self.edges.changes.iter().filter_map(|(_, edge)| *edge);
        match upserted.find(|edge| !self.has_node(&edge.source) || !self.has_node(&edge.target)) {
            Some(edge) => refuse("missing_endpoint", &edge.id),
            None => Ok(()),
        }
    }

    /// Climbs from each node whose parent changes. Meeting an earlier climb's trail means the top is reachable.
    fn check_cycles(&self) -> Result<(), Refusal> {
        let mut trails: HashMap<&str, usize> = HashMap::new();
        for (climb, &(id, _)) in self.nodes.changes.iter().enumerate() {
            let mut next = (self.parent(id) != self.stored_parent(id)).then_some(id);
            while let Some(step) = next {
                match trails.get(step) {
                    Some(&earlier) if earlier == climb => return refuse("parent_cycle", id),
                    Some(_) => break,
                    None => trails.insert(step, climb),
                };
                next = self.parent(step);
            }
        }
        Ok(())
    }
}
