//! Brings a file's values into the game's layouts, where those differ.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::catalog::Catalog;
use super::field_plan::Planner;
use super::file_layouts::{FileLayouts, Fuel};
use super::game_types::GameTypes;
use super::rewrite::{MAX_PLANS, Plans, Rewriter, within};
use super::type_map::TypeMap;
use crate::codec::{
    LayoutId, Layouts, LoadError, MAX_LOADED_BYTES, MAX_STORED_DEPTH, StoreReader, Stored,
};
use crate::error::FileError;

impl From<LoadError> for FileError {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::Invalid => Self::damaged("its values do not fit their layouts"),
            LoadError::EqualKeys => Self::lost(
                "",
                "a map or a set in it would have two equal keys: `convert` that field",
            ),
            LoadError::TooLarge => Self::too_large(format!(
                "its values take over {} MB, or nest over {MAX_STORED_DEPTH} boxes and collections",
                MAX_LOADED_BYTES >> 20
            )),
        }
    }
}

/// One file, as one game reads it.
pub(crate) struct Transcoder {
    pub file: Arc<FileLayouts>,
    pub types: TypeMap,
    game: Layouts,
    game_types: Arc<GameTypes>,
    /// Whether the bytes of a file's layout can be loaded as they are.
    is_direct: BTreeMap<(LayoutId, LayoutId), bool>,
    plans: Plans,
    rewritten: Vec<u8>,
}

impl Transcoder {
    pub fn new(catalog: Catalog, game_types: &Arc<GameTypes>) -> Result<Self, FileError> {
        if catalog.game != game_types.game {
            let (file, game) = (catalog.game, game_types.game.clone());
            return Err(FileError::OtherGame { file, game });
        }
        Ok(Self {
            file: Arc::new(FileLayouts::new(catalog.layouts)),
            types: TypeMap::new(catalog.types, game_types),
            game: game_types.with_old_layouts.clone(),
            game_types: Arc::clone(game_types),
            is_direct: BTreeMap::new(),
            plans: Plans::new(),
            rewritten: Vec::new(),
        })
    }

    fn planner(&self) -> Planner<'_> {
        Planner {
            file: &self.file,
            game: &self.game,
            types: &self.game_types,
        }
    }

    /// Whether no value of the file's registered types can be lost.
    pub fn takes_all(&self) -> bool {
        let layouts = self.types.layouts(&self.game_types);
        layouts.is_some_and(|it| self.planner().takes_all(it))
    }

    pub(super) fn layout_of<T: Stored>(&mut self) -> LayoutId {
        self.game.of::<T>()
    }

    /// Reads a value after the number of its layout, and hands it to `load` in the layout `new`.
    pub(super) fn read(
        &mut self,
        new: LayoutId,
        (r, fuel): (&mut StoreReader<'_>, &mut Fuel),
        load: &mut dyn FnMut(&mut StoreReader<'_>) -> Result<(), LoadError>,
    ) -> Result<(), FileError> {
        let old = self.file.read_id(r)?;
        let result = match self.is_direct(old, new) {
            true => load(r).map_err(FileError::from),
            false => self.rewrite(old, new, r, fuel).and_then(|()| {
                let mut rewritten = StoreReader::new(&self.rewritten);
                rewritten.memory_left = r.memory_left;
                load(&mut rewritten)?;
                r.memory_left = rewritten.memory_left;
                Ok(())
            }),
        };
        result.map_err(|error| within(error, self.game.get(new).name()))
    }

    fn is_direct(&mut self, old: LayoutId, new: LayoutId) -> bool {
        if let Some(known) = self.is_direct.get(&(old, new)) {
            return *known;
        }
        let is_direct = self.types.keeps_ids() && self.planner().is_same(old, new);
        if self.is_direct.len() < MAX_PLANS {
            self.is_direct.insert((old, new), is_direct);
        }
        is_direct
    }

    fn rewrite(
        &mut self,
        old: LayoutId,
        new: LayoutId,
        r: &mut StoreReader<'_>,
        fuel: &mut Fuel,
    ) -> Result<(), FileError> {
        self.rewritten.clear();
        let mut rewriter = Rewriter {
            layouts: Planner {
                file: &self.file,
                game: &self.game,
                types: &self.game_types,
            },
            types: &self.types,
            plans: &mut self.plans,
            r,
            fuel,
            out: &mut self.rewritten,
        };
        rewriter.value_or_blank(old, new)
    }
}
