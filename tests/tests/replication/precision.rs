//! Quantised fields change only what is sent.

use crate::game::*;

#[predicted]
#[derive(Clone, Debug, Default)]
struct Snail {
    #[predicted(precision = 0.01)]
    x: f32,
    #[predicted(half)]
    y: f32,
    #[predicted(range = 0..=100)]
    shell: i32,
    exact: f32,
}

/// Far less than a step of the wire.
const CRAWL: f32 = 0.000_37;

#[identity]
impl PredictedIdentity for Snail {
    fn simulate(&mut self, _sim: &mut Sim) {
        self.x += CRAWL;
        self.y += CRAWL / 8.0;
        self.exact += CRAWL;
    }
}

fn with_snail(snail: Snail) -> (TestNet, ClientId, IdentityId) {
    let (mut net, client) = joined(|| game().identity::<Snail>(), Link::default());
    let id = spawn(&mut net, snail);
    net.run_ticks(30).unwrap();
    (net, client, id)
}

#[test]
fn the_server_never_rounds_and_a_client_within_a_step_keeps_its_own_value() {
    let (mut net, client, id) = with_snail(Snail {
        y: 2.1,
        ..Snail::default()
    });
    let rollbacks = net.client(client).stats().rollbacks;
    for _ in 0..1000 {
        let before = net.client(client).current::<Snail>(id).unwrap().x;
        net.run_ticks(1).unwrap();
        assert_eq!(
            net.client(client).current::<Snail>(id).unwrap().x,
            before + CRAWL
        );
    }
    let snail = net.server().current::<Snail>(id).unwrap();
    assert!(snail.x == snail.exact && snail.x > 0.37);
    let steps = net.client(client).verified::<Snail>(id).unwrap().x * 100.0;
    assert!((steps - steps.round()).abs() < 1e-3);
    assert_eq!(net.client(client).stats().rollbacks, rollbacks);

    edit(&mut net, id, |snail: &mut Snail| snail.x += 0.03);
    converges(&mut net);
    assert_eq!(net.client(client).stats().rollbacks, rollbacks + 1);
}

#[test]
fn values_off_the_grid_or_not_finite_arrive_whole_and_cause_no_replays() {
    for odd in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1.234_567e20] {
        let (mut net, client, id) = with_snail(Snail {
            x: odd,
            y: odd,
            shell: -77_777,
            exact: odd,
        });
        let rollbacks = net.client(client).stats().rollbacks;
        net.client_mut(client).set_input(Controls::push(odd));
        net.run_ticks(120).unwrap();
        let snail = net.client(client).current::<Snail>(id).unwrap();
        assert_eq!(
            [snail.x, snail.y, snail.exact].map(f32::to_bits),
            [odd.to_bits(); 3]
        );
        assert_eq!(snail.shell, -77_777);
        assert_eq!(net.client(client).stats().rollbacks, rollbacks, "{odd}");
        assert!(server_pawn(&net, client).x.is_finite());
        assert!(
            net.client(client)
                .view::<Pawn>()
                .all(|pawn| pawn.x.is_finite())
        );
        converges(&mut net);
    }
}
