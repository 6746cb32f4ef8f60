//! The dynamic modules of one identity.

use std::any::{Any, TypeId};

use super::hooks::{DynamicModule, Hooks};
use super::pass::Runner;
use super::rules::Rules;
use super::static_modules::{ModuleField, Search};
use super::view::View;
use super::view_hooks::{PresenceHook, notify_module, update_module};
use crate::codec::{
    Baselines, BitReader, BitWriter, Correction, Data, DecodeError, Differ, LimitError, Options,
    decode_flagged, encode_flagged,
};
use crate::ids::ModuleId;

/// How many dynamic modules one identity may have.
pub(crate) const MAX_MODULES: usize = 1024;

const EXACT: &Options = &Options::NONE;

/// A dynamic module of any type. Every `other` is of the same type, since their ids say so.
pub(crate) trait AnyModule: Any + Search + Send + Sync {
    fn name(&self) -> &'static str;
    fn boxed(&self) -> Box<dyn AnyModule>;
    fn assign(&mut self, other: &dyn AnyModule);
    fn agrees_with(&self, sent: &dyn AnyModule) -> bool;
    fn same_as(&self, other: &dyn AnyModule) -> bool;
    fn adopt_from(&mut self, sent: &dyn AnyModule);
    fn correct_by(&mut self, predicted: &dyn AnyModule, verified: &dyn AnyModule, step: Correction);
    fn diff_with(&self, other: &dyn AnyModule, out: &mut Differ);
    fn check_limits(&self) -> Result<(), LimitError>;
    fn write(&self, base: Option<&dyn AnyModule>, out: &mut BitWriter) -> bool;
    fn read(
        &mut self,
        base: Option<&dyn AnyModule>,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError>;
    fn run(&mut self, id: ModuleId, runner: &mut Runner<'_>, statics: &mut dyn Search);
    fn notify(&self, hook: PresenceHook, view: &mut View<'_>);
    /// Runs `update_view` on the blend from `previous` to `self`.
    fn update(
        &self,
        previous: Option<(&dyn AnyModule, f32)>,
        verified: Option<&dyn AnyModule>,
        view: &mut View<'_>,
    );
}

fn typed<M: 'static>(module: &dyn AnyModule) -> &M {
    (module as &dyn Any)
        .downcast_ref()
        .expect("modules with one id have one type")
}

impl<M: DynamicModule> AnyModule for M {
    fn name(&self) -> &'static str {
        M::NAME
    }

    fn boxed(&self) -> Box<dyn AnyModule> {
        Box::new(self.duplicate())
    }

    fn assign(&mut self, other: &dyn AnyModule) {
        self.copy_from(typed(other));
    }

    fn agrees_with(&self, sent: &dyn AnyModule) -> bool {
        self.agrees(typed(sent), EXACT)
    }

    fn same_as(&self, other: &dyn AnyModule) -> bool {
        self.same(typed(other))
    }

    fn adopt_from(&mut self, sent: &dyn AnyModule) {
        self.adopt(typed(sent), EXACT);
    }

    fn correct_by(
        &mut self,
        predicted: &dyn AnyModule,
        verified: &dyn AnyModule,
        step: Correction,
    ) {
        self.correct(typed(predicted), typed(verified), step, EXACT);
    }

    fn diff_with(&self, other: &dyn AnyModule, out: &mut Differ) {
        out.field(M::NAME, |out| self.diff(typed(other), EXACT, out));
    }

    fn check_limits(&self) -> Result<(), LimitError> {
        self.check(EXACT)
    }

    fn write(&self, base: Option<&dyn AnyModule>, out: &mut BitWriter) -> bool {
        match base {
            Some(base) => encode_flagged(self, Baselines::single(typed(base)), EXACT, out),
            None => encode_flagged(self, Baselines::single(&M::blank()), EXACT, out),
        }
    }

    fn read(
        &mut self,
        base: Option<&dyn AnyModule>,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        match base {
            Some(base) => decode_flagged(self, Baselines::single(typed(base)), EXACT, reader),
            None => decode_flagged(self, Baselines::single(&M::blank()), EXACT, reader),
        }
    }

    fn run(&mut self, id: ModuleId, runner: &mut Runner<'_>, statics: &mut dyn Search) {
        runner.module(self, statics, Some(id));
    }

    fn notify(&self, hook: PresenceHook, view: &mut View<'_>) {
        notify_module(self, hook, view);
    }

    fn update(
        &self,
        previous: Option<(&dyn AnyModule, f32)>,
        verified: Option<&dyn AnyModule>,
        view: &mut View<'_>,
    ) {
        if M::TREE_HOOKS.has(Hooks::UPDATE_VIEW) {
            let blended = previous.map(|(from, t)| typed::<M>(from).interpolate(self, t));
            update_module(blended.as_ref().unwrap_or(self), verified.map(typed), view);
        }
    }
}

pub(crate) struct Slot {
    pub id: ModuleId,
    /// Taken out while its hook runs.
    pub module: Option<Box<dyn AnyModule>>,
    /// A disposed slot stays until the tick ends, so that a paused pass finds its place again.
    pub disposed: bool,
}

impl Slot {
    pub fn new(id: ModuleId, module: Box<dyn AnyModule>) -> Self {
        Self {
            id,
            module: Some(module),
            disposed: false,
        }
    }
}

/// In the order added. One word, so that identities without any pay little.
#[derive(Default)]
#[allow(clippy::box_collection)]
pub(crate) struct ModuleList(Option<Box<Vec<Slot>>>);

impl ModuleList {
    #[inline]
    pub fn slots(&self) -> &[Slot] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn slots_mut(&mut self) -> &mut [Slot] {
        self.0.as_deref_mut().map_or(&mut [], Vec::as_mut_slice)
    }

    pub fn vec(&mut self) -> &mut Vec<Slot> {
        self.0.get_or_insert_default()
    }

    /// Whether neither list has ever held a module: the check that hot loops make.
    #[inline]
    pub fn both_unused(&self, other: &Self) -> bool {
        self.0.is_none() & other.0.is_none()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ModuleId, &dyn AnyModule)> {
        let live = self.slots().iter().filter(|slot| !slot.disposed);
        live.filter_map(|slot| Some((slot.id, slot.module.as_deref()?)))
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = (ModuleId, &mut dyn AnyModule)> {
        let live = self.slots_mut().iter_mut().filter(|slot| !slot.disposed);
        live.filter_map(|slot| Some((slot.id, slot.module.as_deref_mut()?)))
    }

    pub fn get(&self, id: ModuleId) -> Option<&dyn AnyModule> {
        self.iter().find(|(held, _)| *held == id).map(|it| it.1)
    }

    fn ids(&self) -> impl Iterator<Item = ModuleId> {
        self.iter().map(|(id, _)| id)
    }

    pub fn same_ids(&self, other: &Self) -> bool {
        self.ids().eq(other.ids())
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        if !self.both_unused(other) {
            self.follow(other, |own, other| own.assign(other));
        }
    }

    #[inline]
    pub fn adopt(&mut self, sent: &Self) {
        if !self.both_unused(sent) {
            self.follow(sent, |own, sent| own.adopt_from(sent));
        }
    }

    /// Takes on the other's modules and order. Those in both go through `merge`.
    #[inline(never)]
    fn follow(&mut self, other: &Self, mut merge: impl FnMut(&mut dyn AnyModule, &dyn AnyModule)) {
        let slots = self.vec();
        let mut count = 0;
        for (id, source) in other.iter() {
            match place(slots, count, id) {
                Some(own) => merge(own, source),
                None => slots.insert(count, Slot::new(id, source.boxed())),
            }
            count += 1;
        }
        slots.truncate(count);
    }

    #[inline]
    pub fn agrees(&self, sent: &Self) -> bool {
        self.both_unused(sent) || self.all_match(sent, |own, sent| own.agrees_with(sent))
    }

    #[inline]
    pub fn same(&self, other: &Self) -> bool {
        self.both_unused(other) || self.all_match(other, |own, other| own.same_as(other))
    }

    #[inline(never)]
    fn all_match(&self, other: &Self, test: fn(&dyn AnyModule, &dyn AnyModule) -> bool) -> bool {
        let mut pairs = self.iter().zip(other.iter());
        self.same_ids(other) && pairs.all(|(own, other)| test(own.1, other.1))
    }

    /// Blends the error of the modules that were predicted. Any other change is taken whole.
    pub fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction) {
        if !predicted.same_ids(verified) {
            self.copy_from(verified);
            return;
        }
        for (id, module) in self.iter_mut() {
            if let (Some(predicted), Some(verified)) = (predicted.get(id), verified.get(id)) {
                module.correct_by(predicted, verified, step);
            }
        }
    }

    pub fn diff(&self, other: &Self, out: &mut Differ) {
        if self.same_ids(other) {
            let pairs = self.iter().zip(other.iter());
            pairs.for_each(|(own, other)| own.1.diff_with(other.1, out));
            return;
        }
        let names = |list: &Self| {
            let name = |(id, module): (ModuleId, &dyn AnyModule)| {
                format!("{} from tick {}", module.name(), id.added_at().0)
            };
            format!("[{}]", list.iter().map(name).collect::<Vec<_>>().join(", "))
        };
        out.field("modules", |out| names(self).diff(&names(other), EXACT, out));
    }

    pub fn check(&self) -> Result<(), LimitError> {
        self.iter().try_for_each(|(_, it)| it.check_limits())
    }

    /// Writes a bit and, if anything differs, the list: a new one in full, else one bit for each
    /// unchanged module.
    #[inline(never)]
    pub fn encode(&self, base: &Self, out: &mut BitWriter) -> bool {
        let start = out.len();
        out.bit(true);
        let mut changed = !self.same_ids(base);
        out.bit(changed);
        if changed {
            out.varint(self.ids().count() as u64);
            let mut previous = 0;
            for id in self.ids() {
                let kept = base.ids().position(|old| old == id);
                out.varint(kept.map_or(0, |index| index as u64 + 1));
                if kept.is_none() {
                    out.signed(id.0.wrapping_sub(previous) as i64);
                }
                previous = id.0;
            }
        }
        for (id, module) in self.iter() {
            changed |= module.write(base.get(id), out);
        }
        if !changed {
            out.truncate(start);
            out.bit(false);
        }
        changed
    }

    #[inline(never)]
    pub fn decode(
        &mut self,
        base: &Self,
        rules: &Rules,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        if !reader.bit()? {
            self.copy_from(base);
            return Ok(());
        }
        if reader.bit()? {
            self.decode_ids(base, rules, reader)?;
        } else {
            self.copy_from(base);
        }
        self.iter_mut()
            .try_for_each(|(id, module)| module.read(base.get(id), reader))
    }

    fn decode_ids(
        &mut self,
        base: &Self,
        rules: &Rules,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let count = reader.varint()?;
        if count > MAX_MODULES as u64 {
            return Err(DecodeError::TooLarge);
        }
        let slots = self.vec();
        let mut previous = 0u64;
        for index in 0..count as usize {
            let id = match reader.varint()?.checked_sub(1) {
                Some(kept) => base.ids().nth(kept as usize).ok_or(DecodeError::Invalid)?,
                None => ModuleId(previous.wrapping_add(reader.signed()? as u64)),
            };
            let known = rules.modules.get(id.kind()).ok_or(DecodeError::Invalid)?;
            if slots[..index].iter().any(|slot| slot.id == id) {
                return Err(DecodeError::Invalid);
            }
            if place(slots, index, id).is_none() {
                slots.insert(index, Slot::new(id, (known.construct)()));
            }
            previous = id.0;
        }
        slots.truncate(count as usize);
        Ok(())
    }
}

/// Moves the module with this id, if it is at or after `index`, to `index`.
fn place(slots: &mut [Slot], index: usize, id: ModuleId) -> Option<&mut dyn AnyModule> {
    let offset = slots[index..].iter().position(|slot| slot.id == id)?;
    slots.swap(index, index + offset);
    slots[index].disposed = false;
    slots[index].module.as_deref_mut()
}

impl Search for ModuleList {
    fn find<'a>(&'a self, wanted: TypeId, found: &mut dyn FnMut(&'a dyn Any)) {
        self.iter().for_each(|(_, it)| it.find(wanted, found));
    }

    fn find_mut<'a>(&'a mut self, wanted: TypeId, found: &mut dyn FnMut(&'a mut dyn Any)) {
        self.iter_mut()
            .for_each(|(_, it)| it.find_mut(wanted, found));
    }
}
