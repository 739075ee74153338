//! The tables of a file's facts. `graphlin/core/extract/facts.py` and `expressions.py` say what each field means.

pub mod encode;
pub mod flows;
pub mod scopes;

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

pub type Str<'a> = Cow<'a, str>;
pub type Ordered<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// A place among the file's expressions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id(usize);

pub type Value = Option<Id>;
/// A definition, or `None` for the module.
pub type Owner = Option<usize>;
pub type Keywords<'a> = Ordered<Str<'a>, Value>;

pub enum Expression<'a> {
    Name { name: Str<'a>, owner: Owner, bindings: Vec<usize> },
    Attribute(Id, Str<'a>),
    Index(Id, Vec<Value>),
    Element(Id),
    Result(usize),
    Defined(usize),
    Imported(usize),
    Argument { definition: usize, position: usize },
    TypeArgument { definition: Owner, position: usize, bound: Value },
    This { definition: usize, is_static: bool },
    Super(usize),
    Typed(Id),
    Either(Vec<Id>),
    Text(Option<Str<'a>>),
    Template(Vec<String>, Vec<Value>),
    Number(u16),
    Items { items: Vec<Value>, ordered: bool },
    Record { keys: Vec<Option<Str<'a>>>, values: Vec<Value>, bases: Vec<Id> },
    Spread(Value),
}

pub mod traits {
    pub const CLASS: usize = 1;
    pub const CONSTRUCTOR: usize = 4;
    pub const GETTER: usize = 8;
    pub const RECEIVER: usize = 32;
    pub const ANONYMOUS: usize = 64;
}

#[derive(Clone, Copy, PartialEq)]
pub enum CallKind {
    Plain = 0,
    Decorator = 2,
    Implicit = 4,
}

pub struct Call<'a> {
    pub callee: Value,
    pub arguments: Vec<Value>,
    pub keywords: Keywords<'a>,
    pub owner: Owner,
    pub lines: (usize, usize),
    pub kind: CallKind,
    pub name: Str<'a>,
}

pub struct Binding {
    pub value: Value,
    pub declared: Value,
    pub owner: Owner,
    pub line: usize,
}

#[derive(Default)]
pub struct Parameter<'a> {
    pub name: Str<'a>,
    pub declared: Value,
    pub default: Value,
    pub rest: bool,
    pub optional: bool,
    pub called_in: Vec<usize>,
    pub passed_in: Vec<usize>,
}

#[derive(Default)]
pub struct Definition<'a> {
    pub name: String,
    pub key: String,
    pub traits: usize,
    pub parent: Owner,
    pub lines: (usize, usize),
    pub parameters: Vec<Parameter<'a>>,
    pub declared: Value,
    pub returns: Vec<Id>,
    pub bases: Vec<Id>,
    pub decorators: Vec<usize>,
    pub calls: Vec<usize>,
    pub members: Ordered<Str<'a>, Vec<usize>>,
    pub passed_to: Option<usize>,
}

pub struct Import<'a> {
    pub specifier: Str<'a>,
    pub member: Option<Str<'a>>,
    pub lines: (usize, usize),
    pub wildcard: bool,
    pub style: &'static str,
}

#[derive(Default)]
pub struct Facts<'a> {
    expressions: Vec<Expression<'a>>,
    weights: Vec<usize>,
    pub definitions: Vec<Definition<'a>>,
    pub bindings: Vec<Binding>,
    pub calls: Vec<Call<'a>>,
    pub imports: Vec<Import<'a>>,
    pub exports: Ordered<Str<'a>, Vec<usize>>,
    pub stores: Ordered<Str<'a>, Vec<(Id, usize)>>,
    pub mentions: Ordered<usize, usize>,
}

const LONGEST_SIGNATURE: usize = 100;

impl<'a> Facts<'a> {
    pub fn add(&mut self, expression: Expression<'a>) -> Id {
        let sum = |values: &[Value]| values.iter().map(|&value| self.weight(value)).sum::<usize>();
        let sum_of_ids = |ids: &[Id]| ids.iter().map(|id| self.weights[id.0]).sum::<usize>();
        let inside = match &expression {
            Expression::Name { name, .. } | Expression::Text(Some(name)) => name.len(),
            Expression::Attribute(base, name) => self.weights[base.0] + name.len(),
            Expression::Index(base, keys) => self.weights[base.0] + sum(keys),
            Expression::Element(base) | Expression::Typed(base) => self.weights[base.0],
            Expression::TypeArgument { bound: value, .. } | Expression::Spread(value) => self.weight(*value),
            Expression::Either(options) => sum_of_ids(options),
            Expression::Template(pieces, holes) => pieces.iter().map(String::len).sum::<usize>() + sum(holes),
            Expression::Items { items, .. } => sum(items),
            Expression::Record { keys, values, bases } => {
                keys.iter().flatten().map(|key| key.len()).sum::<usize>() + sum(values) + sum_of_ids(bases)
            }
            _ => 0,
        };
        self.weights.push(1 + inside);
        self.expressions.push(expression);
        Id(self.expressions.len() - 1)
    }

    /// Roughly its size once encoded.
    pub fn weight(&self, value: Value) -> usize {
        value.map_or(1, |id| self.weights[id.0])
    }

    pub fn get(&self, value: Value) -> Option<&Expression<'a>> {
        value.map(|id| &self[id])
    }

    /// Tells same-named definitions apart by signature, then by order.
    pub fn assign_keys(&mut self) {
        let (mut names, mut keys) = (Ordered::<String, usize>::default(), Ordered::<String, usize>::default());
        for definition in &self.definitions {
            *names.entry(definition.name.clone()).or_default() += 1;
        }
        for definition in &mut self.definitions {
            if names[&definition.name] == 1 {
                definition.key = definition.name.clone();
                continue;
            }
            let mut signature = definition.parameters.iter().map(|each| &*each.name).collect::<Vec<_>>().join(",");
            if signature.chars().count() > LONGEST_SIGNATURE {
                signature = blake2b_simd::Params::new().hash_length(6).hash(signature.as_bytes()).to_hex().to_string();
            }
            let key = format!("{}({signature})", definition.name);
            let seen = keys.entry(key.clone()).or_default();
            *seen += 1;
            definition.key = if *seen == 1 { key } else { format!("{key}~{seen}") };
        }
    }
}

impl<'a> Index<Id> for Facts<'a> {
    type Output = Expression<'a>;

    fn index(&self, id: Id) -> &Self::Output {
        &self.expressions[id.0]
    }
}

impl IndexMut<Id> for Facts<'_> {
    fn index_mut(&mut self, id: Id) -> &mut Self::Output {
        &mut self.expressions[id.0]
    }
}
