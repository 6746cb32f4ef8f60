//! Packing, delta compression and the other operations on predicted data.
//!
//! Every value is sent as its difference from a *forecast*, which both ends work out from three
//! baselines. The sender's baselines are exact and the receiver's are what it decoded, so a
//! forecast may depend only on what survives the wire.

// All but the two marker traits is reached only through the hidden module.
#![allow(missing_docs)]

#[macro_use]
mod data;

mod array;
mod baselines;
mod bits;
mod diff;
mod field;
mod float;
mod integer;
mod keyed;
mod lanes;
mod layout;
mod limits;
mod list;
mod options;
mod reader;
mod rotation;
mod scalar;
mod schema;
mod script;
mod sequence;
mod smallest_three;
mod text;
mod vector;
mod wrapper;
mod writer;

pub use data::{Input, Predicted};
pub use exports::*;
pub(crate) use scalar::opaque_data;

pub(crate) mod exports {
    pub use prediction_derive::PredictedState;

    pub use super::baselines::{Baselines, Trend};
    pub use super::data::{
        Age, Correction, Data, correct_discrete, decode_flagged, decode_full, decode_or_forecast,
        encode_flagged, encode_full, switch_at_once,
    };
    pub use super::diff::{Differ, Difference};
    pub use super::field::{
        ExactKey, NotCopy, PlainField, StaticModuleField, Whole, rejected_field,
    };
    pub use super::layout::{MaskReader, MaskWriter, Variants};
    pub use super::limits::{Budget, LimitError};
    pub use super::options::{Accepts, Options};
    pub use super::reader::{BitReader, DecodeError};
    pub use super::schema::Schema;
    pub use super::writer::BitWriter;
}
