//! Encodes part of a table against a client's baselines.

use std::ops::Range;

use smallvec::SmallVec;

use super::entries::{Delta, Op};
use super::listing::{Listing, Walk};
use super::runs::{Pick, Run, Scatter};
use super::whole::WholeDelta;
use crate::codec::{Baselines, Options, Trend, encode_flagged};
use crate::game::Rules;
use crate::ids::Kind;
use crate::world::{Entry, InputPart, Meta, Mode, Parts};
use crate::{IdentityId, PlayerId};

/// Tables are encoded in chunks of this many rows: the unit that clients share.
pub(crate) const CHUNK_ROWS: usize = 128;

/// What a client gets of an identity. `input` is how the input travels, if it does.
pub(super) fn parts(
    rules: &Rules,
    kind: Kind,
    meta: &Meta,
    client: PlayerId,
    input: InputPart,
) -> Parts {
    let mode = meta.mode(Some(client), rules.identity(kind).has_transform);
    let predicted = mode != Mode::Relayed || rules.is_deterministic();
    Parts {
        input: if predicted { input } else { InputPart::Absent },
        modules: !rules.modules.is_empty(),
    }
}

/// Whether the rows of a table can differ in their `parts`.
pub(super) fn parts_vary(rules: &Rules, kind: Kind, listing: Listing<'_>) -> bool {
    rules.identity(kind).has_input && !listing.table.roster.all_predicted()
}

/// One table now and at a client's baselines.
pub(crate) struct Comparison<'a> {
    pub rules: &'a Rules,
    pub kind: Kind,
    pub client: PlayerId,
    pub now: Listing<'a>,
    pub baselines: Option<[Listing<'a>; 3]>,
    pub trend: &'a Trend,
    /// The whole table against the same baselines, if it has been encoded.
    pub whole: Option<&'a WholeDelta>,
}

impl<'a> Comparison<'a> {
    /// Whether another client with the same baselines might need other bits.
    pub fn is_personal(&self) -> bool {
        self.is_filtered() || parts_vary(self.rules, self.kind, self.now)
    }

    pub fn is_filtered(&self) -> bool {
        let mut listings = self.baselines.iter().flatten().chain([&self.now]);
        listings.any(|it| it.visible.is_some())
    }

    /// The same for a client that sees every row, if all clients get the same of each.
    pub fn unfiltered(&self) -> Option<Self> {
        let whole = |it: Listing<'a>| Listing::whole(it.table);
        (!parts_vary(self.rules, self.kind, self.now)).then(|| Self {
            now: whole(self.now),
            baselines: self.baselines.map(|all| all.map(whole)),
            whole: None,
            ..*self
        })
    }

    /// The chunks that hold the ids from `start` up to `end`. An empty table has one.
    pub fn chunks(&self, start: IdentityId, end: IdentityId) -> Range<usize> {
        let chunk = |places_before: usize| places_before.saturating_sub(1) / CHUNK_ROWS;
        chunk(self.now.seek(start.next()))..chunk(self.now.seek(end)) + 1
    }

    fn parts(&self, place: usize, input: InputPart) -> Parts {
        parts(
            self.rules,
            self.kind,
            self.now.meta(place),
            self.client,
            input,
        )
    }

    fn insert(&self, place: usize, base_place: usize, delta: &mut Delta) {
        let id = self.now.id(place);
        let is_new = |[newest, ..]: [Listing<'_>; 3]| newest.table.roster.find(id).is_none();
        let op = if self.baselines.is_some_and(is_new) {
            Op::Spawn(id)
        } else {
            Op::Reveal(id)
        };
        delta.push((id, op, base_place), |out| {
            let blank = Meta::default();
            encode_flagged(
                self.now.meta(place),
                Baselines::single(&blank),
                &Options::NONE,
                out,
            );
            let parts = self.parts(place, InputPart::Whole);
            self.now.row(place).write(None, parts, out);
        });
    }

    fn amend(&self, place: usize, base: Listing<'_>, base_place: usize, delta: &mut Delta) {
        delta.push((self.now.id(place), Op::Amend, base_place), |out| {
            let old = Baselines::single(base.meta(base_place));
            encode_flagged(self.now.meta(place), old, &Options::NONE, out);
            let parts = self.parts(place, InputPart::Whole);
            self.now
                .row(place)
                .write(Some(base.row(base_place)), parts, out);
        });
    }

    /// Updates up to `limit` rows from a place now and one in the newest baseline, for as long as
    /// their roster entries are equal. Says how many that was.
    fn update_adjacent(
        &self,
        (place, base_place): (usize, usize),
        limit: usize,
        walk: &mut Walk<'_>,
        delta: &mut Delta,
    ) -> usize {
        let len = self.now.identical(place, walk.newest(), base_place, limit);
        if len == 0 {
            return 0;
        }
        let (baselines, len) = walk.baselines(base_place, len);
        let run = Run {
            index: place,
            ids: &self.now.table.roster.ids()[place..][..len],
            place: base_place,
            baselines,
            trend: self.trend,
            parts: self.parts(place, InputPart::Delta),
        };
        self.now.table.rows().encode(&run, delta);
        len
    }

    /// The same, where the client does not see every row.
    fn update_scattered(
        &self,
        (place, base_place): (usize, usize),
        limit: usize,
        walk: &mut Walk<'_>,
        delta: &mut Delta,
    ) -> usize {
        let (now, base) = (self.now, walk.newest());
        let same_roster = now.table.shares_roster(base.table);
        let mut picks = SmallVec::<[Pick; CHUNK_ROWS]>::new();
        for (place, base_place) in (place..place + limit).zip(base_place..base.len()) {
            let (index, newest) = (now.index(place), base.index(base_place));
            let alike = if same_roster {
                index == newest
            } else {
                now.id(place) == base.id(base_place) && now.meta(place) == base.meta(base_place)
            };
            if !alike {
                break;
            }
            picks.push(Pick {
                now: index as u32,
                newest: newest as u32,
                older: walk.older(Entry {
                    table: now.table,
                    index,
                }),
            });
        }
        let scatter = Scatter {
            ids: now.table.roster.ids(),
            picks: &picks,
            place: base_place,
            baselines: walk.rows(),
            trend: self.trend,
            parts: self.parts(place, InputPart::Delta),
        };
        now.table.rows().encode_scatter(&scatter, delta);
        picks.len()
    }

    /// The same, copying from the whole table's updates for as long as they apply.
    fn update_from(
        &self,
        whole: &WholeDelta,
        (place, base_place): (usize, usize),
        limit: usize,
        walk: &mut Walk<'_>,
        delta: &mut Delta,
    ) -> usize {
        let (table, base) = (self.now.table, walk.newest());
        let same_roster = table.shares_roster(base.table);
        let places = (place..place + limit).zip(base_place..base.len());
        let copy = |&(place, base_place): &(usize, usize)| {
            let (index, newest) = (self.now.index(place), base.index(base_place));
            let alike = if same_roster {
                index == newest
            } else {
                self.now.id(place) == base.id(base_place)
            };
            // A row that this client saw only lately has fewer baselines than others have for it.
            alike
                && walk.older(Entry { table, index }).is_some()
                && whole.copy_update(newest, base_place, delta)
        };
        places.take_while(copy).count()
    }

    fn remove(&self, id: IdentityId, base_place: usize, delta: &mut Delta) {
        let exists = self.now.table.roster.find(id).is_some();
        let op = if exists { Op::Hide } else { Op::Despawn };
        delta.push((id, op, base_place), |_| {});
    }
}

pub(crate) fn encode_chunk(table: &Comparison<'_>, chunk: usize, delta: &mut Delta) {
    let end = table.now.len().min((chunk + 1) * CHUNK_ROWS);
    encode_places(table, chunk * CHUNK_ROWS..end, delta);
}

pub(super) fn encode_places(table: &Comparison<'_>, places: Range<usize>, delta: &mut Delta) {
    delta.clear();
    delta.entries.reserve(CHUNK_ROWS);
    let now = table.now;
    let (mut place, end) = (places.start, places.end);
    let Some(listings @ [base, ..]) = table.baselines else {
        return (place..end).for_each(|place| table.insert(place, 0, delta));
    };
    let first_id = if place == 0 {
        IdentityId(0)
    } else {
        now.id(place)
    };
    let base_end = if end == now.len() {
        base.len()
    } else {
        base.seek(now.id(end))
    };
    let (mut base_place, mut walk) = (base.seek(first_id), Walk::new(listings, first_id));
    let longest = if parts_vary(table.rules, table.kind, now) {
        1
    } else {
        CHUNK_ROWS
    };
    let filtered = table.is_filtered();

    while place < end || base_place < base_end {
        let id = if place < end {
            now.id(place)
        } else {
            IdentityId::END
        };
        let base_id = if base_place < base_end {
            base.id(base_place)
        } else {
            IdentityId::END
        };
        if id < base_id {
            table.insert(place, base_place, delta);
            place += 1;
            continue;
        }
        if base_id < id {
            table.remove(base_id, base_place, delta);
            base_place += 1;
            continue;
        }
        let (places, limit) = ((place, base_place), longest.min(end - place));
        let mut len = match table.whole {
            _ if !filtered => table.update_adjacent(places, limit, &mut walk, delta),
            None => table.update_scattered(places, limit, &mut walk, delta),
            Some(whole) => match table.update_from(whole, places, limit, &mut walk, delta) {
                0 => table.update_scattered(places, 1, &mut walk, delta),
                len => len,
            },
        };
        if len == 0 {
            table.amend(place, base, base_place, delta);
            len = 1;
        }
        place += len;
        base_place += len;
    }
}
