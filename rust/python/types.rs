//! Type parameters, and what `isinstance` says of a variable.

use std::mem::take;
use std::rc::Rc;

use ruff_python_ast::{self as ast, BoolOp, Expr, UnaryOp};
use ruff_text_size::{Ranged, TextRange};

use super::walker::Walker;
use crate::facts::scopes::Narrowing;
use crate::facts::{Expression, Id, Ordered, Str, Value};

impl<'a> Walker<'a> {
    pub fn note_type_variable(&mut self, target: &Expr, value: Value) {
        if let Some(&Expression::Result(call)) = self.facts.get(value)
            && self.facts.calls[call].name == "TypeVar"
        {
            let bound = self.facts.calls[call].keywords.get("bound").filter(|_| self.type_parameters.is_empty());
            self.type_variables.insert(self.text(target), bound.copied().flatten());
        }
    }

    /// Those listed, or else the type variables that the header names. The caller points them at its definition.
    pub fn add_type_parameters(
        &mut self,
        listed: Option<&ast::TypeParams>,
        header: Option<TextRange>,
        is_class: bool,
    ) -> Vec<Id> {
        let mut bounds = Ordered::<Str<'a>, Value>::default();
        let outer = take(&mut self.type_parameters); // A bound is never generic.
        for each in listed.into_iter().flat_map(|listed| listed.iter()) {
            let bound = self.annotation(each.as_type_var().and_then(|variable| variable.bound.as_deref()));
            bounds.insert(self.text(each.name()), self.any_of([bound]));
        }
        self.type_parameters = outer;
        if let Some(header) = header.filter(|_| bounds.is_empty() && !self.type_variables.is_empty()) {
            let header = self.text(header);
            let named = if is_class { generic_arguments(&header).unwrap_or(&header) } else { &header };
            let variables = named.split(is_not_word).filter_map(|word| self.type_variables.get_key_value(word));
            let fresh = variables.filter(|(name, _)| !self.type_parameters.contains_key(*name));
            bounds.extend(fresh.map(|(name, bound)| (name.clone(), *bound)));
        }
        let added = bounds.into_iter().enumerate().map(|(position, (name, bound))| {
            let id = self.facts.add(Expression::TypeArgument { definition: None, position, bound });
            Rc::make_mut(&mut self.type_parameters).insert(name, id);
            id
        });
        added.collect()
    }

    /// Where the condition holds, or does not, its variables are of the classes that it tests for.
    pub fn narrow(&mut self, condition: &Expr, holds: bool) -> Vec<Narrowing> {
        self.nested(|walker| match condition {
            Expr::UnaryOp(node) if node.op == UnaryOp::Not => walker.narrow(&node.operand, !holds),
            Expr::BoolOp(node) if holds == (node.op == BoolOp::And) => {
                node.values.iter().flat_map(|operand| walker.narrow(operand, holds)).collect()
            }
            Expr::Call(call) if holds && walker.owner().is_some() => walker.narrow_by(call).into_iter().collect(),
            _ => Vec::new(),
        })
    }

    fn narrow_by(&mut self, test: &ast::ExprCall) -> Option<Narrowing> {
        let [subject, tested] = &*test.arguments.args else { return None };
        let name = self.text(subject.as_name_expr()?);
        if self.text(&*test.func) != "isinstance" || test.arguments.len() != 2 || name == "self" || name == "cls" {
            return None;
        }
        let (variable, classes) = (self.scopes.local(&name)?, alternatives(tested));
        if !classes.iter().all(|class| self.may_be_own_class(class)) {
            return None;
        }
        let (used, classes) = (self.scopes.use_now(&mut self.facts, name), self.visit_all(classes));
        let declared = self.any_of(classes);
        let binding = self.binding(Some(used), test.start(), declared);
        Some(self.scopes.narrow(variable, binding))
    }

    fn may_be_own_class(&self, node: &Expr) -> bool {
        let written = self.text(node);
        matches!(node, Expr::Name(_) | Expr::Attribute(_))
            && !written.contains(|character| character != '.' && is_not_word(character))
            && !self.host.is_builtin(&written)
    }
}

fn alternatives(classes: &Expr) -> Vec<&Expr> {
    let (mut found, mut pending) = (Vec::new(), vec![classes]);
    while let Some(node) = pending.pop() {
        match node {
            Expr::Tuple(tuple) => pending.extend(tuple.iter().rev()),
            Expr::BinOp(union) => pending.extend([&*union.right, &union.left]),
            _ => found.push(node),
        }
    }
    found
}

/// What `Generic[…]` or `Protocol[…]` lists.
fn generic_arguments(header: &str) -> Option<&str> {
    let lists_them =
        |&(at, _): &(usize, _)| matches!(header[..at].rsplit(is_not_word).next(), Some("Generic" | "Protocol"));
    header[header.match_indices('[').find(lists_them)?.0..].split(']').next()
}

fn is_not_word(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}
