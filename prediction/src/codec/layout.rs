//! How a type lies in a save or a recording. A file carries the layouts of all that it holds.

use std::any::TypeId;
use std::collections::BTreeMap;

/// How a recording rounds a float. A save rounds none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Exact,
    Step(f64),
    Half,
}

/// Whatever is stored as one little-endian number. Files hold the discriminants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool = 0,
    Char = 1,
    U8 = 2,
    U16 = 3,
    U32 = 4,
    U64 = 5,
    U128 = 6,
    I8 = 7,
    I16 = 8,
    I32 = 9,
    I64 = 10,
    I128 = 11,
    Duration = 12,
    IdentityId = 13,
    ModuleId = 14,
    PlayerId = 15,
    PlayerGroup = 16,
    Tick = 17,
}

impl Scalar {
    /// Each with its name and its bytes, by discriminant.
    const ALL: [(Self, &'static str, usize); 18] = [
        (Self::Bool, "bool", 1),
        (Self::Char, "char", 4),
        (Self::U8, "u8", 1),
        (Self::U16, "u16", 2),
        (Self::U32, "u32", 4),
        (Self::U64, "u64", 8),
        (Self::U128, "u128", 16),
        (Self::I8, "i8", 1),
        (Self::I16, "i16", 2),
        (Self::I32, "i32", 4),
        (Self::I64, "i64", 8),
        (Self::I128, "i128", 16),
        (Self::Duration, "Duration", 12),
        (Self::IdentityId, "IdentityId", 8),
        (Self::ModuleId, "ModuleId", 8),
        (Self::PlayerId, "PlayerId", 4),
        (Self::PlayerGroup, "PlayerGroup", 4),
        (Self::Tick, "Tick", 8),
    ];

    pub(crate) fn from_code(code: u8) -> Option<Self> {
        Self::ALL.get(usize::from(code)).map(|it| it.0)
    }

    #[inline]
    pub(crate) const fn bytes(self) -> usize {
        Self::ALL[self as usize].2
    }

    /// None unless it is an integer.
    pub(crate) fn is_signed(self) -> Option<bool> {
        let integers = Self::U8 as u8..=Self::I128 as u8;
        (integers.contains(&(self as u8))).then_some(self as u8 >= Self::I8 as u8)
    }
}

/// A place among [`Layouts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LayoutId(pub(crate) u32);

/// The fields of a struct, a tuple or a variant, which are stored one after another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// Empty for a tuple.
    pub(crate) name: String,
    pub(crate) fields: Vec<(String, LayoutId)>,
    /// The fields that the game computes. Not in a file.
    pub(crate) derived: &'static [&'static str],
}

impl Record {
    #[must_use]
    pub fn new(name: &str, fields: &[(&str, LayoutId)], derived: &'static [&'static str]) -> Self {
        Self {
            name: name.into(),
            fields: fields.iter().map(|it| (it.0.into(), it.1)).collect(),
            derived,
        }
    }

    pub(crate) fn position(&self, field: &str) -> Option<usize> {
        self.fields.iter().position(|it| it.0 == field)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    Scalar(Scalar),
    /// Of 4 or 8 bytes.
    Float(u8, Precision),
    /// Four such floats.
    Rotation(u8, Precision),
    /// A length, and UTF-8.
    Text,
    /// A byte, and the value if that is 1.
    Option(LayoutId),
    /// A length, and the items. A map is a list of pairs.
    List(LayoutId),
    Array(LayoutId, usize),
    Struct(Record),
    /// A variant's index, and its fields.
    Enum {
        name: String,
        variants: Vec<Record>,
        /// The variant of a blank value. Not in a file.
        blank: usize,
    },
}

impl Layout {
    /// What a message calls it.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Scalar(scalar) => Scalar::ALL[*scalar as usize].1,
            Self::Float(4, _) => "f32",
            Self::Float(..) => "f64",
            Self::Rotation(4, _) => "Quat",
            Self::Rotation(..) => "DQuat",
            Self::Text => "String",
            Self::Option(_) => "Option",
            Self::List(_) => "list",
            Self::Array(..) => "array",
            Self::Struct(record) if record.name.is_empty() => "tuple",
            Self::Struct(Record { name, .. }) | Self::Enum { name, .. } => name,
        }
    }

    pub(crate) fn records(&self) -> &[Record] {
        match self {
            Self::Struct(record) => std::slice::from_ref(record),
            Self::Enum { variants, .. } => variants,
            _ => &[],
        }
    }

    /// The layouts that it is made of.
    pub(crate) fn parts(&self) -> impl Iterator<Item = LayoutId> {
        let item = match self {
            Self::Option(item) | Self::List(item) | Self::Array(item, _) => Some(*item),
            _ => None,
        };
        let fields = self.records().iter().flat_map(|it| &it.fields);
        fields.map(|it| it.1).chain(item)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Layouts {
    pub(crate) all: Vec<Layout>,
    by_type: BTreeMap<TypeId, LayoutId>,
}

impl Layouts {
    pub(crate) fn from_file(all: Vec<Layout>) -> Self {
        let by_type = BTreeMap::new();
        Self { all, by_type }
    }

    #[inline]
    pub(crate) fn get(&self, id: LayoutId) -> &Layout {
        &self.all[id.0 as usize]
    }

    #[inline]
    pub(crate) fn find(&self, type_id: TypeId) -> Option<LayoutId> {
        self.by_type.get(&type_id).copied()
    }

    pub(crate) fn remember(&mut self, type_id: TypeId, id: LayoutId) {
        self.by_type.insert(type_id, id);
    }

    /// Adds one that has no type of its own, unless it is there.
    pub fn add(&mut self, layout: Layout) -> LayoutId {
        match self.all.iter().position(|it| *it == layout) {
            Some(index) => LayoutId(index as u32),
            None => self.push(layout),
        }
    }

    fn push(&mut self, layout: Layout) -> LayoutId {
        self.all.push(layout);
        LayoutId(self.all.len() as u32 - 1)
    }

    /// Adds a struct or an enum once, though it may hold itself.
    #[inline]
    pub fn named<T: 'static>(&mut self, build: fn(&mut Self) -> Layout) -> LayoutId {
        self.named_by(TypeId::of::<T>(), build)
    }

    fn named_by(&mut self, type_id: TypeId, build: fn(&mut Self) -> Layout) -> LayoutId {
        self.find(type_id).unwrap_or_else(|| {
            // No type has this layout, so `add` can't take it for another meanwhile.
            let id = self.push(Layout::Float(0, Precision::Exact));
            self.remember(type_id, id);
            self.all[id.0 as usize] = build(self);
            id
        })
    }
}
