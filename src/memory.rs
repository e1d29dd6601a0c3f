//! Where the process gets its memory.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The allocator asks Linux for huge pages. A few spare the reading of a large image most of its page
/// faults. More would cost a story some 20 MB, and each takes milliseconds on a virtual machine that
/// has handed free memory back to its host.
pub fn allow_huge_pages(allowed: bool) {
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_thp_disable(!allowed);
    #[cfg(not(target_os = "linux"))]
    let _ = allowed;
}

/// A build's threads come and go, and each would hand back pages that the next has to fetch again.
pub fn keep_freed_pages() {
    const NEVER: std::ffi::c_long = -1;
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, NEVER);
}
