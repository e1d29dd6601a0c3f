#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| clew_fuzz::save::run(input));

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, room: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let reshaped =
        (random.u8(..4) > 0).then(|| clew_fuzz::save::reshape(&input[..size], &mut random));
    match reshaped.flatten().filter(|bytes| bytes.len() <= room) {
        Some(bytes) => {
            input[..bytes.len()].copy_from_slice(&bytes);
            bytes.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(input, size, room),
    }
});
