//! The dynamic modules of one identity.

use std::any::{Any, TypeId};

use smallvec::SmallVec;

use super::derived::derive_module;
use super::hooks::{DynamicModule, Hooks};
use super::module_slots::{ModuleSlots, Slot};
use super::pass::Runner;
use super::rules::Rules;
use super::tree::{ModuleField, Search};
use super::view_context::View;
use super::view_hooks::{PresenceHook, notify_module, update_module};
use crate::codec::{
    Baselines, BitReader, BitWriter, Correction, Data, DecodeError, Differ, LimitError, Options,
    decode_flagged, encode_flagged,
};
use crate::error::FileError;
use crate::ids::ModuleId;
use crate::stored::{ValueReader, ValueWriter};

/// How many dynamic modules one identity may have.
pub(crate) const MAX_MODULES: usize = 1024;

const EXACT: &Options = &Options::NONE;

/// A dynamic module of any type. Every `other` is of the same type, since their ids say so.
pub(crate) trait AnyModule: Any + Search + Send + Sync {
    fn name(&self) -> &'static str;
    fn boxed(&self) -> Box<dyn AnyModule>;
    fn assign(&mut self, other: &dyn AnyModule);
    fn derive_fields(&mut self);
    fn redact_fields(&mut self, is_owner: bool) -> bool;
    /// What is shown `t` of the way to `next`.
    fn blended(&self, next: &dyn AnyModule, t: f32) -> Box<dyn AnyModule>;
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
    fn store_state(&self, out: &mut ValueWriter);
    fn load_state(&mut self, from: &mut ValueReader<'_>) -> Result<(), FileError>;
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

fn blend<M: DynamicModule>(from: &M, to: &M, t: f32) -> M {
    let mut blended = from.interpolate(to, t);
    derive_module(&mut blended);
    blended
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

    fn derive_fields(&mut self) {
        derive_module(self);
    }

    fn redact_fields(&mut self, is_owner: bool) -> bool {
        self.redact(is_owner)
    }

    fn blended(&self, next: &dyn AnyModule, t: f32) -> Box<dyn AnyModule> {
        Box::new(blend(self, typed(next), t))
    }

    fn agrees_with(&self, sent: &dyn AnyModule) -> bool {
        self.agrees(typed(sent), EXACT)
    }

    fn same_as(&self, other: &dyn AnyModule) -> bool {
        self.same(typed(other))
    }

    fn adopt_from(&mut self, sent: &dyn AnyModule) {
        self.adopt(typed(sent), EXACT);
        derive_module(self);
    }

    fn correct_by(
        &mut self,
        predicted: &dyn AnyModule,
        verified: &dyn AnyModule,
        step: Correction,
    ) {
        self.correct(typed(predicted), typed(verified), step, EXACT);
        derive_module(self);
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
        }?;
        derive_module(self);
        Ok(())
    }

    fn store_state(&self, out: &mut ValueWriter) {
        out.write(self);
    }

    fn load_state(&mut self, from: &mut ValueReader<'_>) -> Result<(), FileError> {
        from.read_into(self).map(|()| derive_module(self))
    }

    fn run(&mut self, id: ModuleId, runner: &mut Runner<'_>, statics: &mut dyn Search) {
        derive_module(self);
        runner.module(self, statics, Some(id));
        derive_module(self);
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
            let blended = previous.map(|(from, t)| blend(typed(from), self, t));
            update_module(blended.as_ref().unwrap_or(self), verified.map(typed), view);
        }
    }
}

/// In the order added. One word, so that identities without any pay little.
#[derive(Default)]
pub(crate) struct ModuleList(Option<Box<ModuleSlots<Box<dyn AnyModule>>>>);

impl ModuleList {
    #[inline]
    pub fn slots(&self) -> &[Slot<Box<dyn AnyModule>>] {
        self.0.as_deref().map_or(&[], ModuleSlots::all)
    }

    #[inline]
    pub fn slots_mut(&mut self) -> &mut [Slot<Box<dyn AnyModule>>] {
        self.0.as_deref_mut().map_or(&mut [], ModuleSlots::all_mut)
    }

    pub fn push(&mut self, id: ModuleId, module: Box<dyn AnyModule>) {
        self.0.get_or_insert_default().push(id, module);
    }

    /// The index of a module's slot, unless it is disposed.
    pub fn position(&self, id: ModuleId) -> Option<usize> {
        self.0.as_ref()?.position(id)
    }

    pub fn first_of_kind(&mut self, kind: usize) -> Option<ModuleId> {
        self.0.as_mut()?.first_of_kind(kind)
    }

    pub fn remove_disposed(&mut self, take: impl FnMut(ModuleId, Box<dyn AnyModule>)) {
        if let Some(slots) = &mut self.0 {
            slots.remove_disposed(take);
        }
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

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (ModuleId, &mut dyn AnyModule)> {
        let live = self.slots_mut().iter_mut().filter(|slot| !slot.disposed);
        live.filter_map(|slot| Some((slot.id, slot.module.as_deref_mut()?)))
    }

    pub fn get(&self, id: ModuleId) -> Option<&dyn AnyModule> {
        self.slots()[self.position(id)?].module.as_deref()
    }

    pub fn derive(&mut self) {
        self.iter_mut().for_each(|(_, it)| it.derive_fields());
    }

    /// The `listed` modules, each blended between two lists as far as those have it.
    pub fn blended<'a>(
        listed: impl Iterator<Item = (ModuleId, &'a dyn AnyModule)>,
        ends: [&Self; 2],
        t: f32,
    ) -> Self {
        let (mut list, [mut from, mut to]) = (Self::default(), ends.map(Self::finder));
        for (id, listed) in listed {
            let to = to(id).map_or(listed, |it| it.1);
            list.push(
                id,
                from(id).map_or_else(|| to.boxed(), |it| it.1.blended(to, t)),
            );
        }
        list
    }

    /// Finds modules that are asked for mostly in this list's order, each with its index.
    fn finder<'a>(&'a self) -> impl FnMut(ModuleId) -> Option<(usize, &'a dyn AnyModule)> {
        let mut next = 0;
        move |id| {
            let index = self.0.as_ref()?.position_near(id, &mut next)?;
            Some((index, self.slots()[index].module.as_deref()?))
        }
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
        let slots = self.0.get_or_insert_default();
        slots.arrange(other.ids());
        for (slot, (_, source)) in slots.all_mut().iter_mut().zip(other.iter()) {
            match &mut slot.module {
                Some(own) => merge(own.as_mut(), source),
                None => slot.module = Some(source.boxed()),
            }
        }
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
        let (mut predicted, mut verified) = (predicted.finder(), verified.finder());
        for (id, module) in self.iter_mut() {
            if let (Some((_, predicted)), Some((_, verified))) = (predicted(id), verified(id)) {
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
            let (mut previous, mut in_base) = (0, base.finder());
            for id in self.ids() {
                let kept = in_base(id).map(|it| it.0);
                out.varint(kept.map_or(0, |index| index as u64 + 1));
                if kept.is_none() {
                    out.signed(id.0.wrapping_sub(previous) as i64);
                }
                previous = id.0;
            }
        }
        let mut in_base = base.finder();
        for (id, module) in self.iter() {
            changed |= module.write(in_base(id).map(|it| it.1), out);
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
        let mut in_base = base.finder();
        self.iter_mut()
            .try_for_each(|(id, module)| module.read(in_base(id).map(|it| it.1), reader))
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
        let mut ids = SmallVec::<[ModuleId; 16]>::with_capacity(count as usize);
        let mut previous = 0u64;
        for _ in 0..count {
            let id = match reader.varint()?.checked_sub(1) {
                Some(kept) => {
                    base.slots()
                        .get(kept as usize)
                        .ok_or(DecodeError::Invalid)?
                        .id
                }
                None => ModuleId(previous.wrapping_add(reader.signed()? as u64)),
            };
            rules.modules.get(id.kind()).ok_or(DecodeError::Invalid)?;
            ids.push(id);
            previous = id.0;
        }
        self.set_ids(&ids, rules)
    }

    /// Keeps the modules that stay, and constructs the others. Their types must be registered.
    pub(super) fn set_ids(&mut self, ids: &[ModuleId], rules: &Rules) -> Result<(), DecodeError> {
        let slots = self.0.get_or_insert_default();
        slots.arrange(ids.iter().copied());
        for Slot { id, module, .. } in slots.all_mut() {
            module.get_or_insert_with(rules.modules[id.kind()].construct);
        }
        if slots.has_duplicates() {
            slots.arrange(std::iter::empty());
            return Err(DecodeError::Invalid);
        }
        Ok(())
    }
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
