//! Codes a frame against the one before.
//!
//! ```text
//! frame  step*  status  events  disposed modules
//! step   keep | change values | despawn values | hide | insert id spawned values
//! key    count  (id values)*  status
//! ```
//!
//! The steps go through the last frame's rows. One more `keep` ends them. A key repeats the last frame
//! without anything before it, so that a reader can start there.

use std::sync::Arc;
use std::vec::IntoIter;

use super::frame::{Frame, MAX_FRAME_BYTES, Presence, ROW_OVERHEAD_BYTES, RowBytes, Values};
use super::range_coder::{BitContext, RangeCoder};
use super::value_coder::{ValueCoder, Versions};
use crate::codec::LoadError;
use crate::ids::IdentityId;
use crate::stored::{FileLayouts, Fuel};

const STEPS: BitContext = BitContext(1 << 31);
const IDS: BitContext = BitContext(STEPS.0 + (1 << 16));
const ROWS: BitContext = BitContext(STEPS.0 + (2 << 16));
const WHOLE_TICK: BitContext = BitContext(STEPS.0 + (3 << 16));

/// A reader's calls give the steps that were written, and it passes any of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RowStep {
    Keep,
    Change,
    Insert,
    Despawn,
    Hide,
}

pub(super) struct FrameCoder<C> {
    pub values: ValueCoder<C>,
    pub frame: Frame,
    /// While a frame is coded, the last one's rows that it has yet to reach.
    waiting: IntoIter<RowBytes>,
    /// Of the frame so far.
    bytes: usize,
}

fn kind_of(id: u64) -> u32 {
    IdentityId(id).kind().0.into()
}

impl<C: RangeCoder> FrameCoder<C> {
    pub fn new(coder: C, layouts: Arc<FileLayouts>) -> Self {
        Self {
            values: ValueCoder::new(coder, layouts),
            frame: Frame::default(),
            waiting: IntoIter::default(),
            bytes: 0,
        }
    }

    fn count_bytes(&mut self, bytes: usize) -> Result<(), LoadError> {
        if self.values.coder.is_past_end() {
            return Err(LoadError::Invalid);
        }
        self.bytes += bytes;
        self.values.room = MAX_FRAME_BYTES
            .checked_sub(self.bytes)
            .ok_or(LoadError::TooLarge)?;
        Ok(())
    }

    fn reset_limits(&mut self) {
        (self.bytes, self.values.room) = (0, MAX_FRAME_BYTES);
        self.values.fuel = Fuel::for_bytes(MAX_FRAME_BYTES / 64);
    }

    pub fn begin_frame(&mut self) {
        self.reset_limits();
        self.frame.forget_despawned();
        self.frame.hidden.clear();
        let rows = Vec::with_capacity(self.frame.rows.len());
        self.waiting = std::mem::replace(&mut self.frame.rows, rows).into_iter();
    }

    /// The row that the next step is about, unless that inserts one.
    pub fn next_row(&mut self) -> Option<&mut RowBytes> {
        self.waiting.as_mut_slice().first_mut()
    }

    /// Says whether the steps go on. A writer's `id` and `presence` are those of an inserted row.
    pub fn step(
        &mut self,
        step: RowStep,
        (id, presence): (u64, Presence),
        new: &[u8],
    ) -> Result<bool, LoadError> {
        let step = self.choose(step);
        let mut row = match step {
            RowStep::Insert => self.new_row(id, new)?,
            _ => match self.waiting.next() {
                Some(row) => row,
                None => {
                    return (step == RowStep::Keep)
                        .then_some(false)
                        .ok_or(LoadError::Invalid);
                }
            },
        };
        row.presence = Presence::Present;
        match step {
            RowStep::Keep => row.values.keep(),
            RowStep::Hide => {
                self.frame.hidden.push(row.id);
                return Ok(true);
            }
            RowStep::Insert => {
                if self.values.bit(IDS.with(0), presence == Presence::Spawned) {
                    row.presence = Presence::Spawned;
                }
                if self.next_row().is_some_and(|it| it.id <= row.id) {
                    return Err(LoadError::Invalid);
                }
            }
            RowStep::Change | RowStep::Despawn => {
                code_values(
                    &mut self.values,
                    ROWS.with(kind_of(row.id)),
                    new,
                    &mut row.values,
                )?;
                if step == RowStep::Despawn {
                    row.presence = Presence::Despawned;
                }
            }
        }
        self.count_bytes(ROW_OVERHEAD_BYTES + row.values.newest.len())?;
        self.frame.rows.push(row);
        Ok(true)
    }

    fn choose(&mut self, step: RowStep) -> RowStep {
        let next = self.next_row();
        let state = next.map_or(u32::MAX, |it| {
            kind_of(it.id) << 1 | u32::from(it.values.is_changed)
        });
        let mut is = |other: RowStep| {
            let context = STEPS.with(state).with(other as u32);
            self.values.bit(context, step == other)
        };
        let usual = [
            RowStep::Keep,
            RowStep::Change,
            RowStep::Insert,
            RowStep::Despawn,
        ];
        usual
            .into_iter()
            .find(|it| is(*it))
            .unwrap_or(RowStep::Hide)
    }

    /// Codes one that follows the frame's last row, against that row if it is of the same type.
    fn new_row(&mut self, id: u64, new: &[u8]) -> Result<RowBytes, LoadError> {
        let last = self.frame.rows.last();
        let first_free = last.map_or(Some(0), |it| it.id.checked_add(1));
        let first_free = first_free.ok_or(LoadError::Invalid)?;
        let gap = self.values.number(IDS.with(1), id.wrapping_sub(first_free));
        let id = first_free.checked_add(gap).ok_or(LoadError::Invalid)?;
        let neighbour = last.filter(|it| kind_of(it.id) == kind_of(id));
        let old = [neighbour.map(|it| &it.values.newest[..]), None];
        let context = ROWS.with(kind_of(id));
        self.values.values(context, Versions { new, old })?;
        let mut row = RowBytes {
            id,
            ..RowBytes::default()
        };
        row.values
            .set(if C::WRITES { new } else { &self.values.out });
        Ok(row)
    }

    /// Takes the status, the events and the disposed modules.
    pub fn end_frame(&mut self, new: [&[u8]; 3]) -> Result<(), LoadError> {
        let has_new_status = *new[0] != self.frame.status.newest;
        for (index, new) in new.into_iter().enumerate() {
            let (frame, context) = (&mut self.frame, WHOLE_TICK.with(index as u32));
            let (values, is_news) = match index {
                0 => (&mut frame.status, has_new_status),
                1 => (&mut frame.events, !new.is_empty()),
                _ => (&mut frame.disposed, !new.is_empty()),
            };
            match self.values.bit(context.with(u32::MAX), is_news) {
                true => code_values(&mut self.values, context, new, values)?,
                false => values.keep(),
            }
            let bytes = if values.is_changed || index == 0 {
                values.newest.len()
            } else {
                0
            };
            self.count_bytes(bytes)?;
        }
        Ok(())
    }

    /// Codes a key, and goes on from that alone. Says whether it is the frame that it had.
    pub fn key(&mut self) -> Result<bool, LoadError> {
        self.reset_limits();
        self.values.model.reset();
        self.frame.forget_despawned();
        let Frame { rows, status, .. } = std::mem::take(&mut self.frame);
        let count = self.values.number(IDS.with(2), rows.len() as u64);
        let (mut is_same, mut rows) = (count == rows.len() as u64, rows.into_iter());
        for _ in 0..count {
            let had = rows.next().unwrap_or_default();
            let mut row = self.new_row(had.id, &had.values.newest)?;
            is_same &= row.id == had.id && row.values.newest == had.values.newest;
            (row.stamp, row.loaded_bytes) = (had.stamp, had.loaded_bytes);
            row.values.keep();
            self.count_bytes(ROW_OVERHEAD_BYTES + row.values.newest.len())?;
            self.frame.rows.push(row);
        }
        code_values(
            &mut self.values,
            WHOLE_TICK.with(0),
            &status.newest,
            &mut self.frame.status,
        )?;
        self.frame.status.keep();
        Ok(is_same && self.frame.status.newest == status.newest)
    }
}

fn code_values<C: RangeCoder>(
    coder: &mut ValueCoder<C>,
    context: BitContext,
    new: &[u8],
    values: &mut Values,
) -> Result<(), LoadError> {
    let old = values.old();
    coder.values(context, Versions { new, old })?;
    values.set(if C::WRITES { new } else { &coder.out });
    Ok(())
}
