//! One file's linking as JSON, in the shapes of `FileLinks`, `Outline` and `Read`. A field at its default is left out.

use foldhash::HashSet;
use serde::Serialize;

use super::edges::{Citation, End, Links, Support};
use super::project::Entry;
use super::reach::Reached;
use super::values::{Value, last_name};
use crate::facts::{Ordered, traits};
use crate::snippets::snippet_hash;

pub struct Report {
    pub links: Vec<u8>,
    pub outline: Vec<u8>,
    /// The paths and index keys that were read.
    pub subjects: Vec<u8>,
    pub reads: Vec<u8>,
}

#[derive(Serialize)]
struct Evidence<'a> {
    path: &'a str,
    start_line: usize,
    end_line: usize,
    hash: String,
}

#[derive(Serialize)]
struct Edge<'a> {
    id: String,
    source: String,
    target: String,
    relation: &'a str,
    evidence: Vec<Evidence<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classification: Option<&'a str>,
}

#[derive(Serialize)]
struct Linked<'a> {
    edges: Vec<Edge<'a>>,
    packages: Vec<(&'a str, Evidence<'a>)>,
    targets: Vec<String>,
    unresolved_imports: Vec<&'a str>,
    unresolved_calls: &'a Ordered<&'a str, usize>,
}

#[derive(Default, Serialize)]
struct Outline<'a> {
    foreign: Ordered<&'a str, Vec<(usize, &'a str)>>,
    functions: Vec<usize>,
    classes: Vec<usize>,
    packages: Vec<&'a str>,
}

/// `reached` has each call's place in the file.
pub fn report(links: &Links, reached: &[(usize, Reached)], reads: &HashSet<(&str, Entry)>) -> Report {
    let subjects: HashSet<_> = reads.iter().map(|read| read.0).collect();
    let linked = linked(links);
    let outline = Outline { packages: linked.packages.iter().map(|package| package.0).collect(), ..outline(reached) };
    Report { links: json(linked), outline: json(outline), subjects: json(subjects), reads: json(reads) }
}

fn json(value: impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&value).expect("every key is text")
}

fn linked<'a>(links: &'a Links) -> Linked<'a> {
    let packages = links.targets.iter().filter_map(|(target, citation)| match target {
        End::Package(name) => Some((*name, evidence(citation))),
        End::Code(..) => None,
    });
    Linked {
        edges: links.edges.iter().map(|(&(from, relation, to), support)| edge(from, relation, to, support)).collect(),
        packages: packages.collect(),
        targets: links.targets.keys().copied().map(node_id).collect(),
        unresolved_imports: links.unresolved_imports.keys().copied().collect(),
        unresolved_calls: &links.unresolved_calls,
    }
}

fn outline<'a>(reached: &[(usize, Reached<'a>)]) -> Outline<'a> {
    let mut outline = Outline::default();
    for &(index, (_, callees)) in reached {
        match callees.first() {
            Some(Value::Function(_)) => outline.functions.push(index),
            Some(Value::Class(_)) => outline.classes.push(index),
            _ => {}
        }
        for callee in callees {
            if let Value::Foreign(foreign) = callee {
                outline.foreign.entry(last_name(foreign.name)).or_default().push((index, foreign.name));
            }
        }
    }
    outline
}

fn edge<'a>(source: End, relation: &'a str, target: End, support: &Support<'a>) -> Edge<'a> {
    let (source, target) = (node_id(source), node_id(target));
    let digest = blake2b_simd::Params::new().hash_length(10).hash([&source, relation, &target].join("\n").as_bytes());
    Edge {
        id: ["edge:", &digest.to_hex()].concat(),
        source,
        target,
        relation,
        evidence: support.evidence.iter().map(evidence).collect(),
        classification: (!support.is_accepted).then_some("tentative"),
    }
}

fn evidence<'a>(&Citation { file, lines: (start_line, end_line) }: &Citation<'a>) -> Evidence<'a> {
    Evidence { path: file.path, start_line, end_line, hash: snippet_hash(file.digests, start_line, end_line) }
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
