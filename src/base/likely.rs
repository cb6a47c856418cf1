//! Hints that keep a launch's usual path together. The driver evicts it from the instruction cache on every launch, so
//! its cost is mostly the number of cache lines that it touches.

/// Moves the branch that calls it out of the usual path.
#[cold]
#[inline(always)]
pub fn rarely() {}

/// LLVM takes a boxed error for the likelier outcome, because it is a pointer that is not null.
pub trait Likely {
    fn likely(self) -> Self;
}

impl<T, E> Likely for Result<T, E> {
    #[inline(always)]
    fn likely(self) -> Self {
        if self.is_err() {
            rarely();
        }
        self
    }
}
