//! The resolver's tables. Python owns them: see `DIALECT` in `graphlin/core/languages/python/native.py`.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

type Names = HashSet<String>;

#[derive(Deserialize)]
pub struct Dialect {
    pub builtins: Names,
    pub standard_library: Names,
    /// How many leading names make a package.
    pub shared_namespaces: HashMap<String, usize>,
    pub programs: Vec<String>,
    pub roots_key: String,
    pub opaque_types: Names,
    /// How many leading arguments each stands for. None means all.
    pub transparent_types: HashMap<String, Option<usize>>,
    pub class_types: Names,
    pub configured_bases: Names,
    pub element_methods: Names,
    pub same_methods: Names,
    pub same_items: Names,
    pub same_value: Names,
}
