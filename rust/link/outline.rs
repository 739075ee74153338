//! An index of one file, for the recognisers. See `graphlin/core/link/outline.py`.

use serde::Serialize;

use super::edges::{End, Links};
use super::facts::{Binding, Call, Expression, File};
use super::reach::Reached;
use super::values::{Value, last_name};
use crate::facts::Ordered;

type ByName<'a, T> = Ordered<&'a str, Vec<T>>;

#[derive(Default, Serialize)]
pub struct Outline<'a> {
    packages: Vec<&'a str>,
    texts: Vec<usize>,
    written: ByName<'a, usize>,
    foreign: ByName<'a, (usize, &'a str)>,
    functions: ByName<'a, usize>,
    classes: Vec<usize>,
    given_names: ByName<'a, usize>,
    given_data: Vec<usize>,
}

impl<'a> Outline<'a> {
    /// `reached` has each call's place in the file.
    pub fn of(file: File<'a>, reached: &[(usize, Reached<'a>)], links: &Links<'a>) -> Self {
        let packages =
            links.targets.keys().filter_map(|end| if let End::Package(name) = end { Some(*name) } else { None });
        let texts = (0..file.bindings.len()).filter(|&index| may_give_text(&file.bindings[index]));
        let mut outline = Self { packages: packages.collect(), texts: texts.collect(), ..Self::default() };
        for &(index, (site, callees)) in reached {
            outline.written.entry(site.call.name).or_default().push(index);
            if let Some(first @ (Value::Function(_) | Value::Class(_))) = callees.first() {
                match first {
                    Value::Class(_) => outline.classes.push(index),
                    _ => outline.functions.entry(site.call.name).or_default().push(index),
                }
                outline.add_arguments(index, site.call.0);
            }
            for callee in callees {
                if let Value::Foreign(foreign) = callee {
                    outline.foreign.entry(last_name(foreign.name)).or_default().push((index, foreign.name));
                }
            }
        }
        outline
    }

    /// A name is written out for each call that reaches it.
    pub fn name_bytes(&self) -> usize {
        self.foreign.values().flatten().map(|(_, name)| name.len()).sum()
    }

    fn add_arguments(&mut self, index: usize, call: &Call<'a>) {
        let mut is_given_data = false;
        for argument in call.all_arguments().flatten() {
            if let Expression::Name { name, .. } | Expression::Attribute(Expression::This { .. }, name) = argument {
                self.given_names.entry(name).or_default().push(index);
            }
            is_given_data |= matches!(argument, Expression::Text(_) | Expression::Template | Expression::Record(_));
        }
        self.given_data.extend(is_given_data.then_some(index));
    }
}

fn may_give_text(binding: &Binding) -> bool {
    let value = if let Some(Expression::Either([.., last])) = binding.value { *last } else { binding.value };
    matches!(value, Some(Expression::Text(_) | Expression::Template))
}
