//! A save opens in a later version of its game.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use prediction::math::{Quat, Vec2, Vec3};
use prediction::prelude::*;
use prediction::{Error, FileError, Migration};
use prediction_tests::support::files::{file_error, nowhere, restore, run};
use prediction_tests::support::net::assert_names;

use crate::saved_game::{self as quest, Fired, Hero, Shield, Shot, controls, empty};

/// Declares one version of an identity, and of any data that it holds.
macro_rules! version {
    ($module:ident: $name:ident { $($fields:tt)* } $($data:item)*) => {
        mod $module {
            use super::*;

            #[predicted]
            #[derive(Debug, PartialEq)]
            pub struct $name { $($fields)* }

            #[identity]
            impl PredictedIdentity for $name {}

            $(#[derive(Predicted, Debug, PartialEq)] $data)*
        }
    };
}

fn save_of<T: PredictedIdentity>(state: T) -> Vec<u8> {
    let game = empty().identity::<T>().on_start(|it| _ = it.spawn(state));
    let server = PredictionManager::server(game, nowhere()).unwrap();
    server.save().unwrap()
}

#[track_caller]
fn assert_opens_as<T: PredictedIdentity + Debug + PartialEq>(game: Game, save: &[u8], expected: T) {
    let server = restore(game.identity::<T>(), save).unwrap();
    assert_eq!(server.current(server.ids::<T>()[0]), Ok(&expected));
}

#[track_caller]
fn assert_loses<T: PredictedIdentity>(game: Game, save: &[u8], lost: &str) {
    match file_error(restore(game.identity::<T>(), save)) {
        FileError::DataLost { what, .. } => assert_eq!(what, lost),
        other => panic!("{other}"),
    }
}

version!(v1: Chest { pub gold: u16, pub place: Vec2, pub items: Vec<Item>, pub lid: Option<Item> }
    pub enum Item { Coin, Key { door: u8 }, Map(String) }
);

fn first_chest() -> Vec<u8> {
    use v1::Item::*;
    save_of(v1::Chest {
        gold: 300,
        place: Vec2::new(1.234, 5.0),
        items: vec![Key { door: 3 }, Map("x".into()), Coin],
        lid: Some(Map("y".into())),
    })
}

version!(reordered: Chest {
        pub lid: Option<Loot>,
        pub turn: Quat,
        pub items: [Loot; 4],
        #[predicted(precision = 0.5)]
        pub place: Vec3,
        pub gold: Option<i64>,
    }
    pub enum Loot { Gem, Map(String), Key { bent: bool, door: u32 }, Coin }
);

#[test]
fn reordered_added_and_widened_fields_need_no_migration() {
    use reordered::Loot::*;
    let (door, bent) = (3, false);
    let expected = reordered::Chest {
        lid: Some(Map("y".into())),
        turn: Quat::IDENTITY,
        items: [Key { bent, door }, Map("x".into()), Coin, Gem],
        place: Vec3::new(1.234, 5.0, 0.0),
        gold: Some(300),
    };
    assert_opens_as(empty(), &first_chest(), expected);
}

version!(v2: Crate { pub coins: u16, pub place: f32, pub items: Vec<Item>, pub lid: Option<Item>, pub lives: u8 }
    pub enum Item { Penny, Key { lock: u8 } }
);

fn second_game() -> Game {
    let chest = Migration::<v2::Crate>::new()
        .was_named("Chest")
        .rename("gold", "coins")
        .convert("place", "place", |old: Vec2| old.y)
        .add("lives", 3_u8);
    let item = Migration::<v2::Item>::new()
        .rename("Coin", "Penny")
        .rename("Key.door", "Key.lock")
        .drop("Map");
    empty().migrate(chest).migrate(item)
}

#[test]
fn a_migration_renames_converts_adds_and_drops_and_leaves_newer_saves_alone() {
    let chest = |lives| v2::Crate {
        coins: 300,
        place: 5.0,
        items: vec![v2::Item::Key { lock: 3 }, v2::Item::Penny],
        lid: None,
        lives,
    };
    assert_opens_as(second_game(), &first_chest(), chest(3));
    assert_opens_as(second_game(), &save_of(chest(1)), chest(1));
    // Another type first, so that every value is rewritten.
    let renumbered = second_game().identity::<Shot>();
    assert_opens_as(renumbered, &save_of(chest(1)), chest(1));
}

version!(no_gold: Chest { pub place: Vec2, pub items: Vec<v1::Item>, pub lid: Option<v1::Item> });
version!(narrow: Chest { pub gold: u8, pub place: Vec2, pub items: Vec<v1::Item>, pub lid: Option<v1::Item> });
version!(short: Chest { pub gold: u16, pub place: Vec2, pub items: [v1::Item; 2], pub lid: Option<v1::Item> });
version!(textual: Chest { pub gold: String, pub place: Vec2, pub items: Vec<v1::Item>, pub lid: Option<v1::Item> });
version!(no_map: Chest { pub gold: u16, pub place: Vec2, pub items: Vec<Item>, pub lid: Option<Item> }
    pub enum Item { Coin, Key { door: u8 } }
);
version!(no_door: Chest { pub gold: u16, pub place: Vec2, pub items: Vec<Item>, pub lid: Option<Item> }
    pub enum Item { Coin, Key, Map(String) }
);

#[test]
fn data_that_would_be_lost_is_named() {
    let save = first_chest();
    assert_loses::<no_gold::Chest>(empty(), &save, "Chest.gold");
    assert_loses::<narrow::Chest>(empty(), &save, "Chest.gold");
    assert_loses::<textual::Chest>(empty(), &save, "Chest.gold");
    assert_loses::<short::Chest>(empty(), &save, "Chest.items");
    assert_loses::<no_map::Chest>(empty(), &save, "Chest.items.Map");
    assert_loses::<no_door::Chest>(empty(), &save, "Chest.items.Key.door");
    assert_loses::<Shot>(empty(), &save, "Chest");
    let error = restore(empty().identity::<no_gold::Chest>(), &save).unwrap_err();
    assert_names(error, &["`Chest.gold` would be lost", "Migration"]);
    let dropping = empty().migrate(Migration::<no_gold::Chest>::new().drop("gold"));
    restore(dropping.identity::<no_gold::Chest>(), &save).unwrap();
}

#[test]
fn what_no_value_uses_is_no_loss() {
    let (gold, place) = (200, Vec2::ONE);
    let save = save_of(v1::Chest {
        gold,
        place,
        items: vec![v1::Item::Coin],
        lid: None,
    });
    restore(empty().identity::<narrow::Chest>(), &save).unwrap();
    restore(empty().identity::<no_map::Chest>(), &save).unwrap();
    let unused = PredictionManager::server(quest::game(), nowhere()).unwrap();
    restore(empty(), &unused.save().unwrap()).unwrap();
}

version!(list: Bag { pub numbers: Vec<i32> });
version!(set: Bag { pub numbers: BTreeSet<i32> });
version!(unsigned: Bag { pub numbers: Vec<u64> });

#[test]
fn a_change_of_type_that_would_change_a_value_is_a_loss() {
    let save = |numbers: &[i32]| {
        let numbers = numbers.to_vec();
        save_of(list::Bag { numbers })
    };
    let numbers = BTreeSet::from([1, 2]);
    assert_opens_as(empty(), &save(&[2, 1]), set::Bag { numbers });
    assert_loses::<set::Bag>(empty(), &save(&[1, 1]), "Bag");
    assert_opens_as(empty(), &save(&[4]), unsigned::Bag { numbers: vec![4] });
    assert_loses::<unsigned::Bag>(empty(), &save(&[-4]), "Bag.numbers");
}

version!(metres: Rope { pub length: f32 });
version!(both: Rope { pub centimetres: u32, pub length: bool });

#[test]
fn a_name_can_be_used_again() {
    let rope = || Migration::<both::Rope>::new();
    let game =
        || empty().migrate(rope().convert("length", "centimetres", |it: f32| (it * 100.0) as u32));
    let new = |centimetres, length| both::Rope {
        centimetres,
        length,
    };
    assert_opens_as(
        game(),
        &save_of(metres::Rope { length: 1.5 }),
        new(150, false),
    );
    assert_opens_as(
        game().identity::<Shot>(),
        &save_of(new(7, true)),
        new(7, true),
    );
}

#[test]
fn a_migration_that_can_not_work_is_refused() {
    let chest = Migration::<v1::Chest>::new;
    let refused = [
        (chest().rename("a", "glod"), "glod"),
        (chest().add("glod", 1_u16), "glod"),
        (chest().add("gold", 1), "i32"),
        (chest().drop("gold"), "still has"),
        (chest().convert("old", "gold", |it: u8| it), "u8"),
        (
            chest().convert("gold", "gold", |it: u16| it),
            "rename the field",
        ),
    ];
    let start = |game| PredictionManager::server(game, nowhere()).unwrap_err();
    for (migration, word) in refused {
        let error = start(empty().identity::<v1::Chest>().migrate(migration));
        assert!(matches!(error, Error::Setting { .. }));
        assert_names(error, &["migrate", "Chest", word]);
    }
    assert_names(start(empty().migrate(chest())), &["Chest", "registered"]);
    assert_names(start(quest::game().drop_type("Hero")), &["Hero"]);
}

version!(index: Index { pub by_id: BTreeMap<IdentityId, u8>, pub nothing: Option<IdentityId> });

#[predicted]
struct Spare;

#[module(dynamic)]
impl PredictedModule for Spare {}

/// A host whose hero has a shot and a shield, and an index of the hero and the shot.
fn busy_save() -> Vec<u8> {
    let game = quest::game().identity::<index::Index>();
    let mut host = PredictionManager::host(game, nowhere()).unwrap();
    host.set_input(controls(0));
    run(&mut host, 3);
    let by_id = BTreeMap::from([(host.ids::<Hero>()[0], 1), (host.ids::<Shot>()[0], 2)]);
    let nothing = None;
    host.with_world(|world| _ = world.spawn(index::Index { by_id, nothing }))
        .unwrap();
    host.save().unwrap()
}

#[test]
fn reordered_types_renumber_every_id() {
    let game = empty()
        .identity::<index::Index>()
        .identity::<Shot>()
        .identity::<Hero>();
    let game = game.dynamic_module::<Spare>().dynamic_module::<Shield>();
    let game = game.event::<u8>().event::<Fired>();
    let mut host = PredictionManager::restore_host(game, nowhere(), &busy_save()).unwrap();
    let (hero, shot) = (host.ids::<Hero>()[0], host.ids::<Shot>()[0]);
    let state = host.current::<Hero>(hero).unwrap();
    assert_eq!(
        (state.last_shot, host.parent_of(shot)),
        (Some(shot), Some(hero))
    );
    let shields: Vec<_> = (host.view_resource::<quest::Notes>().0.iter())
        .filter(|it| it.starts_with("shield appeared"))
        .collect();
    assert_eq!(shields.len(), 1);
    let shield = state.shield.unwrap();
    let index = host.current::<index::Index>(host.ids::<index::Index>()[0]);
    assert_eq!(index.unwrap().by_id, BTreeMap::from([(hero, 1), (shot, 2)]));
    assert_ne!(Some(shield), {
        let same = restore(quest::game().identity::<index::Index>(), &busy_save()).unwrap();
        same.view::<Hero>().next().unwrap().shield
    });
    // The held input goes on, and the shot and the shield run out.
    let x = state.transform.position().x;
    run(&mut host, 60);
    assert!(host.current::<Hero>(hero).unwrap().transform.position().x > x + 0.9);
    assert!(host.ids::<Shot>().is_empty() && host.module_of::<Shield>(hero).is_err());
}

#[test]
fn a_dropped_type_leaves_its_children_and_ids_that_name_nothing() {
    let (save, game) = (busy_save(), || {
        empty().identity::<Shot>().identity::<index::Index>()
    });
    assert_loses::<Shot>(game(), &save, "Hero");
    let mut server = restore(game().drop_type("Hero"), &save).unwrap();
    let shot = server.ids::<Shot>()[0];
    assert_eq!(server.parent_of(shot), None);
    let index = server.current::<index::Index>(server.ids::<index::Index>()[0]);
    let ids: Vec<_> = index.unwrap().by_id.keys().copied().collect();
    assert_eq!(ids[0], shot);
    let gone = server.with_world(|world| {
        world.despawn(ids[1]);
        world.set_parent(shot, ids[1]);
        world.get::<Shot>(ids[1]).is_err()
    });
    assert!(gone.unwrap());
    run(&mut server, 5);

    let with_hero = || game().identity::<Hero>().event::<Fired>();
    assert_loses::<Shot>(with_hero(), &save, "Shield");
    let server = restore(with_hero().drop_type("Shield"), &save).unwrap();
    assert!(server.module_of::<Shield>(server.ids::<Hero>()[0]).is_err());
}

#[test]
fn types_of_one_name_are_told_apart_by_their_modules() {
    let game = empty().identity::<list::Bag>().identity::<unsigned::Bag>();
    let game = game.on_start(|world| _ = world.spawn(list::Bag { numbers: vec![-1] }));
    let save = PredictionManager::server(game, nowhere()).unwrap().save();
    let reordered = empty().identity::<unsigned::Bag>();
    assert_opens_as(reordered, &save.unwrap(), list::Bag { numbers: vec![-1] });
}

version!(byte: Rope { pub length: u8 });
version!(long: Rope { pub length: u32 });

#[test]
fn a_field_that_could_be_from_before_or_after_its_conversion_is_an_error() {
    let rope = || {
        Migration::<long::Rope>::new().convert("length", "length", |it: u16| u32::from(it) * 100)
    };
    let save = save_of(byte::Rope { length: 3 });
    assert_loses::<long::Rope>(empty().migrate(rope()), &save, "Rope.length");
    let complete = rope().convert("length", "length", |it: u8| u32::from(it) * 100);
    assert_opens_as(empty().migrate(complete), &save, long::Rope { length: 300 });

    // Only the old type is near it.
    let to_float =
        Migration::<metres::Rope>::new().convert("length", "length", |it: u16| f32::from(it) / 2.0);
    assert_opens_as(
        empty().migrate(to_float),
        &save,
        metres::Rope { length: 1.5 },
    );
}

version!(old_slots: Belt { pub slot: (v1::Item, u32), pub by_number: BTreeMap<u8, v1::Item> });
version!(new_slots: Belt { pub slot: (no_map::Item, u32), pub by_number: BTreeMap<u8, no_map::Item> });

#[test]
fn a_dropped_variant_takes_its_entry_along_and_nothing_else() {
    let map = || v1::Item::Map("x".into());
    let save = save_of(old_slots::Belt {
        slot: (map(), 500),
        by_number: [(1, map()), (2, v1::Item::Coin)].into(),
    });
    let expected = new_slots::Belt {
        slot: (no_map::Item::Coin, 500),
        by_number: [(2, no_map::Item::Coin)].into(),
    };
    assert_opens_as(
        empty().migrate(Migration::<no_map::Item>::new().drop("Map")),
        &save,
        expected,
    );
}

#[test]
fn ids_of_two_dropped_types_stay_distinct() {
    let game = quest::game().identity::<index::Index>().on_start(|world| {
        let by_id = [
            (world.spawn(Hero::default()).id(), 1),
            (world.spawn(Shot::default()).id(), 2),
        ]
        .into();
        world.spawn(index::Index {
            by_id,
            nothing: None,
        });
    });
    let save = PredictionManager::server(game, nowhere()).unwrap().save();
    let later = empty()
        .identity::<index::Index>()
        .drop_type("Hero")
        .drop_type("Shot");
    let server = restore(later, &save.unwrap()).unwrap();
    assert_eq!(server.view::<index::Index>().next().unwrap().by_id.len(), 2);
}
