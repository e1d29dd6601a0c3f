use std::env;

/// What Unix gives the main thread. The limits on nesting are set for it, and Windows gives 1 MiB.
const MAIN_STACK_SIZE: usize = 8 << 20;

fn main() {
    // The standard library is built into the binary.
    println!("cargo::rerun-if-changed=stdlib");
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let option = match env::var("CARGO_CFG_TARGET_ENV").as_deref() {
            Ok("msvc") => "/STACK:",
            _ => "-Wl,--stack,",
        };
        println!("cargo::rustc-link-arg={option}{MAIN_STACK_SIZE}");
    }
}
