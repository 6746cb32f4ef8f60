//! The rules of the platformer, played by a client 100 ms from its server.

use std::time::Duration;

use prediction::math::{Vec2, vec2};
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction_examples::platformer::bot::HeroBot;
use prediction_examples::platformer::game::{
    COINS, Coin, Collected, Ferry, Hero, HeroControls, PushableCrate, game,
};
use prediction_physics::PredictedCharacter2D;

use crate::support::program;

struct Course {
    net: TestNet,
    player: ClientId,
    id: IdentityId,
}

impl Course {
    fn new(link: Link) -> Self {
        let mut net = TestNet::new(game, link).unwrap();
        let player = net.connect().unwrap();
        net.run_ticks(60).unwrap();
        let id = net.server().ids::<Hero>()[0];
        Self { net, player, id }
    }

    fn put(&mut self, hero: IdentityId, at: Vec2) {
        let put = |world: &mut ServerWorld| {
            let character = world.module_of_mut::<PredictedCharacter2D>(hero);
            character.unwrap().set_position(at);
        };
        self.net.server_mut().with_world(put).unwrap();
    }

    fn press(&mut self, run: f32, jump: bool, ticks: u64) {
        let client = self.net.client_mut(self.player);
        client.set_input(HeroControls { run, jump });
        self.net.run_ticks(ticks).unwrap();
    }

    fn hero(&self) -> &Hero {
        self.net.server().current(self.id).unwrap()
    }

    fn client(&self) -> &PredictionManager {
        self.net.client(self.player)
    }
}

#[test]
fn a_jump_starts_at_once_and_there_is_none_in_the_air() {
    let mut course = Course::new(Link::default());
    let floor = course.hero().position().y;
    let height = |course: &Course| {
        let hero = course.client().current::<Hero>(course.id).unwrap();
        hero.position().y - floor
    };
    course.press(0.0, true, 2);
    assert!(height(&course) > 0.1 && course.hero().position().y == floor);
    let mut highest = 0f32;
    for _ in 0..40 {
        course.press(0.0, true, 1);
        highest = highest.max(height(&course));
    }
    assert!((1.9..2.2).contains(&highest), "{highest}");
}

#[test]
fn a_coin_is_taken_before_the_server_knows_and_counts_once() {
    let mut course = Course::new(Link::default());
    let mut events = 0;
    for _ in 0..40 {
        course.press(1.0, false, 1);
        if course.client().events::<Collected>().count() > 0 {
            events += 1;
            assert_eq!(course.client().view::<Coin>().count(), COINS.len() - 1);
            assert_eq!(course.hero().coins(), 0);
        }
    }
    assert_eq!((events, course.hero().coins()), (1, 1));
}

#[test]
fn of_two_heroes_on_one_coin_only_one_gets_it() {
    let mut course = Course::new(Link::default());
    course.net.connect().unwrap();
    let heroes = course.net.server().ids::<Hero>();
    for (hero, side) in heroes.into_iter().zip([-0.45, 0.45]) {
        course.put(hero, COINS[0] + Vec2::X * side);
    }
    course.net.settle().unwrap();
    let coins = course.net.server().view::<Hero>().map(|it| it.coins());
    assert_eq!(coins.sum::<u32>(), 1);
    course.net.assert_converged();
}

#[test]
fn a_hero_pushes_a_crate_to_the_cliff() {
    let mut course = Course::new(Link::default());
    course.put(course.id, vec2(8.0, 0.6));
    course.press(1.0, false, 240);
    let pushed = course.net.server().view::<PushableCrate>().next().unwrap();
    assert!(
        (13.3..13.5).contains(&pushed.position().x),
        "{}",
        pushed.position()
    );
    course.net.settle().unwrap();
    course.net.assert_converged();
}

#[test]
fn the_ferry_carries_a_hero_without_a_replay() {
    let mut course = Course::new(Link::default());
    let ferry = course.net.server().view::<Ferry>().next().unwrap();
    course.put(course.id, ferry.position() + Vec2::Y * 0.8);
    course.press(0.0, false, 30);
    let (rollbacks, mut positions) = (course.client().stats().rollbacks, Vec::new());
    for _ in 0..12 {
        course.press(0.0, false, 30);
        assert_eq!(course.hero().ground(), Some(ferry.id()));
        positions.push(course.hero().position().x);
    }
    positions.sort_by(f32::total_cmp);
    assert!(positions[11] - positions[0] > 6.5, "{positions:?}");
    assert_eq!(course.client().stats().rollbacks, rollbacks);
}

#[test]
fn a_fall_into_the_pit_leads_back_to_the_start() {
    let mut course = Course::new(Link::default());
    let start = course.hero().position();
    course.put(course.id, vec2(27.0, 1.0));
    course.press(0.0, false, 90);
    assert_eq!(course.hero().falls(), 1);
    assert!(course.hero().position().distance(start) < 0.05);
}

#[test]
fn every_coin_can_be_reached_on_a_bad_link_and_then_they_come_back() {
    let link = Link::default().rtt(Duration::from_millis(200)).loss(0.1);
    let (mut course, mut bot) = (Course::new(link), HeroBot::default());
    for _ in 0..40 * 60 {
        if course.net.server().ids::<Coin>().is_empty() {
            break;
        }
        bot.play(course.net.client_mut(course.player));
        course.net.run_ticks(1).unwrap();
    }
    let hero = course.hero();
    assert_eq!(
        hero.coins() as usize,
        COINS.len(),
        "stuck at {}",
        hero.position()
    );
    course.put(course.id, vec2(-2.0, 0.6));
    course.press(0.0, false, 330);
    assert_eq!(course.client().view::<Coin>().count(), COINS.len());
    course.net.assert_converged();
}

#[test]
fn the_program_plays_headless_and_reports() {
    let mut platformer = program(env!("CARGO_BIN_EXE_platformer"), "--headless --seconds 3");
    let output = platformer.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8_lossy(&output.stdout);
    assert_eq!(text, "coins       3\nfalls       0\nconverged   yes\n");
}
