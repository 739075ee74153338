//! What an expression can turn out to be. See `graphlin/core/link/values.py`.
//!
//! What a value holds of other values is interned, so comparing two never descends.

use bumpalo::Bump;
use bumpalo::collections::{String as ArenaString, Vec as ArenaVec};
use foldhash::{HashMap, HashMapExt};

use super::facts::{Call, Definition, Expression, File, Same};

const MAX_VALUES: usize = 16;

pub type Values<'a> = &'a [Value<'a>];
pub type Held<'a> = Same<'a, Value<'a>>;
pub type Frame<'a> = Option<Same<'a, Activation<'a>>>;

pub struct Activation<'a> {
    pub definition: usize,
    pub receiver: Option<Value<'a>>,
    pub closure: Frame<'a>,
    pub site: Option<Site<'a>>,
    pub shift: isize,
    pub depth: usize,
}

/// Type arguments, or an item's keys.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Arguments<'a>(Option<Same<'a, &'a [Values<'a>]>>);

impl<'a> Arguments<'a> {
    pub fn all(self) -> &'a [Values<'a>] {
        self.0.map_or(&[], |all| all.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site<'a> {
    pub file: File<'a>,
    pub call: Same<'a, Call<'a>>,
    pub frame: Frame<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class<'a> {
    pub file: File<'a>,
    pub index: usize,
    pub arguments: Arguments<'a>,
    pub closure: Frame<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function<'a> {
    pub file: File<'a>,
    pub index: usize,
    pub receiver: Option<Held<'a>>,
    pub closure: Frame<'a>,
    pub supplied: isize,
    pub doubtful: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Foreign<'a> {
    pub name: &'a str,
    pub via: Option<Held<'a>>,
    pub site: Option<Site<'a>>,
    pub arguments: Arguments<'a>,
    pub certain: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Literal<'a> {
    pub file: File<'a>,
    pub expression: Same<'a, Expression<'a>>,
    pub frame: Frame<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    Module(File<'a>),
    Namespace(&'a str),
    Class(Class<'a>),
    Function(Function<'a>),
    /// With its construction, where known.
    Instance(Class<'a>, Option<Site<'a>>),
    /// A receiver, seen from the classes after one in its lineage.
    Ancestors(Held<'a>, Class<'a>),
    Foreign(Foreign<'a>),
    Literal(Literal<'a>),
}

/// A class or function, however it was reached.
pub type Place<'a> = (File<'a>, usize);

impl<'a> Site<'a> {
    pub fn new(file: File<'a>, call: usize, frame: Frame<'a>) -> Self {
        Self { file, call: Same(&file.calls[call]), frame }
    }
}

impl<'a> Class<'a> {
    pub fn plain(file: File<'a>, index: usize) -> Self {
        Self { file, index, arguments: Arguments::default(), closure: None }
    }

    pub fn definition(self) -> &'a Definition<'a> {
        &self.file.definitions[self.index]
    }
}

impl<'a> Function<'a> {
    pub fn definition(self) -> &'a Definition<'a> {
        &self.file.definitions[self.index]
    }

    pub fn has_instance(self) -> bool {
        matches!(self.receiver.as_deref(), Some(Value::Instance(..)))
    }
}

impl<'a> Foreign<'a> {
    pub fn new(name: &'a str, via: Option<Held<'a>>, certain: bool) -> Self {
        Self { name, via, site: None, arguments: Arguments::default(), certain }
    }
}

impl<'a> Value<'a> {
    pub fn place(&self) -> Option<Place<'a>> {
        match *self {
            Self::Class(Class { file, index, .. }) | Self::Function(Function { file, index, .. }) => {
                Some((file, index))
            }
            _ => None,
        }
    }

    pub fn function(&self) -> Option<Function<'a>> {
        if let Self::Function(function) = *self { Some(function) } else { None }
    }

    /// Its class, if it is an instance.
    pub fn type_of(&self) -> Option<Self> {
        if let Self::Instance(class, _) = *self { Some(Self::Class(class)) } else { None }
    }

    /// An instance's class, or a class itself.
    pub fn class(&self) -> Option<Class<'a>> {
        if let Self::Instance(class, _) | Self::Class(class) = *self { Some(class) } else { None }
    }

    pub fn literal(&self) -> Option<&'a Expression<'a>> {
        if let Self::Literal(literal) = *self { Some(literal.expression.0) } else { None }
    }

    pub fn is_doubtful(&self) -> bool {
        self.function().is_some_and(|function| function.doubtful)
    }
}

/// The nearest of a frame and its closures that is wanted.
pub fn enclosing<'a>(mut frame: Frame<'a>, is_wanted: impl Fn(&Activation<'a>) -> bool) -> Frame<'a> {
    while let Some(passed) = frame.filter(|each| !is_wanted(each)) {
        frame = passed.closure;
    }
    frame
}

pub fn last_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

/// Where the values of one file's linking live.
#[derive(Clone, Copy)]
pub struct Heap<'a>(pub &'a Bump);

impl<'a> Heap<'a> {
    pub fn one(self, value: Value<'a>) -> Values<'a> {
        std::slice::from_ref(self.0.alloc(value))
    }

    pub fn all<T>(self, items: impl IntoIterator<Item = T>) -> &'a [T] {
        ArenaVec::from_iter_in(items, self.0).into_bump_slice()
    }

    pub fn text(self, pieces: &[&str]) -> &'a str {
        let mut text = ArenaString::with_capacity_in(pieces.iter().map(|piece| piece.len()).sum(), self.0);
        pieces.iter().for_each(|piece| text.push_str(piece));
        text.into_bump_str()
    }

    pub fn foreign(self, name: &[&str], via: Option<Held<'a>>, certain: bool) -> Value<'a> {
        Value::Foreign(Foreign::new(self.text(name), via, certain))
    }

    pub fn literal(self, file: File<'a>, expression: Expression<'a>, frame: Frame<'a>) -> Literal<'a> {
        Literal { file, expression: Same(self.0.alloc(expression)), frame }
    }

    pub fn merge(self, groups: impl IntoIterator<Item = Values<'a>>) -> Values<'a> {
        let mut groups = groups.into_iter().filter(|group| !group.is_empty());
        let first = groups.next().unwrap_or_default();
        let Some(second) = groups.next() else { return &first[..first.len().min(MAX_VALUES)] };
        let mut merged = ArenaVec::new_in(self.0);
        for value in [first, second].into_iter().chain(groups).flatten() {
            if merged.len() < MAX_VALUES && !merged.contains(value) {
                merged.push(*value);
            }
        }
        merged.into_bump_slice()
    }

    pub fn doubted(self, values: Values<'a>) -> Values<'a> {
        if values.len() > 1 { self.possibly(values) } else { values }
    }

    fn possibly(self, values: Values<'a>) -> Values<'a> {
        let doubt = |function| Value::Function(Function { doubtful: true, ..function });
        self.all(values.iter().map(|each| each.function().map_or(*each, doubt)))
    }

    pub fn one_of(self, groups: &[Values<'a>]) -> Values<'a> {
        let values = self.merge(groups.iter().copied());
        let mut sets = groups.iter().map(|group| functions_in(group)).filter(|set| !set.is_empty());
        let differ = values.len() > 1 && sets.next().is_some_and(|first| sets.any(|other| other != first));
        if differ { self.possibly(values) } else { values }
    }

    pub fn overwritten(self, original: Values<'a>, stored: Values<'a>) -> Values<'a> {
        let functions = functions_in(stored).len();
        if functions == 0 {
            return self.merge([stored, original]);
        }
        let rest = self.all(original.iter().copied().filter(|each| !stored.contains(each)));
        self.merge([if functions > 1 { self.possibly(stored) } else { stored }, self.possibly(rest)])
    }
}

fn functions_in<'a>(values: Values<'a>) -> foldhash::HashSet<Place<'a>> {
    values.iter().filter_map(Value::function).map(|each| (each.file, each.index)).collect()
}

pub struct Interner<'a> {
    values: HashMap<Value<'a>, Held<'a>>,
    arguments: HashMap<&'a [Values<'a>], Same<'a, &'a [Values<'a>]>>,
}

impl<'a> Interner<'a> {
    pub fn with_capacity(values: usize) -> Self {
        Self { values: HashMap::with_capacity(values), arguments: HashMap::new() }
    }

    pub fn value(&mut self, heap: Heap<'a>, value: Value<'a>) -> Held<'a> {
        *self.values.entry(value).or_insert_with(|| Same(heap.0.alloc(value)))
    }

    pub fn arguments(&mut self, heap: Heap<'a>, all: &'a [Values<'a>]) -> Arguments<'a> {
        Arguments((!all.is_empty()).then(|| *self.arguments.entry(all).or_insert_with(|| Same(heap.0.alloc(all)))))
    }
}
