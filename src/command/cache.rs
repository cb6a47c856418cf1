//! `keel cache`.

use super::{kernels, show};
use crate::base::{Result, error, os, settings, text::Bytes};
use crate::compile::cache;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Delete every cached kernel. Programs that are running are not disturbed
    Clear,
}

pub fn run(options: &Options) -> Result {
    if let (Some(Action::Clear), Some(folder)) = (&options.action, settings::CACHE_DIR.get()?) {
        cache::shrink(&folder, 0).map_err(|cause| error!(File, "cannot clear {}: {cause}", folder.display()))?;
    }
    describe().map(show)
}

pub fn describe() -> Result<String> {
    let Some(folder) = settings::CACHE_DIR.get()? else {
        return Ok("off; KEEL_CACHE_DIR names a folder for it".into());
    };
    let entries = os::ensure_private_folder(&folder).and_then(|()| cache::entries(&folder)).map_err(|cause| {
        error!(File, "{} is not used: {cause}. Set KEEL_CACHE_DIR to a folder of your own", folder.display())
    })?;
    let used = Bytes(entries.iter().map(|entry| entry.bytes).sum());
    let limit = settings::CACHE_LIMIT.get()?.map_or("no limit".into(), |limit| format!("limit {}", Bytes(limit)));
    Ok(format!("{}: {}, {used}, {limit}", folder.display(), kernels(entries.len())))
}
