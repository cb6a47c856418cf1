//! One error type: a status for programs and a message for people.

use std::ffi::CStr;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

macro_rules! statuses {
    ($($variant:ident = $code:literal, $name:literal;)*) => {
        /// Why a call failed. The values are those of `keel_status`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[repr(i32)]
        pub enum Status { $($variant = $code),* }

        impl Status {
            pub fn name_of(code: i32) -> Option<&'static CStr> {
                match code { $($code => Some($name),)* _ => None }
            }
        }
    };
}

statuses! {
    InvalidArgument = 1, c"invalid_argument";
    InvalidHandle = 2, c"invalid_handle";
    OutOfMemory = 3, c"out_of_memory";
    NoDevice = 4, c"no_device";
    NoCompiler = 5, c"no_compiler";
    Compile = 6, c"compile";
    File = 7, c"file";
    Unsupported = 8, c"unsupported";
    Driver = 9, c"driver";
    KernelFault = 10, c"kernel_fault";
    ContextLost = 11, c"context_lost";
    Busy = 12, c"busy";
    Exiting = 13, c"exiting";
    Forked = 14, c"forked";
    Internal = 15, c"internal";
    Timeout = 16, c"timeout";
    NoLibrary = 17, c"no_library";
    Singular = 18, c"singular";
}

/// Boxed, so that success comes back in a register.
#[derive(Clone, Debug, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Details {
    pub status: Status,
    pub message: String,
    #[serde(skip)]
    receipts: Vec<Receipt>,
}

/// Tells whether an error has reached the host. Clean-ups swallow errors, so having returned one does not say.
#[derive(Clone, Debug, Default)]
pub struct Receipt(Arc<AtomicBool>);

impl Receipt {
    pub fn is_signed(&self) -> bool {
        self.0.load(Relaxed)
    }
}

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(status: Status, message: std::fmt::Arguments) -> Self {
        Self(Box::new(Details { status, message: message.to_string(), receipts: Vec::new() }))
    }

    /// Names the thing that the message is about.
    #[cold]
    pub fn about(mut self, subject: impl Display) -> Self {
        self.0.message = format!("{subject}: {}", self.message);
        self
    }

    pub fn with_receipt(mut self, receipt: &Receipt) -> Self {
        self.0.receipts.push(receipt.clone());
        self
    }

    pub fn note_delivered(&self) {
        self.receipts.iter().for_each(|receipt| receipt.0.store(true, Relaxed));
    }

    /// Whether the host has heard of its cause already.
    pub fn is_old_news(&self) -> bool {
        self.receipts.iter().any(Receipt::is_signed)
    }
}

/// For giving something back, or waiting in order to, which nobody can ask for again: a driver's failure gets a second try.
pub fn persist<T>(mut clean_up: impl FnMut() -> Result<T>) -> Result<T> {
    match clean_up() {
        Err(error) if matches!(error.status, Status::Driver | Status::OutOfMemory) => clean_up(),
        outcome => outcome,
    }
}

impl std::ops::Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

macro_rules! error {
    ($status:ident, $($message:tt)+) => {
        $crate::base::Error::new($crate::base::Status::$status, format_args!($($message)+))
    };
}

macro_rules! ensure {
    ($condition:expr, $status:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::error!($status, $($message)+));
        }
    };
}

pub(crate) use {ensure, error};
