//! Questions asked of the graph. Answers are JSON, which Python decodes straight into model objects.

use foldhash::{HashMap, HashMapExt, HashSet};
use serde::Serialize;

use crate::graph::{Graph, StoredNode};
use crate::schema::position;

fn array<'a>(items: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut json = vec![b'['];
    for item in items {
        if json.len() > 1 {
            json.push(b',');
        }
        json.extend_from_slice(item);
    }
    json.push(b']');
    json
}

fn sorted_array<'a>(elements: impl Iterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut elements: Vec<_> = elements.collect();
    elements.sort_unstable_by_key(|&(id, _)| id);
    array(elements.into_iter().map(|(_, json)| json))
}

/// How well a node answers a lower-case search; lower is better.
fn search_rank(node: &StoredNode, text: &str, dotted: &str) -> Option<usize> {
    let name = node.name.to_lowercase();
    if !name.contains(text) {
        let key = node.id.split_once(':').map_or("", |(_, key)| key);
        return key.to_lowercase().contains(text).then_some(4);
    }
    let tests = [name == text, name.ends_with(dotted), name.starts_with(text) || name.contains(dotted), true];
    tests.iter().position(|&passed| passed)
}

#[derive(Serialize, Default)]
struct Bundle<'a> {
    source: &'a str,
    target: &'a str,
    relation: &'a str,
    count: usize,
    stale: usize,
    tentative: usize,
    samples: Vec<&'a str>,
}

impl Graph {
    fn nodes_where(&self, keep: impl Fn(&StoredNode) -> bool) -> Vec<u8> {
        let kept = self.nodes.iter().map(|(_, node)| node).filter(|node| keep(node));
        sorted_array(kept.map(|node| (&*node.id, &*node.json)))
    }

    pub fn nodes_of_kind(&self, kind: &str) -> Vec<u8> {
        let kind = position(&self.schema.kinds, kind);
        self.nodes_where(|node| Some(node.kind) == kind)
    }

    pub fn children(&self, parent: Option<&str>) -> Vec<u8> {
        let Some(parent) = parent else {
            return self.nodes_where(|node| node.parent.is_none());
        };
        let slots = self.node(parent).into_iter().flat_map(|node| &node.children);
        sorted_array(slots.map(|&slot| (&*self.nodes[slot].id, &*self.nodes[slot].json)))
    }

    pub fn edges_at(&self, id: &str, side: fn(&StoredNode) -> &HashSet<usize>) -> Vec<u8> {
        let slots = self.node(id).into_iter().flat_map(side);
        sorted_array(slots.map(|&slot| (&*self.edges[slot].id, &*self.edges[slot].json)))
    }

    pub fn snapshot(&self) -> Vec<u8> {
        let head = format!(r#"{{"revision":{},"nodes":"#, self.revision);
        let edges = sorted_array(self.edges.iter().map(|(_, edge)| (&*edge.id, &*edge.json)));
        [head.as_bytes(), &self.nodes_where(|_| true), br#","edges":"#, &edges, b"}"].concat()
    }

    pub fn descendant_count(&self, id: &str) -> usize {
        let mut pending: Vec<_> = self.node(id).into_iter().collect();
        let mut count = 0;
        while let Some(node) = pending.pop() {
            count += node.children.len();
            pending.extend(node.children.iter().map(|&slot| &self.nodes[slot]));
        }
        count
    }

    pub fn search(&self, text: &str, limit: usize) -> Vec<u8> {
        let text = text.to_lowercase();
        let dotted = format!(".{text}");
        let mut hits: Vec<_> = (self.nodes.iter())
            .filter_map(|(slot, node)| Some((search_rank(node, &text, &dotted)?, node.name.len(), &node.id, slot)))
            .collect();
        hits.sort_unstable();
        array(hits.iter().take(limit).map(|&(.., slot)| &*self.nodes[slot].json))
    }

    pub fn rollup(&self, boxes: &[(String, String)], samples: usize) -> Vec<u8> {
        let mut keys: Vec<&str> = boxes.iter().map(|(_, key)| key.as_str()).collect();
        keys.sort_unstable();
        keys.dedup();
        let box_of = self.assign_boxes(boxes, &keys);
        let mut bundles: HashMap<_, Bundle> = HashMap::new();
        for (_, edge) in &self.edges {
            let (Some(source), Some(target)) = (box_of[edge.source], box_of[edge.target]) else {
                continue;
            };
            if source == target {
                continue;
            }
            let bundle = bundles.entry((source, target, edge.relation)).or_insert_with(|| Bundle {
                source: keys[source],
                target: keys[target],
                relation: &self.schema.relations[edge.relation],
                ..Bundle::default()
            });
            bundle.count += 1;
            bundle.stale += usize::from(edge.stale);
            bundle.tentative += usize::from(edge.tentative);
            let place = bundle.samples.partition_point(|&id| id < &*edge.id);
            if place < samples {
                bundle.samples.truncate(samples - 1);
                bundle.samples.insert(place, &edge.id);
            }
        }
        let mut bundles: Vec<_> = bundles.into_values().collect();
        bundles.sort_unstable_by_key(|bundle| (bundle.source, bundle.target, bundle.relation));
        serde_json::to_vec(&bundles).expect("writing to memory")
    }

    /// For each node slot, the position in `keys` of the box of its nearest mapped ancestor or itself.
    fn assign_boxes(&self, boxes: &[(String, String)], keys: &[&str]) -> Vec<Option<usize>> {
        let mut box_of = vec![None; self.nodes.capacity()];
        let mut pending = Vec::new();
        for (id, key) in boxes {
            if let Some(&slot) = self.node_slots.get(id.as_str()) {
                box_of[slot] = keys.binary_search(&key.as_str()).ok();
                pending.push(slot);
            }
        }
        while let Some(slot) = pending.pop() {
            for &child in &self.nodes[slot].children {
                if box_of[child].is_none() {
                    box_of[child] = box_of[slot];
                    pending.push(child);
                }
            }
        }
        box_of
    }
}
