//! `BTreeMap` and `BTreeSet`. Keys take no options; a map's values take the field's.

use std::collections::{BTreeMap, BTreeSet};

use super::data::{decode_full_with, encode_full_with};
use super::edit_script::{ItemSource, ScriptWriter, read_length, read_script};
use super::{
    Accepts, Baselines, BitReader, BitWriter, Budget, Correction, Data, DecodeError, Differ,
    LimitError, Options, Predicted, Schema, blend_discrete, correct_discrete, decode_or_forecast,
};

const KEY: &Options = &Options::NONE;

/// A map, or a set as a map to `()`.
trait MapLike: Data {
    type Key: Data + Ord;
    type Value: Data;

    fn entries(&self) -> impl ExactSizeIterator<Item = (&Self::Key, &Self::Value)>;
    fn value(&self, key: &Self::Key) -> Option<&Self::Value>;
    /// Does nothing for a set.
    fn edit_values(&mut self, edit: impl FnMut(&Self::Key, &mut Self::Value));
    fn edit_value<R>(
        &mut self,
        key: &Self::Key,
        edit: impl FnOnce(&mut Self::Value) -> R,
    ) -> Option<R>;
    /// False if the key was there already.
    fn add(&mut self, key: Self::Key, value: Self::Value) -> bool;
    fn discard(&mut self, key: &Self::Key);
}

impl<K: Data + Ord, V: Data> MapLike for BTreeMap<K, V> {
    type Key = K;
    type Value = V;

    fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
        self.iter()
    }

    fn value(&self, key: &K) -> Option<&V> {
        self.get(key)
    }

    fn edit_values(&mut self, mut edit: impl FnMut(&K, &mut V)) {
        self.iter_mut().for_each(|(key, value)| edit(key, value));
    }

    fn edit_value<R>(&mut self, key: &K, edit: impl FnOnce(&mut V) -> R) -> Option<R> {
        self.get_mut(key).map(edit)
    }

    fn add(&mut self, key: K, value: V) -> bool {
        self.insert(key, value).is_none()
    }

    fn discard(&mut self, key: &K) {
        self.remove(key);
    }
}

impl<K: Data + Ord> MapLike for BTreeSet<K> {
    type Key = K;
    type Value = ();

    fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &())> {
        self.iter().map(|key| (key, &()))
    }

    fn value(&self, key: &K) -> Option<&()> {
        self.contains(key).then_some(&())
    }

    fn edit_values(&mut self, _: impl FnMut(&K, &mut ())) {}

    fn edit_value<R>(&mut self, _: &K, edit: impl FnOnce(&mut ()) -> R) -> Option<R> {
        Some(edit(&mut ()))
    }

    fn add(&mut self, key: K, (): ()) -> bool {
        self.insert(key)
    }

    fn discard(&mut self, key: &K) {
        self.remove(key);
    }
}

/// Whether the keys are the same, and each pair of values passes `test`.
fn all_pairs<M: MapLike>(left: &M, right: &M, test: impl Fn(&M::Value, &M::Value) -> bool) -> bool {
    left.entries().len() == right.entries().len()
        && left
            .entries()
            .zip(right.entries())
            .all(|(left, right)| left.0.same(right.0) && test(left.1, right.1))
}

fn same_keys<M: MapLike>(left: &M, right: &M) -> bool {
    all_pairs(left, right, |_, _| true)
}

/// Gives `map` the keys of `other`, then passes each value with its counterpart.
fn match_keys<M: MapLike>(map: &mut M, other: &M, mut edit: impl FnMut(&mut M::Value, &M::Value)) {
    if !same_keys(map, other) {
        let old = std::mem::replace(map, M::blank());
        for (key, value) in other.entries() {
            map.add(key.duplicate(), old.value(key).unwrap_or(value).duplicate());
        }
    }
    let mut others = other.entries();
    map.edit_values(|_, value| {
        if let Some((_, other)) = others.next() {
            edit(value, other);
        }
    });
}

fn value_baselines<'a, M: MapLike>(
    base: Baselines<'a, M>,
    key: &M::Key,
    newest: &'a M::Value,
) -> Baselines<'a, M::Value> {
    match (base.middle.value(key), base.oldest.value(key)) {
        (Some(middle), Some(oldest)) => Baselines {
            newest,
            middle,
            oldest,
            trend: base.trend,
        },
        _ => Baselines::single(newest),
    }
}

fn encode_entries<M: MapLike>(
    map: &M,
    base: Baselines<'_, M>,
    o: &Options,
    w: &mut BitWriter,
) -> bool {
    let mut script = ScriptWriter::begin(map.entries().len(), base.newest.entries().len(), w);
    let mut old = base.newest.entries().peekable();
    for (key, value) in map.entries() {
        let removed = std::iter::from_fn(|| old.next_if(|old| old.0 < key)).count();
        if removed > 0 {
            script.remove(removed, w);
        }
        if let Some((_, newest)) = old.next_if(|old| old.0.same(key)) {
            script.update(w, |w| {
                value.encode(value_baselines(base, key, newest), o, w)
            });
        } else {
            script.insert(1, w);
            encode_full_with(key, KEY, w);
            encode_full_with(value, o, w);
        }
    }
    script.finish(w)
}

fn decode_entries<M: MapLike>(
    map: &mut M,
    len: usize,
    base: Baselines<'_, M>,
    o: &Options,
    r: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    match_keys(map, base.newest, |_, _| {});
    let mut old = base.newest.entries().enumerate().peekable();
    // Added last, since a new key may equal an old one that is yet to go.
    let mut added = Vec::new();
    read_script(
        len,
        base.newest.entries().len(),
        r,
        |_, source, r| match source {
            ItemSource::Old { from, changed } => {
                while let Some((_, (key, _))) = old.next_if(|&(index, _)| index < from) {
                    map.discard(key);
                }
                let (_, (key, newest)) = old.next().ok_or(DecodeError::Invalid)?;
                r.count_copied(key, KEY)?;
                let base = value_baselines(base, key, newest);
                map.edit_value(key, |value| decode_or_forecast(value, changed, base, o, r))
                    .unwrap_or(Err(DecodeError::Invalid))
            }
            ItemSource::New => {
                r.count_new_bytes(size_of::<(M::Key, M::Value)>())?;
                let (mut key, mut value) = (M::Key::blank(), M::Value::blank());
                decode_full_with(&mut key, KEY, r)?;
                decode_full_with(&mut value, o, r)?;
                added.push((key, value));
                Ok(())
            }
        },
    )?;
    old.for_each(|(_, (key, _))| map.discard(key));
    let distinct = added.into_iter().all(|(key, value)| map.add(key, value));
    if distinct {
        Ok(())
    } else {
        Err(DecodeError::Invalid)
    }
}

fn diff_entries<M: MapLike>(left: &M, right: &M, o: &Options, out: &mut Differ) {
    for (key, value) in left.entries() {
        match right.value(key) {
            Some(other) if !out.differs(value, other, o) => {}
            Some(other) => out.item(Differ::print(key), |out| value.diff(other, o, out)),
            None => out.item(Differ::print(key), |out| out.report("present", "absent")),
        }
    }
    for (key, _) in right.entries().filter(|(key, _)| left.value(key).is_none()) {
        out.item(Differ::print(key), |out| out.report("absent", "present"));
    }
}

fn clean_entries<M: MapLike>(map: &mut M, o: &Options) {
    let cleaned = |key: &M::Key| {
        let mut key = key.duplicate();
        key.clean(KEY);
        key
    };
    if map.entries().any(|(key, _)| !cleaned(key).same(key)) {
        let old = std::mem::replace(map, M::blank());
        for (key, value) in old.entries() {
            map.add(cleaned(key), value.duplicate());
        }
    }
    map.edit_values(|_, value| value.clean(o));
}

macro_rules! map_methods {
    ($value:ty) => {
        const HAS_LIMITS: bool = true;
        const ACCEPTS: Accepts = <$value>::ACCEPTS.with(Accepts::LENGTH);

        check_by_measuring!();

        fn blank() -> Self {
            Self::new()
        }

        fn copy_from(&mut self, other: &Self) {
            match_keys(self, other, Data::copy_from);
        }

        fn duplicate(&self) -> Self {
            let mut copy = Self::new();
            for (key, value) in self.entries() {
                copy.add(key.duplicate(), value.duplicate());
            }
            copy
        }

        fn same(&self, other: &Self) -> bool {
            all_pairs(self, other, Data::same)
        }

        fn agrees(&self, sent: &Self, o: &Options) -> bool {
            all_pairs(self, sent, |own, sent| own.agrees(sent, o))
        }

        fn adopt(&mut self, sent: &Self, o: &Options) {
            match_keys(self, sent, |own, sent| own.adopt(sent, o));
        }

        fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
            if !same_keys(self, next) {
                return blend_discrete(self, next, t);
            }
            let mut blended = self.duplicate();
            match_keys(&mut blended, next, |own, next| *own = own.blend(next, t, o));
            blended
        }

        fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, o: &Options) {
            if !same_keys(self, predicted) || !same_keys(self, verified) {
                return correct_discrete(self, predicted, verified, o);
            }
            let mut pairs = predicted.entries().zip(verified.entries());
            self.edit_values(|_, own| {
                if let Some(((_, predicted), (_, verified))) = pairs.next() {
                    own.correct(predicted, verified, step, o);
                }
            });
        }

        fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
            diff_entries(self, other, o, out);
        }

        fn measure(&self, o: &Options, budget: &mut Budget) -> Result<(), LimitError> {
            budget.nested::<(K, $value)>(self.len(), o, |budget| {
                if K::HAS_LIMITS || <$value>::HAS_LIMITS {
                    for (key, value) in self.entries() {
                        key.measure(KEY, budget)
                            .map_err(|error| error.in_item("key"))?;
                        value
                            .measure(&o.for_items(), budget)
                            .map_err(|error| error.in_item(Differ::print(key)))?;
                    }
                }
                Ok(())
            })
        }

        fn clean(&mut self, o: &Options) {
            clean_entries(self, o);
        }

        fn redact(&mut self, is_owner: bool) -> bool {
            let mut any = false;
            self.edit_values(|_, value| any |= value.redact(is_owner));
            any
        }

        fn clear_edges(&mut self) {
            self.edit_values(|_, value| value.clear_edges());
        }

        fn keep_edges(&mut self, pending: &Self) {
            self.edit_values(|key, value| {
                if let Some(pending) = pending.value(key) {
                    value.keep_edges(pending);
                }
            });
        }

        fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
            encode_entries(self, base, &o.for_items(), w)
        }

        fn decode(
            &mut self,
            base: Baselines<'_, Self>,
            o: &Options,
            r: &mut BitReader<'_>,
        ) -> Result<(), DecodeError> {
            let len = read_length(base.newest.len(), r)?;
            r.nested::<(K, $value)>(len, o, |r| {
                decode_entries(self, len, base, &o.for_items(), r)
            })
        }

        fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options) {
            match_keys(self, base.newest, |_, _| {});
            let mut old = base.newest.entries();
            self.edit_values(|key, value| {
                if let Some((_, newest)) = old.next() {
                    value.forecast(value_baselines(base, key, newest), o);
                }
            });
        }
    };
}

impl<K: Predicted + Ord, V: Predicted> Predicted for BTreeMap<K, V> {}

impl<K: Data + Ord, V: Data> Data for BTreeMap<K, V> {
    map_methods!(V);

    fn describe(o: &Options, out: &mut Schema) {
        out.collection("BTreeMap", o);
        out.key::<K>();
        out.field("[]", |out| V::describe(&o.for_items(), out));
    }
}

impl<K: Predicted + Ord> Predicted for BTreeSet<K> {}

impl<K: Data + Ord> Data for BTreeSet<K> {
    map_methods!(());

    fn describe(o: &Options, out: &mut Schema) {
        out.collection("BTreeSet", o);
        out.key::<K>();
    }
}
