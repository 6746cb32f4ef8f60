//! Apps that log what a game's systems and observers would see.

use std::time::Duration;

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use prediction::prelude::*;
use prediction::transport::{Link, LinkNetwork, LinkServer};
use prediction_bevy::prelude::*;

use crate::game::{Car, Chat, Honk, Score};

/// Not a whole number of ticks, so that the view blends.
pub const FRAME: Duration = Duration::from_millis(10);

#[derive(Resource, Default)]
pub struct Log {
    pub appeared: Vec<(IdentityId, Reason)>,
    pub disappeared: Vec<(IdentityId, Reason)>,
    pub predicted: Vec<Honk>,
    pub verified: Vec<Honk>,
    pub cancelled: Vec<Honk>,
    pub from_server: Vec<Chat>,
    pub from_clients: Vec<(PlayerId, Chat)>,
    pub states: Vec<ConnectionState>,
}

fn read_messages(
    mut log: ResMut<Log>,
    mut predicted: MessageReader<PredictedEvent<Honk>>,
    mut verified: MessageReader<VerifiedEvent<Honk>>,
    mut cancelled: MessageReader<CancelledEvent<Honk>>,
    mut from_server: MessageReader<ServerMessage<Chat>>,
    mut from_clients: MessageReader<ClientMessage<Chat>>,
    mut states: MessageReader<StateTransitionEvent<ConnectionState>>,
) {
    log.predicted
        .extend(predicted.read().map(|it| it.0.clone()));
    log.verified.extend(verified.read().map(|it| it.0.clone()));
    log.cancelled
        .extend(cancelled.read().map(|it| it.0.clone()));
    log.from_server
        .extend(from_server.read().map(|it| it.0.clone()));
    log.from_clients.extend(
        from_clients
            .read()
            .map(|it| (it.sender, it.message.clone())),
    );
    log.states.extend(states.read().filter_map(|it| it.entered));
}

pub fn app() -> App {
    let plugin = PredictionPlugin::default()
        .drawn_state::<Car>()
        .drawn_state::<Score>()
        // Twice, as two parts of a game may ask for it.
        .event::<Honk>()
        .event::<Honk>()
        .server_message::<Chat>()
        .client_message::<Chat>();
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .init_resource::<Log>()
        .add_systems(Update, read_messages.after(PredictionSystems::Update))
        .add_observer(|it: On<IdentityAppeared>, mut log: ResMut<Log>| {
            log.appeared.push((it.id, it.reason));
        })
        .add_observer(|it: On<IdentityDisappeared>, mut log: ResMut<Log>| {
            log.disappeared.push((it.id, it.reason));
        });
    app
}

pub trait AppExt {
    fn play(&mut self, manager: PredictionManager);
    fn peer(&mut self) -> &mut PredictionPeer;
    fn log(&self) -> &Log;
    fn entity(&self, id: IdentityId) -> Option<Entity>;
    fn component<C: Component>(&self, id: IdentityId) -> Option<&C>;
    fn count<C: Component>(&mut self) -> usize;
    fn own_car(&mut self) -> IdentityId;
}

impl AppExt for App {
    fn play(&mut self, manager: PredictionManager) {
        self.insert_resource(PredictionPeer::new(manager));
    }

    fn peer(&mut self) -> &mut PredictionPeer {
        self.world_mut()
            .resource_mut::<PredictionPeer>()
            .into_inner()
    }

    fn log(&self) -> &Log {
        self.world().resource()
    }

    fn entity(&self, id: IdentityId) -> Option<Entity> {
        self.world().resource::<IdentityEntities>().get(id)
    }

    fn component<C: Component>(&self, id: IdentityId) -> Option<&C> {
        self.world().get(self.entity(id)?)
    }

    fn count<C: Component>(&mut self) -> usize {
        self.world_mut().query::<&C>().iter(self.world()).count()
    }

    fn own_car(&mut self) -> IdentityId {
        let mut query = self
            .world_mut()
            .query_filtered::<&PredictedEntity, With<LocallyOwned>>();
        query.single(self.world()).unwrap().id()
    }
}

pub fn link() -> LinkServer {
    LinkServer::new(Link::default().rtt(Duration::from_millis(100))).unwrap()
}

/// A server or a host, and one client.
pub struct Stage {
    pub server: App,
    pub client: App,
    pub network: LinkNetwork,
}

impl Stage {
    pub fn dedicated(game: impl Fn() -> Game) -> Self {
        let link = link();
        let network = link.network();
        Self::join(
            PredictionManager::server(game(), link).unwrap(),
            network,
            game(),
        )
    }

    pub fn hosted(game: impl Fn() -> Game) -> Self {
        let link = link();
        let network = link.network();
        Self::join(
            PredictionManager::host(game(), link).unwrap(),
            network,
            game(),
        )
    }

    fn join(server: PredictionManager, network: LinkNetwork, game: Game) -> Self {
        let client = PredictionManager::client(game, network.connect()).unwrap();
        let mut stage = Self {
            server: app(),
            client: app(),
            network,
        };
        stage.server.play(server);
        stage.client.play(client);
        stage.run(150);
        stage
    }

    pub fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.server.update();
            self.client.update();
        }
    }

    pub fn with_world<R>(&mut self, action: impl FnOnce(&mut ServerWorld<'_>) -> R) -> R {
        self.server.peer().with_world(action).unwrap()
    }
}
