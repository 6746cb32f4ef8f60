//! The commands and look-ups of the simulation, resources and random numbers.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::{AccessError, Error, IdentityMut, IdentityRef, Random, Spawn};

use super::support::{Marker, Outcome, Runner, converge, join, race, run_until, serve, spawn};

struct Tuning {
    gift: u32,
}

struct Share(IdentityId);
impl Signal for Share {}

struct Echo;
impl Signal for Echo {}

#[predicted]
struct Sheep(u32);

#[identity]
impl PredictedIdentity for Sheep {
    #[on]
    fn share(&mut self, share: &Share, sim: &mut Sim) {
        assert_eq!((sim.owner(), sim.parent()), (None, Some(share.0)));
        assert_eq!(sim.get::<Sheep>(sim.id()).err(), Some(AccessError::Running));
        assert_eq!(sim.get::<Sheep>(share.0).err(), Some(AccessError::WrongType));
        assert_eq!(sim.module_of::<TimerModule>(share.0).err(), Some(AccessError::NoModule));
        assert!(!sim.is_replaying());
        assert!((sim.time() - sim.tick() as f64 * f64::from(sim.delta())).abs() < 1e-3);

        let gift = sim.resource::<Tuning>().gift;
        sim.others_mut::<Sheep>().for_each(|mut other: IdentityMut<Sheep>| other.0 += gift);
        self.0 = sim.others::<Sheep>().map(|other: IdentityRef<Sheep>| other.0).sum();
        sim.module_of_mut::<PredictedTransform>(share.0).unwrap().set_position(Vec3::X);
    }

    #[on]
    fn echo(&mut self, _: &Echo, sim: &mut Sim) {
        sim.signal(sim.id(), Echo);
    }
}

fn meadow() -> Game {
    Game::new("meadow").identity::<Marker>().identity::<Sheep>().resource(Tuning { gift: 5 })
}

#[test]
fn hooks_and_callbacks_reach_other_identities() -> Outcome {
    let mut net = serve(meadow)?;
    let pen = spawn(&mut net, Marker(PredictedTransform::default()))?;
    let flock = net.server_mut().with_world(|world: &mut ServerWorld| {
        [1, 2, 3].map(|wool| {
            let sheep: Spawn = world.spawn(Sheep(wool));
            sheep.parent(pen).id()
        })
    })?;
    net.server_mut().with_world(|world| world.signal(flock[0], Share(pen)))?;
    net.server_mut().with_world(|world| {
        assert_eq!(world.ids::<Sheep>(), flock);
        let found: Vec<_> = world.iter::<Sheep>().map(|it| (it.id(), it.owner(), it.0)).collect();
        assert_eq!(found, [(flock[0], None, 15), (flock[1], None, 7), (flock[2], None, 8)]);
        assert_eq!(world.module_of::<PredictedTransform>(pen).unwrap().position(), Vec3::X);
        assert_eq!((world.parent_of(flock[2]), world.owner_of(pen)), (Some(pen), None));
        for mut sheep in world.iter_mut::<Sheep>() {
            sheep.0 = u32::from(sheep.id() == flock[2] && sheep.owner().is_none());
        }
        world.set_parent(flock[2], None);
        world.despawn(pen);
    })?;
    net.run_ticks(1)?;
    assert_eq!(net.server().ids::<Sheep>(), [flock[2]]);
    assert_eq!((net.server().current::<Sheep>(flock[2])?.0, net.server().parent_of(flock[2])), (1, None));
    assert_eq!(net.server().current::<Sheep>(flock[0]).err(), Some(AccessError::Missing));
    assert!(net.server_mut().with_world(|world| world.exists(flock[2]) && !world.exists(pen))?);
    Ok(())
}

#[test]
fn mistakes_are_errors_and_the_game_goes_on() -> Outcome {
    let mut net = serve(meadow)?;
    let (client, _) = join(&mut net)?;
    let sheep = spawn(&mut net, Sheep(0))?;
    let unknown = net.server_mut().with_world(|world| drop(world.spawn(Runner::default())));
    assert!(matches!(unknown, Err(Error::Unregistered { method: "identity", .. })));
    let endless = net.server_mut().with_world(|world| world.signal(sheep, Echo));
    assert!(matches!(endless, Err(Error::Cascade { .. })));
    assert!(matches!(net.client_mut(client).with_world(|_| ()), Err(Error::NotServer)));
    converge(&mut net)
}

#[predicted]
struct Nest;

#[identity]
impl PredictedIdentity for Nest {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.tick() == 400 {
            sim.spawn(Sheep(sim.random().range(0..u32::MAX))).owner(sim.owner());
        }
    }
}

#[test]
fn a_predicted_spawn_has_the_servers_id_and_random_numbers() -> Outcome {
    let hatch = |seed: u64| -> Outcome<u32> {
        let mut net = serve(move || {
            race().seed(seed).identity::<Nest>().identity::<Sheep>().on_start(|world| {
                world.spawn(Nest);
            })
        })?;
        let (client, _) = join(&mut net)?;
        run_until(&mut net, |net| !net.client(client).ids::<Sheep>().is_empty())?;
        let id = net.client(client).ids::<Sheep>()[0];
        let guess = net.client(client).current::<Sheep>(id)?.0;
        assert!(net.server().ids::<Sheep>().is_empty());
        converge(&mut net)?;
        assert_eq!(net.server().current::<Sheep>(id)?.0, guess);
        Ok(guess)
    };
    assert_eq!(hatch(1)?, hatch(1)?);
    assert_ne!(hatch(1)?, hatch(2)?);
    Ok(())
}

#[test]
fn random_numbers_are_splitmix64() {
    let mut random = Random::from_seed(0);
    assert_eq!([random.u64(), random.u64()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    assert_eq!(random.f32(), 443_485.0 / 16_777_216.0);
    assert_eq!(random.range(0..100_u8), 97);
    assert!(random.chance(1.0) && !random.chance(0.0));
    assert!((-3..=3).contains(&random.range(-3..=3_i64)));
    assert!((1.0..2.0).contains(&random.range(1.0..2.0_f32)) && (1.0..2.0).contains(&random.range(1.0..2.0_f64)));
    assert_eq!((random.range(4..4_usize), random.range(5..=5_u16), random.range(6..7_u64)), (4, 5, 6));
    assert_eq!((random.range(4..5_i8), random.range(5..6_i16), random.range(6..7_i32)), (4, 5, 6));
}
