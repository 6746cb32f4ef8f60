//! The past in a snapshot, and in a copy of a world.

use super::past::{Layer, Past, Target, Track};
use crate::IdentityId;
use crate::codec::{BitReader, BitWriter, DecodeError, decode_full, encode_full};
use crate::game::Rules;
use crate::ids::Tick;
use crate::protocol::read_count;
use crate::world::{InputPart, Parts};

fn parts(rules: &Rules) -> Parts {
    Parts {
        input: InputPart::Absent,
        modules: !rules.modules.is_empty(),
    }
}

impl Past {
    pub fn copy_from(&mut self, other: &Self) {
        let (own, other) = (&mut self.simulated, &other.simulated);
        own.oldest = other.oldest;
        own.layers.resize_with(other.layers.len(), Layer::default);
        for (layer, source) in own.layers.iter_mut().zip(&other.layers) {
            layer.fill(source.targets.iter().map(Target::as_source));
        }
    }

    pub fn save(&self, rules: &Rules, out: &mut BitWriter) {
        out.varint(self.simulated.layers.len() as u64);
        let mut previous = &Layer::default();
        for layer in &self.simulated.layers {
            for target in &layer.targets {
                out.bit(true);
                out.bits(target.id.0, 64);
                encode_full(&(target.meta, target.place), out);
                let base = previous.find(target.id).map(|it| it.row.as_ref());
                target.row.write(base, parts(rules), out);
            }
            out.bit(false);
            previous = layer;
        }
    }

    /// Reads a past that ends with `newest`.
    pub fn load(
        &mut self,
        rules: &Rules,
        newest: Tick,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let count = read_count(reader, rules.settings.rewind_ticks() as usize + 2)?;
        let mut blanks = rules.empty_tables();
        blanks
            .iter_mut()
            .for_each(|table| table.rows_mut().set_len(1));
        let mut track = Track::default();
        track.oldest = newest + 1 - count as u64;
        for _ in 0..count {
            let mut targets: Vec<Target> = Vec::new();
            while reader.bit()? {
                let id = IdentityId(reader.bits(64)?);
                let ordered = targets.last().is_none_or(|last| last.id < id);
                let blank = blanks.get(id.kind().index()).filter(|_| ordered);
                let mut row = blank.ok_or(DecodeError::Invalid)?.rows().row(0).boxed();
                let (meta, place) = decode_full(reader)?;
                let base = track.layers.back().and_then(|layer| layer.find(id));
                row.read(base.map(|it| it.row.as_ref()), parts(rules), rules, reader)?;
                targets.push(Target {
                    id,
                    meta,
                    place,
                    row,
                    relayed_since: None,
                });
            }
            let mut layer = Layer::default();
            layer.fill(targets.iter().map(Target::as_source));
            track.layers.push_back(layer);
        }
        self.simulated = track;
        Ok(())
    }
}
