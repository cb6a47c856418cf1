//! Settings. A value given through the API wins over the `KEEL_*` variable, which wins over the default.
//! Variables are read at each use, because hosts such as MATLAB change them while they run.

mod parse;

pub use parse::warning_id;

use super::{DeviceName, Result, error, logging, text};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::env::VarError;
use std::path::PathBuf;

pub struct Setting<T> {
    name: &'static str,
    variable: &'static str,
    default: fn() -> String,
    parse: fn(&Typed) -> Result<T>,
}

/// Each is its variable's name after `KEEL_`, its type, its own name, its default and its parser.
macro_rules! settings {
    ($($constant:ident: $type:ty = $name:literal, $default:expr, $parse:expr;)+) => {
        $(pub static $constant: Setting<$type> =
            Setting { name: $name, variable: concat!("KEEL_", stringify!($constant)), default: $default, parse: $parse };)+
        static ALL: &[&(dyn Untyped + Sync)] = &[$(&$constant),+];
    };
}

settings! {
    DEVICE: DeviceName = "device", || "auto".into(), parse::device;
    LINGER_MS: u32 = "linger_ms", || "10000".into(), parse::milliseconds;
    CACHE_DIR: Option<PathBuf> = "cache_dir", user_cache, parse::cache_dir;
    CACHE_LIMIT: Option<u64> = "cache_limit", || "1GiB".into(), parse::byte_limit;
    BUNDLE: Vec<PathBuf> = "bundle", String::new, parse::paths;
    KERNEL_LIST: Option<PathBuf> = "kernel_list", String::new, parse::path;
    NVRTC: Option<PathBuf> = "nvrtc", String::new, parse::library;
    CUDA_LIBRARIES: Vec<PathBuf> = "cuda_libraries", String::new, parse::paths;
    FORCE_PTX: Option<u32> = "force_ptx", String::new, parse::architecture;
    NVCC: Option<PathBuf> = "nvcc", String::new, parse::library;
    CXX: Option<PathBuf> = "cxx", String::new, parse::program;
    LOG: log::LevelFilter = "log", || "warn".into(), parse::log_level;
    TRANSFER_THREADS: u32 = "transfer_threads", default_transfer_threads, parse::thread_count;
    MEMORY_LIMIT: Option<u64> = "memory_limit", || "0".into(), parse::byte_limit;
    DEFER_SIZE: Option<u64> = "defer_size", || "4MiB".into(), parse::byte_limit;
    KERNEL_TIMEOUT_MS: u32 = "kernel_timeout_ms", || "0".into(), parse::milliseconds;
    WORKER: Option<PathBuf> = "worker", String::new, parse::path;
    WARNINGS_OFF: Vec<&str> = "warnings_off", String::new, parse::warnings;
}

static OVERRIDES: Mutex<BTreeMap<&str, String>> = Mutex::new(BTreeMap::new());
/// For each setting with a relative path: its value, and the working folder at that value's first use.
static FOLDERS: Mutex<BTreeMap<&str, (String, PathBuf)>> = Mutex::new(BTreeMap::new());

pub const WARNING_IDS: [&str; 10] = [
    "host_copy",
    "small_grid",
    "unread_result",
    "cpu_fallback",
    "workspace_off",
    "blobs_dropped",
    "channel_broadcast",
    "bayer_offset",
    "memory_spill",
    "negative_strides",
];

/// A setting's value, as text.
struct Typed<'a> {
    text: &'a str,
    /// `None` while the value is only being checked.
    in_use_by: Option<&'static str>,
}

impl Typed<'_> {
    /// What a relative path starts from. It stays when the host changes folder, as MATLAB's users do all the time.
    fn working_folder(&self) -> PathBuf {
        let now = || std::env::current_dir().unwrap_or_default();
        let Some(setting) = self.in_use_by else { return now() };
        let mut folders = FOLDERS.lock();
        let kept = folders.remove(setting).filter(|(text, _)| text == self.text);
        folders.entry(setting).or_insert(kept.unwrap_or_else(|| (self.text.into(), now()))).1.clone()
    }
}

impl<T> Setting<T> {
    pub fn get(&self) -> Result<T> {
        let parse = |text: String| (self.parse)(&Typed { text: parse::bare(&text), in_use_by: Some(self.name) });
        self.text().and_then(parse).map_err(|error| error.about(self.variable))
    }
}

trait Untyped {
    fn name(&self) -> &'static str;
    fn text(&self) -> Result<String>;
    fn check(&self, value: &str) -> Result;
}

impl<T> Untyped for Setting<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn text(&self) -> Result<String> {
        if let Some(from_api) = OVERRIDES.lock().get(self.name) {
            return Ok(from_api.clone());
        }
        match std::env::var(self.variable) {
            Ok(value) if !parse::bare(&value).is_empty() => Ok(value),
            Err(VarError::NotUnicode(value)) => Err(error!(InvalidArgument, "{value:?} is not UTF-8; rename it")),
            _ => Ok((self.default)()),
        }
    }

    fn check(&self, value: &str) -> Result {
        let parsed = (self.parse)(&Typed { text: parse::bare(value), in_use_by: None });
        parsed.map(drop).map_err(|error| error.about(format_args!("setting '{}'", self.name)))
    }
}

/// By its own name or its variable's.
fn find(name: &str) -> Result<&'static (dyn Untyped + Sync)> {
    let wanted = name.trim().to_ascii_lowercase();
    let wanted = wanted.strip_prefix("keel_").unwrap_or(&wanted);
    ALL.iter().copied().find(|setting| setting.name() == wanted).ok_or_else(|| {
        let names = text::listing(ALL.iter().map(|setting| setting.name()));
        error!(InvalidArgument, "there is no setting '{name}'; the settings are {names}")
    })
}

#[cfg(any(test, fuzzing))]
pub fn parse_any(value: &str) {
    ALL.iter().for_each(|setting| _ = setting.check(value));
}

pub fn get(name: &str) -> Result<String> {
    find(name)?.text()
}

/// `None` gives the setting back to its variable or default.
pub fn set(name: &str, value: Option<&str>) -> Result {
    let setting = find(name)?;
    match value {
        Some(value) => {
            setting.check(value)?;
            OVERRIDES.lock().insert(setting.name(), value.into());
        }
        None => drop(OVERRIDES.lock().remove(setting.name())),
    }
    FOLDERS.lock().remove(setting.name());
    logging::configure();
    Ok(())
}

/// Reports a mistyped variable at once, not when it is first needed, and fixes where relative paths start from.
pub fn check_environment() -> Result {
    // What is wrong with one of these matters only to the calls that need it.
    let _ =
        (CACHE_DIR.get(), KERNEL_LIST.get(), NVRTC.get(), CUDA_LIBRARIES.get(), NVCC.get(), CXX.get(), WORKER.get());
    LINGER_MS.get()?;
    LOG.get()?;
    FORCE_PTX.get()?;
    KERNEL_TIMEOUT_MS.get()?;
    MEMORY_LIMIT.get()?;
    DEFER_SIZE.get()?;
    CACHE_LIMIT.get()?;
    TRANSFER_THREADS.get()?;
    WARNINGS_OFF.get().map(drop)
}

/// One core copies 3 to 5 GB/s, so twelve come near the rate of the bus. A large machine keeps some for the host.
fn default_transfer_threads() -> String {
    let cores = super::threads::cores();
    (cores * 3 / 4).clamp(cores.min(4), 12).to_string()
}

fn user_cache() -> String {
    dirs::cache_dir().map_or("off".into(), |folder| folder.join("keel").to_string_lossy().into_owned())
}
