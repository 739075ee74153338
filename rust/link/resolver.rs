//! What Python's names mean across files. See `graphlin/core/languages/python/resolver.py`.

use super::containers::{Constant, constant, is_collection};
use super::evaluator::{Evaluator, Question};
use super::facts::{Expression, File, Import, Written};
use super::locator::split_last;
use super::values::{Activation, Foreign, Function, Site, Value, Values};

pub enum Target<'a> {
    Module(File<'a>),
    Package(String),
    Unresolved(&'a str),
}

impl<'a> Evaluator<'a> {
    pub fn target(&mut self, file: File<'a>, statement: &Import<'a>) -> Option<Target<'a>> {
        let &Import { specifier, member, is_top: false, .. } = statement else { return None };
        let Some(location) = self.locate(file.path, specifier, member) else {
            let names: Vec<_> = specifier.split('.').chain(member).collect();
            let leading = |count: usize| names[..count.min(names.len())].join(".");
            let length = [2, 1].into_iter().find_map(|count| self.dialect.shared_namespaces.get(&leading(count)));
            let is_standard = self.dialect.standard_library.contains(names[0]);
            return (!is_standard).then(|| Target::Package(leading(*length.unwrap_or(&1))));
        };
        let inner = member.map(|member| self.join(location, member));
        if let Some(found) = inner.and_then(|inner| self.file_at(inner)).or_else(|| self.file_at(location)) {
            return Some(Target::Module(found));
        }
        let named = member.filter(|_| specifier.trim_matches('.').is_empty()).unwrap_or_default();
        (!self.exists(inner.unwrap_or(location))).then(|| Target::Unresolved(self.heap.text(&[specifier, named])))
    }

    pub fn imported(&mut self, file: File<'a>, statement: &Import<'a>) -> Values<'a> {
        let &Import { mut specifier, member, .. } = statement;
        let mut location = self.locate(file.path, specifier, member);
        if statement.is_top {
            location = location.map(|deepest| specifier.matches('.').fold(deepest, |path, _| split_last(path).0));
            specifier = specifier.split('.').next().unwrap_or_default();
        }
        let Some(location) = location else {
            let module = if specifier == "typing_extensions" { "typing" } else { specifier };
            let name = member.map_or(module, |member| self.heap.text(&[module, ".", member]));
            return self.heap.one(Value::Foreign(Foreign::new(name, None, true)));
        };
        match (self.at(location), member) {
            (modules, None) => modules,
            ([Value::Module(own)], Some(member)) if *own == file => self.within(location, member),
            (modules, Some(member)) => self.members(modules, member),
        }
    }

    pub fn free_name(&mut self, file: File<'a>, name: &'a str) -> Values<'a> {
        match self.starred(file, name) {
            [] if self.dialect.builtins.contains(name) => self.heap.one(Value::Foreign(Foreign::new(name, None, true))),
            found => found,
        }
    }

    pub fn module_member(&mut self, file: File<'a>, name: &'a str) -> Values<'a> {
        let values = match self.export(file, name) {
            [] => self.starred(file, name),
            exported => exported,
        };
        let (folder, base_name) = split_last(file.path);
        if values.is_empty() && base_name.starts_with("__init__.") { self.within(folder, name) } else { values }
    }

    /// The module or namespace of this name in a folder.
    pub fn within(&mut self, folder: &'a str, name: &'a str) -> Values<'a> {
        self.at(self.join(folder, name))
    }

    pub fn foreign_result(&mut self, callee: Foreign<'a>, site: Site<'a>) -> Option<Values<'a>> {
        let (heap, name, count) = (self.heap, callee.name, site.call.arguments.len());
        let first = |this: &mut Self| this.argument(site, Some(0), None);
        if self.dialect.same_value.contains(name) {
            return Some(first(self));
        }
        if self.dialect.same_items.contains(name) {
            return Some(heap.all(first(self).iter().copied().filter(is_collection))).filter(|found| !found.is_empty());
        }
        if name.ends_with(".__enter__") || name.ends_with(".__aenter__") {
            return callee.via.map(|via| heap.one(*via));
        }
        Some(match name {
            "typing.cast" => {
                let types = first(self);
                self.instantiate(types)
            }
            "type" if count == 1 => heap.all(first(self).iter().filter_map(Value::type_of)),
            "next" => {
                let iterators = first(self);
                self.merged(iterators, |this, &each| this.iterate(each))
            }
            "getattr" => {
                let Some(Constant::Text(key)) = constant(self.argument(site, Some(1), None)) else { return Some(&[]) };
                let holders = first(self);
                self.members(holders, key)
            }
            "functools.partial" => heap.all(first(self).iter().filter_map(Value::function).map(|each| {
                Value::Function(Function { supplied: each.supplied + count as isize - 1, doubtful: false, ..each })
            })),
            _ => return None,
        })
    }

    pub fn inferred_type(&mut self, file: File<'a>, frame: &Activation<'a>, wanted: usize) -> Option<Values<'a>> {
        let is_wanted = |declared: Written| {
            matches!(declared, Some(&Expression::TypeArgument { definition, position, .. })
                if (definition, position) == (frame.definition, wanted))
        };
        let (heap, site) = (self.heap, frame.site?);
        file.definitions[frame.definition].parameters.iter().enumerate().find_map(|(position, parameter)| {
            let is_within = matches!(parameter.declared, Some(Expression::Index(_, [key, ..])) if is_wanted(*key));
            let index =
                position.checked_add_signed(frame.shift).filter(|_| is_within || is_wanted(parameter.declared))?;
            let given = match self.argument(site, Some(index), Some(parameter.name)) {
                classes @ [Value::Class(_), ..] if is_within => return Some(classes),
                collections if is_within => self.merged(collections, |this, &each| this.iterate(each)),
                given => given,
            };
            let classes = heap.merge(given.iter().filter_map(Value::type_of).map(|class| heap.one(class)));
            Some(classes).filter(|classes| !classes.is_empty())
        })
    }

    fn at(&mut self, location: &'a str) -> Values<'a> {
        let found = match self.file_at(location) {
            Some(file) if file.is_skipped => Value::Foreign(Foreign::new(split_last(location).1, None, true)),
            Some(file) => Value::Module(file),
            None if self.exists(location) => Value::Namespace(location),
            None => return &[],
        };
        self.heap.one(found)
    }

    fn starred(&mut self, file: File<'a>, name: &'a str) -> Values<'a> {
        if file.wildcards.is_empty() || name.starts_with('_') {
            return &[];
        }
        self.once(Question::Starred(file, name), &[], |this| {
            let imported = this.each(file.wildcards.iter().rev(), |this, statement| this.imported(file, statement));
            let (heap, sources) = (this.heap, imported.iter().copied().flatten());
            let modules = sources.clone().filter(|source| matches!(source, Value::Module(_)));
            let found = modules.map(|&module| this.member(module, name)).find(|values| !values.is_empty());
            found.unwrap_or_else(|| {
                heap.all(sources.filter_map(|source| match source {
                    Value::Foreign(package) if !this.dialect.builtins.contains(name) => {
                        Some(heap.foreign(&[package.name, ".", name], None, false))
                    }
                    _ => None,
                }))
            })
        })
    }
}
