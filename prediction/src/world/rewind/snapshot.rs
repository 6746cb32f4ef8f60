//! The past in a snapshot, and in a copy of a world.

use super::tracks::{PoseTrack, PoseTracks, Target, TickPoses};
use crate::codec::{BitReader, BitWriter, DecodeError, decode_full, encode_full, read_count};
use crate::ids::{IdentityId, Tick};
use crate::world::{InputPart, RowLayout, Rules};

fn layout(rules: &Rules) -> RowLayout {
    RowLayout {
        input: InputPart::Absent,
        modules: !rules.modules.is_empty(),
    }
}

impl PoseTracks {
    pub fn copy_from(&mut self, other: &Self) {
        let (own, other) = (&mut self.simulated, &other.simulated);
        own.oldest = other.oldest;
        own.ticks.resize_with(other.ticks.len(), TickPoses::default);
        for (poses, source) in own.ticks.iter_mut().zip(&other.ticks) {
            poses.fill(source.targets.iter().map(Target::as_source));
            poses.platforms.clone_from(&source.platforms);
        }
    }

    pub fn save(&self, rules: &Rules, out: &mut BitWriter) {
        out.varint(self.simulated.ticks.len() as u64);
        let mut previous = &TickPoses::default();
        for poses in &self.simulated.ticks {
            for target in &poses.targets {
                out.bit(true);
                out.bits(target.id.0, 64);
                encode_full(&(target.meta, target.place, target.empty_ticks), out);
                let base = previous.find(target.id).map(|it| it.row.as_ref());
                target.row.write(base, layout(rules), out);
            }
            out.bit(false);
            for platform in &poses.platforms {
                out.bit(true);
                encode_full(platform, out);
            }
            out.bit(false);
            previous = poses;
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
        let mut track = PoseTrack::default();
        track.oldest = newest + 1 - count as u64;
        for _ in 0..count {
            let mut targets: Vec<Target> = Vec::new();
            while reader.bit()? {
                let id = IdentityId(reader.bits(64)?);
                let ordered = targets.last().is_none_or(|last| last.id < id);
                let blank = blanks.get(id.kind().index()).filter(|_| ordered);
                let mut row = blank.ok_or(DecodeError::Invalid)?.rows().row(0).boxed();
                let (meta, place, empty_ticks) = decode_full(reader)?;
                let base = track.ticks.back().and_then(|poses| poses.find(id));
                row.read(base.map(|it| it.row.as_ref()), layout(rules), rules, reader)?;
                targets.push(Target {
                    id,
                    meta,
                    place,
                    row,
                    relayed_since: None,
                    empty_ticks,
                });
            }
            let mut poses = TickPoses::default();
            poses.fill(targets.iter().map(Target::as_source));
            while reader.bit()? {
                poses.platforms.push(decode_full(reader)?);
            }
            track.ticks.push_back(poses);
        }
        self.simulated = track;
        Ok(())
    }
}
