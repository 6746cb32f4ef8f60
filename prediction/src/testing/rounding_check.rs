//! Finds fields that a client can never predict, since they follow from what it gets rounded.

use std::collections::BTreeMap;

use crate::codec::{BitReader, BitWriter, Differ};
use crate::error::{Error, Mismatch};
use crate::ids::{IdentityId, Tick};
use crate::world::{InputPart, RowLayout, RowRef, Rules, Table, copy_tables};

/// Rounding may tip a decision now and then, which costs a client one replay and is no mistake.
const MAX_WRONG_TICKS: u32 = 10;

#[derive(Default)]
pub(super) struct RoundingCheck {
    /// For how many ticks in a row each field has been wrong.
    wrong: BTreeMap<(IdentityId, String), u32>,
}

/// The tables as a client that joins would decode them.
pub(super) fn as_sent(rules: &Rules, tables: &[Table]) -> Vec<Table> {
    let mut sent = rules.empty_tables();
    copy_tables(&mut sent, tables);
    let layout = RowLayout {
        input: InputPart::Absent,
        modules: !rules.modules.is_empty(),
    };
    for (sent, table) in sent.iter_mut().zip(tables) {
        for index in 0..table.roster.len() {
            let (mut bits, mut bytes) = (BitWriter::default(), Vec::new());
            let original = table.rows().row(index);
            original.write(None, layout, &mut bits);
            bits.to_bytes(&mut bytes);
            let mut decoded = original.boxed();
            // A state that is over a limit has been reported, and is not sent at all.
            if (decoded.read(None, layout, rules, &mut BitReader::new(&bytes))).is_ok() {
                decoded.copy_input_from(original);
                sent.row_mut(index).assign(decoded.as_ref());
            }
        }
    }
    sent
}

impl RoundingCheck {
    pub fn compare(
        &mut self,
        rules: &Rules,
        tick: Tick,
        predicted: &[Table],
        sent: &[Table],
    ) -> Result<(), Error> {
        let before = std::mem::take(&mut self.wrong);
        let pairs = predicted.iter().zip(sent);
        for (own, sent) in pairs.flat_map(|(own, sent)| RowRef::pairs(own, sent)) {
            // Bodies in motion differ a little on any client.
            let mut differ = Differ::lenient();
            sent.inspect(|sent| own.row().diff(sent.row(), false, &mut differ));
            for difference in differ.finish() {
                let key = (own.id(), difference.path);
                let ticks = before.get(&key).map_or(1, |it| it + 1);
                if ticks == MAX_WRONG_TICKS {
                    return Err(Error::RoundedSource(Box::new(Mismatch {
                        tick: tick.0,
                        identity: own.id(),
                        type_name: rules.identity(own.id().kind()).name,
                        field: key.1,
                        first: difference.left,
                        second: difference.right,
                    })));
                }
                self.wrong.insert(key, ticks);
            }
        }
        Ok(())
    }
}
