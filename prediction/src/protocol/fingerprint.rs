//! The description of a game that the handshake compares.

use crate::settings::Settings;
use crate::world::{Rules, hash};

/// What peers must agree on.
pub(crate) struct Fingerprint {
    pub text: String,
    pub hash: u64,
}

impl Fingerprint {
    pub const MAX_BYTES: usize = 256 * 1024;

    pub fn of(rules: &Rules) -> Self {
        let mut text = describe(rules).join("\n");
        let hash = hash(text.bytes().map(u64::from));
        text.truncate(text.floor_char_boundary(Self::MAX_BYTES - 16));
        Self { text, hash }
    }

    /// Names the first thing in which a client's text differs.
    pub fn difference(&self, client: &str) -> String {
        let (mut ours, mut theirs) = (self.text.lines(), client.lines());
        loop {
            return match (ours.next(), theirs.next()) {
                (Some(ours), Some(theirs)) if ours == theirs => continue,
                (Some(ours), Some(theirs)) => {
                    format!("the server has `{ours}` where the client has `{theirs}`")
                }
                (Some(ours), None) => format!("the client lacks `{ours}`"),
                (None, Some(theirs)) => format!("the server lacks `{theirs}`"),
                (None, None) => "their registered types are not the same".into(),
            };
        }
    }
}

/// The layout of a game on which peers must agree, a line each.
fn describe(rules: &Rules) -> Vec<String> {
    let mut lines = vec![
        format!("library version {}", env!("CARGO_PKG_VERSION")),
        format!("game {:?}", rules.name),
        format!("tick rate {}", rules.settings.tick_rate),
        format!(
            "send rate {}",
            rules.settings.send_rate.unwrap_or(rules.settings.tick_rate)
        ),
        describe_replication(rules),
    ];
    let mut add = |what: &str, index: usize, name: &str, schema: &[String]| {
        lines.push(format!("{what} {index} is {name}"));
        lines.extend(schema.iter().map(|line| format!("{name}: {line}")));
    };
    for (index, it) in rules.identities.iter().enumerate() {
        add("identity", index, it.name, &it.schema);
    }
    for (index, it) in rules.modules.iter().enumerate() {
        add("dynamic module", index + 1, it.name, &it.schema);
    }
    for (what, types) in rules.value_types() {
        for (index, it) in types.iter().enumerate() {
            let label = format!("{what} {}", index + 1);
            lines.push(label.clone());
            lines.extend(it.schema.iter().map(|line| format!("{label}: {line}")));
        }
    }
    for it in &rules.identities {
        lines.extend(
            it.policy
                .map(|policy| format!("{} has {policy:?}", it.name)),
        );
    }
    lines.extend(rules.plugins.iter().cloned());
    if rules.rewinds {
        let Settings {
            max_lag_compensation,
            max_relayed_lag_compensation,
            forward_view_offsets,
            ..
        } = &rules.settings;
        lines.push(format!("max_lag_compensation {max_lag_compensation:?}"));
        lines.push(format!(
            "max_relayed_lag_compensation {max_relayed_lag_compensation:?}"
        ));
        lines.push(format!("forward_view_offsets {forward_view_offsets}"));
        let delay = rules.settings.input_delay.most();
        lines.push(format!("input delay of at most {delay} ticks"));
    }
    let repeat = rules.settings.ticks(rules.settings.input_repeat);
    lines.push(format!("input repeat of {repeat} ticks"));
    lines.push(format!(
        "at most {} identities",
        rules.settings.max_identities
    ));
    lines
}

/// The feature changes glam's last bits, which matter only to peers that must agree on every bit.
fn describe_replication(rules: &Rules) -> String {
    let feature = match (rules.is_deterministic(), cfg!(feature = "deterministic")) {
        (false, _) => "",
        (true, true) => " with the deterministic feature",
        (true, false) => " without the deterministic feature",
    };
    format!("{:?} replication{feature}", rules.settings.replication)
}
