//! Notes on each definition which calls it makes, and which its parameters reach. See `graphlin/core/extract/flows.py`.

use super::{CallKind, Expression, Facts, Value};

const MAX_CALLS_A_PARAMETER: usize = 48;
const MAX_SOURCES: usize = 8;
const MAX_DEPTH: usize = 40;

/// Parameters, each as its function and its position.
type Sources = Vec<(usize, usize)>;

pub fn trace_calls(facts: &mut Facts) {
    let mut known = vec![None; facts.bindings.len()];
    for index in 0..facts.calls.len() {
        let call = &facts.calls[index];
        let (owner, callee, kind) = (call.owner, call.callee, call.kind);
        let arguments: Vec<Value> = call.arguments.iter().chain(call.keywords.values()).copied().collect();
        if let Some(owner) = owner {
            facts.definitions[owner].calls.push(index);
        }
        if kind != CallKind::Plain {
            continue;
        }
        for &argument in &arguments {
            if let Some(&Expression::Defined(definition)) = facts.get(argument) {
                facts.definitions[definition].passed_to = Some(index);
            }
        }
        if owner.is_none() {
            continue;
        }
        let keys = if let Some(Expression::Index(_, keys)) = facts.get(callee) { &keys[..] } else { &[] };
        let mut tracer = Tracer { facts, known: &mut known };
        let (called, passed) = (tracer.of_all([callee].iter().chain(keys).copied(), 0), tracer.of_all(arguments, 0));
        for (function, position) in called {
            note(&mut facts.definitions[function].parameters[position].called_in, index);
        }
        for (function, position) in passed {
            note(&mut facts.definitions[function].parameters[position].passed_in, index);
        }
    }
}

fn note(calls: &mut Vec<usize>, call: usize) {
    if calls.len() < MAX_CALLS_A_PARAMETER {
        calls.push(call);
    }
}

struct Tracer<'t> {
    facts: &'t Facts<'t>,
    known: &'t mut Vec<Option<Sources>>,
}

impl Tracer<'_> {
    /// The parameters from which a value may come.
    fn sources(&mut self, mut value: Value, depth: usize) -> Sources {
        let facts = self.facts;
        while let Some(expression) = facts.get(value) {
            value = match expression {
                Expression::Name { bindings, .. } => return self.of_bindings(bindings, depth),
                Expression::Attribute(base, name) => match facts[*base] {
                    Expression::This { definition, .. } => {
                        let bindings = facts.definitions[definition].members.get(name);
                        return self.of_bindings(bindings.map_or(&[], Vec::as_slice), depth);
                    }
                    _ => Some(*base),
                },
                Expression::Result(call) => facts.calls[*call].callee,
                Expression::Index(base, _) | Expression::Element(base) => Some(*base),
                Expression::Spread(base) => *base,
                Expression::Argument { definition, position } => return vec![(*definition, *position)],
                Expression::Either(options) => return self.of_all(options.iter().copied().map(Some), depth + 1),
                Expression::Template(_, items) | Expression::Items { items, .. } => {
                    return self.of_all(items.iter().copied(), depth + 1);
                }
                Expression::Record { values, bases, .. } => {
                    return self.of_all(values.iter().copied().chain(bases.iter().copied().map(Some)), depth + 1);
                }
                _ => None,
            };
        }
        Sources::new()
    }

    fn of_all(&mut self, values: impl IntoIterator<Item = Value>, depth: usize) -> Sources {
        let mut found = Sources::new();
        for value in values {
            join(&mut found, &self.sources(value, depth));
        }
        found
    }

    fn of_bindings(&mut self, bindings: &[usize], depth: usize) -> Sources {
        let mut found = Sources::new();
        for &index in bindings {
            if self.known[index].is_none() {
                self.known[index] = Some(Sources::new());
                if depth < MAX_DEPTH {
                    self.known[index] = Some(self.sources(self.facts.bindings[index].value, depth + 1));
                }
            }
            join(&mut found, self.known[index].as_deref().unwrap_or_default());
        }
        found
    }
}

fn join(found: &mut Sources, more: &[(usize, usize)]) {
    for source in more {
        if found.len() < MAX_SOURCES && !found.contains(source) {
            found.push(*source);
        }
    }
}
