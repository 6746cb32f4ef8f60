//! A type as the data macros see it.

use syn::{Attribute, Expr, Generics, Ident, Member, Type};

/// Which macro is at work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DataRole {
    State,
    Plain,
    Input,
}

impl DataRole {
    pub(super) fn spelling(self) -> &'static str {
        match self {
            Self::State => "#[predicted]",
            Self::Plain => "#[derive(Predicted)]",
            Self::Input => "#[derive(Input)]",
        }
    }
}

pub(super) struct DataModel<'a> {
    pub role: DataRole,
    /// Also true for a derive beside `#[predicted]`: that is reported, and either may be meant.
    pub is_state: bool,
    pub name: &'a Ident,
    pub generics: &'a Generics,
    pub is_enum: bool,
    /// A struct has one variant, without a name. A type with none has been rejected.
    pub variants: Vec<Variant<'a>>,
}

impl<'a> DataModel<'a> {
    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }
}

pub(super) struct Variant<'a> {
    pub name: Option<&'a Ident>,
    pub fields: Vec<Field<'a>>,
    /// Fields with an error, which only constructors mention.
    pub rejected: Vec<Member>,
}

impl<'a> Variant<'a> {
    /// All but the derived ones.
    pub fn sent_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| !field.derived)
    }
}

pub(super) struct Field<'a> {
    /// Unique within the type.
    pub number: usize,
    pub member: Member,
    pub ty: &'a Type,
    pub module: Option<&'a Attribute>,
    pub options: Vec<FieldOption>,
    /// For the physics crate's transforms: the field with the velocity that they are forecast from.
    pub moved_by: Option<Ident>,
    /// Computed by the `derive` hook, so never sent or compared.
    pub derived: bool,
    pub privacy: Option<FieldPrivacy>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FieldPrivacy {
    OwnerOnly,
    ServerOnly,
}

impl Field<'_> {
    pub fn is_edge(&self) -> bool {
        self.options
            .iter()
            .any(|option| matches!(option.setting, OptionValue::Edge))
    }
}

pub(super) struct FieldOption {
    pub name: Ident,
    pub setting: OptionValue,
}

pub(super) enum OptionValue {
    Range(Box<Expr>, Box<Expr>),
    Precision(Box<Expr>),
    MaxLen(Box<Expr>),
    Half,
    Angle,
    Snap,
    Edge,
    /// `check` moves it to [`Field::derived`].
    Derived,
    /// `check` moves it to [`Field::privacy`].
    Private(FieldPrivacy),
}

/// The value of a literal number.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn of(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::Group(group) => Self::of(&group.expr),
            Expr::Paren(paren) => Self::of(&paren.expr),
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Neg(_)) => {
                Some(match Self::of(&unary.expr)? {
                    Self::Integer(value) => Self::Integer(-value),
                    Self::Float(value) => Self::Float(-value),
                })
            }
            Expr::Lit(literal) => match &literal.lit {
                syn::Lit::Int(int) => int.base10_parse().ok().map(Self::Integer),
                syn::Lit::Float(float) => float
                    .base10_parse()
                    .ok()
                    .filter(|value: &f64| value.is_finite())
                    .map(Self::Float),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn as_float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}
