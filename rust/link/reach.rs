//! The calls that a file causes elsewhere by what it passes. See `graphlin/core/link/reach.py`.

use super::evaluator::Evaluator;
use super::facts::{Expression, File, Parameter, Written, has_spread};
use super::project::Entry;
use super::values::{Class, Frame, Function, Site, Value, Values};
use crate::facts::{CallKind, traits};

const MAX_HANDOFFS: usize = 3;
const MAX_REFERENCE_DEPTH: usize = 3;

/// A call and its callees.
pub type Reached<'a> = (Site<'a>, Values<'a>);

impl<'a> Evaluator<'a> {
    pub fn caused_calls(&mut self, (site, callees): Reached<'a>, handoffs: usize, caused: &mut Vec<Reached<'a>>) {
        if site.call.kind != CallKind::Plain || site.call.all_arguments().next().is_none() {
            return;
        }
        for &callee in callees {
            let entered = match callee {
                Value::Class(class) => self.constructors(class, site),
                _ => Vec::from_iter(callee.function()),
            };
            for function in entered {
                self.project.read(function.file, Entry::Flows(function.definition().key));
                for (position, parameter) in function.definition().parameters.iter().enumerate() {
                    let is_followed = !parameter.called_in.is_empty()
                        || (!parameter.passed_in.is_empty() && (handoffs > 0 || hands_on_code(site)));
                    if is_followed && !is_plainly_data(site, function, position, parameter) {
                        self.through(function, site, position, handoffs, caused);
                    }
                }
            }
        }
    }

    /// Adds the functions and classes that an expression names without calling them.
    pub fn references(&mut self, file: File<'a>, written: Written<'a>, depth: usize, found: &mut Vec<Value<'a>>) {
        let inner = match written {
            Some(Expression::Items { items, .. }) if depth < MAX_REFERENCE_DEPTH => items,
            Some(Expression::Record(record)) if depth < MAX_REFERENCE_DEPTH => record.values,
            _ => &[],
        };
        inner.iter().for_each(|&each| self.references(file, each, depth + 1, found));
        if is_reference(file, written) {
            found.extend(self.evaluate(file, written, None).iter().filter(|each| each.place().is_some()));
        }
    }

    fn through(
        &mut self,
        function: Function<'a>,
        site: Site<'a>,
        position: usize,
        handoffs: usize,
        caused: &mut Vec<Reached<'a>>,
    ) {
        let (file, parameter) = (function.file, &function.definition().parameters[position]);
        let frame = Some(self.frame(function, Some(site)));
        let is_key = parameter.called_in.iter().any(|&at| matches!(file.calls[at].callee, Some(Expression::Index(..))));
        let passed = self.parameter(file, function.index, position, frame).iter();
        let given = self.heap.all(passed.filter(|value| carries_code(value) || (is_key && value.literal().is_some())));
        if given.is_empty() {
            return;
        }
        let known = self.parameter(file, function.index, position, None);
        if given.iter().all(|value| known.contains(value)) {
            return;
        }
        for &index in parameter.called_in {
            let inner = self.inner_site(function, frame, index);
            let anyway = self.callees(Site { frame: None, ..inner });
            let is_news = |value: &Value<'a>| !anyway.iter().any(|each| !each.is_doubtful() && is_same(each, value));
            let found = self.heap.all(self.callees(inner).iter().copied().filter(is_news));
            if !found.is_empty() {
                caused.push((inner, found));
                if handoffs < MAX_HANDOFFS {
                    self.caused_calls((inner, found), handoffs + 1, caused);
                }
            }
        }
        if handoffs < MAX_HANDOFFS && given.iter().any(|value| value.place().is_some()) {
            for &index in parameter.passed_in {
                let inner = self.inner_site(function, frame, index);
                let callees = self.callees(inner);
                self.caused_calls((inner, callees), handoffs + 1, caused);
            }
        }
    }

    fn inner_site(&mut self, function: Function<'a>, frame: Frame<'a>, index: usize) -> Site<'a> {
        let (file, definition, own) = (function.file, function.definition(), Some(function.index));
        let mut owner = file.calls[index].owner;
        while let Some(inside) = owner.filter(|_| owner > own) {
            owner = file.definitions[inside].parent;
        }
        let frame = match (definition.parent, function.receiver) {
            (Some(class), Some(receiver)) if owner != own && definition.is(traits::CONSTRUCTOR) => {
                self.class_frame(Class::plain(file, class), *receiver)
            }
            _ => frame,
        };
        Site::new(file, index, frame)
    }
}

fn is_plainly_data(site: Site, function: Function, position: usize, parameter: &Parameter) -> bool {
    let is_shifted = function.supplied != 0 || (function.definition().is(traits::RECEIVER) && !function.has_instance());
    if is_shifted || parameter.rest || has_spread(site.call.arguments) {
        return false;
    }
    let mut passed = site.call.keyword(parameter.name).unwrap_or_else(|| *site.call.arguments.get(position)?);
    if let (Some(Expression::Name { bindings: [only], .. }), None) = (passed, site.frame) {
        let binding = &site.file.bindings[*only];
        passed = if binding.declared.is_none() { binding.value } else { passed };
        if let Some(&Expression::Argument { definition, position }) = passed {
            let owner = &site.file.definitions[definition];
            let own = &owner.parameters[position];
            return own.default.is_none() && own.declared.is_none() && owner.passed_to.is_none();
        }
    }
    match passed {
        None | Some(Expression::Template) => true,
        Some(Expression::This { is_static, .. }) => site.frame.is_none() && !is_static,
        _ => false,
    }
}

fn is_same<'a>(one: &Value<'a>, other: &Value<'a>) -> bool {
    one.place().map_or(one == other, |place| other.place() == Some(place))
}

fn carries_code(value: &Value) -> bool {
    matches!(value, Value::Function(_) | Value::Class(_) | Value::Module(_) | Value::Instance(_, Some(_)))
        || matches!(value.literal(), Some(Expression::Items { .. } | Expression::Record(_)))
}

fn hands_on_code(site: Site) -> bool {
    site.call.all_arguments().any(|each| matches!(each, Some(Expression::Defined(_))) || is_reference(site.file, each))
}

fn is_reference(file: File, written: Written) -> bool {
    match written {
        Some(Expression::Attribute(Expression::This { .. }, _)) => true,
        Some(Expression::Attribute(base, _)) => is_reference(file, Some(base)),
        Some(Expression::Name { bindings, .. }) => bindings.last().is_none_or(|&last| {
            matches!(file.bindings[last].value, Some(Expression::Defined(_) | Expression::Imported(_)))
        }),
        _ => false,
    }
}
