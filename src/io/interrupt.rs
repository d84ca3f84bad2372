//! Ctrl-C and requests to terminate, obeyed only between writes; and a coarse clock.
//!
//! Both come from one thread, so that a hot loop learns of either by reading a word of memory.
//! Until [`watch`] is called the clock stands still, and signals act as they do by default.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// The time between ticks.
const TICK: Duration = Duration::from_millis(50);

/// How long a caller of [`ask_for_grace`] has to put its files in order.
const GRACE: Duration = Duration::from_secs(3);

static SIGNAL: AtomicUsize = AtomicUsize::new(0);
static TICKS: AtomicUsize = AtomicUsize::new(0);
static HAS_GRACE: AtomicBool = AtomicBool::new(false);
static WRITING: RwLock<()> = RwLock::new(());

/// Takes over the process's signals, and starts the clock.
pub fn watch() {
    let watcher = thread::Builder::new().spawn(|| {
        while !is_requested() {
            thread::sleep(TICK);
            TICKS.fetch_add(1, Ordering::Relaxed);
        }
        let requested = Instant::now();
        while HAS_GRACE.load(Ordering::Relaxed) && requested.elapsed() < GRACE {
            thread::sleep(TICK);
        }
        obey();
    });
    if watcher.is_ok() {
        for signal in [SIGINT, SIGTERM] {
            let _ = flag::register_usize(signal, &SIGNAL, signal as usize);
        }
    }
    // A write past the limit on a file's size then fails as on a full disk.
    #[cfg(unix)]
    let _ =
        flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::new(AtomicBool::new(false)));
}

/// A count that rises twenty times a second.
#[inline]
pub fn ticks() -> usize {
    TICKS.load(Ordering::Relaxed)
}

/// Whether the process has been asked to end.
#[inline]
pub fn is_requested() -> bool {
    SIGNAL.load(Ordering::Relaxed) != 0
}

/// If the process has been asked to end, ends it by that signal once no write is under way.
pub fn obey() {
    if is_requested() {
        let _no_writes = WRITING.write();
        let _ = low_level::emulate_default_handler(SIGNAL.load(Ordering::Relaxed) as i32);
        std::process::exit(1);
    }
}

/// Promises that the caller heeds [`is_requested`], and in the end calls [`obey`].
pub fn ask_for_grace() {
    HAS_GRACE.store(true, Ordering::Relaxed);
}

/// Withdraws that promise, unless it is already being kept.
pub fn end_grace() {
    HAS_GRACE.store(is_requested(), Ordering::Relaxed);
}

/// No interrupt ends the process while this is held.
pub(super) fn postpone() -> RwLockReadGuard<'static, ()> {
    WRITING.read().unwrap_or_else(PoisonError::into_inner)
}
