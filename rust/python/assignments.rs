//! What giving a value to a variable, an attribute or an item does to the facts.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextSize};

use super::expressions::keys_of;
use super::walker::{MAX_TERMS, Walker};
use crate::facts::{Expression, Id, Str, Value};

impl<'a> Walker<'a> {
    pub fn assignment(&mut self, targets: &[Expr], annotation: Option<&Expr>, right: Option<&Expr>) {
        let declared = self.annotation(annotation);
        let value = match (right, targets.last()) {
            (Some(Expr::Lambda(lambda)), Some(Expr::Name(name))) => self.lambda(lambda, Some(self.text(name))),
            _ => right.and_then(|right| self.visit(right)),
        };
        let is_marker = matches!(self.variable_name(declared).as_deref(), Some("TypeAlias" | "Final" | "ClassVar"));
        for target in targets.iter().rev() {
            self.note_type_variable(target, value);
            self.assign(target, value, declared.filter(|_| !is_marker));
        }
    }

    pub fn iterate(&mut self, target: &Expr, over: &Expr) {
        let item = self.visit(over).and_then(|base| self.add(Expression::Element(base)));
        self.assign(target, item, None);
    }

    pub fn bind(&mut self, name: Str<'a>, value: Value, at: TextSize, declared: Value) {
        if !self.outer_names.is_empty() && self.outer_names.contains(&(self.owner(), name.clone())) {
            let binding = self.binding(value, at, None);
            return self.scopes.assign_outer(name, binding);
        }
        let known = self.scopes.current().variables.get(&name).and_then(|&each| self.scopes.variables[each].declared);
        self.declare(name, value, at, declared.or(known));
    }

    pub fn assign(&mut self, target: &Expr, value: Value, declared: Value) {
        let at = target.start();
        match target {
            Expr::Name(_) => self.bind(self.text(target), value, at, declared),
            Expr::Attribute(target) => {
                let (base, name) = (self.visit(&target.value), self.text(&target.attr));
                if let Some(&Expression::This { definition, .. }) = self.facts.get(base) {
                    let binding = self.binding(value, at, declared);
                    self.facts.definitions[definition].members.entry(name).or_default().push(binding);
                } else if let Some(base) = base {
                    self.store(base, name, value, at);
                }
            }
            Expr::Subscript(target) => {
                let (base, key) = (self.visit(&target.value), self.visit(&keys_of(target)[0]));
                let (Some(base), key) = (base, self.key(key)) else { return };
                self.set_item(base, key.clone(), value, at);
                // A setting, as in `app.config["URL"]`.
                if let (Expression::Attribute(..), Some(key)) = (&self.facts[base], key)
                    && key.contains(char::is_uppercase)
                    && !key.contains(char::is_lowercase)
                {
                    self.store(base, format!("[{key}]").into(), value, at);
                }
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                self.nested(|walker| walker.unpack(elts, value));
            }
            Expr::Starred(target) => self.nested(|walker| walker.assign(&target.value, value, None)),
            _ => {}
        }
    }

    fn unpack(&mut self, targets: &[Expr], value: Value) {
        let is_spread = |&item: &Value| matches!(self.facts.get(item), Some(Expression::Spread(_)));
        let known = match self.facts.get(value) {
            Some(Expression::Items { items, ordered: true }) if !items.iter().any(is_spread) => items.clone(),
            _ => Vec::new(),
        };
        let star = targets.iter().position(Expr::is_starred_expr).unwrap_or(targets.len());
        for (position, target) in targets.iter().enumerate() {
            let from_end = (known.len() + position).checked_sub(targets.len());
            let item = if position < star {
                known.get(position).copied().unwrap_or_else(|| {
                    let key = self.add(Expression::Number(position as u16));
                    self.add(Expression::Index(value?, vec![key]))
                })
            } else if known.is_empty() {
                None
            } else if position == star {
                self.items(from_end.and_then(|last| known.get(position..=last)).unwrap_or_default().to_vec(), true)
            } else {
                from_end.and_then(|at| known[at])
            };
            self.assign(target, item, None);
        }
    }

    fn store(&mut self, base: Id, name: Str<'a>, value: Value, at: TextSize) {
        let binding = self.binding(value, at, None);
        self.facts.stores.entry(name).or_default().push((base, binding));
    }

    /// Gives a new value to a variable that was declared elsewhere.
    fn reassign(&mut self, variable: Id, value: Value, at: TextSize) {
        let Some(name) = self.variable_name(Some(variable)) else { return };
        let local = self.scopes.local(&name);
        let binding = self.binding(value, at, local.and_then(|each| self.scopes.variables[each].declared));
        match local {
            Some(local) => self.scopes.rebind(local, vec![binding]),
            None => self.scopes.assign_outer(name, binding),
        }
    }

    /// `base[key] = value`, where the base is a variable that holds a literal, or an item of one.
    fn set_item(&mut self, base: Id, key: Option<Str<'a>>, value: Value, at: TextSize) {
        if let &Expression::Index(outer, ref keys) = &self.facts[base]
            && let [outer_key] = keys[..]
        {
            let changed = self.record(Some((key, value)), vec![base]);
            return self.set_item(outer, self.key(outer_key), changed, at);
        }
        let changed = match self.facts.get(self.held_by(Some(base))) {
            Some(Expression::Record { .. }) => self.record(Some((key, value)), vec![base]),
            Some(Expression::Items { items, ordered }) => {
                let position = key.and_then(|key| key.strip_prefix('#')?.parse().ok());
                match position.filter(|&at: &usize| *ordered && items.get(at).is_some_and(|&item| item != value)) {
                    Some(position) => {
                        let mut items = items.clone();
                        items[position] = value;
                        self.items(items, true)
                    }
                    None => self.with_item(base, value),
                }
            }
            _ => return,
        };
        self.reassign(base, changed, at);
    }

    pub fn append(&mut self, list: Id, item: Id, at: TextSize) {
        let Some(Expression::Items { items, ordered }) = self.facts.get(self.held_by(Some(list))) else { return };
        let is_local = self.variable_name(Some(list)).is_some_and(|name| self.scopes.local(&name).is_some());
        let longer = if *ordered && items.len() < MAX_TERMS && is_local {
            self.items([&items[..], &[Some(item)]].concat(), true)
        } else {
            self.with_item(list, Some(item))
        };
        self.reassign(list, longer, at);
    }

    pub fn update(&mut self, record: Id, given: Id, at: TextSize) {
        if let Some(Expression::Record { .. }) = self.facts.get(self.held_by(Some(record))) {
            let merged = self.record(None, vec![record, given]);
            self.reassign(record, merged, at);
        }
    }

    fn with_item(&mut self, list: Id, item: Value) -> Value {
        let all = self.spread(Some(list));
        self.items(vec![all, item], false)
    }
}
