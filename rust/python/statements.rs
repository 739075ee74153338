//! Imports and the flow of control.

use std::mem::{replace, take};

use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal, walk_pattern};
use ruff_python_ast::{self as ast, AnyNodeRef, ExceptHandler, Expr, Operator, Pattern, Stmt, StringLike};
use ruff_text_size::{Ranged, TextRange};

use super::walker::{MAX_NAME, Walker};
use crate::facts::{CallKind, Expression, Import, Str, Value};

impl<'a> Walker<'a> {
    pub fn block(&mut self, body: &[Stmt]) {
        let outer = take(&mut self.narrowings);
        self.nested(|walker| body.iter().for_each(|statement| walker.statement(statement)));
        self.scopes.widen(replace(&mut self.narrowings, outer));
    }

    fn statement(&mut self, node: &Stmt) {
        match node {
            Stmt::Expr(node) => self.expression_statement(&node.value),
            Stmt::Assign(node) => self.assignment(&node.targets, None, Some(&node.value)),
            Stmt::AnnAssign(node) => {
                self.assignment(std::slice::from_ref(&node.target), Some(&node.annotation), node.value.as_deref());
            }
            Stmt::AugAssign(node) => {
                let terms = self.visit_all([&*node.target, &node.value]);
                if node.target.is_name_expr() && node.op == Operator::Add {
                    let total = self.sum(terms);
                    self.assign(&node.target, total, None);
                }
            }
            Stmt::TypeAlias(node) => {
                let value = self.annotation(Some(&node.value));
                self.bind(self.text(&*node.name), value, node.start(), None);
            }
            Stmt::Return(node) => {
                if let (Some(value), Some(owner)) = (node.value.as_ref().and_then(|it| self.visit(it)), self.owner()) {
                    self.facts.definitions[owner].returns.push(value);
                }
            }
            Stmt::FunctionDef(ast::StmtFunctionDef { decorator_list, .. })
            | Stmt::ClassDef(ast::StmtClassDef { decorator_list, .. }) => self.definition(node, decorator_list),
            Stmt::Import(node) => self.import(node),
            Stmt::ImportFrom(node) => self.import_from(node),
            Stmt::If(node) => self.conditional(node),
            Stmt::For(node) => {
                self.iterate(&node.target, &node.iter);
                self.loop_bodies(&node.body, &node.orelse);
            }
            Stmt::While(node) => {
                self.visit(&node.test);
                self.loop_bodies(&node.body, &node.orelse);
            }
            Stmt::Try(node) => self.attempt(node),
            Stmt::With(node) => {
                node.items.iter().for_each(|item| self.managed(item, node.is_async));
                self.block(&node.body);
            }
            Stmt::Match(node) => {
                self.visit(&node.subject);
                self.branch(&node.cases, Self::case);
            }
            Stmt::Assert(node) => {
                self.unknown([&*node.test].into_iter().chain(node.msg.as_deref()));
                let narrowings = self.narrow(&node.test, true);
                self.narrowings.extend(narrowings);
            }
            Stmt::Global(ast::StmtGlobal { names, .. }) | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                for name in names.iter().filter(|_| self.scopes.current().owner.is_some()) {
                    self.outer_names.insert((self.owner(), self.text(name)));
                }
            }
            Stmt::Raise(node) => _ = self.unknown(node.exc.as_deref().into_iter().chain(node.cause.as_deref())),
            Stmt::Delete(node) => _ = self.unknown(&node.targets),
            Stmt::Pass(_) | Stmt::Break(_) | Stmt::Continue(_) | Stmt::IpyEscapeCommand(_) => {}
        }
    }

    fn expression_statement(&mut self, node: &Expr) {
        match StringLike::try_from(node) {
            Ok(string) if !string.is_implicit_concatenated() => self.docstrings.push(node.range()),
            _ => _ = self.visit(node),
        }
    }

    fn import(&mut self, node: &ast::StmtImport) {
        for alias in &node.names {
            let specifier = self.text(&alias.name);
            let mut imported = self.add_import(node.range, specifier.clone(), None, "");
            let top = specifier.split_once('.').map(|(top, _)| Str::from(top.to_owned()));
            if alias.asname.is_none() && top.is_some() {
                imported = self.add_import(node.range, specifier.clone(), None, "top");
            }
            let name = alias.asname.as_ref().map(|name| self.text(name)).or(top).unwrap_or(specifier);
            self.bind(name, imported, node.start(), None);
        }
    }

    fn import_from(&mut self, node: &ast::StmtImportFrom) {
        let module = node.module.as_ref().map(|module| self.text(module)).unwrap_or_default();
        let specifier = Str::from(".".repeat(node.level as usize) + &module.replace(char::is_whitespace, ""));
        for alias in node.names.iter().filter(|_| specifier != "__future__") {
            let member = self.text(&alias.name);
            let imported = self.add_import(node.range, specifier.clone(), Some(member.clone()), "");
            if member != "*" {
                self.bind(alias.asname.as_ref().map_or(member, |name| self.text(name)), imported, alias.start(), None);
            }
        }
    }

    fn add_import(
        &mut self,
        node: TextRange,
        specifier: Str<'a>,
        member: Option<Str<'a>>,
        style: &'static str,
    ) -> Value {
        self.declined |= specifier.len() > MAX_NAME;
        let wildcard = member.as_deref() == Some("*");
        let member = member.filter(|_| !wildcard);
        self.facts.imports.push(Import { specifier, member, lines: self.lines(node), wildcard, style });
        self.add(Expression::Imported(self.facts.imports.len() - 1))
    }

    fn conditional(&mut self, node: &ast::StmtIf) {
        self.visit(&node.test);
        let mut fork = self.scopes.fork();
        self.guarded(&node.test, &node.body);
        self.scopes.end_arm(&mut fork);
        let mut last: &[Stmt] = &[];
        for clause in &node.elif_else_clauses {
            if let Some(test) = &clause.test {
                self.visit(test);
                self.guarded(test, &clause.body);
                self.scopes.end_arm(&mut fork);
            } else {
                last = &clause.body;
            }
        }
        let otherwise = self.narrow(&node.test, false);
        self.block(last);
        self.scopes.end_arm(&mut fork);
        self.scopes.join(fork, true);
        let leaves = node.elif_else_clauses.is_empty()
            && matches!(node.body.last(), Some(Stmt::Return(_) | Stmt::Raise(_) | Stmt::Continue(_) | Stmt::Break(_)));
        // A narrowing lasts if the other arm leaves, or gives the variable a new value.
        for narrowing in otherwise {
            if leaves {
                self.scopes.rebind(narrowing.variable, vec![narrowing.binding]);
            }
            if self.scopes.variables[narrowing.variable].reaching.iter().any(|each| narrowing.before.contains(each)) {
                self.scopes.widen(vec![narrowing]);
            } else {
                self.narrowings.push(narrowing);
            }
        }
    }

    fn guarded(&mut self, test: &Expr, body: &[Stmt]) {
        let narrowings = self.narrow(test, true);
        self.block(body);
        self.scopes.widen(narrowings);
    }

    fn loop_bodies(&mut self, body: &[Stmt], orelse: &[Stmt]) {
        self.branch([body], Self::block);
        self.branch([orelse], Self::block);
    }

    fn attempt(&mut self, node: &ast::StmtTry) {
        self.block(&node.body);
        self.branch(node.handlers.iter().map(Some).chain([None]), |walker, arm| {
            let Some(ExceptHandler::ExceptHandler(handler)) = arm else { return walker.block(&node.orelse) };
            let caught = handler.type_.as_ref().and_then(|kind| walker.visit(kind));
            if let Some(name) = &handler.name {
                let error = caught.and_then(|kind| walker.add(Expression::Typed(kind)));
                walker.bind(walker.text(name), error, name.start(), None);
            }
            walker.block(&handler.body);
        });
        self.block(&node.finalbody);
    }

    fn managed(&mut self, item: &ast::WithItem, is_async: bool) {
        let manager = self.visit(&item.context_expr);
        let Some(target) = &item.optional_vars else { return };
        let method = if is_async { "__aenter__" } else { "__enter__" };
        let callee = manager.and_then(|base| self.add(Expression::Attribute(base, method.into())));
        let call = self.call(item.range, callee, Default::default(), CallKind::Implicit, None);
        let entered = self.add(Expression::Result(call));
        self.assign(target, entered, None);
    }

    /// Captures hide outer names, and say nothing of their values.
    fn case(&mut self, case: &ast::MatchCase) {
        Captures(self).visit_pattern(&case.pattern);
        self.unknown(case.guard.as_deref());
        self.block(&case.body);
    }
}

struct Captures<'w, 'a>(&'w mut Walker<'a>);

impl<'n> SourceOrderVisitor<'n> for Captures<'_, '_> {
    fn enter_node(&mut self, node: AnyNodeRef<'n>) -> TraversalSignal {
        if node.is_expression() { TraversalSignal::Skip } else { TraversalSignal::Traverse }
    }

    fn visit_pattern(&mut self, pattern: &'n Pattern) {
        self.0.nested(|walker| walk_pattern(&mut Captures(walker), pattern));
        if let Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) = pattern
        {
            self.0.bind(self.0.text(name), None, name.start(), None);
        }
    }
}
