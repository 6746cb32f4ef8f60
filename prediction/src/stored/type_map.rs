//! Which of a game's registered types each of a file's is.

use super::game_types::{GameTypes, Registry};
use crate::codec::LayoutId;
use crate::error::FileError;
use crate::ids::{IdentityId, Kind, ModuleId};

struct FileType {
    name: String,
    layout: LayoutId,
    /// Its number in the game.
    number: Option<usize>,
    is_dropped: bool,
}

pub(crate) struct TypeMap {
    types: [Vec<FileType>; 3],
    keeps_ids: bool,
}

impl TypeMap {
    pub(super) fn new(mut file: [Vec<(String, LayoutId)>; 3], game: &GameTypes) -> Self {
        // The players' records come first, under a name that depends on lag compensation.
        file[0][0].0.clone_from(&game.types[0][0].0);
        let types = [0, 1, 2].map(|it| match_types(&file[it], &game.types[it], game));
        let mut numbers = types[..2].iter().flat_map(|it| it.iter().enumerate());
        let keeps_ids = numbers.all(|(index, it)| it.number == Some(index));
        Self { types, keeps_ids }
    }

    /// Whether every id of the file means the same in the game.
    pub fn keeps_ids(&self) -> bool {
        self.keeps_ids
    }

    pub fn count(&self, registry: Registry) -> usize {
        self.types[registry as usize].len()
    }

    /// The game's number for a type of which the file holds a value. None if the game drops it.
    pub fn number(&self, registry: Registry, in_file: usize) -> Result<Option<usize>, FileError> {
        let found = self.types[registry as usize].get(in_file);
        let found = found.ok_or_else(|| FileError::damaged("it uses a type that it lacks"))?;
        if found.number.is_some() || found.is_dropped {
            return Ok(found.number);
        }
        let what = ["identity", "dynamic module", "event"][registry as usize];
        let problem = format!(
            "the game has no such {what}: register it, give its new name `Migration::was_named`, \
             or let it go with `Game::drop_type`"
        );
        Err(FileError::lost(&found.name, problem))
    }

    /// The game's number for a type, if it has one.
    pub fn find(&self, registry: Registry, in_file: usize) -> Option<usize> {
        self.types[registry as usize].get(in_file)?.number
    }

    /// Each type's layout in the file and in the game. None for one that would be lost.
    pub(super) fn layouts(&self, game: &GameTypes) -> Option<Vec<(LayoutId, LayoutId)>> {
        let all = self.types.iter().zip(&game.types);
        let all = all.flat_map(|(file, game)| file.iter().map(move |it| (it, game)));
        let kept = all.skip(1).filter(|(it, _)| !it.is_dropped);
        kept.map(|(it, game)| Some((it.layout, game[it.number?].1)))
            .collect()
    }

    /// An id of a type that is gone names nothing. Its old type is mixed in, so that it stays distinct.
    pub fn identity(&self, id: IdentityId) -> IdentityId {
        match self.find(Registry::Identities, id.kind().index()) {
            Some(kind) => id.with_kind(Kind(kind as u16)),
            None if self.keeps_ids || id.kind().index() == Kind::LIMIT => id,
            None => {
                IdentityId(id.0 ^ u64::from(id.kind().0) << 44).with_kind(Kind(Kind::LIMIT as u16))
            }
        }
    }

    pub fn module(&self, id: ModuleId) -> ModuleId {
        match self.find(Registry::Modules, id.kind()) {
            Some(kind) => id.with_kind(kind),
            None if self.keeps_ids || id.kind() == Kind::LIMIT => id,
            None => ModuleId(id.0 ^ (id.kind() as u64) << 54).with_kind(Kind::LIMIT),
        }
    }
}

fn match_types(
    file: &[(String, LayoutId)],
    own: &[(String, LayoutId)],
    game: &GameTypes,
) -> Vec<FileType> {
    let mut types: Vec<_> = (file.iter().cloned())
        .map(|(name, layout)| FileType {
            name,
            layout,
            number: None,
            is_dropped: false,
        })
        .collect();
    let mut claim = |name: &String, number| {
        let free = (types.iter_mut()).find(|it| it.name == *name && it.number.is_none());
        free.map(|it| it.number = Some(number)).is_some()
    };
    // Old names go first, since a new type may have taken one over.
    let mut unclaimed = Vec::new();
    for (number, (name, layout)) in own.iter().enumerate() {
        let old_names = game.migrations.get(layout).map(|it| &it.rules.old_names);
        let is_old = file.iter().all(|it| it.0 != *name);
        if !(is_old && old_names.into_iter().flatten().any(|it| claim(it, number))) {
            unclaimed.push((name, number));
        }
    }
    for (name, number) in unclaimed {
        claim(name, number);
    }
    for it in &mut types {
        it.is_dropped = it.number.is_none() && game.dropped.contains(&it.name);
    }
    types
}
