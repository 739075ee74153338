//! Declared types: the values that they describe, and their type arguments. See `graphlin/core/link/generics.py`.

use super::evaluator::Evaluator;
use super::facts::{Expression, File};
use super::values::{Class, Foreign, Frame, Value, Values, enclosing};
use crate::facts::traits;

impl<'a> Evaluator<'a> {
    pub fn instantiate(&mut self, types: Values<'a>) -> Values<'a> {
        let (heap, dialect) = (self.heap, self.dialect);
        self.merged(types, |this, &kind| match kind {
            Value::Class(class) => heap.one(Value::Instance(class, None)),
            Value::Foreign(Foreign { name, arguments, certain: true, .. }) if !dialect.opaque_types.contains(name) => {
                if dialect.class_types.contains(name) {
                    return arguments.all().first().copied().unwrap_or_default();
                }
                let instance = Foreign::new(heap.text(&[name, "()"]), Some(this.hold(kind)), true);
                heap.one(Value::Foreign(Foreign { arguments, ..instance }))
            }
            _ => &[],
        })
    }

    pub fn apply_arguments(&mut self, generic: Value<'a>, given: &'a [Values<'a>]) -> Values<'a> {
        let arguments = self.hold_arguments(given);
        match generic {
            Value::Class(class) => self.heap.one(Value::Class(Class { arguments, ..class })),
            Value::Foreign(foreign) => match self.dialect.transparent_types.get(foreign.name) {
                Some(count) => self.heap.merge(given.iter().copied().take(count.unwrap_or(usize::MAX))),
                None => self.heap.one(Value::Foreign(Foreign { arguments, ..foreign })),
            },
            _ => &[],
        }
    }

    pub fn reconcile(&self, declared: Values<'a>, actual: Values<'a>) -> Values<'a> {
        if declared.is_empty() || actual.is_empty() {
            return if declared.is_empty() { actual } else { declared };
        }
        let classes = || declared.iter().filter_map(|value| value.type_of()?.place());
        if classes().next().is_none() {
            return self.heap.merge([declared, actual]);
        }
        let refined = self.heap.all(actual.iter().copied().filter(|value| match value {
            Value::Instance(class, site) => site.is_some() && classes().any(|each| each == (class.file, class.index)),
            Value::Function(_) => true,
            _ => matches!(value.literal(), Some(Expression::Record(_))),
        }));
        if refined.iter().any(|value| value.literal().is_some()) {
            return self.heap.merge([refined, declared]);
        }
        if refined.is_empty() { declared } else { refined }
    }

    pub fn type_argument(
        &mut self,
        file: File<'a>,
        definition: usize,
        position: usize,
        frame: Frame<'a>,
    ) -> Values<'a> {
        if !file.definitions[definition].is(traits::CLASS) {
            let own = enclosing(frame, |each| each.definition == definition);
            return own.and_then(|own| self.inferred_type(file, &own, position)).unwrap_or_default();
        }
        let is_wanted = |class: &Class<'a>| (class.file, class.index) == (file, definition);
        let found = self.receiver(file, definition, frame).class().and_then(|class| {
            Some(class)
                .filter(is_wanted)
                .or_else(|| self.lineage(class).iter().filter_map(Value::class).find(is_wanted))
        });
        found.and_then(|class| class.arguments.all().get(position).copied()).unwrap_or_default()
    }
}
