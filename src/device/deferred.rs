//! A kernel that compiles on a thread of its own, so that the kernels of an operation or a recording compile side by side.

use super::{Device, Program};
use crate::base::{Result, process, threads};
use crate::compile::{Image, Job, Source};
use once_cell::sync::OnceCell;
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;
use std::thread::JoinHandle;

pub struct DeferredProgram {
    program: OnceCell<Arc<Program>>,
    /// Until the program has been loaded.
    compilation: Mutex<Option<Compilation>>,
}

struct Compilation {
    device: Arc<dyn Device>,
    source: Arc<Source>,
    name: String,
    thread: Option<JoinHandle<Result<Image>>>,
}

/// The right to compile in the background. There is one for each core.
struct Turn;

static TURNS_TAKEN: Mutex<usize> = Mutex::new(0);
static TURN_ENDED: Condvar = Condvar::new();

impl Turn {
    fn wait_for() -> Self {
        let mut taken = TURNS_TAKEN.lock();
        TURN_ENDED.wait_while(&mut taken, |taken| *taken >= threads::cores());
        *taken += 1;
        Self
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *TURNS_TAKEN.lock() -= 1;
        TURN_ENDED.notify_one();
    }
}

impl DeferredProgram {
    pub fn ready(program: Arc<Program>) -> Self {
        Self { program: OnceCell::with_value(program), compilation: Mutex::default() }
    }

    /// Starts to compile. The kernel must have no variables, since all who ask for it share one copy.
    pub fn start(device: &Arc<dyn Device>, source: Source, name: &str) -> Self {
        let (source, target, turn) = (Arc::new(source), device.properties().target, Turn::wait_for());
        let (its_source, its_name) = (source.clone(), name.to_owned());
        let compile = move || {
            let (_turn, _inside) = (turn, process::enter_call()?);
            Job::new(&its_source, Some(&its_name), target)?.run(&Ok)
        };
        let thread = threads::spawn("keel-compile", compile).ok();
        let compilation = Compilation { device: device.clone(), source, name: name.into(), thread };
        Self { program: OnceCell::new(), compilation: Some(compilation).into() }
    }

    pub fn is_ready(&self) -> bool {
        self.program.get().is_some()
    }

    /// Waits for the compiler, and loads the code. After a failure the next call tries again.
    #[inline]
    pub fn get(&self) -> Result<&Arc<Program>> {
        self.program.get_or_try_init(|| {
            let mut compilation = self.compilation.lock();
            let program = compilation.as_mut().expect("it is not ready").finish()?;
            *compilation = None;
            Ok(Arc::new(program))
        })
    }
}

impl Compilation {
    /// Whatever went wrong in the background is done again here, where a job has its other ways and its full error.
    fn finish(&mut self) -> Result<Program> {
        let load = |image| Program::load(&self.device, Arc::new(image));
        let compiled = self.thread.take().and_then(|thread| thread.join().ok()?.ok());
        match compiled.map(load) {
            Some(Err(error)) if error.status == crate::base::Status::Compile => {}
            Some(loaded) => return loaded,
            None => {}
        }
        Job::new(&self.source, Some(&self.name), self.device.properties().target)?.run(&load)
    }
}

impl Drop for Compilation {
    fn drop(&mut self) {
        drop(self.thread.take().map(JoinHandle::join));
    }
}
