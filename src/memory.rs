//! Whether there is memory for more. Code that is about to use an amount that the user chose asks
//! here first, so that it can refuse with a message where the system would end the process.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How much a thread claims before the system is asked again.
const STEP: usize = 32 << 20;
/// What must stay free for the allocations that claim nothing.
const MARGIN: usize = 4 * STEP;
/// An amount that is not worth asking about by itself.
const NEGLIGIBLE: usize = STEP / 4;
/// A process this small goes on even if others have left no memory.
const ALWAYS_ALLOWED: usize = 512 << 20;

thread_local! {
    static UNCHECKED: Cell<usize> = const { Cell::new(0) };
}

static LARGEST_CLAIM: AtomicUsize = AtomicUsize::new(0);

/// Whether a container of this size fits, with room left to compute one as large as any so far.
/// Small claims cost an addition.
#[inline]
pub fn claim(bytes: usize) -> bool {
    let unchecked = UNCHECKED.get().saturating_add(bytes);
    UNCHECKED.set(if unchecked < STEP { unchecked } else { 0 });
    unchecked < STEP || checked_claim(bytes)
}

#[cold]
fn checked_claim(bytes: usize) -> bool {
    let largest = LARGEST_CLAIM.load(Ordering::Relaxed).max(bytes);
    // Threads' stacks can use up the address space of a process that is small and not growing.
    let is_small = largest < NEGLIGIBLE && held().is_some_and(|held| held < 2 * STEP);
    let fits = is_small || is_free(bytes.saturating_add(largest));
    if fits {
        LARGEST_CLAIM.fetch_max(bytes, Ordering::Relaxed);
    }
    fits
}

/// Whether this much more can be allocated, and then written to.
pub fn has_room(bytes: usize) -> bool {
    bytes < NEGLIGIBLE || is_free(bytes)
}

fn is_free(bytes: usize) -> bool {
    let bytes = bytes.saturating_add(MARGIN);
    let mut probe = Vec::<u8>::new();
    let is_granted = probe.try_reserve_exact(bytes).is_ok();
    // An allocation that nothing sees may be optimised away.
    std::hint::black_box(probe);
    is_granted && unused().is_none_or(|unused| bytes <= unused)
}

/// Linux grants memory that it does not have, and kills the process that uses it. So there the
/// free memory and swap count too, as does the limit of a container or a batch job.
fn unused() -> Option<usize> {
    let machine = fs::read_to_string("/proc/meminfo").ok()?;
    let free = field(&machine, "MemAvailable:")? + field(&machine, "SwapFree:")?;
    let held = held()?;
    let allowed = GROUP_LIMIT.unwrap_or(usize::MAX).saturating_sub(held);
    Some(free.max(ALWAYS_ALLOWED.saturating_sub(held)).min(allowed))
}

/// The memory that this process has written to.
fn held() -> Option<usize> {
    field(&fs::read_to_string("/proc/self/status").ok()?, "RssAnon:")
}

/// The bytes in a line such as `SwapFree: 1024 kB`.
fn field(text: &str, name: &str) -> Option<usize> {
    let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
    rest.split_whitespace().next()?.parse::<usize>().ok()?.checked_mul(1024)
}

/// The least memory limit of the process's control group and those above it.
static GROUP_LIMIT: LazyLock<Option<usize>> = LazyLock::new(|| {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let places =
        groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(":/")? {
            ("", group) => Some(("/sys/fs/cgroup", group, "memory.max")),
            ("memory", group) => Some(("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes")),
            _ => None,
        });
    let files = places.flat_map(|(root, group, file)| {
        Path::new(group).ancestors().map(move |group| Path::new(root).join(group).join(file))
    });
    files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).min()
});
