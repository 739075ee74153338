//! One file's linking as JSON, in the shapes that `graphlin/core/languages/python/native.py` reads.

use foldhash::HashSet;
use serde::Serialize;

use super::edges::{Citation, End, Links};
use super::outline::Outline;
use super::project::Entry;
use crate::facts::{Ordered, traits};
use crate::snippets::snippet_hash;

/// Its links, its outline and its reads. The first two are empty for a file that is declined.
pub type Report = [Box<[u8]>; 3];

/// A path's place among the texts, two lines and a hash.
type Evidence = (usize, usize, usize, String);
/// An id, the places of a source, a target and a relation, whether it is accepted, and evidence.
type Edge = (String, usize, usize, usize, bool, Vec<Evidence>);

#[derive(Serialize)]
struct Linked<'a> {
    /// Each is written once, so that the edges can share it in Python too.
    texts: Vec<String>,
    edges: Vec<Edge>,
    packages: Vec<(&'a str, Evidence)>,
    targets: Vec<usize>,
    unresolved_imports: Vec<&'a str>,
    unresolved_calls: &'a Ordered<&'a str, usize>,
}

pub fn report(linked: Option<(Links, Outline)>, reads: &HashSet<(&str, Entry)>) -> Report {
    let mut by_subject = Ordered::<&str, Vec<Entry>>::default();
    reads.iter().for_each(|&(subject, entry)| by_subject.entry(subject).or_default().push(entry));
    let (links, outline) = linked.map(|(links, outline)| (json(written(&links)), json(outline))).unwrap_or_default();
    [links, outline, json(by_subject)]
}

fn json(value: impl Serialize) -> Box<[u8]> {
    serde_json::to_vec(&value).expect("every key is text").into()
}

fn written<'a>(links: &'a Links) -> Linked<'a> {
    let mut texts = Texts::default();
    let edges = links.edges.iter().map(|(&(source, relation, target), support)| {
        let [source, relation, target] =
            [Text::Id(source), Text::Word(relation), Text::Id(target)].map(|text| texts.place(text));
        let evidence = support.evidence.iter().map(|citation| texts.evidence(citation)).collect();
        (
            edge_id([source, relation, target].map(|at| &*texts.0[at])),
            source,
            target,
            relation,
            support.is_accepted,
            evidence,
        )
    });
    let edges = edges.collect();
    let packages = links.targets.iter().filter_map(|(target, citation)| match target {
        End::Package(name) => Some((*name, texts.evidence(citation))),
        End::Code(..) => None,
    });
    Linked {
        edges,
        packages: packages.collect(),
        targets: links.targets.keys().map(|&target| texts.place(Text::Id(target))).collect(),
        texts: texts.0.into_values().collect(),
        unresolved_imports: links.unresolved_imports.keys().copied().collect(),
        unresolved_calls: &links.unresolved_calls,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Text<'a> {
    Id(End<'a>),
    Word(&'a str),
}

#[derive(Default)]
struct Texts<'a>(Ordered<Text<'a>, String>);

impl<'a> Texts<'a> {
    fn place(&mut self, text: Text<'a>) -> usize {
        let entry = self.0.entry(text);
        let place = entry.index();
        entry.or_insert_with(|| match text {
            Text::Id(end) => node_id(end),
            Text::Word(word) => word.into(),
        });
        place
    }

    fn evidence(&mut self, &Citation { file, lines: (start, end) }: &Citation<'a>) -> Evidence {
        (self.place(Text::Word(file.path)), start, end, snippet_hash(file.digests, start, end))
    }
}

fn edge_id(parts: [&str; 3]) -> String {
    let digest = blake2b_simd::Params::new().hash_length(10).hash(parts.join("\n").as_bytes());
    ["edge:", &digest.to_hex()].concat()
}

fn node_id(end: End) -> String {
    match end {
        End::Package(name) => ["package:python/", name].concat(),
        End::Code(file, None) => ["module:", file.path].concat(),
        End::Code(file, Some(index)) => {
            let definition = &file.definitions[index];
            [if definition.is(traits::CLASS) { "class:" } else { "function:" }, file.path, "#", definition.key].concat()
        }
    }
}
