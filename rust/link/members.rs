//! What `value.name` means. See `graphlin/core/link/members.py`.

use super::evaluator::{Evaluator, Question};
use super::facts::{Expression, File, Same};
use super::project::Entry;
use super::values::{Activation, Class, Frame, Function, Value, Values};
use crate::facts::traits;

const MAX_FOREIGN_NAME: usize = 400;
const MAX_LINEAGE: usize = 64;

impl<'a> Evaluator<'a> {
    pub fn members(&mut self, values: Values<'a>, name: &'a str) -> Values<'a> {
        match values {
            [value] => self.member(*value, name),
            _ => self.merged(values, |this, &value| this.member(value, name)),
        }
    }

    pub fn member(&mut self, value: Value<'a>, name: &'a str) -> Values<'a> {
        let (heap, held) = (self.heap, self.hold(value));
        match value {
            Value::Foreign(foreign)
                if foreign.name.len() > MAX_FOREIGN_NAME && foreign.name.chars().count() > MAX_FOREIGN_NAME =>
            {
                &[]
            }
            Value::Foreign(foreign) => heap.one(heap.foreign(&[foreign.name, ".", name], Some(held), foreign.certain)),
            _ => self.once(Question::Member(held, name), &[], |this| this.find(value, name)),
        }
    }

    pub fn stored(&mut self, file: File<'a>, bases: &[Value<'a>], name: &'a str) -> Values<'a> {
        self.project.read(file, Entry::Store(name));
        let Some(stores) = file.stores.get(name).filter(|_| !self.open_stores.contains(&(file, name))) else {
            return &[];
        };
        self.open_stores.push((file, name));
        let matches = |base| self.evaluate(file, base, None).iter().any(|each| bases.contains(each));
        let matching: Vec<bool> = stores.iter().map(|store| store.0).map(matches).collect();
        self.open_stores.pop();
        let bindings = stores.iter().zip(matching).filter_map(|(store, is_match)| is_match.then_some(store.1));
        self.merged(bindings, |this, index| this.binding(file, index, None))
    }

    /// Classes and foreign values.
    pub fn bases(&mut self, class: Class<'a>) -> Values<'a> {
        self.project.read(class.file, Entry::Definition(class.definition().key));
        let is_plain = class.arguments.all().is_empty();
        let frame = if is_plain { class.closure } else { self.class_frame(class, Value::Instance(class, None)) };
        let named = self.each(class.definition().bases, |this, &base| this.evaluate(class.file, base, frame));
        self.heap.all(
            named.iter().copied().flatten().copied().filter(|each| matches!(each, Value::Class(_) | Value::Foreign(_))),
        )
    }

    pub fn lineage(&mut self, class: Class<'a>) -> Values<'a> {
        let held = self.hold(Value::Class(class));
        self.once(Question::Lineage(held), std::slice::from_ref(held.0), |this| {
            this.lineage_count += 1;
            let bases = if this.lineage_count < MAX_LINEAGE.pow(2) { this.bases(class) } else { &[] };
            let lines = this.each(bases, |this, base| match base {
                Value::Class(base) => this.lineage(*base),
                _ => std::slice::from_ref(base),
            });
            let inherited = if let [line] = lines { line.to_vec() } else { linearise(lines) };
            this.heap.all([*held].into_iter().chain(inherited.into_iter().take(MAX_LINEAGE)))
        })
    }

    pub fn class_frame(&mut self, class: Class<'a>, receiver: Value<'a>) -> Frame<'a> {
        let Class { index: definition, closure, .. } = class;
        let made = || Activation { definition, receiver: Some(receiver), closure, site: None, shift: 0, depth: 1 };
        Some(*self.class_frames.entry((class, receiver)).or_insert_with(|| Same(self.heap.0.alloc(made()))))
    }

    fn own(&mut self, class: Class<'a>, name: &'a str, receiver: Value<'a>) -> Option<Values<'a>> {
        let (file, definition) = (class.file, class.definition());
        self.project.read(file, Entry::Member(definition.key, name));
        let indices = definition.members.get(name)?;
        let groups = self.each(indices, |this, &index| {
            let binding = &file.bindings[index];
            if let Some(&Expression::Defined(member)) = binding.value {
                return this.bind(this.defined(file, member, class.closure), receiver);
            }
            let constructing = match receiver {
                Value::Instance(made, Some(site)) if binding.owner != Some(class.index) => {
                    binding.owner.and_then(|owner| this.construction(made, site, (file, owner)))
                }
                _ => None,
            };
            let frame = constructing.or_else(|| this.class_frame(class, receiver));
            this.binding(file, index, frame)
        });
        let is_reassigned = indices.iter().any(|&index| file.bindings[index].owner > Some(class.index));
        Some(match groups {
            [only] => only,
            _ if is_reassigned => self.heap.one_of(groups),
            _ => self.heap.merge(groups.iter().copied()),
        })
    }

    fn bind(&mut self, member: Value<'a>, receiver: Value<'a>) -> Values<'a> {
        let Value::Function(function) = member else { return self.heap.one(member) };
        let bound = Function { receiver: Some(self.hold(receiver)), ..function };
        if bound.definition().is(traits::GETTER) {
            self.returned(bound, None)
        } else {
            self.heap.one(Value::Function(bound))
        }
    }

    fn find(&mut self, value: Value<'a>, name: &'a str) -> Values<'a> {
        let heap = self.heap;
        match value {
            Value::Instance(class, site) => {
                let lineage = self.lineage(class);
                match (self.inherited(lineage, name, value), site) {
                    (found @ [Value::Foreign(_) | Value::Literal(_), ..], _) if self.is_configured(class) => {
                        heap.all([heap.foreign(&["<environment>.", name], None, true)].iter().chain(found).copied())
                    }
                    ([], Some(site)) => self.stored(site.file, &[value], name),
                    (found, _) => found,
                }
            }
            Value::Module(file) => self.module_member(file, name),
            Value::Class(class) => {
                let lineage = self.lineage(class);
                match self.inherited(lineage, name, value) {
                    [] => self.stored(class.file, &[value], name),
                    found => found,
                }
            }
            Value::Ancestors(receiver, after) => {
                let lineage = self.after(*receiver, after);
                self.inherited(lineage, name, *receiver)
            }
            Value::Namespace(location) => self.within(location, name),
            Value::Function(Function { file, index, .. }) => {
                let own = self.own(Class::plain(file, index), name, value).filter(|own| !own.is_empty());
                match own.unwrap_or_else(|| self.stored(file, &[value], name)) {
                    [] => heap.one(heap.foreign(&["<function>.", name], Some(self.hold(value)), false)),
                    attached => attached,
                }
            }
            Value::Literal(literal) => {
                let kind = match *literal.expression {
                    Expression::Items { .. } => "<list>.",
                    Expression::Record(_) => "<record>.",
                    Expression::Number(_) => "<number>.",
                    _ => "<text>.",
                };
                heap.one(heap.foreign(&[kind, name], Some(self.hold(value)), true))
            }
            Value::Foreign(_) => &[],
        }
    }

    fn is_configured(&mut self, class: Class<'a>) -> bool {
        let bases = &self.dialect.configured_bases;
        self.lineage(class).iter().any(|base| matches!(base, Value::Foreign(base) if bases.contains(base.name)))
    }

    fn inherited(&mut self, lineage: Values<'a>, name: &'a str, receiver: Value<'a>) -> Values<'a> {
        let heap = self.heap;
        for class in lineage.iter().filter_map(Value::class) {
            let supplied = || receiver.type_of().filter(|_| name == "__class__").map(|class| heap.one(class));
            if let Some(values) = self.own(class, name, receiver).or_else(supplied) {
                return values;
            }
        }
        let (mark, via) = (if receiver.type_of().is_some() { "()." } else { "." }, Some(self.hold(receiver)));
        heap.all(lineage.iter().filter_map(|base| match base {
            Value::Foreign(base) => Some(heap.foreign(&[base.name, mark, name], via, false)),
            _ => None,
        }))
    }

    fn after(&mut self, receiver: Value<'a>, after: Class<'a>) -> Values<'a> {
        let lineage = self.lineage(receiver.class().unwrap_or(after));
        match lineage.iter().position(|each| each.place() == Some((after.file, after.index))) {
            Some(position) => &lineage[position + 1..],
            None => &self.lineage(after)[1..],
        }
    }
}

/// C3: each class comes before its bases, and bases keep their written order.
fn linearise<'a>(lines: &[Values<'a>]) -> Vec<Value<'a>> {
    let mut pending: Vec<Vec<Value>> = lines.iter().map(|line| line.to_vec()).collect();
    let mut order = Vec::new();
    while !pending.is_empty() && order.len() < MAX_LINEAGE {
        let is_free = |head: &Value<'a>| !pending.iter().any(|line| line[1..].contains(head));
        let head = pending.iter().map(|line| line[0]).find(is_free).unwrap_or(pending[0][0]);
        order.push(head);
        pending.iter_mut().for_each(|line| line.retain(|each| *each != head));
        pending.retain(|line| !line.is_empty());
    }
    order
}
