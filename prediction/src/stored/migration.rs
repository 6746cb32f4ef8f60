//! What a game says about the older forms of one of its types.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;

use crate::codec::{Data, LayoutId, Layouts, LoadError, StoreReader, StoreWriter};

/// How the saves and recordings of a game's earlier versions become values of `T`: a state, an input,
/// an event, or any struct or enum inside one. Give it to [`Game::migrate`](crate::Game::migrate).
///
/// Reordered fields and variants, new ones, changed options and wider numbers need none. Each rule
/// applies only to the files that need it, so a game keeps its rules for good. A variant's field is
/// written `"Variant.field"`, with the variant's present name.
///
/// ```
/// use prediction::Migration;
/// use prediction::prelude::*;
///
/// #[predicted]
/// struct Hero { health: f32, coins: u32, lives: u8 }
/// # #[identity] impl PredictedIdentity for Hero {}
///
/// let game = Game::new("quest").identity::<Hero>().migrate(
///     Migration::<Hero>::new()
///         .was_named("Knight")
///         .rename("gold", "coins")
///         .add("lives", 3_u8)
///         .convert("hearts", "health", |hearts: u8| f32::from(hearts) * 10.0)
///         .drop("mana"),
/// );
/// ```
#[must_use]
pub struct Migration<T>(pub(crate) TypeMigration, PhantomData<fn() -> T>);

type MakeLayout = fn(&mut Layouts) -> LayoutId;
type Convert =
    dyn Fn(&mut StoreReader<'_>, &mut StoreWriter) -> Result<(), LoadError> + Send + Sync;

pub(super) struct Addition {
    pub field: String,
    pub layout: MakeLayout,
    pub value: Vec<u8>,
}

pub(super) struct Conversion {
    pub from: String,
    pub to: String,
    /// Of the old value and of the new one.
    pub layouts: [MakeLayout; 2],
    pub convert: Box<Convert>,
}

pub(crate) struct TypeMigration {
    pub(super) type_id: TypeId,
    pub(super) type_name: &'static str,
    pub(super) old_names: Vec<String>,
    pub(super) renames: Vec<(String, String)>,
    pub(super) additions: Vec<Addition>,
    pub(super) conversions: Vec<Conversion>,
    pub(super) drops: Vec<String>,
}

impl TypeMigration {
    pub(super) fn merge(&mut self, other: Self) {
        self.old_names.extend(other.old_names);
        self.renames.extend(other.renames);
        self.additions.extend(other.additions);
        self.conversions.extend(other.conversions);
        self.drops.extend(other.drops);
    }
}

impl<T: Data> Migration<T> {
    /// One with no rules.
    pub fn new() -> Self {
        let migration = TypeMigration {
            type_id: TypeId::of::<T>(),
            type_name: type_name::<T>(),
            old_names: Vec::new(),
            renames: Vec::new(),
            additions: Vec::new(),
            conversions: Vec::new(),
            drops: Vec::new(),
        };
        Self(migration, PhantomData)
    }

    /// Says that an identity, a dynamic module or an event had another name. That includes its
    /// parameters, as in `StateChanged<Mode>`. Other types are found by their place, whatever their names.
    pub fn was_named(mut self, name: impl Into<String>) -> Self {
        self.0.old_names.push(name.into());
        self
    }

    /// Says that a field or a variant had another name.
    pub fn rename(mut self, old: impl Into<String>, new: impl Into<String>) -> Self {
        self.0.renames.push((old.into(), new.into()));
        self
    }

    /// Gives a field its value where a file lacks it. Otherwise it is zero, empty or the first variant.
    pub fn add<V: Data>(mut self, field: impl Into<String>, value: V) -> Self {
        let mut stored = StoreWriter::default();
        value.__store(&mut stored);
        self.0.additions.push(Addition {
            field: field.into(),
            layout: Layouts::of::<V>,
            value: stored.bytes,
        });
        self
    }

    /// Makes the field `to` from the old field `from`. `Old` is the type that it had, or one with the
    /// same fields. The two names may be the same if the two types are not.
    pub fn convert<Old: Data, New: Data>(
        mut self,
        from: impl Into<String>,
        to: impl Into<String>,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) -> Self {
        self.0.conversions.push(Conversion {
            from: from.into(),
            to: to.into(),
            layouts: [Layouts::of::<Old>, Layouts::of::<New>],
            convert: Box::new(move |r, w| {
                let mut old = Old::blank();
                old.__load(r).map(|()| convert(old).__store(w))
            }),
        });
        self
    }

    /// Lets go of a field or a variant that the type no longer has. A value of that variant leaves its
    /// list, map or `Option`, and is blank anywhere else.
    pub fn drop(mut self, name: impl Into<String>) -> Self {
        self.0.drops.push(name.into());
        self
    }
}

impl<T: Data> Default for Migration<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> std::fmt::Debug for Migration<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Migration<{}>", self.0.type_name)
    }
}
