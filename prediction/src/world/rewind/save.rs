//! The past in a save, so that the first shots after it hit what they would have.

use prediction_derive::Predicted;

use super::platforms::Platform;
use super::target_pose::TargetPose;
use super::tracks::{PoseTracks, Target};
use crate::error::FileError;
use crate::ids::{IdentityId, Kind, Tick};
use crate::stored::{ValueReader, ValueWriter};
use crate::world::roster::Meta;
use crate::world::row::AnyRow;
use crate::world::rules::Rules;

#[derive(Predicted)]
struct SavedTarget {
    id: IdentityId,
    meta: Meta,
    place: TargetPose,
    empty_ticks: Option<u32>,
}

/// Reads a row into one of a kind, or else passes over it.
type LoadRow =
    fn(Option<(Kind, &mut dyn AnyRow)>, &Rules, &mut ValueReader<'_>) -> Result<(), FileError>;

impl PoseTracks {
    pub fn store(&self, store_row: fn(&dyn AnyRow, &mut ValueWriter), out: &mut ValueWriter) {
        out.count(self.simulated.ticks.len());
        for poses in &self.simulated.ticks {
            out.write(&poses.platforms);
            out.count(poses.targets.len());
            for target in &poses.targets {
                out.write(&SavedTarget {
                    id: target.id,
                    meta: target.meta,
                    place: target.place,
                    empty_ticks: target.empty_ticks,
                });
                store_row(target.row.as_ref(), out);
            }
        }
    }

    /// Reads a past that ends with `newest`, and keeps what the game can reach of it.
    pub fn load_stored(
        &mut self,
        rules: &Rules,
        newest: Tick,
        load_row: LoadRow,
        from: &mut ValueReader<'_>,
    ) -> Result<(), FileError> {
        let mut blanks = rules.empty_tables();
        (blanks.iter_mut()).for_each(|table| table.rows_mut().set_len(1));
        let reach = rules.settings.rewind_ticks().min(newest.0);
        for age in (0..from.count()? as u64).rev() {
            let is_kept = rules.rewinds && age <= reach;
            let (mut platforms, mut targets) = (from.read::<Vec<Platform>>()?, Vec::new());
            for _ in 0..from.count()? {
                let saved: SavedTarget = from.read()?;
                let kind = saved.id.kind();
                let blank = blanks.get(kind.index());
                let Some(blank) = blank.filter(|_| is_kept && rules.identity(kind).has_transform)
                else {
                    load_row(None, rules, from)?;
                    continue;
                };
                let mut row = blank.rows().row(0).boxed();
                load_row(Some((kind, row.as_mut())), rules, from)?;
                targets.push(Target {
                    id: saved.id,
                    meta: saved.meta,
                    place: saved.place,
                    row,
                    relayed_since: None,
                    empty_ticks: saved.empty_ticks,
                });
            }
            if is_kept {
                // Renumbered ids sort otherwise.
                targets.sort_by_key(|it| it.id);
                targets.dedup_by_key(|it| it.id);
                platforms.sort_by_key(|it| it.id);
                let poses = self.simulated.poses(newest - age);
                poses.fill(targets.iter().map(Target::as_source));
                poses.platforms = platforms;
            }
        }
        Ok(())
    }
}
