#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| clew_fuzz::regex::run(input));
