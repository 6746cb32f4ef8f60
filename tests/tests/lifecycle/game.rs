//! A game whose players run a test's script on cue, and a net that records what each peer shows.

use std::sync::{Arc, Mutex};

use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::{JoinRequest, Predicted, ViewChange};
use prediction_tests::support::{logs, modes};

/// What one peer's simulation hooks did, replays included.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

pub fn log(sim: &prediction::SimWorld, line: impl Into<String>) {
    sim.resource::<Log>().0.lock().unwrap().push(line.into());
}

pub fn take_log(peer: &PredictionManager) -> Vec<String> {
    std::mem::take(&mut peer.view_resource::<Log>().0.lock().unwrap())
}

/// The calls of `on_appeared` and `on_disposed` on one peer.
#[derive(Default)]
pub struct ViewHookCalls(Vec<String>);

pub fn record_view_hook(view: &mut View, what: String) {
    let line = format!("{what} {:?}", view.reason());
    view.resource_mut::<ViewHookCalls>().0.push(line);
}

pub fn take_view_hook_calls(peer: &mut PredictionManager) -> Vec<String> {
    std::mem::take(&mut peer.view_resource_mut::<ViewHookCalls>().0)
}

#[derive(Input, Default)]
pub struct Cue {
    #[predicted(edge)]
    pub go: bool,
}

/// A signal, and a message.
#[derive(Predicted)]
pub struct Poke(pub i32);
impl Signal for Poke {}

/// A signal that runs its closure in the handler of a `Prop`.
pub struct Run(pub fn(&mut Prop, &mut Sim));
impl Signal for Run {}

#[derive(Predicted)]
pub struct Bang(pub i32);

type Act = dyn Fn(&mut Actor, &mut Sim) + Send + Sync;

#[derive(Clone)]
struct Script(Arc<Act>);

/// Each player's identity.
#[predicted]
#[derive(Default)]
pub struct Actor {
    /// How many cues it has had, the current one included.
    pub cues: i32,
    pub denied: bool,
    /// For how many more ticks the script runs without a cue.
    pub encores: u32,
    pub value: i32,
    pub friend: Option<IdentityId>,
}

#[identity]
impl PredictedIdentity for Actor {
    type Input = Cue;

    fn simulate(&mut self, input: &Cue, sim: &mut Sim) {
        let due = input.go || self.encores > 0;
        self.encores = self.encores.saturating_sub(1);
        self.cues += i32::from(due);
        if due && !self.denied {
            (sim.resource::<Script>().0)(self, sim);
        }
    }

    #[on]
    fn poked(&mut self, poke: &Poke, sim: &mut Sim) {
        log(sim, format!("actor poked {}", poke.0));
        self.value += poke.0;
    }
}

#[predicted]
#[derive(Default)]
pub struct Prop {
    pub name: i32,
    pub value: i32,
    pub age: u32,
}

pub fn prop(name: i32) -> Prop {
    Prop {
        name,
        ..Prop::default()
    }
}

#[identity]
impl PredictedIdentity for Prop {
    fn initialize(&mut self, sim: &mut Sim) {
        log(sim, format!("prop {} initialized", self.name));
    }

    fn simulate(&mut self, _sim: &mut Sim) {
        self.age += 1;
    }

    #[on]
    fn poked(&mut self, poke: &Poke, sim: &mut Sim) {
        log(sim, format!("prop {} poked {}", self.name, poke.0));
        self.value += poke.0;
    }

    #[on]
    fn run(&mut self, run: &Run, sim: &mut Sim) {
        run.0(self, sim);
    }

    #[on]
    fn despawned(&mut self, _: &Despawned, sim: &mut Sim) {
        log(sim, format!("prop {} despawned", self.name));
    }

    fn on_appeared(&self, view: &mut View) {
        record_view_hook(view, format!("+prop {}", self.name));
    }

    fn on_disposed(&self, view: &mut View) {
        record_view_hook(view, format!("-prop {}", self.name));
    }
}

#[predicted]
pub struct Tag {
    pub name: i32,
    pub age: u32,
}

pub fn tag(name: i32) -> Tag {
    Tag { name, age: 0 }
}

#[module(dynamic)]
impl PredictedModule for Tag {
    fn initialize(&mut self, sim: &mut Sim) {
        log(sim, format!("tag {} initialized", self.name));
    }

    fn simulate(&mut self, _sim: &mut Sim) {
        self.age += 1;
    }

    /// A poke with its name disposes it.
    #[on]
    fn poked(&mut self, poke: &Poke, sim: &mut Sim) {
        if poke.0 == self.name {
            sim.dispose_this_module();
        }
    }

    fn on_appeared(&self, view: &mut View) {
        record_view_hook(view, format!("+tag {}", self.name));
    }

    fn on_disposed(&self, view: &mut View) {
        record_view_hook(view, format!("-tag {}", self.name));
    }
}

/// The names of the tags in view.
pub fn tags(peer: &PredictionManager) -> Vec<i32> {
    peer.view_modules::<Tag>().map(|tag| tag.name).collect()
}

/// The names of the props at the newest tick.
pub fn props(peer: &PredictionManager) -> Vec<i32> {
    let name = |id| peer.current::<Prop>(id).unwrap().name;
    peer.ids::<Prop>().into_iter().map(name).collect()
}

/// A game with a log, a record of view hooks and no types.
pub fn blank_game() -> Game {
    logs::listen();
    let log = Log::default();
    modes::game("stage")
        .resource(log.clone())
        .view_resource(log)
        .view_resource(ViewHookCalls::default())
}

/// The streams of one peer, gathered over many updates.
#[derive(Default)]
pub struct ViewStreams {
    pub shown: Vec<i32>,
    pub verified: Vec<i32>,
    pub cancelled: Vec<i32>,
    pub appeared: Vec<ViewChange>,
    pub disappeared: Vec<ViewChange>,
}

impl ViewStreams {
    fn gather(&mut self, peer: &PredictionManager) {
        self.shown.extend(peer.events::<Bang>().map(|it| it.0));
        self.verified
            .extend(peer.verified_events::<Bang>().map(|it| it.0));
        self.cancelled
            .extend(peer.cancelled_events::<Bang>().map(|it| it.0));
        self.appeared.extend(peer.appeared());
        self.disappeared.extend(peer.disappeared());
    }

    /// Shown, verified and cancelled.
    pub fn events(&self) -> [&[i32]; 3] {
        [&self.shown, &self.verified, &self.cancelled]
    }
}

/// Players are numbered from 0, in the order in which they joined.
pub struct Stage {
    pub net: TestNet,
    pub clients: Vec<ClientId>,
    pub seen: Vec<ViewStreams>,
    pub seen_by_server: ViewStreams,
    game: Arc<dyn Fn() -> Game + Send + Sync>,
}

impl Stage {
    /// A dedicated server and one client, 100 ms apart.
    pub fn new(script: impl Fn(&mut Actor, &mut Sim) + Send + Sync + 'static) -> Self {
        Self::with(|game| game, script)
    }

    pub fn with(
        amend: fn(Game) -> Game,
        script: impl Fn(&mut Actor, &mut Sim) + Send + Sync + 'static,
    ) -> Self {
        let script = Script(Arc::new(script));
        let game = move || {
            let game = blank_game()
                .resource(script.clone())
                .identity::<Actor>()
                .identity::<Prop>()
                .dynamic_module::<Tag>()
                .event::<Bang>()
                .message::<Poke>()
                .on_join(|world, join| {
                    world.spawn(Actor::default()).owner(join.player());
                });
            amend(game)
        };
        let mut stage = Self {
            net: TestNet::new(game.clone(), Link::default()).unwrap(),
            clients: Vec::new(),
            seen: Vec::new(),
            seen_by_server: ViewStreams::default(),
            game: Arc::new(game),
        };
        stage.join();
        stage
    }

    /// Adds a player, and waits until its inputs count.
    pub fn join(&mut self) -> usize {
        let client = self
            .net
            .start_connecting((self.game)(), JoinRequest::default());
        self.clients.push(client.unwrap());
        self.seen.push(ViewStreams::default());
        self.run(90);
        self.clients.len() - 1
    }

    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.net.run_ticks(1).unwrap();
            self.seen_by_server.gather(self.net.server());
            for (client, seen) in self.clients.iter().zip(&mut self.seen) {
                seen.gather(self.net.client(*client));
            }
        }
    }

    /// Runs until all is verified, and checks that the clients have converged.
    #[track_caller]
    pub fn finish(&mut self) {
        self.run(60);
        self.net.assert_converged();
    }

    /// Gives a cue, and runs until the player has predicted it.
    pub fn cue(&mut self, player: usize) {
        let actor = self.actor(player);
        let cues = |stage: &Self| {
            stage
                .client(player)
                .current::<Actor>(actor)
                .map(|it| it.cues)
        };
        let before = cues(self);
        self.client_mut(player).set_input(Cue { go: true });
        self.run(1);
        if cues(self) == before {
            self.run(1);
        }
    }

    /// Cues the first player, finishes, and gives what the server logged meanwhile.
    #[track_caller]
    pub fn play(&mut self) -> Vec<String> {
        take_log(self.server());
        self.cue(0);
        self.finish();
        take_log(self.server())
    }

    /// Makes the server ignore a player's cues, or heed them again. Clients learn of it late.
    pub fn deny(&mut self, player: usize, denied: bool) {
        let actor = self.actor(player);
        self.world(|world| world.get_mut::<Actor>(actor).unwrap().denied = denied);
    }

    /// Spawns a prop, makes it the first player's friend, and lets everyone see it.
    pub fn befriend(&mut self, policy: PredictionPolicy) -> IdentityId {
        let actor = self.actor(0);
        let friend = self.world(|world| {
            let friend = world.spawn(prop(0)).policy(policy).id();
            world.get_mut::<Actor>(actor).unwrap().friend = Some(friend);
            friend
        });
        self.run(30);
        friend
    }

    pub fn world<R>(&mut self, action: impl FnOnce(&mut ServerWorld) -> R) -> R {
        self.net.server_mut().with_world(action).unwrap()
    }

    pub fn server(&self) -> &PredictionManager {
        self.net.server()
    }

    pub fn client(&self, player: usize) -> &PredictionManager {
        self.net.client(self.clients[player])
    }

    pub fn client_mut(&mut self, player: usize) -> &mut PredictionManager {
        self.net.client_mut(self.clients[player])
    }

    pub fn view_hook_calls(&mut self, player: usize) -> Vec<String> {
        take_view_hook_calls(self.client_mut(player))
    }

    pub fn set_link(&mut self, player: usize, link: Link) {
        self.net.set_link(self.clients[player], link).unwrap();
    }

    pub fn player(&self, player: usize) -> PlayerId {
        self.client(player).local_player().unwrap()
    }

    pub fn actor(&self, player: usize) -> IdentityId {
        let mut actors = self.server().ids::<Actor>().into_iter();
        let owned = |id: &_| self.server().owner_of(*id) == Some(self.player(player));
        actors.find(owned).unwrap()
    }
}

pub const NOTHING: [&str; 0] = [];
