//! The large stack that the compiler and the evaluator assume, for callers on any thread.

use std::ops::Deref;

use super::Result;
use crate::model::fit::with_large_stack;

/// Runs `work` on a new thread, which gives its memory back afterwards.
pub(super) fn spawned<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    with_large_stack(work)?
}

/// Runs `work` on a spare stack of the calling thread's, which takes nanoseconds. The parser must
/// not run here, as it measures the thread's own stack.
#[cfg(any(target_arch = "x86_64", all(unix, target_arch = "aarch64")))]
#[inline]
pub(super) fn switched<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    use std::cell::Cell;

    use corosensei::stack::DefaultStack;

    thread_local! {
        static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    }
    let spare = SPARE.try_with(Cell::take).ok().flatten();
    let Some(mut stack) = spare.or_else(|| DefaultStack::new(crate::eval::STACK_SIZE).ok()) else {
        return spawned(work);
    };
    let result = corosensei::on_stack(&mut stack, work);
    let _ = SPARE.try_with(|spare| spare.set(Some(stack)));
    result
}

#[cfg(not(any(target_arch = "x86_64", all(unix, target_arch = "aarch64"))))]
pub(super) use spawned as switched;

/// A value that holds a program, whose tree may be too deep to drop on an ordinary stack.
pub(super) struct Deep<T: Send>(Option<T>);

impl<T: Send> Deep<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }

    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("only dropping takes the value")
    }
}

impl<T: Send> Deref for Deep<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("only dropping takes the value")
    }
}

impl<T: Send> Drop for Deep<T> {
    fn drop(&mut self) {
        let _ = switched(|| {
            self.0 = None;
            Ok(())
        });
    }
}
