//! The edges that one file gives. See `graphlin/core/link/edges.py`.

use foldhash::HashSet;

use super::evaluator::Evaluator;
use super::facts::{File, Owner};
use super::project::Entry;
use super::reach::Reached;
use super::resolver::Target;
use super::values::{Site, Value, Values};
use crate::facts::{CallKind, Ordered, traits};

const MAX_EVIDENCE: usize = 8;
const MAX_CERTAIN_CALLEES: usize = 3;
const CALLS: &str = "calls";
const DEPENDS_ON: &str = "depends_on";
const EXTENDS: &str = "extends";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum End<'a> {
    Code(File<'a>, Owner),
    Package(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Citation<'a> {
    pub file: File<'a>,
    pub lines: (usize, usize),
}

#[derive(Default)]
pub struct Support<'a> {
    pub evidence: Vec<Citation<'a>>,
    pub is_accepted: bool,
}

#[derive(Default)]
pub struct Links<'a> {
    pub edges: Ordered<(End<'a>, &'static str, End<'a>), Support<'a>>,
    /// What the file imports, and where it first does.
    pub targets: Ordered<End<'a>, Citation<'a>>,
    pub unresolved_imports: Ordered<&'a str, ()>,
    pub unresolved_calls: Ordered<&'a str, usize>,
}

pub fn link_file<'a>(
    evaluator: &mut Evaluator<'a>,
    file: File<'a>,
    reached: impl Iterator<Item = Reached<'a>>,
) -> Links<'a> {
    let mut links = Links::default();
    links.add_imports(evaluator, file);
    links.add_bases(evaluator, file);
    for (site, callees) in reached {
        links.add_call(evaluator, site, callees);
        links.add_references(evaluator, site);
    }
    links
}

impl<'a> Links<'a> {
    fn add_imports(&mut self, evaluator: &mut Evaluator<'a>, file: File<'a>) {
        for statement in file.imports {
            let target = match evaluator.target(file, statement) {
                Some(Target::Module(other)) if other != file && !other.is_skipped => End::Code(other, None),
                Some(Target::Package(name)) => End::Package(evaluator.heap.text(&[&name])),
                Some(Target::Unresolved(specifier)) => {
                    self.unresolved_imports.insert(specifier, ());
                    continue;
                }
                _ => continue,
            };
            let citation = cite(file, statement.lines);
            self.targets.entry(target).or_insert(citation);
            self.add((End::Code(file, None), DEPENDS_ON, target), citation, false);
        }
    }

    fn add_bases(&mut self, evaluator: &mut Evaluator<'a>, file: File<'a>) {
        for (index, definition) in file.definitions.iter().enumerate() {
            for base in definition.bases.iter().flat_map(|&base| evaluator.evaluate(file, base, None)) {
                if let Value::Class(base) = base
                    && (base.file, base.index) != (file, index)
                {
                    let key = (End::Code(file, Some(index)), EXTENDS, End::Code(base.file, Some(base.index)));
                    self.add(key, cite(file, (definition.line, definition.line)), false);
                }
            }
        }
    }

    fn add_call(&mut self, evaluator: &mut Evaluator<'a>, site: Site<'a>, callees: Values<'a>) {
        let places = || callees.iter().filter_map(Value::place);
        if places().next().is_none() {
            if !callees.iter().any(|callee| matches!(callee, Value::Foreign(foreign) if foreign.certain)) {
                let name = if site.call.name.is_empty() { "(expression)" } else { site.call.name };
                *self.unresolved_calls.entry(name).or_default() += 1;
            }
            return;
        }
        let doubtful = callees.len() > MAX_CERTAIN_CALLEES && HashSet::from_iter(places()).len() > MAX_CERTAIN_CALLEES;
        for callee in callees {
            self.add_at(site, CALLS, callee, doubtful);
        }
        let mut caused = Vec::new();
        evaluator.caused_calls((site, callees), 0, &mut caused);
        let supplied = cite(site.file, site.call.lines);
        // What a test injects says nothing of the product.
        for (inner, found) in caused.into_iter().filter(|(inner, _)| !site.file.is_test || inner.file.is_test) {
            for callee in found {
                if let Some(support) = self.add_at(inner, CALLS, callee, false) {
                    evaluator.project.read(inner.file, Entry::Whole);
                    support.cite(supplied);
                }
            }
        }
    }

    fn add_references(&mut self, evaluator: &mut Evaluator<'a>, site: Site<'a>) {
        let mut named = Vec::new();
        if site.call.kind != CallKind::Decorator {
            site.call.all_arguments().for_each(|argument| evaluator.references(site.file, argument, 0, &mut named));
        }
        let is_the_caller = |(file, index): (File<'a>, usize)| {
            file == site.file && (Some(index) == site.call.owner || file.definitions[index].is(traits::ANONYMOUS))
        };
        for each in named.iter().filter(|each| !each.place().is_some_and(is_the_caller)) {
            self.add_at(site, DEPENDS_ON, each, false);
        }
    }

    /// None where the target is neither a class nor a function.
    fn add_at(
        &mut self,
        site: Site<'a>,
        relation: &'static str,
        target: &Value<'a>,
        doubtful: bool,
    ) -> Option<&mut Support<'a>> {
        let (file, index) = target.place()?;
        let key = (End::Code(site.file, site.call.owner), relation, End::Code(file, Some(index)));
        Some(self.add(key, cite(site.file, site.call.lines), doubtful || target.is_doubtful()))
    }

    fn add(
        &mut self,
        key: (End<'a>, &'static str, End<'a>),
        citation: Citation<'a>,
        doubtful: bool,
    ) -> &mut Support<'a> {
        let support = self.edges.entry(key).or_default();
        support.is_accepted |= !doubtful;
        support.cite(citation);
        support
    }
}

impl<'a> Support<'a> {
    fn cite(&mut self, citation: Citation<'a>) {
        if self.evidence.len() < MAX_EVIDENCE && !self.evidence.contains(&citation) {
            self.evidence.push(citation);
        }
    }
}

fn cite(file: File, (start, end): (usize, usize)) -> Citation {
    let end = end.min(file.line_count);
    Citation { file, lines: (start.min(end), end) }
}
