//! Follows expressions to their values. See `graphlin/core/link/evaluator.py`.

use bumpalo::Bump;
use foldhash::{HashMap, HashMapExt};

use super::dialect::Dialect;
use super::facts::{Binding, Call, Expression, File, Same, Written};
use super::locator::Locator;
use super::project::{Entry, Files, View};
use super::values::{
    Activation, Arguments, Class, Frame, Function, Heap, Held, Interner, Literal, Site, Value, Values, enclosing,
};
use crate::facts::traits;

const MAX_NESTING: usize = 48;
const MAX_STEPS: usize = 20_000;
/// Chains of bases and of wildcard imports recurse without nesting expressions. Past this, the file is declined.
const MAX_OPEN_QUESTIONS: usize = 400;
/// Likewise, since no value is freed until the file is done.
pub const MAX_BYTES: usize = 32 << 20;

/// What is remembered.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question<'a> {
    Binding(Same<'a, Binding<'a>>, Frame<'a>),
    Result(Same<'a, Call<'a>>, Frame<'a>),
    Spread(Option<Same<'a, Expression<'a>>>, bool, Frame<'a>),
    Returned(Frame<'a>),
    Member(Held<'a>, &'a str),
    Lineage(Held<'a>),
    Starred(File<'a>, &'a str),
}

pub struct Evaluator<'a> {
    pub heap: Heap<'a>,
    pub dialect: &'a Dialect,
    pub project: View<'a>,
    pub locator: Locator<'a>,
    pub call_frames: HashMap<(Function<'a>, Option<Site<'a>>), Same<'a, Activation<'a>>>,
    pub class_frames: HashMap<(Class<'a>, Value<'a>), Same<'a, Activation<'a>>>,
    /// The stores whose bases are being evaluated.
    pub open_stores: Vec<(File<'a>, &'a str)>,
    pub lineage_count: usize,
    pub has_given_up: bool,
    interner: Interner<'a>,
    memo: HashMap<Question<'a>, Values<'a>>,
    open_questions: usize,
    nesting: usize,
    steps: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(arena: &'a Bump, dialect: &'a Dialect, files: &'a dyn Files, reader: File<'a>) -> Self {
        let size = reader.calls.len() + reader.imports.len();
        Self {
            heap: Heap(arena),
            dialect,
            project: View::new(files, reader, 4 * size),
            locator: Locator::default(),
            call_frames: HashMap::default(),
            class_frames: HashMap::default(),
            open_stores: Vec::new(),
            lineage_count: 0,
            has_given_up: false,
            interner: Interner::with_capacity(size),
            memo: HashMap::with_capacity(4 * size),
            open_questions: 0,
            nesting: 0,
            steps: 0,
        }
    }

    pub fn hold(&mut self, value: Value<'a>) -> Held<'a> {
        self.interner.value(self.heap, value)
    }

    pub fn hold_arguments(&mut self, all: &'a [Values<'a>]) -> Arguments<'a> {
        self.interner.arguments(self.heap, all)
    }

    /// Works an answer out once. Asked again meanwhile, as in a cycle, it gives the interim one.
    pub fn once(
        &mut self,
        question: Question<'a>,
        interim: Values<'a>,
        work: impl FnOnce(&mut Self) -> Values<'a>,
    ) -> Values<'a> {
        if let Some(values) = self.memo.get(&question) {
            return values;
        }
        self.has_given_up |= self.open_questions > MAX_OPEN_QUESTIONS;
        if self.has_given_up {
            return interim;
        }
        self.memo.insert(question, interim);
        self.open_questions += 1;
        let values = work(self);
        self.open_questions -= 1;
        self.memo.insert(question, values);
        values
    }

    pub fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&mut Self, T) -> Values<'a>,
    ) -> &'a [Values<'a>] {
        self.heap.all(items.into_iter().map(|item| work(self, item)))
    }

    pub fn merged<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&mut Self, T) -> Values<'a>,
    ) -> Values<'a> {
        self.heap.merge(items.into_iter().map(|item| work(self, item)))
    }

    pub fn evaluate(&mut self, file: File<'a>, written: Written<'a>, frame: Frame<'a>) -> Values<'a> {
        let Some(expression) = written else { return &[] };
        self.steps = if self.nesting > 0 { self.steps + 1 } else { 0 };
        self.has_given_up |= self.heap.0.allocated_bytes() > MAX_BYTES;
        if self.has_given_up || self.nesting > MAX_NESTING || self.steps > MAX_STEPS {
            return &[];
        }
        self.nesting += 1;
        let values = self.follow(file, expression, frame);
        self.nesting -= 1;
        values
    }

    pub fn export(&mut self, file: File<'a>, name: &'a str) -> Values<'a> {
        self.project.read(file, Entry::Export(name));
        self.bindings(file, file.exports.get(name).unwrap_or_default(), None)
    }

    fn bindings(&mut self, file: File<'a>, indices: &[usize], frame: Frame<'a>) -> Values<'a> {
        match indices {
            [index] => self.binding(file, *index, frame),
            _ => self.merged(indices, |this, &index| this.binding(file, index, frame)),
        }
    }

    pub fn binding(&mut self, file: File<'a>, index: usize, frame: Frame<'a>) -> Values<'a> {
        let binding = &file.bindings[index];
        let frame = enclosing(frame, |each| Some(each.definition) <= binding.owner);
        self.once(Question::Binding(Same(binding), frame), &[], |this| {
            let declared = this.instances(file, binding.declared, frame);
            let actual = this.evaluate(file, binding.value, frame);
            this.reconcile(declared, actual)
        })
    }

    pub fn instances(&mut self, file: File<'a>, kind: Written<'a>, frame: Frame<'a>) -> Values<'a> {
        let types = self.evaluate(file, kind, frame);
        self.instantiate(types)
    }

    pub fn defined(&self, file: File<'a>, index: usize, frame: Frame<'a>) -> Value<'a> {
        let definition = &file.definitions[index];
        let closure = enclosing(definition.parent.and(frame), |each| each.definition < index);
        if definition.is(traits::CLASS) {
            return Value::Class(Class { closure, ..Class::plain(file, index) });
        }
        Value::Function(Function { file, index, receiver: None, closure, supplied: 0, doubtful: false })
    }

    /// An instance or a class.
    pub fn receiver(&self, file: File<'a>, class: usize, frame: Frame<'a>) -> Value<'a> {
        let knowing = enclosing(frame, |each| {
            each.receiver.is_some_and(|receiver| receiver.class().is_some())
                && (each.definition == class || file.definitions[each.definition].parent == Some(class))
        });
        knowing.and_then(|each| each.receiver).unwrap_or(Value::Instance(Class::plain(file, class), None))
    }

    fn follow(&mut self, file: File<'a>, expression: &'a Expression<'a>, frame: Frame<'a>) -> Values<'a> {
        let heap = self.heap;
        match *expression {
            Expression::Name { name, bindings: [] } => self.free_name(file, name),
            Expression::Name { bindings, .. } => self.bindings(file, bindings, frame),
            Expression::Attribute(base, name) => self.attribute(file, base, name, frame),
            Expression::Index(base, keys) => {
                let bases = self.evaluate(file, Some(base), frame);
                let keys =
                    self.each(if bases.is_empty() { &[] } else { keys }, |this, &key| this.evaluate(file, key, frame));
                self.merged(bases, |this, &base| this.subscript(base, keys))
            }
            Expression::Element(base) => {
                let bases = self.evaluate(file, Some(base), frame);
                self.merged(bases, |this, &base| this.iterate(base))
            }
            Expression::Result(call) => {
                let site = Site::new(file, call, frame);
                self.once(Question::Result(site.call, frame), &[], |this| this.result(site))
            }
            Expression::Defined(index) => heap.one(self.defined(file, index, frame)),
            Expression::Imported(statement) => self.imported(file, &file.imports[statement]),
            Expression::Argument { definition, position } => self.parameter(file, definition, position, frame),
            Expression::TypeArgument { definition, position, bound } => {
                match self.type_argument(file, definition, position, frame) {
                    [] => self.evaluate(file, bound, None),
                    given => given,
                }
            }
            Expression::This { definition, is_static } => heap.one(match self.receiver(file, definition, frame) {
                Value::Instance(class, _) if is_static => Value::Class(class),
                Value::Class(class) if !is_static => Value::Instance(class, None),
                receiver => receiver,
            }),
            Expression::Super(class) => {
                heap.one(Value::Ancestors(self.hold(self.receiver(file, class, frame)), Class::plain(file, class)))
            }
            Expression::Typed(kind) => self.instances(file, Some(kind), frame),
            Expression::Either(options) => self.merged(options, |this, &option| this.evaluate(file, option, frame)),
            Expression::Spread { base, keyed } => {
                self.once(Question::Spread(base.map(Same), keyed, frame), &[], |this| {
                    let bases = this.evaluate(file, base, frame);
                    this.merged(bases, |this, &base| if keyed { this.items(base) } else { this.iterate(base) })
                })
            }
            Expression::Text(_)
            | Expression::Template
            | Expression::Number(_)
            | Expression::Items { .. }
            | Expression::Record(_) => heap.one(Value::Literal(Literal { file, expression: Same(expression), frame })),
        }
    }

    fn attribute(&mut self, file: File<'a>, base: &'a Expression<'a>, name: &'a str, frame: Frame<'a>) -> Values<'a> {
        let bases = self.evaluate(file, Some(base), frame);
        if bases.is_empty() {
            return &[];
        }
        let values = self.members(bases, name);
        let mut stored = self.stored(file, bases, name);
        if let (Some(running), &Expression::This { definition, .. }) = (frame.filter(|each| each.site.is_some()), base)
        {
            let class = &file.definitions[definition];
            self.project.read(file, Entry::Member(class.key, name));
            let indices = class.members.get(name).unwrap_or_default().iter().copied();
            let own = self.heap.all(indices.filter(|&at| file.bindings[at].owner == Some(running.definition)));
            stored = self.heap.all(stored.iter().chain(self.bindings(file, own, frame)).copied());
        }
        if stored.is_empty() { values } else { self.heap.overwritten(values, stored) }
    }
}
