//! Projectiles.

use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::dim::{Collider, Impact, Projectile, Vector, xy};
use super::{assert_close, game, place};
use crate::program::support::{Outcome, converge, join, serve, spawn};

#[predicted]
struct Arrow {
    #[module]
    projectile: Projectile,
    hits: Vec<(IdentityId, u32)>,
}

#[identity]
impl PredictedIdentity for Arrow {
    #[on]
    fn hit(&mut self, hit: &Impact, _: &mut Sim) {
        assert_close(hit.point, xy(9.0, 0.0), 0.05);
        assert_close(hit.normal, Vector::NEG_X, 0.01);
        assert_close(hit.relative_velocity, xy(-100.0, 0.0), 0.1);
        self.hits.push((hit.other, hit.other_tag));
    }
}

#[test]
fn a_projectile_sticks_or_bounces() -> Outcome {
    let mut net = serve(|| game().identity::<Arrow>())?;
    let (client, _) = join(&mut net)?;
    let shooter = place(&mut net, 3.0, 0.0, Collider::ball(1.0))?;
    let wall = place(&mut net, 10.0, 0.0, Collider::cuboid(Vector::ONE).with_tag(5))?;
    net.run_ticks(3)?;
    let shot = Projectile::new(Vector::ZERO, xy(100.0, 0.0))
        .with_radius(0.25)
        .with_gravity_scale(0.0)
        .with_friction(0.0)
        .with_accuracy(FloatAccuracy::Medium)
        .with_filter(QueryFilter::default().exclude(shooter));
    let sticky = spawn(&mut net, Arrow { projectile: shot.clone(), hits: Vec::new() })?;
    let bouncy = spawn(&mut net, Arrow { projectile: shot.with_bounce(0.5), hits: Vec::new() })?;
    converge(&mut net)?;
    for peer in [net.server(), net.client(client)] {
        let (sticky, bouncy) = (peer.current::<Arrow>(sticky)?, peer.current::<Arrow>(bouncy)?);
        assert!(sticky.hits == [(wall, 5)] && bouncy.hits == [(wall, 5)]);
        assert_eq!((sticky.projectile.resting_on(), bouncy.projectile.resting_on()), (Some(wall), None));
        assert_close(sticky.projectile.position(), xy(8.75, 0.0), 0.05);
        assert_close(bouncy.projectile.velocity(), xy(-50.0, 0.0), 0.1);
    }
    Ok(())
}

#[test]
fn setters_show_in_getters() {
    let settings = |it: &Projectile| [it.radius(), it.gravity_scale(), it.bounce(), it.friction()];
    let mut shot = Projectile::new(Vector::ZERO, Vector::X);
    assert_eq!(settings(&shot), [0.05, 1.0, 0.0, 0.2]);
    shot.set_radius(0.5);
    shot.set_gravity_scale(2.0);
    shot.set_bounce(0.75);
    shot.set_friction(0.25);
    shot.set_filter(shot.filter().include_sensors());
    shot.set_position(xy(1.0, 2.0));
    shot.set_velocity(xy(3.0, 4.0));
    shot.transform_mut().set_relative(true);
    assert_eq!(settings(&shot), [0.5, 2.0, 0.75, 0.25]);
    assert_eq!((shot.position(), shot.velocity(), shot.transform().is_relative()), (xy(1.0, 2.0), xy(3.0, 4.0), true));
}
