//! Hiding identities, by call and by distance.

use prediction::math::Vec3;
use prediction::prelude::*;

use super::support::{Marker, Outcome, Stride, edit, join, run_until, serve, spawn};

#[predicted]
struct Scout(#[module] PredictedTransform);

#[identity]
impl PredictedIdentity for Scout {
    type Input = Stride;

    fn simulate(&mut self, _: &Stride, _: &mut Sim) {}
}

#[predicted]
enum Ghost {
    Plain,
    Hide(PlayerId),
    Show(PlayerId),
    Reset(PlayerId),
    Kick(PlayerId),
}

#[identity]
impl PredictedIdentity for Ghost {
    fn server_simulate(&mut self, sim: &mut ServerSim) {
        match std::mem::replace(self, Self::Plain) {
            Self::Plain => {}
            Self::Hide(player) => sim.hide_from(sim.id(), player),
            Self::Show(player) => sim.show_to(sim.id(), player),
            Self::Reset(player) => sim.reset_visibility(sim.id(), player),
            Self::Kick(player) => sim.kick(player, String::from("boo")),
        }
    }
}

fn woods() -> Game {
    Game::new("woods").identity::<Scout>().identity::<Ghost>().visible_within::<Marker>(10.0_f32, 20.0_f32).on_join(|world, join| {
        world.spawn(Scout(PredictedTransform::default())).owner(join.player());
    })
}

#[test]
fn distance_shows_and_hides() -> Outcome {
    let mut net = serve(woods)?;
    let (client, _) = join(&mut net)?;
    let id = spawn(&mut net, Marker(PredictedTransform::at(Vec3::X * 50.0)))?;
    for (x, seen) in [(15.0, false), (5.0, true), (15.0, true), (25.0, false)] {
        edit(&mut net, id, |it: &mut Marker| it.0.set_position(Vec3::X * x))?;
        net.run_ticks(90)?;
        assert_eq!(net.client(client).view_of::<Marker>(id).is_ok(), seen, "at {x} m");
    }
    Ok(())
}

#[test]
fn calls_show_and_hide() -> Outcome {
    let mut net = serve(woods)?;
    let ((owner, owning), (client, player)) = (join(&mut net)?, join(&mut net)?);
    let id = net.server_mut().with_world(|world| world.spawn(Ghost::Plain).owner(owning).hidden().id())?;
    net.run_ticks(90)?;
    assert!(net.client(owner).current::<Ghost>(id).is_ok() && net.client(client).current::<Ghost>(id).is_err());

    let calls: [fn(&mut ServerWorld, IdentityId, PlayerId); 8] = [
        |world, id, player| world.show_to(id, player),
        |world, id, player| world.hide_from(id, player),
        |world, id, player| *world.get_mut(id).unwrap() = Ghost::Show(player),
        |world, id, player| world.reset_visibility(id, player),
        |world, id, player| world.show_to(id, player),
        |world, id, player| *world.get_mut(id).unwrap() = Ghost::Hide(player),
        |world, id, player| world.show_to(id, player),
        |world, id, player| *world.get_mut(id).unwrap() = Ghost::Reset(player),
    ];
    for (call, reason) in calls.into_iter().zip([Reason::Shown, Reason::Hidden].into_iter().cycle()) {
        net.server_mut().with_world(|world| call(world, id, player))?;
        run_until(&mut net, |net| {
            let client = net.client(client);
            client.appeared().chain(client.disappeared()).any(|it| (it.id(), it.reason()) == (id, reason))
        })?;
        net.run_ticks(60)?;
        assert_eq!(net.client(client).verified::<Ghost>(id).is_ok(), reason == Reason::Shown);
    }

    edit(&mut net, id, |ghost| *ghost = Ghost::Kick(player))?;
    run_until(&mut net, |net| net.server().players() == [owning])
}
