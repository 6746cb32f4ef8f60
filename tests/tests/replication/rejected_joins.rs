//! A rejection undoes what the `on_join` callbacks did to the world.

use crate::game::*;

#[test]
fn a_rejection_undoes_the_spawns_and_owner_changes_of_earlier_callbacks() {
    let guarded = || {
        game()
            .on_start(|world| _ = world.spawn(Rock(1)))
            .on_join(|world, join| {
                world.set_owner(world.ids::<Rock>()[0], join.player());
                world.spawn(Noise::default());
            })
            .on_join(|_, join| join.reject("no"))
    };
    let mut net = TestNet::new(guarded, Link::default()).unwrap();
    assert_eq!(
        refusal(net.connect()),
        DisconnectReason::Rejected("no".into())
    );
    let server = net.server();
    let owners: Vec<_> = server
        .ids::<Rock>()
        .iter()
        .map(|id| server.owner_of(*id))
        .collect();
    assert_eq!(owners, [None]);
    assert!(server.ids::<Pawn>().is_empty() && server.ids::<Noise>().is_empty());
    assert!(server.players().is_empty());
}

#[predicted]
struct Pinata;

#[identity]
impl PredictedIdentity for Pinata {
    #[on]
    fn burst(&mut self, _: &Despawned, sim: &mut Sim) {
        sim.spawn(Pinata);
    }
}

#[test]
fn a_rejection_drops_what_despawn_handlers_spawn() {
    let guarded = || {
        types()
            .identity::<Pinata>()
            .on_join(|world, _| _ = world.spawn(Pinata))
            .on_join(|_, join| join.reject("no"))
    };
    let mut net = TestNet::new(guarded, Link::default()).unwrap();
    assert!(net.connect().is_err());
    assert_eq!(net.server().ids::<Pinata>(), []);
}

#[test]
fn a_rejection_restores_a_parent_and_child_that_were_swapped() {
    for (top, below) in [(0, 1), (1, 0)] {
        let guarded = move || {
            types()
                .on_start(|world| (0..2).for_each(|_| _ = world.spawn(Rock(1))))
                .on_join(move |world, _| {
                    let rocks = world.ids::<Rock>();
                    world.set_parent(rocks[below], None);
                    world.set_parent(rocks[top], rocks[below]);
                })
                .on_join(|_, join| join.reject("no"))
        };
        let mut net = TestNet::new(guarded, Link::default()).unwrap();
        let rocks = net.server().ids::<Rock>();
        net.server_mut()
            .with_world(|world| world.set_parent(rocks[below], rocks[top]))
            .unwrap();
        assert!(net.connect().is_err());
        let parents = [top, below].map(|it| net.server().parent_of(rocks[it]));
        assert_eq!(parents, [None, Some(rocks[top])]);
    }
}
