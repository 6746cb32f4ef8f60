//! Checks the prediction against new server frames, and feeds the identities that are not replayed.

use super::misprediction::Misprediction;
use super::obstructions::{Obstructions, SoftError};
use crate::codec::{Correction, IdRange};
use crate::ids::{IdentityId, Kind, Tick};
use crate::world::{History, Mode, Overlap, RowRef, Table, VerifiedTick, World, kinds_in, row_mut};

pub(super) struct MispredictionCheck<'a> {
    pub world: &'a mut World,
    /// It lacks the snapshot of the verified tick, unless the view draws soft identities from that.
    pub history: &'a mut History,
    pub predicted: &'a [Table],
    pub verified: &'a VerifiedTick,
    /// Sorted. They are replayed even if they are soft.
    pub jointed: &'a [IdentityId],
    pub misprediction: &'a mut Misprediction,
    pub obstructions: &'a mut Obstructions,
    /// The ticks that a soft correction makes up for.
    pub elapsed: u64,
    pub wrong: bool,
}

impl<'a> MispredictionCheck<'a> {
    pub fn compare(&mut self, ids: &IdRange) {
        for kind in kinds_in(ids, self.predicted.len()) {
            let (own, sent) = self.tables(kind);
            let (own_rows, rows) = (own.roster.span(ids), sent.roster.span(ids));
            if !self.wrong
                && let Some(id) = own.roster_difference(sent, ids)
            {
                self.record_mismatch(id);
            }
            if self.world.rules().is_deterministic() {
                // Other players' view offsets matter only through the states that they change.
                let row_refs = rows.filter(|_| kind != Kind::PLAYERS);
                row_refs.for_each(|index| self.compare_bits(RowRef { table: sent, index }));
            } else if !sent.roster.all_predicted() {
                rows.for_each(|index| self.compare_row(RowRef { table: sent, index }));
            } else if !self.wrong {
                let overlap = Overlap {
                    own: own_rows.start,
                    other: rows.start,
                    len: rows.len(),
                };
                if let Some(offset) = own.rows().disagreement(sent.rows(), overlap) {
                    self.record_mismatch(sent.roster.ids()[rows.start + offset]);
                }
            }
        }
    }

    /// Like `compare`, but relayed and soft identities are not fed, since they have newer states.
    pub fn compare_outdated(&mut self, ids: &IdRange) {
        for kind in kinds_in(ids, self.predicted.len()) {
            let (own, table) = self.tables(kind);
            let is_wrong = |sent: &RowRef<'_>| {
                self.mode(*sent) == Mode::Predicted
                    && sent.counterpart(own).is_some_and(|own| !own.agrees(*sent))
            };
            let mut rows = table.roster.span(ids).map(|index| RowRef { table, index });
            if !self.wrong
                && let Some(id) = own
                    .roster_difference(table, ids)
                    .or_else(|| rows.find(is_wrong).map(RowRef::id))
            {
                self.record_mismatch(id);
            }
        }
    }

    fn mode(&self, sent: RowRef<'_>) -> Mode {
        match self.world.context.mode(sent.id(), sent.meta()) {
            Mode::Soft if self.jointed.binary_search(&sent.id()).is_ok() => Mode::Predicted,
            mode => mode,
        }
    }

    fn tables(&self, kind: Kind) -> (&'a Table, &'a Table) {
        let index = kind.index();
        (&self.predicted[index], &self.verified.tables[index])
    }

    fn record_mismatch(&mut self, id: IdentityId) {
        let row_refs = [self.predicted, &self.verified.tables].map(|it| RowRef::find(it, id));
        self.misprediction.record(self.verified.tick, id, row_refs);
        self.wrong = true;
    }

    fn compare_bits(&mut self, sent: RowRef<'_>) {
        let own = sent.counterpart(self.tables(sent.id().kind()).0);
        if !self.wrong
            && !own.is_some_and(|own| own.row().same_state(sent.row()) && own.agrees(sent))
        {
            self.record_mismatch(sent.id());
        }
    }

    fn compare_row(&mut self, sent: RowRef<'_>) {
        let id = sent.id();
        let own = sent.counterpart(self.tables(id.kind()).0);
        match (self.mode(sent), own) {
            (Mode::Predicted, Some(own)) if !self.wrong && !own.agrees(sent) => {
                self.record_mismatch(id)
            }
            (Mode::Soft, Some(own)) => {
                if !self.wrong && self.has_relayed_ground_moved(sent) {
                    self.record_mismatch(id);
                }
                self.correct_softly(own, sent);
            }
            (Mode::Relayed, _) => self.relay(sent),
            _ => {}
        }
    }

    fn relay(&mut self, sent: RowRef<'_>) {
        let (id, tick) = (sent.id(), self.verified.tick);
        if !self.wrong && self.was_simulated_since(sent) {
            self.record_mismatch(id);
        }
        let live = sent.counterpart(&self.world.tables[id.kind().index()]);
        let Some(live) = live.filter(|live| !live.row().same_state(sent.row())) else {
            return;
        };
        if self.world.context.mode(id, live.meta()) != Mode::Relayed {
            return;
        }
        if !self.wrong && self.world.context.has_read_since(id, tick) {
            self.misprediction
                .record(tick, id, [Some(live), Some(sent)]);
            self.wrong = true;
        }
        let index = live.index;
        let table = &mut self.world.tables[id.kind().index()];
        table.row_mut(index).assign(sent.row());
        self.world.mark_engines_stale();
    }

    /// Whether a predicted change of policy has made a relayed identity this peer's to simulate, in
    /// some tick after the verified one.
    fn was_simulated_since(&self, sent: RowRef<'_>) -> bool {
        let (id, context) = (sent.id(), &self.world.context);
        let ticks = (self.verified.tick.0 + 1..=self.world.head().0).map(Tick);
        let tables = ticks.filter_map(|tick| self.history.get(tick)?.get(id.kind().index()));
        let changed = tables.filter(|table| !table.shares_roster(sent.table));
        let mut row_refs = changed.filter_map(|table| sent.counterpart(table));
        row_refs.any(|it| context.mode(id, it.meta()) != Mode::Relayed)
    }

    /// Only a replay takes a soft rider along, even if no tick has read the ground since.
    fn has_relayed_ground_moved(&self, rider: RowRef<'_>) -> bool {
        let ground = rider.ground(self.world.rules());
        let ground = ground.and_then(|it| self.verified.entry(it.id));
        let mut chain = ground
            .into_iter()
            .flat_map(|it| it.carriers(&self.verified.tables));
        chain.any(|sent| {
            let own = RowRef::find(self.predicted, sent.id());
            let pose = |it: RowRef<'_>| it.row().transform().map(|it| it.pose());
            self.world.context.mode(sent.id(), sent.meta()) == Mode::Relayed
                && own.is_some_and(|own| pose(own) != pose(sent))
        })
    }

    /// Whether it stands on something that is hidden from this client, or hangs from such a thing.
    fn lacks_ground(&self, rider: RowRef<'_>) -> bool {
        let tables = &self.world.tables;
        rider.ground(self.world.rules()).is_some_and(|ground| {
            let root = RowRef::find(tables, ground.id).and_then(|it| it.carriers(tables).last());
            root.is_none_or(|it| it.row().is_relative() && it.meta().parent.is_some())
        })
    }

    fn is_obstructed(&mut self, guessed: RowRef<'_>, sent: RowRef<'_>) -> bool {
        let [Some(guessed), Some(truth)] =
            [guessed, sent].map(|it| it.row().transform().map(|it| it.position()))
        else {
            return false;
        };
        let (id, tick) = (sent.id(), self.verified.tick);
        if self.lacks_ground(sent) {
            self.obstructions.forget(id);
            return false;
        }
        let rate = self.world.rules().identity(id.kind()).soft.rate;
        // The guesses of a whole lead may add to an error. After them, this time removes most of it.
        let patience =
            self.world.head().since(tick) as f32 + 2.0 / (rate * self.world.context.delta);
        let error = SoftError {
            tick,
            guessed,
            truth,
        };
        self.obstructions.is_obstructed(id, error, patience)
    }

    /// Corrects the history too, or the next server frame would find the same error and correct it again.
    fn correct_softly(&mut self, guessed: RowRef<'_>, sent: RowRef<'_>) {
        let seconds = self.elapsed as f32 * self.world.context.delta;
        let step = Correction::new(self.world.rules().identity(sent.id().kind()).soft, seconds);
        let jumped = is_unpredicted_jump(guessed, sent) || self.is_obstructed(guessed, sent);
        let is_private = self.world.rules().has_private_fields;
        let is_owner = sent.meta().owner == self.world.context.client;
        let correct = |tables: &mut [Table]| match row_mut(tables, sent.id()) {
            Some(row) if jumped => row.assign(sent.row()),
            // An error means nothing in another space.
            Some(row) if row.is_relative() == guessed.row().is_relative() => {
                row.correct(guessed.row(), sent.row(), step);
                // The guess may be from when the player was the owner.
                if is_private {
                    row.redact(is_owner);
                }
            }
            _ => {}
        };
        // The view blends the last two ticks, so both must move, however short the lead.
        let (head, next) = (self.world.head(), self.verified.tick + 1);
        let first = next.min(if jumped { head } else { head - 1 });
        for tick in first.0..=head.0 {
            self.history.get_mut(Tick(tick)).map(correct);
        }
        correct(&mut self.world.tables);
        self.world.mark_engines_stale();
    }
}

/// Whether the server teleported a soft identity, or put it in another space, and the guess did not.
fn is_unpredicted_jump(guessed: RowRef<'_>, sent: RowRef<'_>) -> bool {
    // A replay forgets a soft identity's own resets, so its pose must tell whether it made the jump.
    const NEAR_METRES: f32 = 0.25;
    const NEAR_RADIANS: f32 = 0.25;
    let [own, theirs] = [guessed, sent].map(|it| it.row().transform().map(|it| it.pose()));
    let apart = own.zip(theirs).is_some_and(|(own, theirs)| {
        own.position.distance(theirs.position) > NEAR_METRES
            || own.rotation.angle_between(theirs.rotation) > NEAR_RADIANS
    });
    guessed.row().is_relative() != sent.row().is_relative()
        || (apart
            && (guessed.meta().resets != sent.meta().resets || guessed.carrier() != sent.carrier()))
}
