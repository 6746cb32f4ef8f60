//! The rows of one identity type, behind one virtual call for each pass over them.

use std::any::Any;
use std::ops::Range;

use super::context::Context;
use super::derived::derive_identity;
use super::hooks::PredictedIdentity;
use super::input_queue::{AnyInputs, Inputs};
use super::pass::{Pass, Progress, run_rows};
use super::roster::Roster;
use super::roster_edits::Compaction;
use super::row::{AnyRow, Row};
use super::row_codec::{DenseRun, SparseRun, decode_run, encode_run, encode_sparse};
use super::rules::Rules;
use super::stamps::Stamps;
use crate::codec::{BitReader, DecodeError, Delta, EntryHeader, LimitError, Options};

/// Rows here and rows of another table that belong to the same identities.
#[derive(Clone, Copy)]
pub(crate) struct Overlap {
    pub own: usize,
    pub other: usize,
    pub len: usize,
}

/// Every `other` holds the same type.
pub(crate) trait Rows: Any + Send + Sync {
    fn row(&self, index: usize) -> &dyn AnyRow;
    fn row_mut(&mut self, index: usize) -> &mut dyn AnyRow;
    /// Adds a row with this state, or a blank one.
    fn push(&mut self, state: Option<Box<dyn Any>>);
    fn compact(&mut self, compaction: &Compaction);
    /// Sets the length, and leaves the content arbitrary.
    fn set_len(&mut self, len: usize);
    fn copy(&mut self, other: &dyn Rows, overlap: Overlap);
    /// Copies the rows whose stamps differ, from a table with the same identities.
    fn copy_changed(&mut self, other: &dyn Rows, stamps: [&Stamps; 2]);
    /// Takes what does not agree, and stamps those rows.
    fn adopt(&mut self, sent: &dyn Rows, overlap: Overlap, stamps: &mut Stamps);
    /// Whether any of these has a dynamic module.
    fn have_modules(&self, rows: Range<usize>) -> bool;
    /// The offset of the first row that does not agree.
    fn disagreement(&self, sent: &dyn Rows, overlap: Overlap) -> Option<usize>;
    /// Finds the first row from `start` on that could not be sent.
    fn check_limits(&self, start: usize, with_modules: bool) -> Result<(), (usize, LimitError)>;
    fn take_inputs(&mut self, roster: &Roster, inputs: &dyn AnyInputs, context: &Context);
    /// Runs hooks until one leaves work behind, and says where that was.
    fn run(&mut self, pass: Pass<'_>) -> Option<(usize, Progress)>;
    fn encode(&self, run: &DenseRun<'_>, delta: &mut Delta);
    fn encode_sparse(&self, run: &SparseRun<'_>, delta: &mut Delta);
    /// Fills rows up to the first entry that changes the roster, and says how many.
    fn decode(
        &mut self,
        run: &DenseRun<'_>,
        header: &mut EntryHeader,
        rules: &Rules,
        reader: &mut BitReader<'_>,
    ) -> Result<usize, DecodeError>;
}

#[inline]
pub(crate) fn slice<T: PredictedIdentity>(rows: &dyn Rows) -> &[Row<T>] {
    (rows as &dyn Any)
        .downcast_ref::<Vec<Row<T>>>()
        .expect("tables of one kind hold one type")
}

#[inline]
pub(crate) fn slice_mut<T: PredictedIdentity>(rows: &mut dyn Rows) -> &mut [Row<T>] {
    (rows as &mut dyn Any)
        .downcast_mut::<Vec<Row<T>>>()
        .expect("tables of one kind hold one type")
}

#[inline]
fn pairs<'a, T: PredictedIdentity>(
    own: &'a mut [Row<T>],
    other: &'a dyn Rows,
    overlap: Overlap,
) -> impl Iterator<Item = (&'a mut Row<T>, &'a Row<T>)> {
    let other = &slice(other)[overlap.other..][..overlap.len];
    own[overlap.own..][..overlap.len].iter_mut().zip(other)
}

impl<T: PredictedIdentity> Rows for Vec<Row<T>> {
    fn row(&self, index: usize) -> &dyn AnyRow {
        &self[index]
    }

    fn row_mut(&mut self, index: usize) -> &mut dyn AnyRow {
        &mut self[index]
    }

    fn push(&mut self, state: Option<Box<dyn Any>>) {
        let typed = |state: Box<dyn Any>| {
            let mut state = *state.downcast().expect("an id names its type");
            derive_identity::<T>(&mut state);
            state
        };
        Vec::push(self, Row::new(state.map_or_else(T::blank, typed)));
    }

    fn compact(&mut self, compaction: &Compaction) {
        compaction.apply(self);
    }

    fn set_len(&mut self, len: usize) {
        // Many snapshots hold each table, so spare capacity is dear.
        if len > self.capacity() {
            self.reserve_exact(len + len / 16 - self.len());
        }
        self.resize_with(len, Row::blank);
    }

    fn copy(&mut self, other: &dyn Rows, overlap: Overlap) {
        pairs(self, other, overlap).for_each(|(own, other)| own.copy_from(other));
    }

    fn copy_changed(&mut self, other: &dyn Rows, [own_stamps, stamps]: [&Stamps; 2]) {
        let other = slice::<T>(other);
        own_stamps.each_difference(stamps, |index| self[index].copy_from(&other[index]));
    }

    fn adopt(&mut self, sent: &dyn Rows, overlap: Overlap, stamps: &mut Stamps) {
        let len = self.len();
        for (index, (own, sent)) in (overlap.own..).zip(pairs(self, sent, overlap)) {
            if !own.agrees(sent) {
                own.adopt(sent);
                stamps.touch(index, len);
            }
        }
    }

    fn have_modules(&self, rows: Range<usize>) -> bool {
        self[rows].iter().any(|row| !row.modules.slots().is_empty())
    }

    fn disagreement(&self, sent: &dyn Rows, overlap: Overlap) -> Option<usize> {
        let sent = &slice::<T>(sent)[overlap.other..][..overlap.len];
        let mut pairs = self[overlap.own..][..overlap.len].iter().zip(sent);
        pairs.position(|(own, sent)| !own.agrees(sent))
    }

    fn check_limits(&self, start: usize, with_modules: bool) -> Result<(), (usize, LimitError)> {
        if !T::HAS_LIMITS && !with_modules {
            return Ok(());
        }
        (start..).zip(&self[start..]).try_for_each(|(index, row)| {
            let state = row.state.check(&Options::NONE);
            let all = state.and_then(|()| row.modules.check());
            all.map_err(|error| (index, error))
        })
    }

    fn take_inputs(&mut self, roster: &Roster, inputs: &dyn AnyInputs, context: &Context) {
        let inputs: &Inputs<T::Input> = (inputs as &dyn Any)
            .downcast_ref()
            .expect("a kind has one type of input");
        for ((row, &id), meta) in self.iter_mut().zip(roster.ids()).zip(roster.metas()) {
            if context.is_frozen(id, meta) {
                continue;
            }
            let remote = context.client.is_some() && meta.owner != context.client;
            match inputs.get(id, meta.owner, context.tick) {
                Some(input) => row.input.accept(input),
                None if remote => row.input.guess(context.repeat_ticks),
                None => row.input.miss(context.repeat_ticks),
            }
        }
    }

    fn run(&mut self, pass: Pass<'_>) -> Option<(usize, Progress)> {
        run_rows(self, pass)
    }

    fn encode(&self, run: &DenseRun<'_>, delta: &mut Delta) {
        encode_run(self, run, delta);
    }

    fn encode_sparse(&self, run: &SparseRun<'_>, delta: &mut Delta) {
        encode_sparse(self, run, delta);
    }

    fn decode(
        &mut self,
        run: &DenseRun<'_>,
        header: &mut EntryHeader,
        rules: &Rules,
        reader: &mut BitReader<'_>,
    ) -> Result<usize, DecodeError> {
        decode_run(self, run, header, rules, reader)
    }
}
