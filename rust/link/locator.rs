//! Finds the file that a Python import names. See `graphlin/core/languages/python/imports.py`.

use std::iter::successors;

use foldhash::HashMap;

use super::evaluator::Evaluator;
use super::facts::File;

/// A prefix of keys in the project's index.
pub const HOMES_OF: &str = "py:";

#[derive(Default)]
pub struct Locator<'a> {
    files: HashMap<&'a str, Option<File<'a>>>,
    located: HashMap<(&'a str, &'a str, Option<&'a str>), Option<&'a str>>,
    roots: HashMap<(&'a str, &'a str), &'a [&'a str]>,
}

/// A path's folder and its last name.
pub fn split_last(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

impl<'a> Evaluator<'a> {
    pub fn join(&self, folder: &str, name: &'a str) -> &'a str {
        if folder.is_empty() { name } else { self.heap.text(&[folder, "/", name]) }
    }

    pub fn file_at(&mut self, location: &'a str) -> Option<File<'a>> {
        if let Some(&found) = self.locator.files.get(location) {
            return found;
        }
        let package = self.join(location, "__init__.py");
        let paths = [[package, ""], [location, ".py"], [package, "i"], [location, ".pyi"]];
        let found = paths.iter().find_map(|path| self.project.file(self.heap.text(path)));
        self.locator.files.insert(location, found);
        found
    }

    pub fn exists(&mut self, location: &'a str) -> bool {
        let (folder, name) = split_last(location);
        location.is_empty() || self.homes(name).contains(&folder)
    }

    pub fn locate(&mut self, importer: &'a str, specifier: &'a str, member: Option<&'a str>) -> Option<&'a str> {
        if let Some(&location) = self.locator.located.get(&(importer, specifier, member)) {
            return location;
        }
        let dotted = specifier.trim_start_matches('.');
        let relative = self.heap.text(&[&dotted.replace('.', "/")]);
        let location = match specifier.len() - dotted.len() {
            0 => self.search(importer, relative, member),
            levels if levels > importer.split('/').count() => Some(self.join("..", relative)),
            levels => {
                let folder = (0..levels).fold(importer, |path, _| split_last(path).0);
                Some(self.join(folder, relative).trim_matches('/'))
            }
        };
        self.locator.located.insert((importer, specifier, member), location);
        location
    }

    fn search(&mut self, importer: &'a str, relative: &'a str, member: Option<&'a str>) -> Option<&'a str> {
        let (top, below) = relative.split_once('/').unwrap_or((relative, ""));
        if self.dialect.standard_library.contains(top) {
            return None;
        }
        let mut claimed = None;
        for root in self.roots(split_last(importer).0, top) {
            let location = self.join(root, relative);
            if self.file_at(location).or_else(|| self.file_at(self.join(location, member?))).is_some() {
                if importer.strip_suffix(".py") != Some(location) {
                    return Some(location);
                }
            } else if claimed.is_none() && self.has(root, &[top, "/__init__.py"]) {
                claimed = Some(location);
            }
        }
        claimed.or_else(|| (top == self.project.name() && self.has("", &["__init__.py"])).then_some(below))
    }

    fn has(&mut self, folder: &str, name: &[&str]) -> bool {
        self.project.file(self.join(folder, self.heap.text(name))).is_some()
    }

    fn homes(&mut self, name: &str) -> Vec<&'a str> {
        self.project.lookup(self.heap.text(&[HOMES_OF, name]))
    }

    fn roots(&mut self, folder: &'a str, top: &'a str) -> &'a [&'a str] {
        if let Some(roots) = self.locator.roots.get(&(folder, top)) {
            return roots;
        }
        let homes = self.homes(top);
        let ranked = if homes.is_empty() { Vec::new() } else { self.rank(folder, top, &homes) };
        let roots = self.heap.all(indexmap::IndexSet::<_>::from_iter(ranked));
        self.locator.roots.insert((folder, top), roots);
        roots
    }

    /// The importer's own surroundings first, then the workspace's other projects.
    fn rank(&mut self, folder: &'a str, top: &str, homes: &[&'a str]) -> Vec<&'a str> {
        let ancestors = successors(Some(folder), |path| (!path.is_empty()).then(|| split_last(path).0));
        let around: Vec<_> = ancestors.flat_map(|each| [each, self.join(each, "src")]).collect();
        let around = around.into_iter().filter(|home| homes.contains(home));
        let (packages, mut ranked): (Vec<_>, Vec<_>) = around.partition(|home| self.has(home, &["__init__.py"]));
        let declared = self.project.lookup(&self.dialect.roots_key);
        let closeness =
            |home: &str| folder.split('/').zip(home.split('/')).take_while(|(a, b)| a == b && !a.is_empty()).count();
        let mut nearest: Vec<_> = homes.iter().copied().filter(|home| declared.binary_search(home).is_ok()).collect();
        let closest = nearest.iter().map(|home| closeness(home)).max();
        nearest.retain(|home| Some(closeness(home)) == closest);
        let mut holds_top = |home: &&str| self.has(home, &[top, "/__init__.py"]) || self.has(home, &[top, ".py"]);
        if nearest.len() == 1 || !nearest.iter().any(&mut holds_top) {
            ranked.extend(nearest);
        }
        let programs = &self.dialect.programs;
        ranked.extend(packages.into_iter().filter(|home| programs.iter().any(|program| self.has(home, &[program]))));
        ranked
    }
}
