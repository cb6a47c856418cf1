//! Getting one kernel for a device: from a bundle, the caches or a compiler, whichever first gives code that it loads.

use super::attempts::Compiled;
use super::bundle::{self, Lookup};
use super::siblings::Siblings;
use super::{Compiler, Image, Key, Source, Target, cache, compile, host, kernel_list, names, nvrtc};
use crate::base::{Counter, Error, Result, Status, ensure, settings};

/// A kernel to compile. With no name, it is the only one in the source.
pub struct Job<'a> {
    source: &'a Source,
    name: Option<&'a str>,
    target: Target,
    /// Whether the setting `force_ptx` has chosen the target's architecture.
    is_ptx_forced: bool,
    key: Option<Key>,
}

/// Offers images to a device until it takes one.
struct Loader<'a, T> {
    load: &'a dyn Fn(Image) -> Result<T>,
    first_refusal: Option<Error>,
}

impl<T> Loader<'_, T> {
    fn first_of(&mut self, images: impl IntoIterator<Item = Image>) -> Result<Option<T>> {
        for image in images {
            match (self.load)(image) {
                Err(refusal) if refusal.status == Status::Compile => {
                    log::info!("trying other code, since {refusal}");
                    self.first_refusal.get_or_insert(refusal);
                }
                loaded => return loaded.map(Some),
            }
        }
        Ok(None)
    }
}

impl<'a> Job<'a> {
    pub fn new(source: &'a Source, name: Option<&'a str>, mut target: Target) -> Result<Self> {
        name.map(names::check_kernel_name).transpose()?;
        let mut is_ptx_forced = false;
        if let Target::Gpu { architecture, .. } = &mut target
            && let Some(forced) = settings::FORCE_PTX.get()?
        {
            ensure!(
                forced <= *architecture,
                InvalidArgument,
                "KEEL_FORCE_PTX is {forced}, which this sm_{architecture} GPU cannot run"
            );
            (*architecture, is_ptx_forced) = (forced, true);
        }
        Ok(Self { source, name, target, is_ptx_forced, key: Key::of(source, name, target, is_ptx_forced) })
    }

    /// `None` when the result cannot be cached.
    pub fn key(&self) -> Option<Key> {
        self.key
    }

    /// Adds it to the list of kernels that this run has used, if one is kept.
    pub fn note_use(&self) -> Result {
        kernel_list::add(self.source, self.name, self.key)
    }

    /// Whether `run` would go to a compiler, and find one.
    pub fn will_compile(&self) -> bool {
        let is_stored = |found: Lookup| !found.this_release.is_empty() || self.key.is_some_and(cache::has);
        self.look_in_bundles().is_ok_and(|found| !is_stored(found)) && self.compilers().is_ok()
    }

    fn look_in_bundles(&self) -> Result<Lookup> {
        match self.target {
            Target::Gpu { architecture, driver_major } => {
                bundle::look_up(self.source, self.name, architecture, driver_major, self.is_ptx_forced)
            }
            Target::Host => Ok(Lookup::default()),
        }
    }

    /// `load` fails with [`Status::Compile`] for code that the device refuses.
    pub fn run<T>(&self, load: &dyn Fn(Image) -> Result<T>) -> Result<T> {
        let mut loader = Loader { load, first_refusal: None };
        let Lookup { this_release, other_releases, why_none } = self.look_in_bundles()?;
        if let Some(loaded) = loader.first_of(this_release)? {
            return Ok(loaded);
        }
        why_none.iter().for_each(|why| log::info!("{why}"));
        let failure = match self.run_unbundled(&mut loader) {
            Ok(Some(loaded)) => return Ok(loaded),
            Ok(None) => None,
            Err(error) if error.status == Status::NoCompiler => Some(error),
            Err(error) => return Err(error),
        };
        // This release's kernel may be faster, or corrected, so another's serves only where nothing can compile.
        if let Some(loaded) = loader.first_of(other_releases)? {
            log::info!("kernel '{}' runs as the release that made the bundle had it", self.name.unwrap_or_default());
            return Ok(loaded);
        }
        Err(match (failure, loader.first_refusal) {
            (Some(error), Some(refusal)) => error.about(refusal.message.trim_end()),
            (Some(error), None) => why_none.into_iter().fold(error, Error::about),
            (None, refusal) => refusal.expect("some code was refused"),
        })
    }

    /// `None` if the device has refused all that there is.
    fn run_unbundled<T>(&self, loader: &mut Loader<T>) -> Result<Option<T>> {
        let driver_can_load = |image: &Image| match self.target {
            Target::Gpu { driver_major, .. } => image.needs_driver <= driver_major,
            Target::Host => true,
        };
        if let Some(loaded) = loader.first_of(self.key.and_then(cache::read).filter(driver_can_load))? {
            return Ok(Some(loaded));
        }
        let siblings = self.siblings_key().and_then(Siblings::find);
        let sibling = || siblings.as_ref()?.image(&names::readable(self.name?)).filter(driver_can_load);
        if let Some(loaded) = loader.first_of(sibling())? {
            return Ok(Some(loaded));
        }
        for compiler in self.compilers()? {
            let compiled =
                compile(&*compiler, self.source, self.name, siblings.as_ref().map(|known| known.kernels.clone()))?;
            Counter::Compilations.increment();
            log::debug!("compiled kernel '{}' for {:?}", compiled.image.name, self.target);
            // A refused entry is replaced by the next compile, and one that fails for another reason is still good.
            self.keep(&compiled);
            if let Some(loaded) = loader.first_of([compiled.image])? {
                return Ok(Some(loaded));
            }
        }
        Ok(None)
    }

    /// There is at least one.
    fn compilers(&self) -> Result<Box<dyn Iterator<Item = Box<dyn Compiler>>>> {
        let Target::Gpu { architecture, driver_major } = self.target else {
            return Ok(Box::new([Box::new(host::HostCompiler::find()?) as _].into_iter()));
        };
        let (mut search, is_ptx_forced) = (nvrtc::Search::new(architecture, driver_major)?, self.is_ptx_forced);
        let libraries = [search.first()?].into_iter().chain(search);
        let ways = libraries.flat_map(move |nvrtc| nvrtc.cubin_then_ptx(is_ptx_forced));
        Ok(Box::new(ways.map(|nvrtc| Box::new(nvrtc) as _)))
    }

    fn siblings_key(&self) -> Option<Key> {
        // No kernel has this name.
        self.source.identity.is_none().then(|| Key::of(self.source, Some("{all}"), self.target, self.is_ptx_forced))?
    }

    fn keep(&self, compiled: &Compiled) {
        // A header edited during the compile would leave new code under the old key.
        let is_current = |key: &Key| Key::of(self.source, self.name, self.target, self.is_ptx_forced) == Some(*key);
        let Some(key) = self.key.filter(is_current) else { return };
        cache::write(key, &compiled.image);
        if let Some(key) = (compiled.kernels.len() > 1).then(|| self.siblings_key()).flatten() {
            Siblings::keep(key, compiled);
        }
    }
}
