//! Expressions, as facts.

use std::mem::replace;

use ruff_python_ast::{self as ast, ArgOrKeyword, Expr, Operator, StringLike};
use ruff_text_size::Ranged;

use super::walker::{MAX_TERMS, Walker};
use crate::facts::{CallKind, Expression, Keywords, Value};

const MAX_ITEMS: usize = 200;

impl<'a> Walker<'a> {
    pub fn visit(&mut self, node: &Expr) -> Value {
        let value = self.nested(|walker| walker.value(node));
        self.spend(value)
    }

    pub fn visit_all<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Expr>) -> Vec<Value> {
        nodes.into_iter().map(|node| self.visit(node)).collect()
    }

    pub fn annotation(&mut self, node: Option<&Expr>) -> Value {
        let node = node?;
        let was_in_annotation = replace(&mut self.in_annotation, true);
        let value = self.visit(node);
        self.in_annotation = was_in_annotation;
        value
    }

    fn value(&mut self, node: &Expr) -> Value {
        match node {
            Expr::Name(_) => self.identifier(node),
            Expr::Attribute(node) => {
                let base = self.visit(&node.value)?;
                self.add(Expression::Attribute(base, self.text(&node.attr)))
            }
            Expr::Call(node) => self.called(node),
            Expr::Subscript(node) => self.subscript(node),
            Expr::StringLiteral(node) => self.string_literal(StringLike::String(node)),
            Expr::BytesLiteral(node) => self.string_literal(StringLike::Bytes(node)),
            Expr::FString(node) => self.string_literal(StringLike::FString(node)),
            Expr::TString(node) => self.string_literal(StringLike::TString(node)),
            Expr::NumberLiteral(_) => self.add(Expression::Number(self.text(node).parse().ok()?)),
            Expr::BooleanLiteral(node) if node.value => self.add(Expression::Number(1)),
            Expr::Await(node) => self.visit(&node.value),
            Expr::BinOp(node) => self.binary_operator(node),
            Expr::BoolOp(node) => {
                let values = self.visit_all(&node.values);
                self.any_of(values)
            }
            Expr::If(node) => {
                let values = self.visit_all([&*node.body, &node.test, &node.orelse]);
                self.any_of([values[0], values[2]])
            }
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => {
                let mut items = self.visit_all(elts);
                items.truncate(MAX_ITEMS);
                self.items(items, true)
            }
            Expr::Starred(node) => {
                let base = self.visit(&node.value);
                self.spread(base)
            }
            Expr::Dict(node) => self.dictionary(node),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                let item = self.comprehension(generators, None, elt);
                self.items(vec![item], false)
            }
            Expr::DictComp(node) => {
                let value = self.comprehension(&node.generators, node.key.as_deref(), &node.value);
                self.record(Some((None, value)), Vec::new())
            }
            Expr::Lambda(node) => self.lambda(node, None),
            Expr::Named(node) => {
                let value = self.visit(&node.value);
                self.bind(self.text(&*node.target), value, node.start(), None);
                value
            }
            Expr::Yield(node) => {
                let value = node.value.as_ref().and_then(|value| self.visit(value));
                self.yields.push(value);
                None
            }
            Expr::YieldFrom(node) => {
                let base = self.visit(&node.value);
                let values = self.spread(base);
                self.yields.push(values);
                None
            }
            Expr::UnaryOp(node) => self.unknown([&*node.operand]),
            Expr::Compare(node) => self.unknown([&*node.left].into_iter().chain(&node.comparators)),
            Expr::Slice(node) => {
                self.unknown([&node.lower, &node.upper, &node.step].into_iter().flat_map(Option::as_deref))
            }
            Expr::BooleanLiteral(_) | Expr::NoneLiteral(_) | Expr::EllipsisLiteral(_) | Expr::IpyEscapeCommand(_) => {
                None
            }
        }
    }

    /// Walks the operands of something whose own value says nothing.
    pub fn unknown<'n>(&mut self, operands: impl IntoIterator<Item = &'n Expr>) -> Value {
        for operand in operands {
            self.visit(operand);
        }
        None
    }

    fn identifier(&mut self, node: &Expr) -> Value {
        let name = self.text(node);
        if let Some(&parameter) = self.type_parameters.get(&name) {
            let is_bound =
                self.scopes.local(&name).is_some_and(|each| !self.scopes.variables[each].reaching.is_empty());
            if !is_bound || self.owner().is_none() {
                return Some(parameter);
            }
        }
        if self.method_of.is_some()
            && (name == "self" || name == "cls")
            && let Some(&receiver) = self.scopes.only_binding(&name).and_then(|binding| self.receivers.get(&binding))
        {
            return Some(receiver);
        }
        Some(self.scopes.use_now(&mut self.facts, name))
    }

    fn called(&mut self, node: &ast::ExprCall) -> Value {
        let callee = self.visit(&node.func);
        let was_in_annotation = replace(&mut self.in_annotation, false);
        let (arguments, keywords) = self.arguments(&node.arguments);
        self.in_annotation = was_in_annotation;
        if let Some(class) = self.method_of
            && self.variable_name(callee).is_some_and(|name| name == "super")
        {
            let own = self.facts.definitions[class].name.rsplit('.').next();
            let names_another = arguments.first().is_some_and(|&named| self.variable_name(named).as_deref() != own);
            return if names_another { None } else { self.add(Expression::Super(class)) };
        }
        let name = node.func.as_attribute_expr().filter(|it| it.start() == node.start()).map(|it| it.attr.range);
        if name.is_some()
            && let Some(&Expression::Attribute(base, ref method)) = self.facts.get(callee)
        {
            match (&self.facts[base], &**method, &arguments[..]) {
                (Expression::Text(_), "format", _) => return self.formatted(base, &arguments, &keywords),
                (Expression::Name { .. }, "append", &[Some(given)]) => self.append(base, given, node.start()),
                (Expression::Name { .. }, "update", &[Some(given)]) => self.update(base, given, node.start()),
                _ => {}
            }
        }
        let call = self.call(node.range(), callee, (arguments, keywords), CallKind::Plain, name);
        self.add(Expression::Result(call))
    }

    pub fn arguments(&mut self, listed: &ast::Arguments) -> (Vec<Value>, Keywords<'a>) {
        let (mut arguments, mut keywords) = (Vec::with_capacity(listed.args.len()), Keywords::default());
        for each in listed.iter_source_order() {
            match each {
                ArgOrKeyword::Arg(argument) => arguments.push(self.visit(argument)),
                ArgOrKeyword::Keyword(keyword) => {
                    let name = keyword.arg.as_ref().map_or("**".into(), |name| self.text(name));
                    keywords.insert(name, self.visit(&keyword.value));
                }
            }
        }
        (arguments, keywords)
    }

    fn subscript(&mut self, node: &ast::ExprSubscript) -> Value {
        let (base, written) = (self.visit(&node.value), keys_of(node));
        let keys = self.visit_all(written);
        let base = base?;
        if written[0].is_slice_expr() {
            let all = self.spread(Some(base));
            return self.items(vec![all], false);
        }
        self.add(Expression::Index(base, keys))
    }

    fn binary_operator(&mut self, node: &ast::ExprBinOp) -> Value {
        // Iteratively, as a long sum nests as deeply as it has terms. Parentheses end the chain.
        let (mut operands, mut first) = (vec![&*node.right], node);
        while let Some(left) = first.left.as_bin_op_expr().filter(|it| it.op == node.op && it.start() == node.start()) {
            operands.push(&left.right);
            first = left;
        }
        operands.push(&first.left);
        let values = self.visit_all(operands.into_iter().rev());
        match node.op {
            Operator::Add => self.sum(values),
            Operator::Mod => self.percent_formatted(values[0], values[1]),
            Operator::BitOr if self.in_annotation => self.any_of(values),
            _ => None,
        }
    }

    pub fn sum(&mut self, values: Vec<Value>) -> Value {
        let terms = || values.iter().flat_map(|&value| self.facts.get(value));
        if terms().any(|term| matches!(term, Expression::Items { .. })) {
            let spreads = values.into_iter().map(|value| self.spread(value)).collect();
            return self.items(spreads, false);
        }
        if terms().all(|term| matches!(term, Expression::Number(_))) || values.len() > MAX_TERMS {
            return None;
        }
        self.sql_statement(&values)
            .or_else(|| self.add(Expression::Template(vec![String::new(); values.len() + 1], values)))
    }

    fn dictionary(&mut self, node: &ast::ExprDict) -> Value {
        let (mut keys, mut values, mut bases) = (Vec::new(), Vec::new(), Vec::new());
        for item in node {
            if let Some(key) = &item.key {
                let key = self.visit(key);
                keys.push(self.key(key));
                values.push(self.visit(&item.value));
            } else {
                bases.extend(self.visit(&item.value));
            }
        }
        keys.truncate(MAX_ITEMS);
        values.truncate(MAX_ITEMS);
        self.add(Expression::Record { keys, values, bases })
    }

    fn comprehension(&mut self, clauses: &[ast::Comprehension], key: Option<&Expr>, item: &Expr) -> Value {
        self.scopes.open(self.owner(), false);
        for clause in clauses {
            self.iterate(&clause.target, &clause.iter);
            self.unknown(&clause.ifs);
        }
        self.unknown(key);
        let value = self.visit(item);
        self.scopes.close();
        value
    }
}

/// There is at least one.
pub fn keys_of(node: &ast::ExprSubscript) -> &[Expr] {
    match &*node.slice {
        Expr::Tuple(keys) if !keys.parenthesized && !keys.is_empty() => &keys.elts,
        key => std::slice::from_ref(key),
    }
}
