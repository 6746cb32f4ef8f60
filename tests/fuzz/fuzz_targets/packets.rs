#![no_main]

#[path = "../../tests/server/fuzzed_match.rs"]
mod fuzzed_match;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fuzzed_match::run(bytes);
});
