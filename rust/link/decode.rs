//! Reads the MessagePack of `FileFacts`. A struct is an array, and fields left off its end take their defaults.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use rmp::{Marker, decode as unpack};

use super::facts::{
    Binding, Call, Definition, Expression, FileFacts, Import, Owner, Parameter, Record, Table, Written,
};
use crate::facts::CallKind;

/// What is needed of every file, linked here or not.
pub struct Heading<'a> {
    pub is_python: bool,
    pub provides: &'a [(&'a str, &'a str)],
}

pub fn heading<'a>(encoded: &'a [u8], arena: &'a Bump) -> Option<Heading<'a>> {
    let mut reader = Reader { rest: encoded, arena };
    let mut f = reader.begin()?;
    let language = f.skip(1)?.next(|r| r.optional(Reader::text))?;
    let pair = |r: &mut Reader<'a>| r.fields(|f| Some((f.next(Reader::text)?, f.next(Reader::text)?)));
    Some(Heading { is_python: language == Some("python"), provides: f.skip(2)?.next(|r| r.list(pair))? })
}

pub fn file<'a>(encoded: &'a [u8], is_test: bool, arena: &'a Bump) -> Option<FileFacts<'a>> {
    Reader { rest: encoded, arena }.fields(|f| {
        let path = f.next(Reader::text)?;
        let is_skipped = f.skip(1)?.next(|r| r.optional(Reader::text))?.is_some();
        let (digests, line_count) = (f.skip(3)?.next(Reader::bytes)?, f.next(Reader::number)?);
        let definitions = f.skip(1)?.next(|r| r.list(Reader::definition))?;
        let (bindings, calls) = (f.next(|r| r.list(Reader::binding))?, f.next(|r| r.list(Reader::call))?);
        let imports = f.next(|r| r.list(Reader::import))?;
        let wildcards = ArenaVec::from_iter_in(imports.iter().filter(|each| each.wildcard), arena).into_bump_slice();
        let store = |r: &mut Reader<'a>| r.fields(|f| Some((f.next(Reader::written)?, f.next(Reader::number)?)));
        Some(FileFacts {
            path,
            is_skipped,
            is_test,
            digests,
            line_count,
            definitions,
            bindings,
            calls,
            imports,
            wildcards,
            exports: Table(f.next(|r| r.sorted(Reader::numbers))?),
            stores: Table(f.next(|r| r.sorted(|r| r.list(store)))?),
        })
    })
}

struct Reader<'a> {
    rest: &'a [u8],
    arena: &'a Bump,
}

struct Fields<'r, 'a> {
    reader: &'r mut Reader<'a>,
    left: usize,
}

impl<'a> Fields<'_, 'a> {
    fn next<T: Default>(&mut self, read: impl FnOnce(&mut Reader<'a>) -> Option<T>) -> Option<T> {
        if self.left == 0 {
            return Some(T::default());
        }
        self.left -= 1;
        read(self.reader)
    }

    fn skip(&mut self, count: usize) -> Option<&mut Self> {
        let count = count.min(self.left);
        self.left -= count;
        self.reader.skip(count).map(|()| self)
    }

    fn expression(&mut self) -> Option<&'a Expression<'a>> {
        self.next(Reader::written)?
    }

    fn lines(&mut self) -> Option<(usize, usize)> {
        Some((self.next(Reader::number)?, self.next(Reader::number)?))
    }
}

impl<'a> Reader<'a> {
    fn marker(&self) -> Option<Marker> {
        self.rest.first().copied().map(Marker::from_u8)
    }

    fn take(&mut self, length: u32) -> Option<&'a [u8]> {
        self.rest.split_off(..length as usize)
    }

    fn skip(&mut self, mut values: usize) -> Option<()> {
        while values > 0 {
            values -= 1;
            match self.marker()? {
                Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
                    values += unpack::read_array_len(&mut self.rest).ok()? as usize;
                }
                Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
                    values += 2 * unpack::read_map_len(&mut self.rest).ok()? as usize;
                }
                Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => _ = self.raw_text()?,
                Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => _ = self.bytes()?,
                Marker::Null | Marker::True | Marker::False | Marker::FixPos(_) => _ = self.take(1)?,
                Marker::F64 => _ = unpack::read_f64(&mut self.rest).ok()?,
                _ => _ = unpack::read_int::<i128, _>(&mut self.rest).ok()?,
            }
        }
        Some(())
    }

    fn begin(&mut self) -> Option<Fields<'_, 'a>> {
        Some(Fields { left: unpack::read_array_len(&mut self.rest).ok()? as usize, reader: self })
    }

    fn fields<T>(&mut self, read: impl FnOnce(&mut Fields<'_, 'a>) -> Option<T>) -> Option<T> {
        let mut fields = self.begin()?;
        let value = read(&mut fields)?;
        fields.skip(usize::MAX).map(|_| value)
    }

    fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.marker()? == Marker::Null { self.take(1).map(|_| None) } else { read(self).map(Some) }
    }

    fn repeat<T>(&mut self, count: u32, read: impl Fn(&mut Self) -> Option<T>) -> Option<&'a mut [T]> {
        let arena = (count as usize <= self.rest.len()).then_some(self.arena)?;
        arena.alloc_slice_try_fill_with(count as usize, |_| read(self).ok_or(())).ok()
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<&'a [T]> {
        let count = unpack::read_array_len(&mut self.rest).ok()?;
        Some(self.repeat(count, read)?)
    }

    fn map<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<&'a mut [(&'a str, T)]> {
        let count = self.optional(|r| unpack::read_map_len(&mut r.rest).ok())?;
        self.repeat(count.unwrap_or(0), |r| Some((r.text()?, read(r)?)))
    }

    fn sorted<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<&'a [(&'a str, T)]> {
        let entries = self.map(read)?;
        entries.sort_unstable_by_key(|entry| entry.0);
        Some(entries)
    }

    fn raw_text(&mut self) -> Option<&'a [u8]> {
        let length = unpack::read_str_len(&mut self.rest).ok()?;
        self.take(length)
    }

    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.raw_text()?).ok()
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = unpack::read_bin_len(&mut self.rest).ok()?;
        self.take(length)
    }

    fn flag(&mut self) -> Option<bool> {
        unpack::read_bool(&mut self.rest).ok()
    }

    fn number(&mut self) -> Option<usize> {
        unpack::read_int(&mut self.rest).ok()
    }

    fn numbers(&mut self) -> Option<&'a [usize]> {
        self.list(Self::number)
    }

    fn owner(&mut self) -> Option<Owner> {
        unpack::read_int::<i64, _>(&mut self.rest).ok().map(|owner| owner.try_into().ok())
    }

    fn written(&mut self) -> Option<Written<'a>> {
        self.optional(|r| Some(&*r.arena.alloc(r.expression()?)))
    }

    fn all_written(&mut self) -> Option<&'a [Written<'a>]> {
        self.list(Self::written)
    }

    fn expression(&mut self) -> Option<Expression<'a>> {
        let arena = self.arena;
        self.fields(|f| {
            Some(match f.next(Self::number)? {
                0 => Expression::Name { name: f.next(Self::text)?, bindings: f.skip(1)?.next(Self::numbers)? },
                1 => Expression::Attribute(f.expression()?, f.next(Self::text)?),
                2 => Expression::Index(f.expression()?, f.next(Self::all_written)?),
                3 => Expression::Element(f.expression()?),
                4 => Expression::Result(f.next(Self::number)?),
                5 => Expression::Defined(f.next(Self::number)?),
                6 => Expression::Imported(f.next(Self::number)?),
                7 => Expression::Argument { definition: f.next(Self::number)?, position: f.next(Self::number)? },
                8 => Expression::TypeArgument {
                    definition: f.next(Self::number)?,
                    position: f.next(Self::number)?,
                    bound: f.next(Self::written)?,
                },
                9 => Expression::This { definition: f.next(Self::number)?, is_static: f.next(Self::flag)? },
                10 => Expression::Super(f.next(Self::number)?),
                11 => Expression::Typed(f.expression()?),
                12 => Expression::Either(f.next(Self::all_written)?),
                13 => Expression::Text(f.next(|r| r.optional(Self::text))?),
                14 => Expression::Template,
                15 => Expression::Number(f.next(Self::number)?),
                16 => Expression::Items { items: f.next(Self::all_written)?, ordered: f.next(Self::flag)? },
                17 => Expression::Record(arena.alloc(Record {
                    keys: f.next(|r| r.list(|r| r.optional(Self::text)))?,
                    values: f.next(Self::all_written)?,
                    bases: f.next(Self::all_written)?,
                })),
                18 => Expression::Spread { base: f.next(Self::written)?, keyed: f.next(Self::flag)? },
                _ => return None,
            })
        })
    }

    fn call(&mut self) -> Option<Call<'a>> {
        let kinds = [CallKind::Plain, CallKind::Decorator, CallKind::Implicit];
        self.fields(|f| {
            Some(Call {
                callee: f.next(Self::written)?,
                arguments: f.next(Self::all_written)?,
                keywords: f.next(|r| r.map(Self::written))?,
                owner: f.next(Self::owner)?,
                lines: f.lines()?,
                kind: f.next(Self::number).and_then(|given| kinds.into_iter().find(|&kind| kind as usize == given))?,
                name: f.skip(1)?.next(Self::text)?,
            })
        })
    }

    fn binding(&mut self) -> Option<Binding<'a>> {
        self.fields(|f| {
            Some(Binding {
                value: f.next(Self::written)?,
                declared: f.next(Self::written)?,
                owner: f.next(Self::owner)?,
            })
        })
    }

    fn parameter(&mut self) -> Option<Parameter<'a>> {
        self.fields(|f| {
            Some(Parameter {
                name: f.next(Self::text)?,
                declared: f.next(Self::written)?,
                default: f.next(Self::written)?,
                rest: f.next(Self::flag)?,
                called_in: f.skip(2)?.next(Self::numbers)?,
                passed_in: f.next(Self::numbers)?,
            })
        })
    }

    fn definition(&mut self) -> Option<Definition<'a>> {
        self.fields(|f| {
            Some(Definition {
                key: f.skip(1)?.next(Self::text)?,
                traits: f.next(Self::number)?,
                parent: f.next(Self::owner)?,
                line: f.lines()?.0,
                parameters: f.next(|r| r.list(Self::parameter))?,
                declared: f.next(Self::written)?,
                returns: f.next(Self::all_written)?,
                bases: f.next(Self::all_written)?,
                calls: f.skip(1)?.next(Self::numbers)?,
                members: Table(f.next(|r| r.sorted(Self::numbers))?),
                passed_to: f.next(|r| r.optional(Self::number))?,
            })
        })
    }

    fn import(&mut self) -> Option<Import<'a>> {
        self.fields(|f| {
            Some(Import {
                specifier: f.next(Self::text)?,
                member: f.next(|r| r.optional(Self::text))?.filter(|member| !member.is_empty()),
                lines: f.lines()?,
                wildcard: f.next(Self::flag)?,
                is_top: f.next(Self::text)? == "top",
            })
        })
    }
}
