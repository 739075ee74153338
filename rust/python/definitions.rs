//! Classes, functions and lambdas.

use std::mem::{replace, take};

use ruff_python_ast::{self as ast, AnyParameterRef, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::walker::{MAX_NAME, Walker};
use crate::facts::{CallKind, Definition, Expression, Id, Keywords, Parameter, Str, Value, traits};

const GETTERS: &[&str] = &["property", "cached_property", "classproperty", "abstractproperty", "computed_field"];
/// Decorators of a definition that leaves its name's meaning to another.
const NOT_THE_DEFINITION: &[&str] = &["setter", "deleter", "overload"];
const MANAGERS: &[&str] = &["contextmanager", "asynccontextmanager", "fixture"];
const IMPLICITLY_STATIC: &[&str] = &["__new__", "__init_subclass__", "__class_getitem__"];

struct Written<'a> {
    parameter: Parameter<'a>,
    at: TextSize,
    takes_keywords: bool,
}

impl<'a> Walker<'a> {
    pub fn definition(&mut self, node: &Stmt, decorators: &[ast::Decorator]) {
        let values = self.visit_all(decorators.iter().map(|decorator| &decorator.expression));
        let names = values.iter().filter_map(|&value| match self.facts.get(value)? {
            Expression::Result(call) => Some(self.facts.calls[*call].name.clone()),
            _ => self.last_name(value),
        });
        let names: Vec<_> = names.collect();
        let index = match node {
            Stmt::ClassDef(class) => self.class(class),
            Stmt::FunctionDef(function) => self.function(function, &names),
            _ => return,
        };
        for (decorator, value) in decorators.iter().zip(values) {
            let arguments = (vec![self.add(Expression::Defined(index))], Keywords::default());
            let call = self.call(decorator.range, value, arguments, CallKind::Decorator, None);
            self.facts.definitions[index].decorators.push(call);
        }
    }

    pub fn lambda(&mut self, node: &ast::ExprLambda, name: Option<Str<'a>>) -> Value {
        let parameters = node.parameters.as_ref().map(|listed| self.parameters(listed)).unwrap_or_default();
        let traits = if name.is_some() { 0 } else { traits::ANONYMOUS };
        let name = name.unwrap_or_else(|| {
            let count = self.lambdas.entry(self.scopes.current().owner).or_default();
            *count += 1;
            format!("<lambda{count}>").into()
        });
        let index = self.enter(node.range, &name, traits, &[]);
        self.declare_parameters(index, parameters);
        let value = self.visit(&node.body);
        self.facts.definitions[index].returns.extend(value);
        self.scopes.close();
        self.add(Expression::Defined(index))
    }

    fn class(&mut self, node: &ast::StmtClassDef) -> usize {
        let (name, span) = (self.text(&node.name), TextRange::new(node.name.start(), node.end()));
        let outer_types = self.type_parameters.clone();
        let header = node.arguments.as_ref().map(|listed| listed.range());
        let generics = self.add_type_parameters(node.type_params.as_deref(), header, true);
        let (bases, keywords) = node.arguments.as_ref().map(|listed| self.arguments(listed)).unwrap_or_default();
        let index = self.enter(span, &name, traits::CLASS, &generics);
        self.facts.definitions[index].bases = bases.into_iter().flatten().collect();
        let outer_method = self.method_of.take();
        for (keyword, value) in keywords {
            self.declare(format!("{keyword}=").into(), value, span.start(), None);
        }
        self.block(&node.body);
        for (name, &variable) in &self.scopes.current().variables {
            for &binding in &self.scopes.variables[variable].reaching {
                self.facts.definitions[index].members.entry(name.clone()).or_default().push(binding);
            }
        }
        self.scopes.close();
        (self.method_of, self.type_parameters) = (outer_method, outer_types);
        let defined = self.add(Expression::Defined(index));
        self.bind(name, defined, span.start(), None);
        index
    }

    fn function(&mut self, node: &ast::StmtFunctionDef, decorators: &[Str]) -> usize {
        let has = |names: &[&str]| decorators.iter().any(|decorator| names.contains(&&**decorator));
        let (name, span) = (self.text(&node.name), TextRange::new(node.name.start(), node.end()));
        let outer_types = self.type_parameters.clone();
        let header = node.returns.as_ref().map_or(node.parameters.range, |it| it.range().cover(node.parameters.range));
        let generics = self.add_type_parameters(node.type_params.as_deref(), Some(header), false);
        let mut parameters = self.parameters(&node.parameters);
        let class = self.owner().filter(|_| self.scopes.current().is_class && !has(&["staticmethod"]));
        let is_static = has(&["classmethod"]) || IMPLICITLY_STATIC.contains(&&*name);
        let traits = (traits::RECEIVER * usize::from(class.is_some() && !is_static))
            | (traits::CONSTRUCTOR * usize::from(class.is_some() && name == "__init__"))
            | (traits::GETTER * usize::from(has(GETTERS)));
        let declared = self.annotation(node.returns.as_deref());
        let index = self.enter(span, &name, traits, &generics);
        let (outer_method, outer_yields) = (self.method_of, take(&mut self.yields));
        if let Some(definition) = class {
            self.method_of = class;
            if parameters.first().is_some_and(|first| !first.parameter.rest) {
                let (first, this) = (parameters.remove(0), self.facts.add(Expression::This { definition, is_static }));
                self.receivers.insert(self.facts.bindings.len(), this);
                self.declare(first.parameter.name, Some(this), first.at, None);
            }
        }
        self.declare_parameters(index, parameters);
        self.block(&node.body);
        self.scopes.close();
        let yields = replace(&mut self.yields, outer_yields);
        if yields.is_empty() || !has(MANAGERS) {
            self.facts.definitions[index].declared = declared;
        }
        if !yields.is_empty() {
            let returns = if has(MANAGERS) { yields } else { vec![self.items(yields, false)] };
            self.facts.definitions[index].returns = returns.into_iter().flatten().collect();
        }
        (self.method_of, self.type_parameters) = (outer_method, outer_types);
        if !has(NOT_THE_DEFINITION) || self.scopes.local(&name).is_none() {
            let defined = self.add(Expression::Defined(index));
            self.bind(name, defined, span.start(), None);
        }
        index
    }

    /// Adds a definition and opens its scope.
    fn enter(&mut self, span: TextRange, name: &str, traits: usize, generics: &[Id]) -> usize {
        let (parent, index) = (self.owner(), self.facts.definitions.len());
        let name = parent.map_or_else(|| name.into(), |it| format!("{}.{name}", self.facts.definitions[it].name));
        self.declined |= name.len() > MAX_NAME;
        self.facts.definitions.push(Definition { name, traits, parent, lines: self.lines(span), ..Default::default() });
        for &generic in generics {
            if let Expression::TypeArgument { definition, .. } = &mut self.facts[generic] {
                *definition = Some(index);
            }
        }
        self.scopes.open(Some(index), traits & traits::CLASS != 0);
        index
    }

    /// Read before the function is entered, as defaults belong to the scope around it.
    fn parameters(&mut self, listed: &ast::Parameters) -> Vec<Written<'a>> {
        let starts = |other: Option<&ast::Parameter>, at| other.is_some_and(|other| other.start() == at);
        let after_bare_star = listed.kwonlyargs.first().filter(|_| listed.vararg.is_none()).map(|it| &it.parameter);
        let mut found = Vec::new();
        for each in listed {
            let (at, rest) = (each.start(), matches!(each, AnyParameterRef::Variadic(_)));
            if starts(after_bare_star, at) {
                let parameter = Parameter { rest: true, ..Parameter::default() };
                found.push(Written { parameter, at, takes_keywords: false });
            }
            let parameter = Parameter {
                name: self.text(each.name()),
                declared: self.annotation(each.annotation()).filter(|_| !rest),
                default: each.default().and_then(|default| self.visit(default)),
                rest,
                optional: each.default().is_some(),
                ..Parameter::default()
            };
            found.push(Written { parameter, at, takes_keywords: starts(listed.kwarg.as_deref(), at) });
        }
        found
    }

    fn declare_parameters(&mut self, definition: usize, parameters: Vec<Written<'a>>) {
        for Written { parameter, at, takes_keywords } in parameters {
            let (name, position) = (parameter.name.clone(), self.facts.definitions[definition].parameters.len());
            let value = if takes_keywords {
                self.record(None, Vec::new())
            } else {
                self.facts.definitions[definition].parameters.push(parameter);
                self.add(Expression::Argument { definition, position })
            };
            if !name.is_empty() {
                self.declare(name, value, at, None);
            }
        }
    }
}
