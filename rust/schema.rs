//! What a single node or edge may hold. The words and the bounds are stated in Python and handed in.

use std::collections::BTreeMap;

use pyo3::FromPyObject;

use crate::wire::{Evidence, Object, Operation, Text};

#[derive(Clone, FromPyObject)]
pub struct Schema {
    pub kinds: Vec<String>,
    pub relations: Vec<String>,
    bases: Vec<String>,
    max_text_length: usize,
    max_items: usize,
}

pub fn position(words: &[String], word: &str) -> Option<usize> {
    words.iter().position(|known| known == word)
}

impl Schema {
    pub fn knows_words(&self, operation: &Operation) -> bool {
        let (words, word, evidence) = match operation {
            Operation::UpsertNode(node) => (&self.kinds, &node.kind, &node.evidence),
            Operation::UpsertEdge(edge) => (&self.relations, &edge.relation, &edge.evidence),
            Operation::RemoveNode(_) | Operation::RemoveEdge(_) => return true,
        };
        position(words, word).is_some()
            && evidence.iter().all(|Object(item)| position(&self.bases, &item.basis).is_some())
    }

    /// The id of the operation's node or edge, if that is past a bound.
    pub fn out_of_bounds<'a>(&self, operation: &'a Operation) -> Option<&'a str> {
        let (id, fits) = match operation {
            Operation::UpsertNode(node) => (
                &node.id,
                self.texts_fit([&node.id, &node.name].into_iter().chain(&node.parent).chain(&node.path))
                    && self.lists_fit(&node.evidence, &node.member_of, &node.details),
            ),
            Operation::UpsertEdge(edge) => (
                &edge.id,
                self.texts_fit([&edge.id, &edge.source, &edge.target])
                    && self.lists_fit(&edge.evidence, &edge.member_of, &edge.details),
            ),
            Operation::RemoveNode(_) | Operation::RemoveEdge(_) => return None,
        };
        (id.is_empty() || !fits).then_some(id)
    }

    fn texts_fit<'a>(&self, texts: impl IntoIterator<Item = &'a Text<'a>>) -> bool {
        let limit = self.max_text_length;
        texts.into_iter().all(|text| text.len() <= limit || text.chars().count() <= limit)
    }

    fn lists_fit(&self, evidence: &[Object<Evidence>], member_of: &[Text], details: &BTreeMap<Text, Text>) -> bool {
        evidence.len().max(member_of.len()).max(details.len()) <= self.max_items
            && self.texts_fit(member_of)
            && self.texts_fit(details.keys().chain(details.values()))
            && evidence.iter().all(|Object(item)| self.texts_fit([&item.path].into_iter().chain(&item.hash)))
    }
}
