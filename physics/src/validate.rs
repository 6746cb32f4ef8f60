//! Refuses values that would spread through the solver to other bodies.

use std::fmt::Debug;

/// Returns `valid`, with a logged error if it is false.
#[inline]
pub(crate) fn validate(valid: bool, what: &str, value: impl Debug, rule: &str) -> bool {
    if !valid {
        log_refusal(what, &value, rule);
    }
    valid
}

#[cold]
fn log_refusal(what: &str, value: &dyn Debug, rule: &str) {
    tracing::error!("refused the {what} {value:?}: it must be {rule}");
}

pub(crate) fn is_positive(value: f32) -> bool {
    value.is_normal() && value > 0.0
}

pub(crate) fn is_not_negative(value: f32) -> bool {
    value.is_finite() && value >= 0.0
}

pub(crate) fn validate_positive(what: &str, value: f32) -> bool {
    validate(is_positive(value), what, value, "finite and above zero")
}

pub(crate) fn validate_not_negative(what: &str, value: f32) -> bool {
    validate(
        is_not_negative(value),
        what,
        value,
        "finite and not negative",
    )
}
