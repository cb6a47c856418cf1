//! An operation's ways of doing its work, in order of preference.
//!
//! A machine with no compiler has only the kernels of its bundle, which may be an earlier release's. So the last way is
//! the *baseline*, whose kernels' names and launches never change. The *tuned* ways before it may change in any release.

use super::Steps;
use crate::base::{Error, Result, Status, settings};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attempt {
    /// Nothing comes after it, so a kernel that cannot be had is an error.
    Baseline,
    Tuned,
    /// It only adds its kernels to the kernel list.
    Listing,
}

#[must_use = "the ways end with the baseline"]
pub struct Ways<'s, 'a, 'b> {
    steps: &'s mut Steps<'a, 'b>,
    /// Of the way that was taken.
    outcome: Option<Result>,
}

impl<'a, 'b> Steps<'a, 'b> {
    pub fn ways(&mut self) -> Ways<'_, 'a, 'b> {
        Ways { steps: self, outcome: None }
    }
}

impl<'a, 'b> Ways<'_, 'a, 'b> {
    /// It is taken if it suits, no earlier way was taken, and its kernels and libraries can be had.
    pub fn tuned(self, suits: bool, lower: impl FnOnce(&mut Steps<'a, 'b>) -> Result) -> Self {
        self.tuned_with(suits.then_some(()), |steps, ()| lower(steps))
    }

    /// The same for a way that suits if there is a `choice` for it, such as a tile that fits.
    pub fn tuned_with<T>(mut self, choice: Option<T>, lower: impl FnOnce(&mut Steps<'a, 'b>, T) -> Result) -> Self {
        if let Some(choice) = choice.filter(|_| self.outcome.is_none() && self.steps.attempt != Attempt::Listing) {
            let outcome = self.steps.try_out(Attempt::Tuned, |steps| lower(steps, choice), Result::is_ok);
            let is_lacking = |error: &Error| matches!(error.status, Status::NoCompiler | Status::NoLibrary);
            self.outcome = Some(outcome).filter(|outcome| !outcome.as_ref().is_err_and(is_lacking));
        }
        self
    }

    pub fn baseline(self, lower: impl FnOnce(&mut Steps<'a, 'b>) -> Result) -> Result {
        let Some(outcome) = self.outcome else { return lower(self.steps) };
        outcome?;
        // A bundle made from the list must serve later releases, whose tuned ways it will lack.
        match settings::KERNEL_LIST.get()? {
            Some(_) => self.steps.try_out(Attempt::Listing, lower, |_| false),
            None => Ok(()),
        }
    }
}
