//! `TimerModule`, as its holder sees it.

use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::net::*;
use prediction_tests::support::{logs, modes};

#[predicted]
struct Oven {
    #[module]
    timer: TimerModule,
    age: u32,
    /// The ages at which it saw `just_ended`.
    ends: Vec<u32>,
    /// What it advances the timer by each tick.
    by_hand: Option<f32>,
    repeat: Option<f32>,
}

#[identity]
impl PredictedIdentity for Oven {
    fn simulate(&mut self, _sim: &mut Sim) {
        self.age += 1;
        if let Some(seconds) = self.by_hand {
            self.timer.advance(seconds);
        }
        if self.timer.just_ended() {
            self.ends.push(self.age);
            if let Some(seconds) = self.repeat {
                self.timer.start(seconds);
            }
        }
    }
}

struct Kitchen(TestNet, IdentityId);

impl Kitchen {
    fn new(tick_rate: u32, timer: TimerModule) -> Self {
        let game = move || {
            let oven = Oven {
                timer: timer.clone(),
                age: 0,
                ends: Vec::new(),
                by_hand: None,
                repeat: None,
            };
            logs::listen();
            modes::game("kitchen")
                .tick_rate(tick_rate)
                .identity::<Oven>()
                .on_start(|world| _ = world.spawn(oven))
        };
        let net = TestNet::new(game, Link::default()).unwrap();
        let id = net.server().ids::<Oven>()[0];
        Self(net, id)
    }

    fn after(&mut self, ticks: u64) -> &Oven {
        self.0.run_ticks(ticks).unwrap();
        self.0.server().current(self.1).unwrap()
    }

    fn edit(&mut self, change: impl FnOnce(&mut Oven)) {
        edit(&mut self.0, self.1, change);
    }
}

#[test]
fn it_ends_once_on_the_tick_that_completes_its_time() {
    let cases = [
        (60, 1.0, 60),
        (60, 0.1, 6),
        (60, 0.105, 7),
        (30, 0.1, 3),
        (50, 0.3, 15),
        (144, 100.0, 14_400),
    ];
    for (rate, seconds, ticks) in cases {
        let mut kitchen = Kitchen::new(rate, TimerModule::started(seconds));
        let oven = kitchen.after(u64::from(ticks) + 10);
        assert_eq!(oven.ends, [ticks], "{seconds} s at {rate}");
        assert!(!oven.timer.is_running() && oven.timer.remaining() == 0.0);
    }
}

#[test]
fn no_time_or_less_ends_at_the_next_step() {
    for seconds in [0.0, -1.0, f32::NAN] {
        assert_eq!(
            Kitchen::new(60, TimerModule::started(seconds))
                .after(5)
                .ends,
            [1]
        );
    }
}

#[test]
fn it_is_idle_until_started_and_a_restart_begins_anew() {
    let mut kitchen = Kitchen::new(60, TimerModule::new());
    assert!(!kitchen.after(10).timer.is_running());
    kitchen.edit(|oven| oven.timer.start(1.0));
    assert!((kitchen.after(15).timer.remaining() - 0.75).abs() < 1e-5);
    kitchen.edit(|oven| oven.timer.start(0.5));
    assert_eq!(kitchen.after(100).ends, [55]);
}

#[test]
fn stop_ends_it_once_and_a_silent_stop_not_at_all() {
    type Stop = fn(&mut TimerModule);
    let stops: [(Stop, &[u32]); 2] = [
        (TimerModule::stop, &[11]),
        (TimerModule::stop_silently, &[]),
    ];
    for (stop, ends) in stops {
        let mut kitchen = Kitchen::new(60, TimerModule::started(1.0));
        for _ in 0..2 {
            kitchen.after(10);
            kitchen.edit(|oven| stop(&mut oven.timer));
            assert!(!kitchen.after(0).timer.is_running());
        }
        assert_eq!(kitchen.after(100).ends, ends);
    }
}

#[test]
fn a_manual_timer_counts_only_by_hand() {
    let mut kitchen = Kitchen::new(60, TimerModule::started(1.0).manual());
    assert_eq!(kitchen.after(100).timer.remaining(), 1.0);
    kitchen.edit(|oven| oven.by_hand = Some(0.25));
    assert_eq!(kitchen.after(10).ends, [104]);
}

#[test]
fn a_repeating_timer_keeps_its_period_and_clients_predict_it() {
    let mut kitchen = Kitchen::new(60, TimerModule::started(0.5));
    kitchen.edit(|oven| oven.repeat = Some(0.5));
    assert_eq!(kitchen.after(100).ends, [30, 60, 90]);
    let client = kitchen.0.connect().unwrap();
    converges(&mut kitchen.0);
    assert_eq!(kitchen.0.client(client).stats().rollbacks, 0);
}
