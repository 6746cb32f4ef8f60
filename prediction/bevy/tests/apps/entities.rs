//! An entity for each identity in the view.

use bevy_app::Update;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_bevy::prelude::*;

use crate::game::{Car, Controls, MODES, Score, game};
use crate::stage::{AppExt, Stage};

#[test]
fn each_identity_has_one_entity_with_its_id_type_and_owner() {
    for mode in MODES {
        let mut stage = Stage::hosted(|| game().replication(mode));
        let cars = [stage.server.own_car(), stage.client.own_car()];
        assert_ne!(cars[0], cars[1]);
        for app in [&mut stage.server, &mut stage.client] {
            assert_eq!(app.count::<PredictedEntity>(), 3);
            assert_eq!(app.log().appeared.len(), 3);
            for car in cars {
                let owner = app.peer().owner_of(car);
                assert_eq!(app.component::<OwnedBy>(car).map(|it| it.0), owner);
                let found = app.component::<PredictedEntity>(car).unwrap();
                assert!(found.id() == car && found.is::<Car>() && !found.is::<Score>());
            }
            let score = app.peer().ids::<Score>()[0];
            assert!(
                app.component::<PredictedEntity>(score)
                    .unwrap()
                    .is::<Score>()
            );
            assert!(app.component::<Transform>(score).is_none());
            assert!(app.component::<OwnedBy>(score).is_none());
        }
    }
}

#[test]
fn the_marks_of_ownership_follow_the_owner() {
    let mut stage = Stage::hosted(game);
    let (car, host) = (stage.client.own_car(), stage.server.peer().local_player());
    for owner in [host, None, stage.client.peer().local_player()] {
        stage.with_world(|world| world.set_owner(car, owner));
        stage.run(30);
        for app in [&mut stage.server, &mut stage.client] {
            let is_local = owner == app.peer().local_player();
            assert_eq!(app.component::<OwnedBy>(car).map(|it| it.0), owner);
            assert_eq!(app.component::<LocallyOwned>(car).is_some(), is_local);
        }
    }
}

#[test]
fn observers_are_told_why_an_identity_came_and_went_under_every_policy() {
    use PredictionPolicy::*;
    for policy in [
        FullPrediction,
        ServerRelay,
        SoftCorrection,
        PredictedIfOwned,
    ] {
        let mut stage = Stage::dedicated(game);
        let player = stage.client.peer().local_player().unwrap();
        let car = stage.with_world(|world| world.spawn(Car::at(Vec3::ONE)).policy(policy).id());
        stage.run(40);
        stage.with_world(|world| world.hide_from(car, player));
        stage.run(40);
        assert_eq!(stage.client.entity(car), None);
        stage.with_world(|world| world.show_to(car, player));
        stage.run(40);
        assert_eq!(stage.client.count::<PredictedEntity>(), 3);
        stage.with_world(|world| world.despawn(car));
        stage.run(40);
        assert_eq!(stage.client.count::<PredictedEntity>(), 2);
        let log = stage.client.log();
        assert_eq!(
            log.appeared[2..],
            [(car, Reason::Spawned), (car, Reason::Shown)]
        );
        assert_eq!(
            log.disappeared,
            [(car, Reason::Hidden), (car, Reason::Disposed)]
        );
    }
}

#[test]
fn entities_keep_to_the_view_while_many_come_and_go() {
    let mut stage = Stage::dedicated(game);
    let mut alive = Vec::new();
    for round in 0..200_usize {
        stage.with_world(|world| {
            let policy = [
                PredictionPolicy::ServerRelay,
                PredictionPolicy::FullPrediction,
            ];
            alive.extend(policy.map(|it| world.spawn(Car::at(Vec3::ONE)).policy(it).id()));
            world.despawn(alive.remove(round * 7 % alive.len()));
        });
        stage.run(1);
        let in_view: Vec<_> = stage
            .client
            .peer()
            .view::<Car>()
            .map(|it| it.id())
            .collect();
        assert_eq!(stage.client.count::<DrawnState<Car>>(), in_view.len());
        for id in in_view {
            assert_eq!(
                stage.client.component::<PredictedEntity>(id).unwrap().id(),
                id
            );
        }
    }
    let mut appeared: Vec<_> = stage.client.log().appeared.iter().map(|it| it.0).collect();
    appeared.sort();
    assert!(appeared.len() > 300 && appeared.windows(2).all(|it| it[0] != it[1]));
}

#[test]
fn observers_find_a_whole_entity_and_may_add_to_it() {
    #[derive(Component)]
    struct Mesh(f32);
    #[derive(Resource)]
    struct Wreck(f32);

    let mut stage = Stage::dedicated(game);
    type Cars<'w, 's> = Query<'w, 's, (&'static Transform, &'static DrawnState<Car>)>;
    let client = &mut stage.client;
    client.add_observer(
        |it: On<IdentityAppeared>, cars: Cars, mut commands: Commands| {
            assert!(it.is::<Car>());
            let mesh = Mesh(cars.get(it.entity).unwrap().0.translation.x);
            commands
                .entity(it.entity)
                .insert(mesh)
                .with_child(Mesh(0.0));
        },
    );
    client.add_observer(
        |it: On<IdentityDisappeared>, cars: Cars, mut commands: Commands| {
            commands.insert_resource(Wreck(cars.get(it.entity).unwrap().0.translation.x));
            commands.entity(it.entity).insert(Mesh(1.0));
        },
    );
    let car = stage.with_world(|world| world.spawn(Car::at(Vec3::X * 5.0)).id());
    stage.run(30);
    assert_eq!(stage.client.component::<Mesh>(car).unwrap().0, 5.0);
    stage.with_world(|world| world.despawn(car));
    stage.run(30);
    assert_eq!(stage.client.world().resource::<Wreck>().0, 5.0);
    assert_eq!(stage.client.count::<Mesh>(), 0);
}

#[test]
fn an_entity_that_the_game_despawns_stays_gone() {
    let mut stage = Stage::dedicated(game);
    let car = stage.client.own_car();
    let entity = stage.client.entity(car).unwrap();
    stage.client.world_mut().despawn(entity);
    stage.with_world(|world| world.set_owner(car, None));
    stage.run(30);
    assert_eq!(stage.client.entity(car), None);
    stage.with_world(|world| world.despawn(car));
    stage.run(30);
    assert_eq!(stage.client.count::<PredictedEntity>(), 1);
    assert!(stage.client.log().disappeared.is_empty());
}

#[test]
fn change_detection_fires_only_on_a_change() {
    #[derive(Resource, Default, Debug, PartialEq)]
    struct Changes([usize; 3]);

    fn count(
        transforms: Query<(), Changed<Transform>>,
        cars: Query<(), Changed<DrawnState<Car>>>,
        scores: Query<(), Changed<DrawnState<Score>>>,
        mut changes: ResMut<Changes>,
    ) {
        changes.0[0] += transforms.count();
        changes.0[1] += cars.count();
        changes.0[2] += scores.count();
    }

    let mut stage = Stage::dedicated(game);
    stage.client.init_resource::<Changes>();
    stage
        .client
        .add_systems(Update, count.in_set(PredictionSystems::Draw));
    let changes = |stage: &mut Stage| {
        stage.run(50);
        std::mem::take(&mut stage.client.world_mut().resource_mut::<Changes>().0)
    };
    assert_eq!(changes(&mut stage), [1, 1, 1]);
    assert_eq!(changes(&mut stage), [0, 0, 0]);

    let score = stage.server.peer().ids::<Score>()[0];
    stage.with_world(|world| world.get_mut::<Score>(score).unwrap().points = 7);
    assert_eq!(changes(&mut stage), [0, 0, 1]);
    assert_eq!(
        stage
            .client
            .component::<DrawnState<Score>>(score)
            .unwrap()
            .points,
        7
    );

    stage.client.peer().set_input(Controls {
        speed: 1.0,
        honk: false,
    });
    changes(&mut stage);
    assert_eq!(changes(&mut stage), [50, 50, 0]);
}
