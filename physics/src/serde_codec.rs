//! Lets serde store predicted data, through the codec.

use prediction::__private::{BitReader, BitWriter, Data, decode_full, encode_full};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// For data with no option that rounds it.
pub(crate) fn serialize<T: Data, S: Serializer>(value: &T, out: S) -> Result<S::Ok, S::Error> {
    let (mut bits, mut bytes) = (BitWriter::default(), Vec::new());
    encode_full(value, &mut bits);
    bits.to_bytes(&mut bytes);
    bytes.serialize(out)
}

pub(crate) fn deserialize<'de, T: Data, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    let bytes = Vec::<u8>::deserialize(from)?;
    decode_full(&mut BitReader::new(&bytes)).map_err(D::Error::custom)
}
