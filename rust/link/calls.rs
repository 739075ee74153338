//! What a call reaches and returns, and what its arguments become. See `graphlin/core/link/calls.py`.

use super::containers::is_collection;
use super::evaluator::{Evaluator, Question};
use super::facts::{Expression, File, Same, has_spread};
use super::project::Entry;
use super::values::{Activation, Class, Foreign, Frame, Function, Place, Site, Value, Values, enclosing, last_name};
use crate::facts::traits;

const MAX_CALL_DEPTH: usize = 5;
const MAX_FRAMES: usize = 20_000;
const MAX_RETURNS: usize = 12;

impl<'a> Evaluator<'a> {
    pub fn callees(&mut self, site: Site<'a>) -> Values<'a> {
        let values = self.evaluate(site.file, site.call.callee, site.frame);
        if !values.iter().any(|each| matches!(each, Value::Instance(..) | Value::Ancestors(..))) {
            return values;
        }
        self.merged(values, |this, value| match *value {
            Value::Ancestors(_, after) => {
                this.bases(after); // The reference looks at them too, which can matter in a cycle.
                this.member(*value, "__init__")
            }
            Value::Instance(..) => this.member(*value, "__call__"),
            _ => std::slice::from_ref(value),
        })
    }

    pub fn result(&mut self, site: Site<'a>) -> Values<'a> {
        let callees = self.callees(site);
        self.merged(callees, |this, &callee| match callee {
            Value::Function(function) => this.returned(function, Some(site)),
            Value::Class(class) => this.heap.one(Value::Instance(class, Some(site))),
            Value::Foreign(foreign) => this.known_result(foreign, site).unwrap_or_else(|| {
                let certain = foreign.certain && last_name(foreign.name).starts_with(char::is_uppercase);
                let (name, via) = (this.heap.text(&[foreign.name, "()"]), Some(this.hold(callee)));
                this.heap.one(Value::Foreign(Foreign { name, via, site: Some(site), certain, ..foreign }))
            }),
            _ => &[],
        })
    }

    pub fn argument(&mut self, site: Site<'a>, position: Option<usize>, keyword: Option<&str>) -> Values<'a> {
        let arguments = site.call.arguments;
        let shifted = position.filter(|&at| has_spread(&arguments[..arguments.len().min(at + 1)]));
        let positional = || position.filter(|_| shifted.is_none()).and_then(|at| *arguments.get(at)?);
        match (keyword.and_then(|name| site.call.keyword(name)).unwrap_or_else(positional), shifted) {
            (None, Some(at)) => {
                let listed =
                    self.heap.literal(site.file, Expression::Items { items: arguments, ordered: true }, site.frame);
                self.laid_at(listed, at).unwrap_or_default()
            }
            (passed, _) => self.evaluate(site.file, passed, site.frame),
        }
    }

    pub fn frame(&mut self, function: Function<'a>, site: Option<Site<'a>>) -> Same<'a, Activation<'a>> {
        let depth_of = |site: Option<Site>| site.and_then(|site| site.frame).map_or(0, |caller| caller.depth);
        let site = site.filter(|_| self.call_frames.len() <= MAX_FRAMES && depth_of(site) < MAX_CALL_DEPTH);
        if let Some(&frame) = self.call_frames.get(&(function, site)) {
            return frame;
        }
        self.project.read(function.file, Entry::Definition(function.definition().key));
        let (mut receiver, mut shift) = (function.receiver.map(|held| *held), -function.supplied);
        if function.definition().is(traits::RECEIVER) && !function.has_instance() {
            let given = site.map(|site| self.argument(site, Some(0), None));
            (receiver, shift) = (if let Some([only]) = given { Some(*only) } else { None }, shift + 1);
        }
        let Function { index: definition, closure, .. } = function;
        let frame = Activation { definition, receiver, closure, site, shift, depth: depth_of(site) + 1 };
        let frame = Same(self.heap.0.alloc(frame));
        self.call_frames.insert((function, site), frame);
        frame
    }

    pub fn returned(&mut self, function: Function<'a>, site: Option<Site<'a>>) -> Values<'a> {
        let (file, definition) = (function.file, function.definition());
        if definition.returns.is_empty() && definition.declared.is_none() {
            return &[];
        }
        let frame = Some(self.frame(function, site));
        self.once(Question::Returned(frame), &[], |this| {
            let declared = this.instances(file, definition.declared, frame);
            let returns = definition.returns.iter().take(MAX_RETURNS);
            let groups = this.each(returns, |this, &each| this.evaluate(file, each, frame));
            this.reconcile(declared, this.heap.one_of(groups))
        })
    }

    pub fn parameter(&mut self, file: File<'a>, function: usize, position: usize, frame: Frame<'a>) -> Values<'a> {
        let declared = self.instances(file, file.definitions[function].parameters[position].declared, frame);
        let actual = self.passed(file, function, position, frame);
        self.reconcile(declared, actual)
    }

    pub fn constructors(&mut self, class: Class<'a>, site: Site<'a>) -> Vec<Function<'a>> {
        self.member(Value::Instance(class, Some(site)), "__init__").iter().filter_map(Value::function).collect()
    }

    pub fn construction(&mut self, class: Class<'a>, site: Site<'a>, constructor: Place<'a>) -> Frame<'a> {
        let mut pending: Vec<_> = self.constructors(class, site).into_iter().map(|each| (each, site)).collect();
        let mut next = 0;
        while let Some(&(function, site)) = pending.get(next) {
            next += 1;
            let frame = self.frame(function, Some(site));
            if (function.file, function.index) == constructor {
                return Some(frame);
            }
            if frame.site.is_none() || !constructor.0.definitions[constructor.1].is(traits::CONSTRUCTOR) {
                continue;
            }
            self.project.read(function.file, Entry::Calls(function.definition().key));
            for &index in function.definition().calls {
                let inner = Site::new(function.file, index, Some(frame));
                if let Some(Expression::Super(_) | Expression::Attribute(Expression::Super(_), _)) = inner.call.callee {
                    pending.extend(self.callees(inner).iter().filter_map(Value::function).map(|each| (each, inner)));
                }
            }
        }
        None
    }

    fn passed(&mut self, file: File<'a>, function: usize, position: usize, frame: Frame<'a>) -> Values<'a> {
        let parameters = file.definitions[function].parameters;
        let parameter = &parameters[position];
        let Some(&Activation { site: Some(site), shift, .. }) =
            enclosing(frame, |each| each.definition == function).map(|own| own.0)
        else {
            return match self.evaluate(file, parameter.default, frame) {
                [] => self.handed_by_library(file, function, position, frame),
                default => default,
            };
        };
        let Some(index) = position.checked_add_signed(shift) else { return &[] };
        let arguments = site.call.arguments;
        if parameter.rest {
            let rest = Expression::Items { items: arguments.get(index..).unwrap_or_default(), ordered: true };
            return self.heap.one(Value::Literal(self.heap.literal(site.file, rest, site.frame)));
        }
        let index = Some(index).filter(|_| !parameters[..position].iter().any(|each| each.rest));
        let is_past = index.is_none_or(|index| index >= arguments.len() && !has_spread(arguments));
        if is_past && site.call.keyword(parameter.name).is_none() {
            return self.evaluate(file, parameter.default, frame);
        }
        self.argument(site, index, Some(parameter.name))
    }

    fn known_result(&mut self, callee: Foreign<'a>, site: Site<'a>) -> Option<Values<'a>> {
        if let Some(known) = self.foreign_result(callee, site) {
            return Some(known);
        }
        let (container, method) = (*callee.via.filter(|via| is_collection(via))?, last_name(callee.name));
        if !self.dialect.element_methods.contains(method) {
            return self.dialect.same_methods.contains(method).then(|| self.heap.one(self.sequence_of(container)));
        }
        let found = if container.literal().is_some() && !site.call.arguments.is_empty() {
            let keys = self.each([0], |this, at| this.argument(site, Some(at), None));
            self.subscript(container, keys)
        } else {
            self.items(container)
        };
        Some(found).filter(|found| !found.is_empty())
    }

    /// What a foreign function hands to a callback written in its arguments.
    fn handed_by_library(&mut self, file: File<'a>, function: usize, position: usize, frame: Frame<'a>) -> Values<'a> {
        let Some(call) = file.definitions[function].passed_to else { return &[] };
        let (heap, site) = (self.heap, Site::new(file, call, frame));
        let callees = self.callees(site);
        self.merged(callees, |this, &callee| {
            let Value::Foreign(Foreign { name, .. }) = callee else { return &[] };
            let name = heap.text(&[name, "()"]);
            let result = Foreign { site: Some(site), ..Foreign::new(name, Some(this.hold(callee)), false) };
            heap.one(heap.foreign(&[name, &format!(".<{position}>")], Some(this.hold(Value::Foreign(result))), false))
        })
    }
}
