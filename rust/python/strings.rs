//! Strings, however they are put together. The host's filter judges each one whole.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use ruff_python_ast::{InterpolatedStringElement, StringLike, StringLikePart};

use super::walker::{MAX_DEPTH, MAX_TERMS, Walker};
use crate::facts::{Expression, Id, Keywords, Str, Value};

const HOLE: &str = "{}";

macro_rules! pattern {
    ($source:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($source).expect("a valid pattern"));
        &*PATTERN
    }};
}

#[derive(Clone)]
pub enum Segment<'a> {
    Written(Str<'a>),
    Hole(Value),
}

impl<'a> Walker<'a> {
    pub fn string_literal(&mut self, node: StringLike) -> Value {
        if self.in_annotation && !node.is_implicit_concatenated() {
            return self.forward_reference(self.text(node).trim_matches(['"', '\'']));
        }
        let mut segments = Vec::new();
        for part in node.parts() {
            let elements = match part {
                StringLikePart::FString(part) => &part.elements,
                StringLikePart::TString(part) => &part.elements,
                _ => {
                    let content = Some(part.content_range()).filter(|range| !range.is_empty());
                    segments.extend(content.map(|range| Segment::Written(self.text(range))));
                    continue;
                }
            };
            for element in elements {
                segments.push(match element {
                    InterpolatedStringElement::Literal(written) => Segment::Written(self.text(written)),
                    InterpolatedStringElement::Interpolation(hole) => Segment::Hole(self.visit(&hole.expression)),
                });
            }
        }
        Some(self.string(segments))
    }

    fn string(&mut self, segments: Vec<Segment<'a>>) -> Id {
        let filtered = self.filtered(&segments);
        let id = self.facts.add(filtered);
        if segments.iter().any(|segment| matches!(segment, Segment::Written(text) if text.contains(' '))) {
            self.phrases.insert(id, segments);
        }
        id
    }

    fn filtered(&self, segments: &[Segment<'a>]) -> Expression<'a> {
        let (mut pieces, mut piece, mut holes) = (Vec::new(), Str::default(), Vec::new());
        for segment in segments {
            match segment {
                Segment::Written(text) => piece += unescaped(text),
                Segment::Hole(value) => {
                    holes.push(*value);
                    pieces.push(std::mem::take(&mut piece).into_owned());
                }
            }
        }
        if holes.is_empty() {
            return Expression::Text(if piece.is_empty() { Some(piece) } else { self.host.storable_literal(piece) });
        }
        pieces.push(piece.into_owned());
        if pieces.iter().all(String::is_empty) {
            return Expression::Template(pieces, holes);
        }
        let pattern = pieces.join(HOLE);
        let Some(kept) = self.host.storable_literal(Cow::Borrowed(&pattern)) else { return Expression::Text(None) };
        if kept != pattern {
            // The filter may have cut a query or a credential, holes and all.
            pieces = kept.split(HOLE).map(String::from).collect();
            if pattern.starts_with(&*kept) {
                holes.truncate(pieces.len() - 1);
            } else {
                holes = fitted(holes, &pieces);
            }
        }
        Expression::Template(pieces, holes)
    }

    /// SQL written in pieces, which the filter would not know one by one.
    pub fn sql_statement(&mut self, terms: &[Value]) -> Value {
        let start = self.phrases.get(&self.constant(terms[0])?).filter(|start| start.len() <= 4 * MAX_TERMS)?;
        let verb = pattern!(r"(?i)^\s*(select|insert|update|delete|with|create|merge)\s");
        if !matches!(&start[0], Segment::Written(text) if verb.is_match(text)) {
            return None;
        }
        let mut segments = start.clone();
        for &term in &terms[1..] {
            match term.and_then(|id| self.phrases.get(&id)) {
                Some(phrase) => segments.extend_from_slice(phrase),
                None => segments.push(Segment::Hole(term)),
            }
        }
        Some(self.string(segments))
    }

    pub fn percent_formatted(&mut self, format: Value, given: Value) -> Value {
        let Expression::Text(Some(text)) = self.facts.get(format)? else { return None };
        let pieces: Vec<_> = pattern!(r"%(?:\(\w+\))?[sdr]").split(text).map(String::from).collect();
        let holes =
            if let Some(Expression::Items { items, .. }) = self.facts.get(given) { items } else { &vec![given] };
        let holes = fitted(holes.clone(), &pieces);
        self.add(Expression::Template(pieces, holes))
    }

    pub fn formatted(&mut self, format: Id, arguments: &[Value], keywords: &Keywords) -> Value {
        let Expression::Text(Some(text)) = &self.facts[format] else { return Some(format) };
        let field = pattern!(r"\{(\w*)(?:![rs])?(?::[^{}]*)?\}");
        let holes = field.captures_iter(text).enumerate().map(|(order, found)| match &found[1] {
            "" => *arguments.get(order)?,
            name => *name.parse().map_or_else(|_| keywords.get(name), |position: usize| arguments.get(position))?,
        });
        let mut kept = Vec::new();
        for hole in holes {
            kept.push(hole.filter(|&id| matches!(self.facts[id], Expression::Name { .. }) || !kept.contains(&hole)));
        }
        self.add(Expression::Template(field.split(text).map(String::from).collect(), kept))
    }

    fn forward_reference(&mut self, text: &str) -> Value {
        let mut options = Vec::new();
        for option in text.split('|').map(str::trim) {
            self.declined |= option.matches('.').count() > MAX_DEPTH;
            if option != "None" && pattern!(r"^[A-Za-z_][\w.]*$").is_match(option) {
                let mut names = option.split('.').map(|name| Str::from(name.to_owned()));
                let first = names.next()?;
                let parameter = self.type_parameters.get(&first).copied();
                let base = parameter.unwrap_or_else(|| self.scopes.use_later(&mut self.facts, first));
                options.push(names.fold(base, |base, name| self.facts.add(Expression::Attribute(base, name))));
            }
        }
        if options.is_empty() { None } else { self.add(Expression::Either(options)) }
    }
}

fn unescaped<'a>(text: &Str<'a>) -> Str<'a> {
    if !text.contains('\\') {
        return text.clone();
    }
    let plain = |found: &Captures| found.get(1).map_or(" ", |character| character.as_str()).to_owned();
    pattern!(r#"\\(?:[nrt\n]|(["'`\\/]))"#).replace_all(text, plain).into_owned().into()
}

/// The holes, or unknown ones if they do not match the pieces.
fn fitted(holes: Vec<Value>, pieces: &[String]) -> Vec<Value> {
    if holes.len() + 1 == pieces.len() { holes } else { vec![None; pieces.len() - 1] }
}
