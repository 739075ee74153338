//! The JSON forms of `graphlin.model`, borrowed from the input wherever a string needs no unescaping.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self(text.into())
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A struct written as a JSON object. Left alone, serde would also take an array of its fields.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Fields<T> {
            type Value = T;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_map(Fields(PhantomData)).map(Object)
    }
}

fn parsed<'a>() -> Text<'a> {
    "parsed".into()
}

#[derive(Deserialize, Serialize, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Validity {
    #[default]
    Current,
    Stale,
}

#[derive(Deserialize, Serialize, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Classification {
    #[default]
    Accepted,
    Tentative,
}

#[derive(Deserialize, Serialize)]
pub struct Evidence<'a> {
    #[serde(borrow)]
    pub path: Text<'a>,
    pub start_line: Option<i64>,
    pub end_line: Option<i64>,
    pub hash: Option<Text<'a>>,
    #[serde(default = "parsed")]
    pub basis: Text<'a>,
}

#[derive(Deserialize, Serialize)]
pub struct Node<'a> {
    #[serde(borrow)]
    pub id: Text<'a>,
    pub kind: Text<'a>,
    pub name: Text<'a>,
    // Naming a deserializer makes an optional value a required field.
    #[serde(deserialize_with = "Option::deserialize")]
    pub parent: Option<Text<'a>>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub path: Option<Text<'a>>,
    pub evidence: Vec<Object<Evidence<'a>>>,
    #[serde(default)]
    pub validity: Validity,
    #[serde(default)]
    pub classification: Classification,
    #[serde(default)]
    pub member_of: Vec<Text<'a>>,
    #[serde(default)]
    pub details: BTreeMap<Text<'a>, Text<'a>>,
    /// The text that this was read from, where that is already canonical.
    #[serde(skip)]
    pub json: Option<&'a str>,
}

#[derive(Deserialize, Serialize)]
pub struct Edge<'a> {
    #[serde(borrow)]
    pub id: Text<'a>,
    pub source: Text<'a>,
    pub target: Text<'a>,
    pub relation: Text<'a>,
    pub evidence: Vec<Object<Evidence<'a>>>,
    #[serde(default)]
    pub validity: Validity,
    #[serde(default)]
    pub classification: Classification,
    #[serde(default)]
    pub member_of: Vec<Text<'a>>,
    #[serde(default)]
    pub details: BTreeMap<Text<'a>, Text<'a>>,
    /// The text that this was read from, where that is already canonical.
    #[serde(skip)]
    pub json: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(try_from = "Object<Tagged<'a>>", bound = "'de: 'a")]
pub enum Operation<'a> {
    UpsertNode(Box<Node<'a>>),
    RemoveNode(Text<'a>),
    UpsertEdge(Box<Edge<'a>>),
    RemoveEdge(Text<'a>),
}

/// Serde's own tagged enums buffer each value whole before they look at the tag, which halves the speed.
#[derive(Deserialize)]
struct Tagged<'a> {
    #[serde(borrow)]
    op: Text<'a>,
    node: Option<Object<Box<Node<'a>>>>,
    edge: Option<Object<Box<Edge<'a>>>>,
    id: Option<Text<'a>>,
}

impl<'a> TryFrom<Object<Tagged<'a>>> for Operation<'a> {
    type Error = &'static str;

    fn try_from(Object(tagged): Object<Tagged<'a>>) -> Result<Self, Self::Error> {
        match (&*tagged.op, tagged.node, tagged.edge, tagged.id) {
            ("node.upsert", Some(Object(node)), None, None) => Ok(Self::UpsertNode(node)),
            ("edge.upsert", None, Some(Object(edge)), None) => Ok(Self::UpsertEdge(edge)),
            ("node.remove", None, None, Some(id)) => Ok(Self::RemoveNode(id)),
            ("edge.remove", None, None, Some(id)) => Ok(Self::RemoveEdge(id)),
            _ => Err("not one of the four operations"),
        }
    }
}

#[derive(Deserialize)]
pub struct Patch<'a> {
    pub base_revision: i64,
    #[serde(borrow)]
    pub operations: Vec<Operation<'a>>,
}

#[derive(Deserialize)]
pub struct Snapshot<'a> {
    pub revision: i64,
    #[serde(borrow)]
    pub nodes: Vec<Object<Box<Node<'a>>>>,
    pub edges: Vec<Object<Box<Edge<'a>>>>,
}

impl<'a> Snapshot<'a> {
    pub fn into_operations(self) -> Vec<Operation<'a>> {
        let nodes = self.nodes.into_iter().map(|node| Operation::UpsertNode(node.0));
        let edges = self.edges.into_iter().map(|edge| Operation::UpsertEdge(edge.0));
        nodes.chain(edges).collect()
    }
}
