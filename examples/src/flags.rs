//! Values that the games take on the command line.

use std::time::Duration;

const MAX_SECONDS: f64 = 1e9;

/// Reads a length of time.
pub fn seconds(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds) if 0.0 < seconds && seconds <= MAX_SECONDS => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err(format!("give a number above 0, and at most {MAX_SECONDS}")),
    }
}

/// Reads a share of packets.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|it| (0.0..=1.0).contains(it));
    share.ok_or("give a share from 0 to 1, like 0.05 for 5%")
}
