//! The pages from which a server takes connections.

use crate::transport::TransportError;

/// `None` allows all.
#[derive(Default)]
pub(super) struct Origins(Option<Vec<String>>);

impl Origins {
    pub fn only(origins: &[&str]) -> Result<Self, TransportError> {
        let origins = origins.iter().map(|text| {
            as_browsers_send(text).ok_or_else(|| format!("has {text:?}: give a scheme and a whole ASCII host with no path, like \"https://example.com\""))
        });
        let problem = match origins.collect::<Result<Vec<_>, _>>() {
            Ok(origins) if origins.is_empty() => "is empty, so no page could connect".to_owned(),
            Ok(origins) => return Ok(Self(Some(origins))),
            Err(problem) => problem,
        };
        Err(TransportError::InvalidSetting {
            setting: "origins",
            problem,
        })
    }

    pub fn allow(&self, origin: Option<&str>) -> bool {
        (self.0.as_ref()).is_none_or(|all| all.iter().any(|it| Some(it.as_str()) == origin))
    }
}

/// In lower case, with no closing slash or default port.
fn as_browsers_send(text: &str) -> Option<String> {
    let text = text.trim().to_ascii_lowercase();
    let (scheme, host) = text.split_once("://")?;
    let host = host.strip_suffix('/').unwrap_or(host);
    let host = match (scheme, host.rsplit_once(':')) {
        ("https", Some((host, "443"))) | ("http", Some((host, "80"))) => host,
        _ => host,
    };
    let is_plain = |it: &str| {
        !it.is_empty()
            && it
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "-._:[]".contains(it))
    };
    (is_plain(scheme) && is_plain(host)).then(|| format!("{scheme}://{host}"))
}
