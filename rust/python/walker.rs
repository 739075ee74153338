//! The state of a walk, and the steps that every kind of syntax shares.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::Host;
use super::strings::Segment;
use crate::facts::scopes::{Narrowing, Scopes};
use crate::facts::{Binding, Call, CallKind, Expression, Facts, Id, Keywords, Owner, Str, Value};

pub const MAX_NAME: usize = 300;
pub const MAX_TERMS: usize = 64;
pub const MAX_DEPTH: usize = 100;
const MAX_CALL_LINES: usize = 12;
const BASE_ALLOWANCE: usize = 1_000_000;
const ALLOWANCE_A_BYTE: usize = 20;
const MASKED: u8 = 0x1a;

pub struct Walker<'a> {
    pub facts: Facts<'a>,
    pub scopes: Scopes<'a>,
    pub declined: bool,
    pub host: &'a dyn Host,
    pub masked: &'a [u8],
    /// The whole file, where no part of it is masked.
    plain: Option<&'a str>,
    line_ends: Vec<usize>,
    depth: usize,
    /// How much more the facts may weigh. One value may be given to any number of targets, and is stored for each.
    pub allowance: usize,
    /// The strings that hold a space, as they were before the filter.
    pub phrases: HashMap<Id, Vec<Segment<'a>>>,
    pub docstrings: Vec<TextRange>,
    pub lambdas: HashMap<Owner, usize>,
    /// By the binding of each method's first parameter.
    pub receivers: HashMap<usize, Id>,
    pub method_of: Option<usize>,
    pub type_parameters: Rc<HashMap<Str<'a>, Id>>,
    /// Each with its bound.
    pub type_variables: HashMap<Str<'a>, Value>,
    pub in_annotation: bool,
    pub outer_names: HashSet<(Owner, Str<'a>)>,
    pub yields: Vec<Value>,
    /// Those that last to the end of the current block.
    pub narrowings: Vec<Narrowing>,
}

impl<'a> Walker<'a> {
    pub fn new(masked: &'a [u8], host: &'a dyn Host) -> Self {
        Self {
            facts: Facts::default(),
            scopes: Scopes::new(),
            declined: false,
            host,
            masked,
            plain: as_plain(masked),
            line_ends: memchr::memchr_iter(b'\n', masked).collect(),
            depth: 0,
            allowance: BASE_ALLOWANCE + ALLOWANCE_A_BYTE * masked.len(),
            phrases: HashMap::default(),
            docstrings: Vec::new(),
            lambdas: HashMap::default(),
            receivers: HashMap::default(),
            method_of: None,
            type_parameters: Rc::default(),
            type_variables: HashMap::default(),
            in_annotation: false,
            outer_names: HashSet::default(),
            yields: Vec::new(),
            narrowings: Vec::new(),
        }
    }

    /// Every recursion goes through here, which bounds the stack.
    pub fn nested<T: Default>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.declined |= self.depth > MAX_DEPTH;
        if self.declined || self.allowance == 0 {
            return T::default();
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    pub fn spend(&mut self, value: Value) -> Value {
        self.allowance = self.allowance.saturating_sub(self.facts.weight(value));
        value
    }

    pub fn text(&self, node: impl Ranged) -> Str<'a> {
        let span = node.range().to_std_range();
        let plain = self.plain.and_then(|file| file.get(span.clone())).or_else(|| as_plain(&self.masked[span.clone()]));
        plain.map_or_else(|| Cow::Owned(self.host.unmask_marks(&self.masked[span])), Cow::Borrowed)
    }

    pub fn line(&self, offset: TextSize) -> usize {
        self.line_ends.partition_point(|&end| end < offset.to_usize()) + 1
    }

    pub fn lines(&self, node: impl Ranged) -> (usize, usize) {
        (self.line(node.start()), self.line(node.end()))
    }

    pub fn owner(&self) -> Owner {
        self.scopes.current().owner
    }

    pub fn add(&mut self, expression: Expression<'a>) -> Value {
        Some(self.facts.add(expression))
    }

    pub fn items(&mut self, items: Vec<Value>, ordered: bool) -> Value {
        self.add(Expression::Items { items, ordered })
    }

    pub fn spread(&mut self, base: Value) -> Value {
        self.add(Expression::Spread(base))
    }

    pub fn record(&mut self, entry: Option<(Option<Str<'a>>, Value)>, bases: Vec<Id>) -> Value {
        let (keys, values) = entry.into_iter().unzip();
        self.add(Expression::Record { keys, values, bases })
    }

    /// Any one of the values. Alternatives among them are laid side by side.
    pub fn any_of(&mut self, values: impl IntoIterator<Item = Value>) -> Value {
        let mut options = Vec::new();
        for id in values.into_iter().flatten() {
            match &self.facts[id] {
                Expression::Either(inner) => options.extend(inner),
                _ => options.push(id),
            }
        }
        if options.len() > 1 { self.add(Expression::Either(options)) } else { options.pop() }
    }

    pub fn variable_name(&self, value: Value) -> Option<Str<'a>> {
        if let Expression::Name { name, .. } = self.facts.get(value)? { Some(name.clone()) } else { None }
    }

    pub fn last_name(&self, value: Value) -> Option<Str<'a>> {
        match self.facts.get(value)? {
            Expression::Name { name, .. } | Expression::Attribute(_, name) => Some(name.clone()),
            _ => None,
        }
    }

    /// The one expression bound so far to the variable that `value` names.
    pub fn held_by(&self, value: Value) -> Value {
        self.facts.bindings[self.scopes.only_binding(&self.variable_name(value)?)?].value
    }

    /// What a variable holds, or else the value itself.
    pub fn constant(&self, value: Value) -> Value {
        if matches!(self.facts.get(value), Some(Expression::Name { .. })) { self.held_by(value) } else { value }
    }

    /// The key of a record that a constant stands for.
    pub fn key(&self, value: Value) -> Option<Str<'a>> {
        match self.facts.get(self.constant(value))? {
            Expression::Text(text) => text.clone(),
            Expression::Number(number) => Some(format!("#{number}").into()),
            _ => None,
        }
    }

    pub fn binding(&mut self, value: Value, at: TextSize, declared: Value) -> usize {
        let (value, declared) = (self.spend(value), self.spend(declared));
        self.facts.bindings.push(Binding { value, declared, owner: self.owner(), line: self.line(at) });
        self.facts.bindings.len() - 1
    }

    pub fn declare(&mut self, name: Str<'a>, value: Value, at: TextSize, declared: Value) {
        let binding = self.binding(value, at, declared);
        self.scopes.declare(name, binding, declared);
    }

    /// `name` is what names the callee: in a chain over several lines, evidence starts there.
    pub fn call(
        &mut self,
        node: TextRange,
        callee: Value,
        (arguments, keywords): (Vec<Value>, Keywords<'a>),
        kind: CallKind,
        name: Option<TextRange>,
    ) -> usize {
        let (start, end) = self.lines(TextRange::new(name.unwrap_or(node).start(), node.end()));
        let lines = (start, if end < start + MAX_CALL_LINES { end } else { start });
        let name = self.last_name(callee).or_else(|| Some(self.text(name?))).unwrap_or_default();
        self.declined |= name.len() > MAX_NAME;
        self.facts.calls.push(Call { callee, arguments, keywords, owner: self.owner(), lines, kind, name });
        self.facts.calls.len() - 1
    }

    /// Walks code of which at most one arm runs.
    pub fn branch<Arm>(&mut self, arms: impl IntoIterator<Item = Arm>, mut walk: impl FnMut(&mut Self, Arm)) {
        let mut fork = self.scopes.fork();
        for arm in arms {
            walk(self, arm);
            self.scopes.end_arm(&mut fork);
        }
        self.scopes.join(fork, false);
    }
}

fn as_plain(masked: &[u8]) -> Option<&str> {
    memchr::memchr(MASKED, masked).is_none().then(|| str::from_utf8(masked).ok())?
}
