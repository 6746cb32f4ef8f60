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
mod block;
mod code_lengths;
mod diff;
mod edit_script;
mod entries;
mod float;
mod id_ranges;
mod ids;
mod integer;
mod layout;
mod limits;
mod list;
mod map;
mod motion;
mod option_box;
mod options;
mod outlook;
mod prefix_codes;
mod privacy;
mod reader;
mod residuals;
mod rotation;
mod scalar;
mod schema;
mod sequence;
mod simd;
mod smallest_three;
mod soft_correction;
mod stored;
mod stored_impls;
mod string;
mod struct_layout;
mod vector;
mod writer;

pub use data::{Input, Predicted};
pub use exports::*;
pub use soft_correction::SoftCorrection;

pub(crate) use data::{decode_full_with, encode_full_with};
pub(crate) use entries::{Delta, EntryHeader, Op};
pub(crate) use id_ranges::{EVERYTHING, IdRange, RangeSet};
pub(crate) use layout::Scalar;
pub(crate) use limits::heap_bytes;
pub(crate) use motion::{Motion, PoseOutlook};
pub(crate) use privacy::PrivateField;
pub(crate) use reader::read_count;
pub(crate) use stored::{MAX_LOADED_BYTES, MAX_STORED_DEPTH, write_count};
pub(crate) use struct_layout::PartFlags;

pub(crate) mod exports {
    pub use prediction_derive::PredictedState;

    pub use super::baselines::{Baselines, Trend};
    pub use super::data::{
        Age, Correction, Data, blend_discrete, correct_discrete, decode_flagged, decode_full,
        decode_or_forecast, encode_flagged, encode_full,
    };
    pub use super::diff::{Differ, Difference};
    pub use super::layout::{Layout, LayoutId, Layouts, Precision, Record};
    pub use super::limits::{Budget, LimitError};
    pub use super::options::{Accepts, Options};
    pub use super::prefix_codes::{CONTEXTS, MAX_CODE_BITS, SYMBOLS};
    pub use super::privacy::Privacy;
    pub use super::reader::{BitReader, DecodeError};
    pub use super::schema::Schema;
    pub use super::stored::{LoadError, StoreReader, StoreWriter, Stored};
    pub use super::struct_layout::{MaskReader, MaskWriter, Variants};
    pub use super::writer::BitWriter;
}
