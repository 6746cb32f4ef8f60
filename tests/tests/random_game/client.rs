//! One client's loop: its frame rate, its faults, and what its player does.

use std::time::Duration;

use prediction::Ticket;
use prediction::prelude::*;
use prediction::testing::{ClientId, TestNet};
use prediction_tests::support::files::{Disk, record};

use crate::checks::edges::TakenPress;
use crate::checks::events::EventCheck;
use crate::checks::motion::MotionCheck;
use crate::checks::presence::PresenceCheck;
use crate::checks::rounds::RoundCheck;
use crate::checks::{derived, recordings, secrets};
use crate::frame::Frame;
use crate::game::press_counter::{Button, PressCounter, Receipt};
use crate::game::rounds::load_level;
use crate::game::states::{Mover, Pawn};
use crate::game::{UNWELCOME, game};
use crate::links;
use crate::random::Draw;
use crate::setup::Phase;

struct PendingPress {
    number: u64,
    /// The own counters, the oldest server tick of them, and the head, when it was set.
    counters: Vec<IdentityId>,
    verified_tick: u64,
    head: u64,
    /// By this count of simulated ticks, one has taken it.
    taken_by: u64,
}

impl PendingPress {
    fn new(number: u64, client: &PredictionManager) -> Self {
        let counters = own_counters(client);
        let verified = counters
            .iter()
            .filter_map(|id| client.verified_tick_of(*id));
        Self {
            number,
            verified_tick: verified.min().unwrap_or(0),
            counters,
            head: client.local_tick(),
            taken_by: client.stats().ticks + 1,
        }
    }
}

pub struct ClientLoop {
    pub id: ClientId,
    number: usize,
    frame_seconds: f64,
    /// The time since its last update.
    elapsed: f64,
    stalled_until: f64,
    outage_until: Option<f64>,
    /// One that no tick has taken yet. A second would merge with it.
    pending_press: Option<PendingPress>,
    presence: PresenceCheck,
    events: EventCheck,
    motion: MotionCheck,
    rounds: RoundCheck,
    recording: Disk,
}

impl ClientLoop {
    /// It may come back as the player of one of the tickets.
    pub fn join(net: &mut TestNet, number: usize, tickets: &[Ticket], frame: &mut Frame) -> Self {
        let (random, mut request) = (&mut *frame.random, JoinRequest::default());
        if let Some(ticket) = random.any_of(tickets).filter(|_| random.chance(0.5)) {
            request = request.returning(ticket);
        }
        if random.chance(0.1) {
            request = request.payload(UNWELCOME);
        }
        let id = net.start_connecting(game(frame.setup), request).unwrap();
        net.set_link(id, links::faulty(random)).unwrap();
        Self {
            id,
            number,
            frame_seconds: 1.0 / random.one_of([11.0, 30.0, 60.0, 300.0]),
            elapsed: 0.0,
            stalled_until: 0.0,
            outage_until: None,
            pending_press: None,
            presence: PresenceCheck::default(),
            events: EventCheck::default(),
            motion: MotionCheck::default(),
            rounds: RoundCheck::default(),
            recording: record(net.client_mut(id)),
        }
    }

    pub fn end_faults(&mut self, net: &mut TestNet, frame: &mut Frame) {
        (self.stalled_until, self.outage_until) = (0.0, None);
        net.set_link(self.id, links::clean(frame.random)).unwrap();
    }

    /// Says whether it is still in the game.
    pub fn run(&mut self, net: &mut TestNet, frame: &mut Frame) -> bool {
        self.cause_faults(net, frame);
        self.elapsed += frame.seconds;
        if self.elapsed < self.frame_seconds || frame.now < self.stalled_until {
            return true;
        }
        let (client, seconds) = (net.client_mut(self.id), std::mem::take(&mut self.elapsed));
        self.act(client, seconds.min(0.1), frame);
        self.update(client, seconds, frame);
        self.check(client, frame);
        let mut ticks = [client.local_tick(), client.verified_server_tick()].into_iter();
        if ticks.all(|tick| frame.setup.phase(tick + 1) == Phase::Steady) {
            self.motion
                .after_update(client, seconds as f32, frame.failures);
        }
        if let Connection::Disconnected(reason) = client.connection() {
            if reason == DisconnectReason::TimedOut {
                frame.failures.add("no client times out", reason);
            }
            return false;
        }
        let leaves = frame.happens(Phase::Chaos, 0.15);
        if leaves {
            client.disconnect();
            self.check(client, frame);
        }
        !leaves
    }

    fn cause_faults(&mut self, net: &mut TestNet, frame: &mut Frame) {
        let outage_ends = self.outage_until.take_if(|it| frame.now > *it).is_some();
        if outage_ends || frame.happens(Phase::Chaos, 0.2) {
            net.set_link(self.id, links::faulty(frame.random)).unwrap();
        }
        if frame.happens(Phase::Chaos, 0.08) {
            net.set_link(self.id, links::dead()).unwrap();
            self.outage_until = Some(frame.now + frame.random.range(0.2..5.0));
        }
        if frame.happens(Phase::Chaos, 0.08) {
            self.stalled_until = frame.now + frame.random.range(0.2..3.0);
        }
        if self.stalled_until == 0.0 && frame.happens(Phase::Steady, 0.15) {
            self.stalled_until = frame.now + frame.random.range(0.2..2.0);
        }
    }

    fn act(&mut self, client: &mut PredictionManager, seconds: f64, frame: &mut Frame) {
        client.set_input(frame.controls(seconds));
        if frame.happens(Phase::Chaos, 4.0)
            && let Some(pawn) = frame.random.any_of(&client.ids::<Pawn>())
        {
            // It is refused while the client is not connected.
            _ = client.send(pawn, frame.messages.next_letter());
        }
        if frame.happens(Phase::Chaos, 4.0) {
            frame.messages.send_vote(client, self.number);
        }
        if frame.phase > Phase::Chaos || frame.random.happens(2.0, seconds) {
            load_level(client);
        }
        if frame.happens(Phase::Chaos, 1.0)
            && let Some(mover) = frame.random.any_of(&client.ids::<Mover>())
        {
            client.hold_view(mover, frame.random.chance(0.5));
        }
        let presses = frame.phase < Phase::Rest && frame.random.happens(3.0, seconds);
        if let Some(player) = client.local_player()
            && presses
            && self.pending_press.is_none()
        {
            let number = frame.edges.next_press(player);
            client.set_input(Button {
                press: Some(number),
            });
            self.pending_press = Some(PendingPress::new(number, client));
        }
    }

    /// Updates the client, and tells the edge check if a tick took its press.
    fn update(&mut self, client: &mut PredictionManager, seconds: f64, frame: &mut Frame) {
        let updated = client.update(Duration::from_secs_f64(seconds));
        frame
            .failures
            .now_checking(self.number, client.local_tick());
        frame.failures.add_error("no update fails", updated);
        if let Some(press) = &mut self.pending_press {
            let is_own = |id: &IdentityId| client.owner_of(*id) == client.local_player();
            press.counters.retain(is_own);
        }
        let is_taken = |it: &mut PendingPress| client.stats().ticks >= it.taken_by;
        if let Some(press) = self.pending_press.take_if(is_taken)
            && let Some(player) = client.local_player()
        {
            if let Some(&counter) = press.counters.first() {
                _ = client.send(counter, Receipt(press.number));
            }
            frame.edges.add_taken(TakenPress {
                number: press.number,
                player,
                counters: press.counters,
                verified_tick: press.verified_tick,
                ticks: [press.head, client.local_tick()],
            });
        }
    }

    fn check(&mut self, client: &mut PredictionManager, frame: &mut Frame) {
        let failures = &mut *frame.failures;
        secrets::after_update(client, &frame.setup, failures);
        self.rounds.after_update(client, failures);
        frame.messages.after_update(client, self.number, failures);
        self.presence.after_update(client, failures);
        derived::after_update(client, failures);
        self.events.after_update(client);
        if let Some(kill_cam) = client.take_kill_cam() {
            recordings::check(&kill_cam, frame.setup, failures);
        }
    }

    /// The last checks, of a client that has left or that the game's end has found at rest.
    pub fn finish(
        &self,
        client: &PredictionManager,
        server_events: &EventCheck,
        frame: &mut Frame,
    ) {
        let (setup, failures) = (&frame.setup, &mut *frame.failures);
        failures.now_checking(self.number, client.local_tick());
        recordings::check(&self.recording.bytes(), *setup, failures);
        let stats = client.stats();
        if stats.desyncs > 0 {
            failures.add("no desync", format!("{:?}", stats.last_desync));
        }
        if stats.bad_packets > 0 {
            failures.add("no packet is bad", stats.bad_packets);
        }
        self.events.finish(server_events, setup, failures);
        match client.connection() {
            Connection::Disconnected(_) => PresenceCheck::after_close(client, failures),
            Connection::Connected => {
                self.events.check_none_lost(server_events, setup, failures);
                frame.messages.check_none_lost(self.number, failures);
            }
            other => failures.add("a client gets in", format!("{other:?}")),
        }
    }
}

fn own_counters(client: &PredictionManager) -> Vec<IdentityId> {
    let mut counters = client.ids::<PressCounter>();
    counters.retain(|id| client.owner_of(*id) == client.local_player());
    counters
}
