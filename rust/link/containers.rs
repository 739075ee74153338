//! The items of lists, records and typed collections. See `graphlin/core/link/containers.py`.

use super::evaluator::Evaluator;
use super::facts::{Expression, File, Written, has_spread};
use super::values::{Foreign, Frame, Literal, Value, Values};

const MAX_ITEMS: usize = 32;
const MAX_SPREAD_DEPTH: usize = 12;
const MAX_SPLICE_DEPTH: usize = 3;

type Placed<'a> = (File<'a>, Written<'a>, Frame<'a>);

#[derive(Clone, Copy)]
pub enum Constant<'a> {
    Text(&'a str),
    Number(usize),
}

pub fn constant<'a>(values: Values<'a>) -> Option<Constant<'a>> {
    let [only] = values else { return None };
    match *only.literal()? {
        Expression::Text(text) => text.map(Constant::Text),
        Expression::Number(number) => Some(Constant::Number(number)),
        _ => None,
    }
}

pub fn is_collection(value: &Value) -> bool {
    match value {
        Value::Foreign(foreign) => !foreign.arguments.all().is_empty() && foreign.name.ends_with("()"),
        _ => matches!(value.literal(), Some(Expression::Items { .. } | Expression::Record(_))),
    }
}

impl<'a> Evaluator<'a> {
    pub fn items(&mut self, container: Value<'a>) -> Values<'a> {
        match container {
            Value::Foreign(foreign) if is_collection(&container) => {
                self.instantiate(foreign.arguments.all().last().copied().unwrap_or_default())
            }
            Value::Literal(literal) => {
                let held = self.held(literal).iter().take(MAX_ITEMS);
                self.merged(held, |this, &item| this.evaluate(literal.file, item, literal.frame))
            }
            _ => &[],
        }
    }

    pub fn iterate(&mut self, container: Value<'a>) -> Values<'a> {
        match container {
            Value::Foreign(foreign) if is_collection(&container) => match foreign.arguments.all() {
                [only] => self.instantiate(only),
                _ => &[],
            },
            Value::Foreign(foreign) => {
                let via = Some(self.hold(container));
                self.heap.one(self.heap.foreign(&[foreign.name, "[]"], via, false))
            }
            _ if matches!(container.literal(), Some(Expression::Items { .. })) => self.items(container),
            _ => &[],
        }
    }

    pub fn subscript(&mut self, base: Value<'a>, keys: &'a [Values<'a>]) -> Values<'a> {
        let (heap, key) = (self.heap, if let [only] = keys { constant(only) } else { None });
        match base {
            Value::Class(_) => self.apply_arguments(base, keys),
            Value::Foreign(Foreign { name, arguments, .. }) if is_collection(&base) => match key {
                Some(Constant::Number(at)) if at < arguments.all().len() && name.to_lowercase().contains("tuple") => {
                    self.instantiate(arguments.all()[at])
                }
                _ => self.items(base),
            },
            Value::Foreign(Foreign { name, certain: true, .. }) if key.is_none() && !name.contains("()") => {
                self.apply_arguments(base, keys)
            }
            Value::Foreign(Foreign { name, .. }) => {
                let item = Foreign::new(heap.text(&[name, "[]"]), Some(self.hold(base)), false);
                heap.one(Value::Foreign(Foreign { arguments: self.hold_arguments(keys), ..item }))
            }
            Value::Literal(literal) => {
                let known = key.and_then(|key| self.item_at(literal, key));
                known.unwrap_or_else(|| heap.doubted(self.items(base)))
            }
            _ => &[],
        }
    }

    /// An item of a list with its spreads expanded. None unless every position is known.
    pub fn laid_at(&mut self, listed: Literal<'a>, position: usize) -> Option<Values<'a>> {
        let laid = self.laid_out(listed, 0)?;
        Some(laid.get(position).map_or(&[], |&(file, item, frame)| self.evaluate(file, item, frame)))
    }

    /// The same items, with neither keys nor order.
    pub fn sequence_of(&mut self, collection: Value<'a>) -> Value<'a> {
        match collection {
            Value::Foreign(foreign) => {
                let all = foreign.arguments.all();
                Value::Foreign(Foreign { arguments: self.hold_arguments(&all[all.len() - 1..]), ..foreign })
            }
            Value::Literal(literal) => {
                let items = Expression::Items { items: self.held(literal), ordered: false };
                Value::Literal(self.heap.literal(literal.file, items, literal.frame))
            }
            _ => collection,
        }
    }

    fn item_at(&mut self, literal: Literal<'a>, key: Constant<'a>) -> Option<Values<'a>> {
        match (literal.expression.0, key) {
            (Expression::Record(_), Constant::Text(name)) => Some(self.field(literal, name, 0).unwrap_or_default()),
            (Expression::Record(_), Constant::Number(number)) => {
                Some(self.field(literal, self.heap.text(&["#", &number.to_string()]), 0).unwrap_or_default())
            }
            (Expression::Items { items, ordered: true }, Constant::Number(at)) => {
                if has_spread(&items[..items.len().min(at + 1)]) {
                    return self.laid_at(literal, at);
                }
                Some(self.evaluate(literal.file, items.get(at).copied().flatten(), literal.frame))
            }
            _ => None,
        }
    }

    fn field(&mut self, literal: Literal<'a>, name: &'a str, depth: usize) -> Option<Values<'a>> {
        let (Expression::Record(record), ..=MAX_SPREAD_DEPTH) = (literal.expression.0, depth) else { return None };
        if let Some(last) = record.keys.iter().rposition(|&key| key == Some(name)) {
            return Some(self.evaluate(literal.file, record.values[last], literal.frame));
        }
        record.bases.iter().rev().find_map(|&base| {
            let values = self.evaluate(literal.file, base, literal.frame);
            let found: Vec<_> = values.iter().filter_map(|&value| self.spread_field(value, name, depth + 1)).collect();
            (!found.is_empty()).then(|| self.heap.merge(found))
        })
    }

    fn spread_field(&mut self, value: Value<'a>, name: &'a str, depth: usize) -> Option<Values<'a>> {
        let Value::Literal(literal) = value else {
            return Some(self.member(value, name)).filter(|found| !found.is_empty());
        };
        match self.stored(literal.file, &[value], name) {
            [] => self.field(literal, name, depth),
            stored => Some(stored),
        }
    }

    fn held(&self, container: Literal<'a>) -> &'a [Written<'a>] {
        match *container.expression {
            Expression::Items { items, .. } => items,
            Expression::Record(record) if record.bases.is_empty() => record.values,
            Expression::Record(record) => {
                let spread = |&base| Some(&*self.heap.0.alloc(Expression::Spread { base, keyed: true }));
                self.heap.all(record.values.iter().copied().chain(record.bases.iter().map(spread)))
            }
            _ => &[],
        }
    }

    fn laid_out(&mut self, listed: Literal<'a>, depth: usize) -> Option<Vec<Placed<'a>>> {
        let Expression::Items { items, ordered: true } = *listed.expression else { return None };
        let mut laid = Vec::new();
        for &item in items {
            let Some(&Expression::Spread { base, .. }) = item else {
                laid.push((listed.file, item, listed.frame));
                continue;
            };
            let inner = match *self.evaluate(listed.file, base, listed.frame) {
                [Value::Literal(spread)] if depth < MAX_SPLICE_DEPTH => self.laid_out(spread, depth + 1),
                _ => None,
            };
            laid.extend(inner.filter(|_| laid.len() <= MAX_ITEMS)?);
        }
        Some(laid)
    }
}
