//! The project's Python files, and a view of them that records what is read. See `graphlin/core/link/project.py`.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use bumpalo::Bump;
use foldhash::{HashMap, HashSet, HashSetExt};
use serde::{Serialize, Serializer};

use super::decode;
use super::dialect::Dialect;
use super::facts::{File, Same};
use super::locator::HOMES_OF;

/// Files are kept encoded, which takes a fraction of the memory. Decoding those that a batch reads is quick.
pub struct Project {
    pub name: String,
    pub dialect: Dialect,
    files: HashMap<String, Encoded>,
    index: HashMap<String, BTreeMap<String, usize>>,
    provided: HashMap<String, Vec<(String, String)>>,
}

pub struct Encoded {
    pub facts: Box<dyn AsRef<[u8]> + Send + Sync>,
    pub is_test: bool,
}

impl Project {
    pub fn new(name: String, dialect: Dialect) -> Self {
        Self { name, dialect, files: HashMap::default(), index: HashMap::default(), provided: HashMap::default() }
    }

    /// Takes a file of any language, since a manifest too says where imports are sought.
    pub fn replace(&mut self, path: String, new: Option<Encoded>) {
        self.files.remove(&path);
        for (key, value) in self.provided.remove(&path).unwrap_or_default() {
            let values = self.index.entry(key.clone()).or_default();
            *values.entry(value).or_insert(1) -= 1;
            values.retain(|_, count| *count > 0);
            if values.is_empty() {
                self.index.remove(&key);
            }
        }
        let arena = Bump::new();
        let Some(heading) = new.as_ref().and_then(|file| decode::heading((*file.facts).as_ref(), &arena)) else {
            return;
        };
        for &(key, value) in heading.provides {
            if key.starts_with(HOMES_OF) || key == self.dialect.roots_key {
                *self.index.entry(key.into()).or_default().entry(value.into()).or_default() += 1;
                self.provided.entry(path.clone()).or_default().push((key.into(), value.into()));
            }
        }
        if heading.is_python {
            self.files.extend(new.map(|file| (path, file)));
        }
    }
}

/// Hides the lifetime of a batch from the shorter one of each file's evaluator.
pub trait Files {
    fn project(&self) -> &Project;
    fn get(&self, path: &str) -> Option<File<'_>>;
}

/// The files that one batch has decoded.
pub struct Batch<'a> {
    project: &'a Project,
    arena: &'a Bump,
    decoded: RefCell<HashMap<&'a str, Option<File<'a>>>>,
    /// Some file could not be decoded, so no later answer can be trusted.
    pub is_spoilt: Cell<bool>,
}

impl<'a> Batch<'a> {
    pub fn new(project: &'a Project, arena: &'a Bump) -> Self {
        Self { project, arena, decoded: RefCell::default(), is_spoilt: Cell::new(false) }
    }
}

impl Files for Batch<'_> {
    fn project(&self) -> &Project {
        self.project
    }

    fn get(&self, path: &str) -> Option<File<'_>> {
        let (path, encoded) = self.project.files.get_key_value(path)?;
        *self.decoded.borrow_mut().entry(path).or_insert_with(|| {
            let facts = decode::file((*encoded.facts).as_ref(), encoded.is_test, self.arena);
            self.is_spoilt.set(self.is_spoilt.get() || facts.is_none());
            facts.map(|facts| Same(self.arena.alloc(facts)))
        })
    }
}

/// A part of a file's facts. `graphlin/core/link/changes.py` knows each form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Entry<'a> {
    Exists,
    Index,
    Whole,
    Export(&'a str),
    Store(&'a str),
    Definition(&'a str),
    Flows(&'a str),
    Calls(&'a str),
    Member(&'a str, &'a str),
}

impl Serialize for Entry<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Exists => ["exists"].serialize(out),
            Self::Index => ["index"].serialize(out),
            Self::Whole => ["whole"].serialize(out),
            Self::Export(name) => ["export", name].serialize(out),
            Self::Store(name) => ["store", name].serialize(out),
            Self::Definition(key) => ["definition", key].serialize(out),
            Self::Flows(key) => ["flows", key].serialize(out),
            Self::Calls(key) => ["calls", key].serialize(out),
            Self::Member(key, name) => ["member", key, name].serialize(out),
        }
    }
}

pub struct View<'a> {
    files: &'a dyn Files,
    reader: File<'a>,
    /// Of other files, and of the index.
    pub reads: HashSet<(&'a str, Entry<'a>)>,
}

impl<'a> View<'a> {
    pub fn new(files: &'a dyn Files, reader: File<'a>, expected_reads: usize) -> Self {
        Self { files, reader, reads: HashSet::with_capacity(expected_reads) }
    }

    pub fn name(&self) -> &'a str {
        &self.files.project().name
    }

    pub fn file(&mut self, path: &'a str) -> Option<File<'a>> {
        self.note(path, Entry::Exists);
        self.files.get(path)
    }

    /// Sorted.
    pub fn lookup(&mut self, key: &'a str) -> Vec<&'a str> {
        self.note(key, Entry::Index);
        self.files.project().index.get(key).into_iter().flat_map(BTreeMap::keys).map(String::as_str).collect()
    }

    pub fn read(&mut self, file: File<'a>, entry: Entry<'a>) {
        if file != self.reader {
            self.reads.insert((file.path, entry));
        }
    }

    fn note(&mut self, subject: &'a str, entry: Entry<'a>) {
        if subject != self.reader.path {
            self.reads.insert((subject, entry));
        }
    }
}
