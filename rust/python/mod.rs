//! Python's facts, from Ruff's parser. The walker in `graphlin/core/languages/python` is the specification.
//!
//! This one takes only well-formed files of ordinary shape. It declines the rest, which then go to that one.

mod assignments;
mod definitions;
mod expressions;
mod mentions;
mod statements;
mod strings;
mod types;
mod walker;

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer, parse_module};

use crate::facts::{Str, encode, flows};
use walker::Walker;

/// The parser recurses without bound, as deeply as one statement has tokens.
const MAX_TOKENS_A_STATEMENT: usize = 20_000;

/// What is decided on the Python side.
pub trait Host {
    fn storable_literal<'a>(&self, text: Str<'a>) -> Option<Str<'a>>;
    fn unmask_marks(&self, masked: &[u8]) -> String;
    fn is_builtin(&self, name: &str) -> bool;
}

/// The facts would be out of all proportion to the file, whichever walker made them.
pub struct Excessive;

/// The encoded tables. All their text comes from `masked`, so no secret reaches them.
pub fn walk(source: &str, masked: &[u8], host: &dyn Host) -> Option<Result<Vec<Vec<u8>>, Excessive>> {
    if source.len() != masked.len() || has_vast_statement(source) {
        return None;
    }
    let parsed = parse_module(source).ok()?;
    let mut walker = Walker::new(masked, host);
    walker.block(parsed.suite());
    if walker.allowance == 0 {
        return Some(Err(Excessive));
    }
    if walker.declined {
        return None;
    }
    walker.facts.mentions = walker.mentions(parsed.tokens());
    let Walker { mut facts, scopes, .. } = walker;
    scopes.finish(&mut facts);
    facts.assign_keys();
    flows::trace_calls(&mut facts);
    Some(Ok(encode::tables(&facts)))
}

fn has_vast_statement(source: &str) -> bool {
    if source.len() <= MAX_TOKENS_A_STATEMENT {
        return false;
    }
    let (mut lexer, mut tokens) = (lexer::lex(source, Mode::Module), 0);
    while tokens <= MAX_TOKENS_A_STATEMENT {
        match lexer.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::Newline => tokens = 0,
            _ => tokens += 1,
        }
    }
    true
}
