//! A file that can't be used gets an error that says why.

use prediction::prelude::*;
use prediction::{Error, FileError};
use prediction_tests::support::files::{file_error, nowhere, play, record, restore, run};
use prediction_tests::support::net::assert_names;

use crate::saved_game::{controls, empty, game};

type Open = fn(Game, &[u8]) -> Result<PredictionManager, Error>;

fn files() -> [(Vec<u8>, Open); 2] {
    let mut host = PredictionManager::host(game(), nowhere()).unwrap();
    let disk = record(&mut host);
    host.set_input(controls(0));
    run(&mut host, 70);
    host.stop_recording().unwrap();
    [(host.save().unwrap(), restore), (disk.bytes(), play)]
}

#[test]
fn a_save_that_is_cut_anywhere_says_so() {
    let [(save, _), _] = files();
    for cut in 0..save.len() {
        let error = file_error(restore(game(), &save[..cut]));
        assert!(matches!(error, FileError::Cut { .. }), "{cut}: {error}");
    }
    let error = file_error(restore(game(), &[&save[..], b"\n"].concat()));
    assert_names(error, &["damaged", "after its end"]);
}

#[test]
fn any_flipped_bit_is_found_when_the_file_is_opened() {
    for (file, open) in files() {
        for at in 0..file.len() {
            let mut damaged = file.clone();
            damaged[at] ^= 1 << (at % 8);
            let error = file_error(open(game(), &damaged));
            let is_named = match at {
                ..8 => matches!(error, FileError::WrongKind { .. }),
                8..12 if damaged[8..12] != [0; 4] => matches!(error, FileError::NewerFormat { .. }),
                _ => matches!(error, FileError::Damaged { .. }),
            };
            assert!(is_named, "{at}: {error}");
        }
    }
}

#[test]
fn damage_to_a_recording_is_given_with_its_time() {
    let [_, (mut recording, _)] = files();
    let at = recording.len() - 9;
    recording[at] ^= 1;
    assert_names(
        file_error(play(game(), &recording)),
        &["damaged", "second 1"],
    );
}

#[test]
fn a_newer_format_another_game_and_another_kind_of_file_are_named() {
    for (file, open) in files() {
        let mut newer = file.clone();
        newer[8] = 2;
        assert_names(
            file_error(open(game(), &newer)),
            &["newer format 2", "update"],
        );
        let error = file_error(open(Game::new("chess"), &file));
        assert_names(error, &["\"quest\"", "\"chess\""]);
    }
    let [(save, _), (recording, _)] = files();
    assert_names(file_error(restore(game(), &recording)), &["not a save"]);
    assert_names(file_error(play(game(), &save)), &["not a recording"]);
    assert_names(file_error(play(game(), b"hello")), &["not a recording"]);
}

#[derive(Predicted)]
struct Link(Option<Box<Link>>);

#[predicted]
struct Chain(#[predicted(server_only)] Link);

#[identity]
impl PredictedIdentity for Chain {}

#[test]
fn secrets_too_deep_to_load_are_refused_when_they_are_written() {
    let game = || empty().identity::<Chain>();
    for (links, fits) in [(72, true), (73, false)] {
        let mut server = PredictionManager::server(game(), nowhere()).unwrap();
        let disk = record(&mut server);
        let chain = (0..links).fold(Link(None), |rest, _| Link(Some(Box::new(rest))));
        server
            .with_world(|world| _ = world.spawn(Chain(chain)))
            .unwrap();
        run(&mut server, 2);
        match server.save() {
            Ok(save) => assert!(fits && restore(game(), &save).is_ok()),
            Err(error) => assert!(!fits && error.to_string().contains("nest over 72")),
        }
        assert_eq!(server.stop_recording().is_ok(), fits);
        let mut player = play(game(), &disk.bytes()).unwrap();
        run(&mut player, 3);
        assert_eq!(player.view::<Chain>().count(), usize::from(fits));
    }
}
