//! A level of 20,000 props gives way to another, while one client plays.

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::transport::LinkServer;
use prediction_physics::prelude::*;

use super::Figure;
use super::rig::{FRAME, best_of, link};

const PROPS: usize = 20_000;
const MAX_LOADING_FRAMES: u64 = 1200;

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "level_swap_server_ms",
        what: "ms of the server's longest tick, as 20,000 identities give way to 20,000 others",
        target: Some(50.0),
        measure: || Ok(longest_ticks(prop)?[0]),
    },
    Figure {
        key: "level_swap_client_ms",
        what: "the same for the client",
        target: Some(50.0),
        measure: || Ok(longest_ticks(prop)?[1]),
    },
    Figure {
        key: "level_swap_walls_server_ms",
        what: "the server's, if each has a collider",
        target: None,
        measure: || Ok(longest_ticks(wall)?[0]),
    },
    Figure {
        key: "level_swap_walls_client_ms",
        what: "the client's, if each has a collider",
        target: None,
        measure: || Ok(longest_ticks(wall)?[1]),
    },
];

#[predicted]
struct Prop {
    #[module]
    transform: PredictedTransform,
    model: u16,
}

#[identity]
impl PredictedIdentity for Prop {}

#[predicted]
struct Wall {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Wall {}

fn prop(transform: PredictedTransform) -> Prop {
    Prop {
        transform,
        model: 7,
    }
}

fn wall(transform: PredictedTransform) -> Wall {
    let collider = PredictedCollider::cuboid(Vec3::splat(0.5));
    Wall {
        transform,
        collider,
    }
}

/// Of the server and the client, from the change until the client is ready.
fn longest_ticks<T: PredictedIdentity>(build: fn(PredictedTransform) -> T) -> Result<[f64; 2]> {
    let game = || {
        Game::new("levels")
            .plugin(Physics3d::default())
            .identity::<T>()
    };
    let transport = LinkServer::new(link(100))?;
    let mut client = PredictionManager::client(game(), transport.network().connect())?;
    let mut server = PredictionManager::server(game(), transport)?;
    let mut swap = || {
        let (mut longest, mut clock) = ([0.0_f64; 2], ThreadTime::now());
        let mut lap = |peer: usize| {
            let millis = clock.elapsed().as_secs_f64() * 1e3;
            (longest[peer], clock) = (longest[peer].max(millis), ThreadTime::now());
        };
        server.with_world(|world| {
            world.change_level("next", []);
            let mut random = world.random();
            for _ in 0..PROPS {
                let position = Vec3::new(random.f32(), random.f32() / 20.0, random.f32()) * 1000.0;
                world.spawn(build(PredictedTransform::at(position)));
            }
        })?;
        for _ in 0..MAX_LOADING_FRAMES {
            server.update(FRAME)?;
            lap(0);
            client.update(FRAME)?;
            lap(1);
            client.finish_loading("next")?;
            if client
                .local_player()
                .is_some_and(|it| server.has_loaded(it))
            {
                break;
            }
        }
        ensure!(
            client.ids::<T>() == server.ids::<T>(),
            "the client lacks the level"
        );
        Ok(longest)
    };
    swap()?;
    best_of(swap)
}
