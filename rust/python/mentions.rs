//! Which environment variables a file may name outside its prose. See `graphlin/core/extract/mentions.py`.

use std::sync::LazyLock;

use regex::bytes::Regex;
use ruff_python_ast::token::{TokenKind, Tokens};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::walker::Walker;
use crate::facts::Ordered;

const MAX_MENTIONS: usize = 2000;

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\b[A-Z][A-Z0-9_]{2,80}\b").expect("a valid pattern"));

impl Walker<'_> {
    /// The first line of each, by its checksum.
    pub fn mentions(&self, tokens: &Tokens) -> Ordered<usize, usize> {
        let mut mentions = Ordered::default();
        for found in VARIABLE.find_iter(self.masked) {
            let at = TextSize::new(found.start() as u32);
            let is_comment = holder(tokens, at).is_some_and(|token| token.kind() == TokenKind::Comment);
            if !is_comment && holder::<TextRange>(&self.docstrings, at).is_none() && mentions.len() < MAX_MENTIONS {
                mentions.entry(crc32fast::hash(found.as_bytes()) as usize).or_insert(self.line(at));
            }
        }
        mentions
    }
}

fn holder<T: Ranged>(in_order: &[T], at: TextSize) -> Option<&T> {
    in_order.get(in_order.partition_point(|each| each.end() <= at)).filter(|each| each.start() <= at)
}
