//! Holds one identity's dynamic modules in run order, and finds them by id.

use smallvec::SmallVec;

use crate::ids::ModuleId;

pub(crate) struct Slot<M> {
    pub id: ModuleId,
    /// Taken out while its hook runs.
    pub module: Option<M>,
    /// A disposed slot stays until the tick ends, so that a paused pass finds its place again.
    pub disposed: bool,
}

impl<M> Slot<M> {
    fn new(id: ModuleId, module: Option<M>) -> Self {
        Self {
            id,
            module,
            disposed: false,
        }
    }
}

/// `M` is a boxed module.
pub(super) struct ModuleSlots<M> {
    slots: Vec<Slot<M>>,
    /// The indexes of the slots, in order of id. Empty while the slots are in that order
    /// themselves, as they are unless one tick adds several types.
    by_id: Vec<u16>,
    /// For each kind, an index before which there is none of it.
    searched: Vec<u16>,
}

impl<M> Default for ModuleSlots<M> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            by_id: Vec::new(),
            searched: Vec::new(),
        }
    }
}

impl<M> ModuleSlots<M> {
    #[inline]
    pub fn all(&self) -> &[Slot<M>] {
        &self.slots
    }

    /// The ids must stay as they are.
    #[inline]
    pub fn all_mut(&mut self) -> &mut [Slot<M>] {
        &mut self.slots
    }

    pub fn push(&mut self, id: ModuleId, module: M) {
        let index = self.slots.len() as u16;
        if self.by_id.is_empty() && self.slots.last().is_some_and(|last| last.id >= id) {
            self.by_id.extend(0..index);
        }
        if !self.by_id.is_empty() {
            let place = self.by_id.partition_point(|it| self.at(*it).id <= id);
            self.by_id.insert(place, index);
        }
        self.slots.push(Slot::new(id, Some(module)));
    }

    fn at(&self, index: u16) -> &Slot<M> {
        &self.slots[usize::from(index)]
    }

    /// The index of a module, unless it is disposed.
    pub fn position(&self, id: ModuleId) -> Option<usize> {
        if self.by_id.is_empty() {
            let index = self.slots.binary_search_by_key(&id, |it| it.id).ok();
            return index.filter(|index| !self.slots[*index].disposed);
        }
        let start = self.by_id.partition_point(|it| self.at(*it).id < id);
        let rest = self.by_id[start..].iter().copied();
        let mut equal = rest.take_while(|it| self.at(*it).id == id);
        equal.find(|it| !self.at(*it).disposed).map(usize::from)
    }

    /// The same, trying `next` first, which it then moves past the module.
    pub fn position_near(&self, id: ModuleId, next: &mut usize) -> Option<usize> {
        let index = match self.slots.get(*next) {
            Some(slot) if slot.id == id && !slot.disposed => *next,
            _ => self.position(id)?,
        };
        *next = index + 1;
        Some(index)
    }

    /// The first module of a kind that is not disposed.
    pub fn first_of_kind(&mut self, kind: usize) -> Option<ModuleId> {
        self.searched.resize(self.searched.len().max(kind + 1), 0);
        while let Some(slot) = self.slots.get(usize::from(self.searched[kind])) {
            if slot.id.kind() == kind && !slot.disposed {
                return Some(slot.id);
            }
            self.searched[kind] += 1;
        }
        None
    }

    pub fn has_duplicates(&self) -> bool {
        let mut neighbours = self.by_id.windows(2);
        neighbours.any(|pair| self.at(pair[0]).id == self.at(pair[1]).id)
    }

    pub fn remove_disposed(&mut self, mut take: impl FnMut(ModuleId, M)) {
        for slot in self.slots.extract_if(.., |slot| slot.disposed) {
            if let Some(module) = slot.module {
                take(slot.id, module);
            }
        }
        self.reindex();
    }

    /// Makes the slots those of `ids`. Modules that stay are kept, and the caller fills in the rest.
    pub fn arrange(&mut self, ids: impl Iterator<Item = ModuleId>) {
        let (mut ids, mut kept) = (ids.peekable(), 0);
        while let Some(slot) = self.slots.get(kept)
            && !slot.disposed
            && ids.next_if_eq(&slot.id).is_some()
        {
            kept += 1;
        }
        if kept == self.slots.len() && ids.peek().is_none() {
            return;
        }
        let mut next = kept;
        let take = |id| {
            let index = self.position_near(id, &mut next).filter(|it| *it >= kept);
            Slot::new(id, index.and_then(|it| self.slots[it].module.take()))
        };
        let rest: SmallVec<[Slot<M>; 8]> = ids.map(take).collect();
        self.slots.truncate(kept);
        self.slots.extend(rest);
        self.reindex();
    }

    fn reindex(&mut self) {
        self.searched.clear();
        self.by_id.clear();
        if !self.slots.is_sorted_by(|a, b| a.id < b.id) {
            self.by_id.extend(0..self.slots.len() as u16);
            self.by_id.sort_by_key(|it| self.slots[usize::from(*it)].id);
        }
    }
}
