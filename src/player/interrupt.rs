//! The signals that must not end a game, and the error to report when one does.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

static FLAG: OnceLock<Arc<AtomicBool>> = OnceLock::new();
static FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static EXIT_ERROR: Mutex<Option<String>> = Mutex::new(None);

/// Sets the message that [`report_exit_error`] prints, which says what is unsaved.
pub fn set_exit_error(message: Option<String>) {
    if let Ok(mut exit_error) = EXIT_ERROR.lock() {
        *exit_error = message;
    }
}

/// Call this on every path that ends the process.
pub fn report_exit_error() {
    if let Ok(mut exit_error) = EXIT_ERROR.lock()
        && let Some(message) = exit_error.take()
    {
        crate::output::complain(&message);
    }
}

/// From now on, a limit on file sizes only makes a write fail.
pub fn ignore_file_size_signal() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// From now on, Ctrl-C sets `interrupted`.
pub fn watch(interrupted: Arc<AtomicBool>) {
    if FLAG.set(interrupted.clone()).is_ok() {
        // If this fails, the signal ends the process as it otherwise would.
        let _ = catch_control_c(interrupted, FATAL.clone());
    }
}

/// Makes a write past the file size limit fail, where it would otherwise end the process.
pub fn catch_file_size_signal() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// Makes Ctrl-C set `pressed`, or end the process while `fatal` is set. Call this once at most.
pub fn catch_control_c(pressed: Arc<AtomicBool>, fatal: Arc<AtomicBool>) -> io::Result<()> {
    cfg_select! {
        windows => {
            let handler = move || match fatal.load(Ordering::Relaxed) {
                true => {
                    report_exit_error();
                    std::process::exit(super::session::INTERRUPTED_STATUS.into())
                }
                false => pressed.store(true, Ordering::Relaxed),
            };
            ctrlc::set_handler(handler).map_err(io::Error::other)
        }
        // `ctrlc` sets the flag later, from a thread, so a signal could outlast `clear`.
        _ => {
            use signal_hook::{consts::SIGINT, flag};
            flag::register_conditional_default(SIGINT, fatal)?;
            flag::register(SIGINT, pressed).map(drop)
        }
    }
}

/// Lets Ctrl-C end the process during a wait that it has no other way to end.
pub fn fatal_during<T>(wait: impl FnOnce() -> T) -> T {
    let flag = &**FATAL;
    #[cfg(unix)]
    let flag = get_reporting_flag().unwrap_or(flag);
    flag.store(true, Ordering::Relaxed);
    let result = wait();
    flag.store(false, Ordering::Relaxed);
    result
}

/// While there is an exit error, the flag to set in place of `FATAL`. A signal handler cannot
/// print, so a thread reports the error and then ends the process.
#[cfg(unix)]
fn get_reporting_flag() -> Option<&'static AtomicBool> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    static IS_WAITING: AtomicBool = AtomicBool::new(false);
    static HAS_THREAD: LazyLock<bool> = LazyLock::new(|| {
        let signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM]);
        let thread = signals.and_then(|mut signals| {
            std::thread::Builder::new().spawn(move || {
                for signal in &mut signals {
                    if signal != SIGINT || IS_WAITING.load(Ordering::Relaxed) {
                        report_exit_error();
                        let _ = signal_hook::low_level::emulate_default_handler(signal);
                    }
                }
            })
        });
        thread.is_ok()
    });
    let has_error = EXIT_ERROR.lock().ok()?.is_some();
    (has_error && *HAS_THREAD).then_some(&IS_WAITING)
}

/// Forgets a signal that was meant for the line editor.
pub fn clear() {
    if let Some(flag) = FLAG.get() {
        flag.store(false, Ordering::Relaxed);
    }
}
