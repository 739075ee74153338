//! Facts as the MessagePack that msgspec reads: a struct is an array of its fields, and an expression's starts with a tag.

use rmp::encode::{self as pack, ByteBuf};

use super::{Binding, Call, Definition, Expression, Facts, Id, Import, Ordered, Owner, Parameter, Str};

/// In this order: definitions, bindings, calls, imports, exports, stores and mentions.
pub fn tables(facts: &Facts) -> Vec<Vec<u8>> {
    let Facts { definitions, bindings, calls, imports, exports, stores, mentions, .. } = facts;
    let tables: [&dyn Encode; 7] = [definitions, bindings, calls, imports, exports, stores, mentions];
    let encoded = tables.map(|table| {
        let mut out = Out { facts, bytes: ByteBuf::new() };
        table.encode(&mut out);
        out.bytes.into_vec()
    });
    encoded.into()
}

struct Out<'f> {
    facts: &'f Facts<'f>,
    bytes: ByteBuf,
}

trait Encode {
    fn encode(&self, out: &mut Out);
}

/// Fields left off the end take their defaults.
macro_rules! fields {
    ($out:ident: $($field:expr),+) => {{
        let _ = pack::write_array_len(&mut $out.bytes, [$(stringify!($field)),+].len() as u32);
        $($field.encode($out);)+
    }};
}

const EMPTY: Vec<usize> = Vec::new();

struct Within(Owner);

impl Encode for Within {
    fn encode(&self, out: &mut Out) {
        let _ = pack::write_sint(&mut out.bytes, self.0.map_or(-1, |definition| definition as i64));
    }
}

impl Encode for usize {
    fn encode(&self, out: &mut Out) {
        let _ = pack::write_uint(&mut out.bytes, *self as u64);
    }
}

impl Encode for bool {
    fn encode(&self, out: &mut Out) {
        let _ = pack::write_bool(&mut out.bytes, *self);
    }
}

impl Encode for str {
    fn encode(&self, out: &mut Out) {
        let _ = pack::write_str(&mut out.bytes, self);
    }
}

impl Encode for String {
    fn encode(&self, out: &mut Out) {
        self.as_str().encode(out);
    }
}

impl Encode for Str<'_> {
    fn encode(&self, out: &mut Out) {
        self.as_ref().encode(out);
    }
}

impl<T: Encode> Encode for Option<&T> {
    fn encode(&self, out: &mut Out) {
        match self {
            Some(value) => value.encode(out),
            None => drop(pack::write_nil(&mut out.bytes)),
        }
    }
}

impl Encode for Option<Id> {
    fn encode(&self, out: &mut Out) {
        self.as_ref().encode(out);
    }
}

impl Encode for Option<Str<'_>> {
    fn encode(&self, out: &mut Out) {
        self.as_ref().encode(out);
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, out: &mut Out) {
        let _ = pack::write_array_len(&mut out.bytes, self.len() as u32);
        self.iter().for_each(|item| item.encode(out));
    }
}

impl<K: Encode, V: Encode> Encode for Ordered<K, V> {
    fn encode(&self, out: &mut Out) {
        let _ = pack::write_map_len(&mut out.bytes, self.len() as u32);
        for (key, value) in self {
            key.encode(out);
            value.encode(out);
        }
    }
}

fn unless_empty<K, V>(map: &Ordered<K, V>) -> Option<&Ordered<K, V>> {
    (!map.is_empty()).then_some(map)
}

impl Encode for Id {
    fn encode(&self, out: &mut Out) {
        match &out.facts[*self] {
            Expression::Name { name, owner, bindings } => fields!(out: 0, name, Within(*owner), bindings),
            Expression::Attribute(base, name) => fields!(out: 1, base, name),
            Expression::Index(base, keys) => fields!(out: 2, base, keys),
            Expression::Element(base) => fields!(out: 3, base),
            Expression::Result(call) => fields!(out: 4, call),
            Expression::Defined(definition) => fields!(out: 5, definition),
            Expression::Imported(statement) => fields!(out: 6, statement),
            Expression::Argument { definition, position } => fields!(out: 7, definition, position),
            Expression::TypeArgument { definition, position, bound } => {
                fields!(out: 8, Within(*definition), position, bound)
            }
            Expression::This { definition, is_static } => fields!(out: 9, definition, is_static),
            Expression::Super(definition) => fields!(out: 10, definition),
            Expression::Typed(kind) => fields!(out: 11, kind),
            Expression::Either(options) => fields!(out: 12, options),
            Expression::Text(value) => fields!(out: 13, value),
            Expression::Template(pieces, holes) => fields!(out: 14, pieces, holes),
            Expression::Number(value) => fields!(out: 15, usize::from(*value)),
            Expression::Items { items, ordered } => fields!(out: 16, items, ordered),
            Expression::Record { keys, values, bases } => fields!(out: 17, keys, values, bases),
            Expression::Spread(base) => fields!(out: 18, base),
        }
    }
}

impl Encode for Call<'_> {
    fn encode(&self, out: &mut Out) {
        let Self { callee, arguments, keywords, owner, lines: (start, end), kind, name } = self;
        fields!(out: callee, arguments, unless_empty(keywords), Within(*owner), start, end, *kind as usize, EMPTY, name);
    }
}

impl Encode for Binding {
    fn encode(&self, out: &mut Out) {
        fields!(out: self.value, self.declared, Within(self.owner), self.line);
    }
}

impl Encode for (Id, usize) {
    fn encode(&self, out: &mut Out) {
        fields!(out: self.0, self.1);
    }
}

impl Encode for Parameter<'_> {
    fn encode(&self, out: &mut Out) {
        let Self { name, declared, default, rest, optional, called_in, passed_in } = self;
        fields!(out: name, declared, default, rest, optional, EMPTY, called_in, passed_in);
    }
}

impl Encode for Definition<'_> {
    fn encode(&self, out: &mut Out) {
        fields!(out: self.name, self.key, self.traits, Within(self.parent), self.lines.0, self.lines.1, self.parameters,
            self.declared, self.returns, self.bases, self.decorators, self.calls, unless_empty(&self.members),
            self.passed_to.as_ref());
    }
}

impl Encode for Import<'_> {
    fn encode(&self, out: &mut Out) {
        fields!(out: self.specifier, self.member, self.lines.0, self.lines.1, self.wildcard, self.style);
    }
}
