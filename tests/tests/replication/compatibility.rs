//! Peers whose games differ refuse each other, and say how.

use prediction_tests::support::tap::Pair;

use crate::game::*;

macro_rules! crate_with {
    ($module:ident { $($fields:tt)* }) => {
        mod $module {
            use super::*;

            #[predicted]
            pub struct Crate { $($fields)* }

            #[identity]
            impl PredictedIdentity for Crate {}
        }
    };
}
crate_with!(original {
    #[predicted(precision = 0.01)]
    weight: f32
});
crate_with!(moved {
    #[predicted(precision = 0.01)]
    weight: f32
});
crate_with!(renamed {
    #[predicted(precision = 0.01)]
    mass: f32
});
crate_with!(retyped {
    #[predicted(precision = 0.01)]
    weight: f64
});
crate_with!(coarser {
    #[predicted(precision = 0.25)]
    weight: f32
});
crate_with!(extended {
    #[predicted(precision = 0.01)]
    weight: f32,
    open: bool
});

#[derive(Predicted)]
struct Creak {
    loudness: u8,
}

fn with<T: PredictedIdentity>() -> Game {
    Game::new("crates").identity::<T>().identity::<Rock>()
}

#[test]
fn a_client_that_differs_is_refused_on_both_sides_with_the_cause() {
    let same = with::<original::Crate>;
    let reordered = Game::new("crates")
        .identity::<Rock>()
        .identity::<original::Crate>();
    let cases: [(Game, &[&str]); 9] = [
        (with::<renamed::Crate>(), &["weight", "mass"]),
        (with::<retyped::Crate>(), &["f32", "f64"]),
        (with::<coarser::Crate>(), &["weight", "0.01", "0.25"]),
        (with::<extended::Crate>(), &["open"]),
        (same().tick_rate(30), &["tick rate 60", "tick rate 30"]),
        (reordered, &["Crate", "Rock"]),
        (same().event::<Creak>(), &["event"]),
        (same().dynamic_module::<Glow>(), &["Glow"]),
        (Game::new("barrels"), &["crates", "barrels"]),
    ];
    let mut net = TestNet::new(same, Link::default().loss(0.2).seed(3)).unwrap();
    for (game, words) in cases {
        let refusal = net.connect_with(game, JoinRequest::default()).unwrap_err();
        let Error::Disconnected(reason @ DisconnectReason::Incompatible(_)) = refusal else {
            panic!("{words:?}: {refusal}");
        };
        assert_names(&reason, words);
        assert_eq!(net.server().stats().last_refusal, Some(reason));
    }
    net.connect().unwrap();
}

macro_rules! steered_with {
    ($module:ident, $input:ty, $policy:ident) => {
        mod $module {
            use super::*;

            #[derive(Input, Default)]
            pub struct Wheel {
                turn: $input,
            }

            #[predicted]
            pub struct Cart;

            #[identity]
            impl PredictedIdentity for Cart {
                type Input = Wheel;
                const POLICY: PredictionPolicy = PredictionPolicy::$policy;

                fn simulate(&mut self, _: &Wheel, _: &mut Sim) {}
            }
        }
    };
}
steered_with!(cart, i8, PredictedIfOwned);
steered_with!(finer_cart, i16, PredictedIfOwned);
steered_with!(relayed_cart, i8, ServerRelay);

impl Signal for Creak {}

#[test]
fn inputs_policies_messages_and_shared_settings_count_too() {
    let same = with::<cart::Cart>;
    let cases: [(Game, &[&str]); 5] = [
        (with::<finer_cart::Cart>(), &["turn", "i8", "i16"]),
        (
            with::<relayed_cart::Cart>(),
            &["PredictedIfOwned", "ServerRelay"],
        ),
        (same().message::<Creak>(), &["message"]),
        (same().input_repeat(ms(500)), &["input repeat"]),
        (same().max_identities(77), &["77 identities"]),
    ];
    let mut net = TestNet::new(same, Link::default()).unwrap();
    for (game, words) in cases {
        assert_names(
            net.connect_with(game, JoinRequest::default()).unwrap_err(),
            words,
        );
    }
}

#[test]
fn a_rust_path_and_local_settings_may_differ() {
    let mut net = TestNet::new(with::<original::Crate>, Link::default()).unwrap();
    let game = with::<moved::Crate>()
        .seed(9)
        .timeout(ms(3000))
        .max_players(2);
    net.connect_with(game, JoinRequest::default()).unwrap();
    converges(&mut net);
}

#[test]
fn another_wire_version_is_refused_on_both_sides() {
    let mut pair = Pair::new(game, Link::default());
    // In every version, the second and third byte of the first packet hold the version.
    pair.at_server
        .filter_received(|packet| vec![[&[packet[0], 99, 0], &packet[3..]].concat()]);
    pair.run(30);
    let Connection::Disconnected(reason) = pair.client.connection() else {
        panic!("it was not refused");
    };
    assert_names(&reason, &["wire version", "99"]);
    assert_eq!(pair.server.stats().last_refusal, Some(reason));
}
