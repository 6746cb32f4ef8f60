//! The arena's `--record` and `--play`, and its kill-cam.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use prediction::Replication;
use prediction::testing::Link;
use prediction_examples::arena::Arena;
use prediction_examples::arena::game::{Ball, Hit, Knockout, WantsKillCam};
use prediction_examples::run::{EmbeddedMatch, KillCam, Session, Settings, Skill, own};

use crate::support::{arena, assert_fails, number, report};

fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn run(flags: &str, file: &Path) -> Output {
    arena(flags).arg(file).output().unwrap()
}

#[test]
fn a_recording_has_the_match_and_does_not_change_it() {
    for mode in ["", "--deterministic"] {
        let (flags, path) = (
            format!("--headless --json --seconds 10 {mode}"),
            file("a match.rec"),
        );
        let played = report(&run(&format!("{flags} --record"), &path));
        assert_eq!(played, report(&arena(&flags).output().unwrap()));
        // With no display, it falls back on the summary.
        let summary = report(&run("--json --play", &path));
        assert!(
            (number(&summary["seconds"]) - 10.0).abs() < 0.02,
            "{summary}"
        );
        assert_eq!(summary["players"], 4);
        assert!(number(&summary["shots"]) >= number(&played["hits_confirmed"]).max(60.0));
        let start = report(&run("--json --seconds 2 --play", &path));
        assert!((number(&start["seconds"]) - 2.0).abs() < 0.02, "{start}");
    }
}

#[test]
fn a_file_that_can_not_be_used_is_named_with_the_cause() {
    let (notes, missing) = (file("notes.txt"), file("no such folder/match.rec"));
    fs::write(&notes, "buy milk").unwrap();
    let cases = [
        ("--play", &notes, "notes.txt: the file is not a recording"),
        ("--play", &missing, "cannot play"),
        ("--headless --record", &missing, "cannot record to"),
    ];
    for (flags, path, cause) in cases {
        let output = run(flags, path);
        assert_eq!(output.status.code(), Some(1));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
    assert_fails("--play a --record b", 2, "cannot be used with");
}

#[test]
fn a_player_who_is_knocked_out_sees_the_shot_in_a_kill_cam() {
    for replication in [Replication::State, Replication::Deterministic] {
        let settings = Settings {
            bots: 2,
            late_join: None,
            link: Link::default().rtt(Duration::from_millis(150)),
            seed: 1,
            replication,
        };
        let mut embedded = EmbeddedMatch::<Arena>::start(settings, Skill::Best).unwrap();
        let client = embedded.admit().unwrap();
        let mut session = Session::Embedded(Box::new(embedded), client);
        let (victim, tick) = (
            session.client().local_player(),
            session.client().tick_duration(),
        );

        let ball = own::<Ball>(session.client()).unwrap().id();
        session.client().send(ball, WantsKillCam(true)).unwrap();
        let (mut kill_cam, mut hits) = (KillCam::default(), 0);
        let seen = (0..3600).find_map(|_| {
            session.advance(tick).unwrap();
            let playback = kill_cam.update::<Arena>(session.client(), tick).unwrap()?;
            let is_victim = |id| {
                playback
                    .view_of::<Ball>(id)
                    .is_ok_and(|it| it.owner() == victim)
            };
            hits += playback
                .events::<Hit>()
                .filter(|it| is_victim(it.target))
                .count();
            let knockout = playback
                .events::<Knockout>()
                .find(|it| it.victim == victim)?;
            Some((knockout.by, playback.local_player()))
        });
        let (by, viewer) = seen.expect("no kill-cam shows the knockout");
        assert!(by == viewer && by != victim && hits > 0);
    }
}

#[test]
fn a_recording_takes_at_most_200_bytes_a_tick() {
    let path = file("a minute.rec");
    let ticks = number(&report(&run("--headless --json --seconds 60 --record", &path))["ticks"]);
    let bytes = fs::metadata(&path).unwrap().len() as f64 / ticks;
    assert!(bytes <= 200.0, "{bytes}");
}
