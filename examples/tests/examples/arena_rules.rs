//! The rules of the arena, played by two clients 100 ms from their server.

use prediction::math::{Vec2, Vec3, vec2};
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, SyncTest, TestNet};
use prediction::{Pose, Replication};
use prediction_examples::arena::game::{
    Ball, Burn, Controls, Crate, Explosion, Grenade, Knockout, Rewound, game,
};
use prediction_physics::PredictedRigidbody;

const MODES: [Replication; 2] = [Replication::State, Replication::Deterministic];

struct Duel {
    net: TestNet,
    attacker: ClientId,
    defender: ClientId,
    own: IdentityId,
    target: IdentityId,
}

impl Duel {
    /// The balls stand `gap` metres apart, clear of the crates.
    fn new(replication: Replication, gap: f32) -> Self {
        let mut net = TestNet::new(move || game(0, replication), Link::default()).unwrap();
        let [attacker, defender] = [(); 2].map(|()| net.connect().unwrap());
        net.run_ticks(30).unwrap();
        let [own, target] = [attacker, defender].map(|client| {
            let mut balls = net.client(client).view::<Ball>();
            balls.find(|ball| ball.is_owner()).unwrap().id()
        });
        let mut duel = Self {
            net,
            attacker,
            defender,
            own,
            target,
        };
        duel.put(own, vec2(-8.0, 9.0));
        duel.put(target, vec2(gap - 8.0, 9.0));
        duel.run(60);
        duel
    }

    fn put(&mut self, ball: IdentityId, at: Vec2) {
        let put = |world: &mut ServerWorld| {
            let body = world.module_of_mut::<PredictedRigidbody>(ball).unwrap();
            body.set_position(Vec3::new(at.x, Ball::RADIUS, at.y));
        };
        self.net.server_mut().with_world(put).unwrap();
    }

    fn run(&mut self, ticks: u64) {
        self.net.run_ticks(ticks).unwrap();
    }

    /// Aims at a ball where the attacker sees it, and presses something.
    fn attack(&mut self, ball: IdentityId, press: fn(&mut Controls)) -> Vec3 {
        let client = self.net.client_mut(self.attacker);
        let aim = client.view_of::<Ball>(ball).unwrap().position();
        let mut controls = Controls {
            aim,
            ..Controls::default()
        };
        press(&mut controls);
        client.set_input(controls);
        aim
    }

    /// Runs, and gives what `read` finds at the attacker after each tick.
    fn watch<T>(&mut self, ticks: u64, read: impl Fn(&PredictionManager) -> Vec<T>) -> Vec<T> {
        let mut seen = Vec::new();
        for _ in 0..ticks {
            self.run(1);
            seen.extend(read(self.net.client(self.attacker)));
        }
        seen
    }

    fn ball(&self, id: IdentityId) -> &Ball {
        self.net.server().current(id).unwrap()
    }

    fn health(&self, id: IdentityId) -> u32 {
        self.ball(id).health().points()
    }

    /// How many fires the server, the attacker and the defender each draw.
    fn fires(&self) -> [usize; 3] {
        let [attacker, defender] = [self.attacker, self.defender].map(|it| self.net.client(it));
        [self.net.server(), attacker, defender].map(|it| it.view_modules::<Burn>().count())
    }
}

fn knockouts(client: &PredictionManager) -> Vec<(Option<PlayerId>, Option<PlayerId>)> {
    let events = client.verified_events::<Knockout>();
    events.map(|it| (it.by, it.victim)).collect()
}

#[test]
fn a_flame_lights_a_fire_that_hurts_and_goes_out() {
    for mode in MODES {
        let mut duel = Duel::new(mode, 5.0);
        duel.attack(duel.target, |it| it.ignite = true);
        duel.run(130);
        assert_eq!(duel.fires(), [1; 3]);
        // A second flame adds no second fire.
        duel.attack(duel.target, |it| it.ignite = true);
        duel.run(20);
        assert_eq!(duel.fires(), [1; 3]);
        duel.run(90);
        assert_eq!(duel.fires(), [0; 3]);
        assert_eq!([duel.own, duel.target].map(|it| duel.health(it)), [100, 64]);
        duel.net.assert_converged();
    }
}

#[test]
fn a_flame_falls_short_of_a_far_ball_and_a_bullet_does_not() {
    let mut duel = Duel::new(Replication::State, 12.0);
    duel.attack(duel.target, |it| (it.ignite, it.shoot) = (true, true));
    duel.run(60);
    assert_eq!((duel.fires(), duel.health(duel.target)), ([0; 3], 90));
}

#[test]
fn a_grenade_flies_at_once_and_its_blast_hurts_and_pushes() {
    for mode in MODES {
        let mut duel = Duel::new(mode, 8.0);
        let before = duel.attack(duel.target, |it| it.throw = true);
        duel.run(2);
        let predicted = duel.net.client(duel.attacker).ids::<Grenade>();
        assert_eq!(predicted.len(), 1);
        assert!(duel.net.server().ids::<Grenade>().is_empty());

        // The next one is not ready yet.
        duel.attack(duel.target, |it| it.throw = true);
        duel.run(30);
        assert_eq!(duel.net.server().ids::<Grenade>(), predicted);

        let blasts = duel.watch(120, |it| it.events::<Explosion>().map(|it| it.at).collect());
        assert_eq!(blasts.len(), 1);
        assert!(blasts[0].distance(before) < 2.0, "{blasts:?}");
        assert!(duel.net.server().ids::<Grenade>().is_empty());
        assert!(duel.health(duel.target) < 70);
        assert_eq!(duel.health(duel.own), 100);
        assert!(duel.ball(duel.target).position().distance(before) > 0.3);
    }
}

#[test]
fn a_blast_scatters_crates() {
    let mut duel = Duel::new(Replication::State, 8.0);
    let crates = |duel: &Duel| {
        let crates = duel.net.server().view::<Crate>();
        Vec::from_iter(crates.map(|it| it.pose().position))
    };
    let before = crates(&duel);
    duel.attack(duel.target, |it| {
        (it.throw, it.aim) = (true, Vec3::new(-3.0, 0.2, 3.0))
    });
    duel.run(180);
    let moved = crates(&duel).into_iter().zip(before);
    assert!(
        moved
            .filter(|(now, then)| now.distance(*then) > 1.0)
            .count()
            >= 2
    );
}

#[test]
fn ten_hits_score_once_and_the_victim_starts_afresh() {
    for mode in MODES {
        let mut duel = Duel::new(mode, 3.0);
        let mut seen_knockouts = Vec::new();
        for shot in 0..10 {
            assert_eq!(duel.health(duel.target), 100 - 10 * shot);
            duel.attack(duel.target, |it| it.shoot = true);
            seen_knockouts.extend(duel.watch(30, knockouts));
        }
        let [winner, loser] = [duel.own, duel.target].map(|it| duel.net.server().owner_of(it));
        assert_eq!(seen_knockouts, [(winner, loser)]);
        let victim = duel.ball(duel.target);
        assert_eq!((victim.respawns(), victim.score()), (1, 0));
        assert_eq!(duel.health(duel.target), 100);
        let seen = duel.net.client(duel.defender).view_of::<Ball>(duel.own);
        assert_eq!(seen.unwrap().score(), 1);
    }
}

#[test]
fn a_fire_scores_for_whoever_lit_it_and_ends_with_its_victim() {
    let mut duel = Duel::new(Replication::State, 1.5);
    for _ in 0..9 {
        duel.attack(duel.target, |it| it.shoot = true);
        duel.run(20);
    }
    duel.attack(duel.target, |it| it.ignite = true);
    duel.run(100);
    assert_eq!(duel.ball(duel.own).score(), 1);
    assert_eq!((duel.fires(), duel.health(duel.target)), ([0; 3], 100));
}

#[test]
fn ones_own_grenade_scores_nothing() {
    let mut duel = Duel::new(Replication::State, 16.0);
    for _ in 0..2 {
        duel.attack(duel.own, |it| it.throw = true);
        duel.run(200);
    }
    let ball = duel.ball(duel.own);
    assert_eq!((ball.respawns(), ball.score()), (1, 0));
}

#[test]
fn the_server_rewinds_a_moving_target_to_where_the_shooter_saw_it() {
    let mut duel = Duel::new(Replication::State, 16.0);
    duel.net.client_mut(duel.defender).set_input(Controls {
        movement: Vec2::NEG_X,
        ..Controls::default()
    });
    duel.run(50);
    let seen = duel.attack(duel.target, |it| it.shoot = true);
    assert!(duel.ball(duel.target).position().distance(seen) > 0.3);
    let poses: Vec<Pose> = duel.watch(30, |client| {
        let both = client.events::<Rewound>().chain(client.verified_events());
        both.map(|it| it.pose).collect()
    });
    assert_eq!(poses.len(), 2);
    assert!(
        poses.iter().all(|it| it.position.distance(seen) < 0.02),
        "{seen} {poses:?}"
    );
}

#[test]
fn a_rollback_restores_all_state() {
    SyncTest::new(|| game(0, Replication::State))
        .players(3)
        .rollback_depth(3)
        .inputs(|_, _, random| Controls {
            movement: vec2(random.range(-1.0..1.0), random.range(-1.0..1.0)),
            aim: Vec3::new(random.range(-9.0..9.0), 0.5, random.range(-9.0..9.0)),
            shoot: random.chance(0.2),
            ignite: random.chance(0.1),
            throw: random.chance(0.1),
        })
        .run_ticks(200)
        .unwrap();
}
