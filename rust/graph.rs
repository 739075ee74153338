//! The graph in memory: numbered slots, so that walks touch no strings, each holding its element's JSON.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use slab::Slab;

use crate::schema::{Schema, position};
use crate::wire::{Classification, Edge, Node, Validity};

#[derive(Clone, Default)]
pub struct StoredNode {
    pub id: Arc<str>,
    pub kind: usize,
    pub name: Box<str>,
    pub parent: Option<usize>,
    pub children: HashSet<usize>,
    pub outgoing: HashSet<usize>,
    pub incoming: HashSet<usize>,
    pub json: Arc<[u8]>,
}

#[derive(Clone)]
pub struct StoredEdge {
    pub id: Arc<str>,
    pub source: usize,
    pub target: usize,
    pub relation: usize,
    pub stale: bool,
    pub tentative: bool,
    pub json: Arc<[u8]>,
}

#[derive(Clone)]
pub struct Graph {
    pub schema: Schema,
    pub revision: i64,
    pub nodes: Slab<StoredNode>,
    pub edges: Slab<StoredEdge>,
    pub node_slots: HashMap<Arc<str>, usize>,
    pub edge_slots: HashMap<Arc<str>, usize>,
}

/// Changes here check nothing: the reducer has judged the whole patch before it makes the first.
impl Graph {
    pub fn new(schema: Schema) -> Self {
        Self {
            schema,
            revision: 0,
            nodes: Slab::new(),
            edges: Slab::new(),
            node_slots: HashMap::default(),
            edge_slots: HashMap::default(),
        }
    }

    pub fn node(&self, id: &str) -> Option<&StoredNode> {
        self.node_slots.get(id).map(|&slot| &self.nodes[slot])
    }

    pub fn edge(&self, id: &str) -> Option<&StoredEdge> {
        self.edge_slots.get(id).map(|&slot| &self.edges[slot])
    }

    /// The ids of this graph's elements that the other lacks, or has in another form.
    pub fn unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let nodes = self.nodes.iter().map(|(_, node)| (&*node.id, &node.json, other.node(&node.id).map(|it| &it.json)));
        let edges = self.edges.iter().map(|(_, edge)| (&*edge.id, &edge.json, other.edge(&edge.id).map(|it| &it.json)));
        let same = |mine, theirs| Arc::ptr_eq(mine, theirs) || mine == theirs;
        nodes.chain(edges).filter(move |(_, mine, theirs)| !theirs.is_some_and(|it| same(*mine, it))).map(|(id, ..)| id)
    }

    /// Only while it is empty: later, most changes replace what is there.
    pub fn reserve(&mut self, nodes: usize, edges: usize) {
        if self.nodes.is_empty() {
            self.nodes.reserve(nodes);
            self.node_slots.reserve(nodes);
            self.edges.reserve(edges);
            self.edge_slots.reserve(edges);
        }
    }

    pub fn put_node(&mut self, node: &Node) {
        let slot = self.reserve_node(&node.id);
        let parent = node.parent.as_ref().map(|id| self.reserve_node(id));
        self.set_parent(slot, parent);
        let stored = &mut self.nodes[slot];
        stored.kind = position(&self.schema.kinds, &node.kind).expect("a checked kind");
        stored.name = (*node.name).into();
        stored.json = encode(node, node.json);
    }

    pub fn remove_node(&mut self, id: &str) {
        if let Some(slot) = self.node_slots.remove(id) {
            self.set_parent(slot, None);
            // Any children left are on their way out in the same patch.
            for child in self.nodes.remove(slot).children {
                self.nodes[child].parent = None;
            }
        }
    }

    pub fn put_edge(&mut self, edge: &Edge, source: usize, target: usize) {
        let known = self.edge_slots.get(&*edge.id).copied();
        let stored = StoredEdge {
            id: known.map_or_else(|| (*edge.id).into(), |slot| self.edges[slot].id.clone()),
            source,
            target,
            relation: position(&self.schema.relations, &edge.relation).expect("a checked relation"),
            stale: edge.validity == Validity::Stale,
            tentative: edge.classification == Classification::Tentative,
            json: encode(edge, edge.json),
        };
        let slot = match known {
            Some(slot) => {
                let old = std::mem::replace(&mut self.edges[slot], stored);
                if (old.source, old.target) == (source, target) {
                    return;
                }
                self.unlink(slot, &old);
                slot
            }
            None => {
                self.edge_slots.insert(stored.id.clone(), self.edges.vacant_key());
                self.edges.insert(stored)
            }
        };
        self.nodes[source].outgoing.insert(slot);
        self.nodes[target].incoming.insert(slot);
    }

    pub fn remove_edge(&mut self, id: &str) {
        if let Some(slot) = self.edge_slots.remove(id) {
            let old = self.edges.remove(slot);
            self.unlink(slot, &old);
        }
    }

    fn unlink(&mut self, slot: usize, edge: &StoredEdge) {
        self.nodes[edge.source].outgoing.remove(&slot);
        self.nodes[edge.target].incoming.remove(&slot);
    }

    /// A child may come before its parent in a patch, so a slot can be taken before it is filled.
    fn reserve_node(&mut self, id: &str) -> usize {
        self.node_slots.get(id).copied().unwrap_or_else(|| {
            let id: Arc<str> = id.into();
            self.node_slots.insert(id.clone(), self.nodes.vacant_key());
            self.nodes.insert(StoredNode { id, ..StoredNode::default() })
        })
    }

    fn set_parent(&mut self, slot: usize, parent: Option<usize>) {
        let old = std::mem::replace(&mut self.nodes[slot].parent, parent);
        if old == parent {
            return;
        }
        if let Some(old) = old {
            self.nodes[old].children.remove(&slot);
        }
        if let Some(parent) = parent {
            self.nodes[parent].children.insert(slot);
        }
    }
}

fn encode(element: &impl Serialize, canonical: Option<&str>) -> Arc<[u8]> {
    canonical
        .map_or_else(|| serde_json::to_vec(element).expect("writing to memory").into(), |json| json.as_bytes().into())
}
