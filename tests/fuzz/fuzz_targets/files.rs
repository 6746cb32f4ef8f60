#![no_main]

#[path = "../../tests/server/fuzzed_files.rs"]
mod fuzzed_files;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fuzzed_files::run(bytes);
});
