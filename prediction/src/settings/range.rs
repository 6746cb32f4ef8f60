//! The check that a setting is in range.

use crate::error::Error;

pub(crate) fn within<T: PartialOrd + std::fmt::Debug>(
    setting: &'static str,
    value: T,
    least: T,
    most: T,
) -> Result<(), Error> {
    if least <= value && value <= most {
        return Ok(());
    }
    let problem = format!("must be from {least:?} to {most:?}, not {value:?}");
    Err(Error::setting(setting, problem))
}
