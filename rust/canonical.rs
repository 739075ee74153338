//! Reads JSON that is laid out exactly as Graphlin writes it: no spaces, every field, in the model's order.
//!
//! Knowing what comes next is quicker than looking keys up, and an element's text can be stored without being
//! encoded again. `None` means any other layout, valid or not, and leaves the verdict to serde.

use std::collections::BTreeMap;

use memchr::memchr2;

use crate::wire::{Classification, Edge, Evidence, Node, Object, Operation, Patch, Snapshot, Text, Validity};

pub fn patch(json: &str) -> Option<Patch<'_>> {
    let mut reader = Reader::over(json)?;
    let base_revision = reader.after(r#"{"base_revision":"#)?.number()?;
    let operations = reader.after(r#","operations":"#)?.list(Reader::operation)?;
    (reader.0 == "}").then_some(Patch { base_revision, operations })
}

pub fn snapshot(json: &str) -> Option<Snapshot<'_>> {
    let mut reader = Reader::over(json)?;
    let revision = reader.after(r#"{"revision":"#)?.number()?;
    let nodes = reader.after(r#","nodes":"#)?.list(|reader| reader.node().map(Object))?;
    let edges = reader.after(r#","edges":"#)?.list(|reader| reader.edge().map(Object))?;
    (reader.0 == "}").then_some(Snapshot { revision, nodes, edges })
}

/// Holds the text that is still unread.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    /// One pass rules out control characters, which spares looking for them in each string.
    fn over(json: &'a str) -> Option<Self> {
        (json.bytes().fold(u8::MAX, u8::min) >= b' ').then_some(Self(json))
    }

    #[inline(always)]
    fn after(&mut self, expected: &str) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(expected)?;
        Some(self)
    }

    #[inline(always)]
    fn takes(&mut self, expected: &str) -> bool {
        self.after(expected).is_some()
    }

    fn number(&mut self) -> Option<i64> {
        let (digits, rest) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        self.0 = rest;
        if digits.len() > 1 && digits.starts_with('0') { None } else { digits.parse().ok() }
    }

    fn text(&mut self) -> Option<Text<'a>> {
        let body = self.0.strip_prefix('"')?;
        let end = memchr2(b'"', b'\\', body.as_bytes())?;
        if let Some(rest) = body[end..].strip_prefix('"') {
            self.0 = rest;
            return Some(body[..end].into());
        }
        let mut escaped = serde_json::Deserializer::from_str(self.0).into_iter();
        let text = escaped.next()?.ok()?;
        self.0 = &self.0[escaped.byte_offset()..];
        Some(text)
    }

    fn nullable<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.takes("null") { Some(None) } else { read(self).map(Some) }
    }

    fn items(&mut self, close: &str, mut read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if !self.takes(close) {
            read(self)?;
            while !self.takes(close) {
                read(self.after(",")?)?;
            }
        }
        Some(())
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        // Most lists hold one item or none, and growing from nothing would make room for four.
        let mut list = Vec::with_capacity(usize::from(!self.0.starts_with("[]")));
        self.after("[")?.items("]", |reader| read(reader).map(|item| list.push(item)))?;
        Some(list)
    }

    fn details(&mut self) -> Option<BTreeMap<Text<'a>, Text<'a>>> {
        let mut details = BTreeMap::new();
        self.after(r#","details":{"#)?
            .items("}", |reader| details.insert(reader.text()?, reader.after(":")?.text()?).is_none().then_some(()))?;
        Some(details)
    }

    fn validity(&mut self) -> Option<Validity> {
        if self.takes(r#","validity":"current""#) {
            return Some(Validity::Current);
        }
        self.takes(r#","validity":"stale""#).then_some(Validity::Stale)
    }

    fn classification(&mut self) -> Option<Classification> {
        if self.takes(r#","classification":"accepted""#) {
            return Some(Classification::Accepted);
        }
        self.takes(r#","classification":"tentative""#).then_some(Classification::Tentative)
    }

    fn evidence(&mut self) -> Option<Object<Evidence<'a>>> {
        let evidence = Evidence {
            path: self.after(r#"{"path":"#)?.text()?,
            start_line: self.after(r#","start_line":"#)?.nullable(Self::number)?,
            end_line: self.after(r#","end_line":"#)?.nullable(Self::number)?,
            hash: self.after(r#","hash":"#)?.nullable(Self::text)?,
            basis: self.after(r#","basis":"#)?.text()?,
        };
        self.takes("}").then_some(Object(evidence))
    }

    /// Reads an object's last brace, and gives its whole text.
    fn close(&mut self, start: &'a str) -> Option<&'a str> {
        self.takes("}").then(|| &start[..start.len() - self.0.len()])
    }

    fn node(&mut self) -> Option<Box<Node<'a>>> {
        let start = self.0;
        Some(Box::new(Node {
            id: self.after(r#"{"id":"#)?.text()?,
            kind: self.after(r#","kind":"#)?.text()?,
            name: self.after(r#","name":"#)?.text()?,
            parent: self.after(r#","parent":"#)?.nullable(Self::text)?,
            path: self.after(r#","path":"#)?.nullable(Self::text)?,
            evidence: self.after(r#","evidence":"#)?.list(Self::evidence)?,
            validity: self.validity()?,
            classification: self.classification()?,
            member_of: self.after(r#","member_of":"#)?.list(Self::text)?,
            details: self.details()?,
            json: Some(self.close(start)?),
        }))
    }

    fn edge(&mut self) -> Option<Box<Edge<'a>>> {
        let start = self.0;
        Some(Box::new(Edge {
            id: self.after(r#"{"id":"#)?.text()?,
            source: self.after(r#","source":"#)?.text()?,
            target: self.after(r#","target":"#)?.text()?,
            relation: self.after(r#","relation":"#)?.text()?,
            evidence: self.after(r#","evidence":"#)?.list(Self::evidence)?,
            validity: self.validity()?,
            classification: self.classification()?,
            member_of: self.after(r#","member_of":"#)?.list(Self::text)?,
            details: self.details()?,
            json: Some(self.close(start)?),
        }))
    }

    fn operation(&mut self) -> Option<Operation<'a>> {
        let operation = if self.takes(r#"{"op":"edge.upsert","edge":"#) {
            Operation::UpsertEdge(self.edge()?)
        } else if self.takes(r#"{"op":"node.upsert","node":"#) {
            Operation::UpsertNode(self.node()?)
        } else if self.takes(r#"{"op":"edge.remove","id":"#) {
            Operation::RemoveEdge(self.text()?)
        } else {
            Operation::RemoveNode(self.after(r#"{"op":"node.remove","id":"#)?.text()?)
        };
        self.takes("}").then_some(operation)
    }
}
