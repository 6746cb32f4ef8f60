//! Settings work up to their bounds, and beyond them give errors that name the fix.

use crate::game::*;

#[test]
fn an_impossible_setting_is_named_with_its_bounds() {
    let cases: [(fn() -> Game, _); 8] = [
        (|| game().tick_rate(0), ["tick_rate", "1 to 240"]),
        (|| game().tick_rate(241), ["tick_rate", "241"]),
        (
            || game().max_prediction(Duration::MAX),
            ["max_prediction", "4s"],
        ),
        (|| game().input_repeat(ms(1001)), ["input_repeat", "1s"]),
        (|| game().timeout(Duration::ZERO), ["timeout", "500ms"]),
        (|| game().max_players(0), ["max_players", "4096"]),
        (|| game().max_identities(0), ["max_identities", "1000000"]),
        (
            || game().max_packets_per_tick(1),
            ["max_packets_per_tick", "2 to 64"],
        ),
    ];
    let mut net = TestNet::new(game, Link::default()).unwrap();
    for (game, words) in cases {
        assert_names(TestNet::new(game, Link::default()).err().unwrap(), &words);
        assert_names(
            net.connect_with(game(), JoinRequest::default())
                .unwrap_err(),
            &words,
        );
    }
    let request = JoinRequest::default().payload([0; 4097]);
    assert_names(
        net.connect_with(game(), request).unwrap_err(),
        &["payload", "4096"],
    );
    assert_names(
        TestNet::new(game, Link::default().loss(5.0)).err().unwrap(),
        &["loss", "0 to 1"],
    );
}

#[test]
fn the_extremes_of_the_settings_play() {
    let games: [fn() -> Game; 4] = [
        || game().tick_rate(1),
        || {
            game()
                .tick_rate(5)
                .input_repeat(ms(0))
                .max_prediction(ms(100))
        },
        || {
            game()
                .tick_rate(240)
                .input_repeat(ms(1000))
                .max_prediction(ms(4000))
        },
        || {
            game()
                .timeout(ms(500))
                .max_players(1)
                .max_packets_per_tick(2)
        },
    ];
    for (index, game) in games.into_iter().enumerate() {
        let (mut net, client) = joined(game, Link::default());
        net.client_mut(client).set_input(Controls::JUMP);
        net.run_ticks(60).unwrap();
        assert_eq!(server_pawn(&net, client).jumps, 1, "game {index}");
        converges(&mut net);
    }
}

#[test]
fn a_timeout_of_too_few_ticks_is_refused() {
    let hasty = || game().tick_rate(2).timeout(ms(500));
    let error = TestNet::new(hasty, Link::default()).expect_err("it is refused");
    assert_names(error, &["timeout", "8 ticks"]);
}
