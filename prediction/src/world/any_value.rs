//! Events and messages, whatever their type.

use std::any::{Any, TypeId};
use std::sync::Arc;

use prediction_derive::Predicted;

use super::groups::Groups;
use crate::codec::{
    BitReader, BitWriter, DecodeError, LimitError, Options, Predicted, PrivateField, Schema,
    decode_full, encode_full,
};
use crate::error::FileError;
use crate::ids::{IdentityId, PlayerGroup, PlayerId, Tick};
use crate::stored::{StoredType, ValueReader, ValueWriter};

pub(crate) trait AnyValue: Any + Send + Sync {
    fn write(&self, out: &mut BitWriter);
    fn store_value(&self, out: &mut ValueWriter);
    fn check_limits(&self) -> Result<(), LimitError>;
    fn name(&self) -> &'static str;
}

impl<T: Predicted> AnyValue for T {
    fn write(&self, out: &mut BitWriter) {
        encode_full(self, out);
    }

    fn store_value(&self, out: &mut ValueWriter) {
        out.write(self);
    }

    fn check_limits(&self) -> Result<(), LimitError> {
        self.check(&Options::NONE)
    }

    fn name(&self) -> &'static str {
        std::any::type_name::<T>()
    }
}

type Load = fn(&mut ValueReader<'_>) -> Result<Arc<dyn AnyValue>, FileError>;
type Read = fn(&mut BitReader<'_>) -> Result<Box<dyn AnyValue>, DecodeError>;

pub(crate) struct ValueType {
    pub type_id: TypeId,
    pub name: &'static str,
    pub schema: Vec<String>,
    pub private: Vec<PrivateField>,
    pub stored: StoredType,
    pub load: Load,
    read: Read,
}

impl ValueType {
    pub fn register<T: Predicted>(types: &mut Vec<Self>) {
        let type_id = TypeId::of::<T>();
        if types.iter().all(|known| known.type_id != type_id) {
            types.push(Self {
                type_id,
                name: std::any::type_name::<T>(),
                schema: Schema::of::<T>(),
                private: Schema::private_fields::<T>(),
                stored: StoredType::of::<T>(),
                load: |from| Ok(Arc::new(from.read::<T>()?)),
                read: |reader| Ok(Box::new(decode_full::<T>(reader)?)),
            });
        }
    }

    /// Reads a type's index, then a value of that type.
    pub fn read(
        types: &[Self],
        reader: &mut BitReader<'_>,
    ) -> Result<(usize, Box<dyn AnyValue>), DecodeError> {
        let index = usize::try_from(reader.varint()?).map_err(|_| DecodeError::Invalid)?;
        let known = types.get(index).ok_or(DecodeError::Invalid)?;
        reader.begin_value();
        Ok((index, (known.read)(reader)?))
    }
}

/// One occurrence of an event.
#[derive(Clone)]
pub(crate) struct Event {
    pub tick: Tick,
    pub emitter: Option<IdentityId>,
    /// The place of its type among the game's events.
    pub kind: usize,
    /// Tells apart those of one type that must not stand in for each other. Zero for most.
    pub variant: u32,
    pub audience: Audience,
    pub value: Arc<dyn AnyValue>,
}

/// Whom an event or a message is for.
#[derive(Predicted, Clone, Copy)]
pub(crate) enum Audience {
    Everyone,
    Nobody,
    Player(PlayerId),
    Group(PlayerGroup),
}

impl Audience {
    pub fn includes(self, player: PlayerId, groups: &Groups) -> bool {
        match self {
            Self::Everyone => true,
            Self::Nobody => false,
            Self::Player(one) => one == player,
            Self::Group(group) => groups.of(player).contains(&group),
        }
    }
}
