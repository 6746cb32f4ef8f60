//! The arena with its server and bots in one process.

use serde_json::Value;

use crate::support::{arena, assert_fails, number, report};

fn headless(flags: &str) -> Value {
    report(
        &arena(&format!("--headless --json {flags}"))
            .output()
            .unwrap(),
    )
}

#[test]
fn four_bots_play_and_converge() {
    let report = headless("--seconds 10");
    assert_eq!(report["converged"], true);
    assert_eq!(report["ticks"], 600);
    for key in ["rollbacks", "down_bytes_per_tick", "up_bytes_per_tick"] {
        assert!(number(&report[key]) > 0.0, "{key} in {report}");
    }
    let rolled = report["metres_rolled"].as_object().unwrap();
    assert_eq!(rolled.len(), 4);
    assert!(rolled.values().all(|it| number(it) > 10.0), "{report}");
}

#[test]
fn a_bad_link_converges_and_the_seed_fixes_the_run() {
    let flags = "--clients 8 --rtt-ms 250 --jitter-ms 40 --loss 0.1 --seed";
    let [first, again, other] = [1, 1, 2].map(|seed| headless(&format!("{flags} {seed}")));
    assert_eq!(first["converged"], true);
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn each_link_flag_changes_the_run() {
    let plain = headless("");
    for flag in ["--rtt-ms 200", "--jitter-ms 30", "--loss 0.2"] {
        assert_ne!(headless(flag), plain, "{flag}");
    }
}

#[test]
fn the_server_confirms_the_hits_that_bots_predict() {
    let report = headless("--seconds 10 --rtt-ms 200");
    let [predicted, confirmed] = ["hits_predicted", "hits_confirmed"].map(|it| number(&report[it]));
    assert!(predicted >= 20.0, "{report}");
    assert!(
        (0.8 * predicted..=predicted).contains(&confirmed),
        "{report}"
    );
}

#[test]
fn a_lone_bot_hits_nobody() {
    assert_eq!(headless("--clients 1")["hits_predicted"], 0);
}

#[test]
fn a_late_bot_plays_only_the_rest_of_the_match() {
    let report = headless("--clients 2 --seconds 10 --late-join 8");
    let rolled = report["metres_rolled"].as_object().unwrap();
    let [early, late] = rolled.values().map(number).collect::<Vec<_>>()[..] else {
        panic!("{report}");
    };
    assert!(1.0 < late && late < early / 2.0, "{report}");
}

#[test]
fn deterministic_mode_sends_less_and_stays_in_step() {
    let flags = "--seconds 10 --loss 0.1 --late-join 4";
    let (state, inputs) = (
        headless(flags),
        headless(&format!("{flags} --deterministic")),
    );
    assert!(state.get("desyncs").is_none());
    assert_eq!(inputs["desyncs"], 0);
    assert_eq!(inputs["metres_rolled"].as_object().unwrap().len(), 4);
    assert!(number(&inputs["hits_confirmed"]) > 0.0, "{inputs}");
    let bytes = |report: &Value| number(&report["down_bytes_per_tick"]);
    assert!(bytes(&inputs) < bytes(&state), "{inputs} and {state}");
}

#[test]
fn a_trace_limits_either_direction() {
    let plain = headless("");
    for flag in ["--trace-down", "--trace-up"] {
        let report = headless(&format!("{flag} tests/traces/stalling.txt"));
        assert_eq!(report["converged"], true);
        assert_ne!(report, plain, "{flag}");
    }
}

#[test]
fn a_bad_trace_is_named() {
    assert_fails("--trace-down tests/traces/malformed.txt", 2, "line 3");
    assert_fails("--trace-up tests/traces/missing.txt", 2, "missing.txt");
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_it_says_so_and_runs_headless() {
    let asked = arena("--headless --seconds 1").output().unwrap();
    assert!(asked.stdout.ends_with(b"converged   yes\n"), "{asked:?}");
    assert!(asked.stderr.is_empty(), "{asked:?}");
    // A display that is named but does not open is as good as none.
    for display in ["", "not a display"] {
        let output = arena("--seconds 1")
            .env("DISPLAY", display)
            .output()
            .unwrap();
        let notice = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{output:?}");
        assert!(notice.starts_with("no display"), "{notice}");
        assert!(notice.ends_with("running headless\n"), "{notice}");
        assert_eq!(output.stdout, asked.stdout);
    }
}

#[test]
fn a_link_that_loses_everything_fails() {
    assert_fails("--headless --loss 1", 1, "could not connect");
}

#[test]
fn bad_flags_are_named() {
    for (flags, cause) in [
        ("--loss 5", "from 0 to 1"),
        ("--loss NaN", "from 0 to 1"),
        ("--seconds 0", "--seconds"),
        ("--seconds -1", "--seconds"),
        ("--seconds inf", "--seconds"),
        ("--clients 0", "--clients"),
        ("--clients 129", "--clients"),
        ("--rtt-ms fast", "--rtt-ms"),
        ("--jitter-ms 99999999", "--jitter-ms"),
        ("--serve no-port --join no-port", "cannot be used with"),
        ("--join no-port --loss 0.1", "cannot be used with"),
        ("--headless --late-join 5", "less than --seconds"),
        ("--late-join 0", "--late-join"),
        ("--join no-port --late-join 1", "cannot be used with"),
        ("--fly", "--fly"),
    ] {
        assert_fails(flags, 2, cause);
    }
}

#[test]
fn a_round_trip_too_long_to_predict_across_fails() {
    let flags = "--headless --json --rtt-ms 6000";
    let output = assert_fails(flags, 1, "did not converge");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["converged"], false);
}
