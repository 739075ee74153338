//! A Python file's facts, as linking reads them: in an arena, and without the fields that Python never sets.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

/// Compared and hashed by identity.
pub struct Same<'a, T>(pub &'a T);

impl<T> Clone for Same<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Same<'_, T> {}

impl<T> PartialEq for Same<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Same<'_, T> {}

impl<T> Hash for Same<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<T> Deref for Same<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

/// A definition, or `None` for the module, which comes before them all.
pub type Owner = Option<usize>;
pub type File<'a> = Same<'a, FileFacts<'a>>;
pub type Written<'a> = Option<&'a Expression<'a>>;

pub enum Expression<'a> {
    Name { name: &'a str, bindings: &'a [usize] },
    Attribute(&'a Self, &'a str),
    Index(&'a Self, &'a [Written<'a>]),
    Element(&'a Self),
    Result(usize),
    Defined(usize),
    Imported(usize),
    Argument { definition: usize, position: usize },
    TypeArgument { definition: usize, position: usize, bound: Written<'a> },
    This { definition: usize, is_static: bool },
    Super(usize),
    Typed(&'a Self),
    Either(&'a [Written<'a>]),
    Text(Option<&'a str>),
    Template,
    Number(usize),
    Items { items: &'a [Written<'a>], ordered: bool },
    Record(&'a Record<'a>),
    Spread { base: Written<'a>, keyed: bool },
}

pub struct Record<'a> {
    pub keys: &'a [Option<&'a str>],
    pub values: &'a [Written<'a>],
    pub bases: &'a [Written<'a>],
}

pub struct Call<'a> {
    pub callee: Written<'a>,
    pub arguments: &'a [Written<'a>],
    pub keywords: &'a [(&'a str, Written<'a>)],
    pub owner: Owner,
    pub lines: (usize, usize),
    pub kind: crate::facts::CallKind,
    pub name: &'a str,
}

pub struct Binding<'a> {
    pub value: Written<'a>,
    pub declared: Written<'a>,
    pub owner: Owner,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    pub declared: Written<'a>,
    pub default: Written<'a>,
    pub rest: bool,
    pub called_in: &'a [usize],
    pub passed_in: &'a [usize],
}

pub struct Definition<'a> {
    pub key: &'a str,
    pub traits: usize,
    pub parent: Owner,
    pub line: usize,
    pub parameters: &'a [Parameter<'a>],
    pub declared: Written<'a>,
    pub returns: &'a [Written<'a>],
    pub bases: &'a [Written<'a>],
    pub calls: &'a [usize],
    pub members: Table<'a, &'a [usize]>,
    pub passed_to: Option<usize>,
}

pub struct Import<'a> {
    pub specifier: &'a str,
    pub member: Option<&'a str>,
    pub lines: (usize, usize),
    /// It is the import that `import a.b` makes of `a`.
    pub is_top: bool,
    pub wildcard: bool,
}

pub struct FileFacts<'a> {
    pub path: &'a str,
    pub is_skipped: bool,
    pub is_test: bool,
    pub digests: &'a [u8],
    pub line_count: usize,
    pub definitions: &'a [Definition<'a>],
    pub bindings: &'a [Binding<'a>],
    pub calls: &'a [Call<'a>],
    pub imports: &'a [Import<'a>],
    pub wildcards: &'a [&'a Import<'a>],
    pub exports: Table<'a, &'a [usize]>,
    /// Each has its base and its binding.
    pub stores: Table<'a, &'a [(Written<'a>, usize)]>,
}

/// Sorted by name.
pub struct Table<'a, T>(pub &'a [(&'a str, T)]);

impl<T: Copy> Table<'_, T> {
    pub fn get(&self, name: &str) -> Option<T> {
        self.0.binary_search_by_key(&name, |entry| entry.0).ok().map(|at| self.0[at].1)
    }
}

impl Definition<'_> {
    pub fn is(&self, traits: usize) -> bool {
        self.traits & traits != 0
    }
}

impl<'a> Call<'a> {
    pub fn keyword(&self, name: &str) -> Option<Written<'a>> {
        self.keywords.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    pub fn all_arguments(&self) -> impl Iterator<Item = Written<'a>> + use<'a> {
        self.arguments.iter().copied().chain(self.keywords.iter().map(|entry| entry.1))
    }
}

pub fn has_spread(items: &[Written]) -> bool {
    items.iter().any(|item| matches!(item, Some(Expression::Spread { .. })))
}
