//! The host's stand-ins for modules, functions, graphs, textures and pins that live in the worker.

use super::lane::Kernels;
use super::link::{Link, new_id};
use super::protocol::{self, Id, Question, Work};
use crate::base::{Pages, Result};
use crate::compile::binary::Inspect;
use crate::device::{Address, Command, Function, FunctionLimits, Graph, Module, Pin, Texture, own};
use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct RemoteModule {
    link: Arc<Link>,
    id: Id,
}

impl RemoteModule {
    pub fn load(link: Arc<Link>, code: &[u8]) -> Result<Self> {
        let id = new_id();
        link.ask(Question::Load { module: id, code }).map(|()| Self { link, id })
    }
}

impl Module for RemoteModule {
    fn function(&self, symbol: &str) -> Result<Box<dyn Function>> {
        let id = new_id();
        let limits = self.link.ask(Question::Function { module: self.id, symbol, function: id })?;
        Ok(Box::new(RemoteFunction { link: self.link.clone(), id, limits }))
    }

    fn variable(&self, symbol: &str) -> Result<(Address, usize)> {
        self.link.ask(Question::Variable { module: self.id, symbol })
    }
}

impl Inspect for RemoteModule {
    fn kernels(&self) -> Result<Option<Vec<String>>> {
        self.link.ask(Question::Kernels(self.id))
    }

    fn parameters(&self, symbol: &str) -> Result<Option<Vec<(usize, usize)>>> {
        self.link.ask(Question::Parameters { module: self.id, symbol })
    }
}

impl Drop for RemoteModule {
    fn drop(&mut self) {
        self.link.release(self.id);
    }
}

/// It goes with its module.
struct RemoteFunction {
    link: Arc<Link>,
    id: Id,
    limits: FunctionLimits,
}

impl Function for RemoteFunction {
    fn limits(&self) -> FunctionLimits {
        self.limits
    }

    fn resident_blocks(&self, threads: u32, shared_bytes: u32) -> Result<u32> {
        self.link.ask(Question::ResidentBlocks { function: self.id, threads, shared_bytes })
    }
}

/// A command that touches no host memory, as the worker takes it, with the kernels that it runs.
pub fn translate<'a>(command: &Command<'a>) -> Result<(Work<'a>, Option<Kernels>)> {
    Ok(match *command {
        Command::Copy { from, to, bytes } => (Work::Copy { from, to, bytes }, None),
        Command::Fill { to, pattern, count } => (Work::Fill { to, pattern, count }, None),
        Command::Launch { program, function, shape, arguments, follows_by_itself } => {
            let function: &RemoteFunction = own(function);
            // A later worker would not know it.
            function.link.status.check_alive()?;
            let work = Work::Launch { function: function.id, shape: *shape, arguments, follows_by_itself };
            (work, program.map(|program| Kernels::One(program.image.clone())))
        }
        Command::Routine { routine, operands } => {
            (Work::Routine { routine: *routine, operands }, Some(Kernels::Routine(routine.name())))
        }
        Command::Replay { graph } => {
            let graph: &RemoteGraph = own(graph);
            graph.link.status.check_alive()?;
            let amended = std::mem::take(&mut *graph.amended.lock());
            let amendments = amended.into_iter().map(|index| (index, graph.steps[index].0.clone())).collect();
            (Work::Replay { graph: graph.id, amendments }, Some(graph.kernels.clone()))
        }
        _ => unreachable!("the stream deals with host memory, and there are no peers"),
    })
}

pub struct RemoteGraph {
    link: Arc<Link>,
    id: Id,
    kernels: Kernels,
    /// Each one's encoded [`Work`].
    steps: Vec<(Vec<u8>, Option<Kernels>)>,
    /// The steps that have changed. They travel with the next replay, which keeps them from overtaking the last.
    amended: Mutex<BTreeSet<usize>>,
}

impl RemoteGraph {
    pub fn new(link: Arc<Link>, commands: &[Command]) -> Result<Option<Self>> {
        let (works, kernels): (Vec<_>, Vec<_>) = commands.iter().map(translate).collect::<Result<_>>()?;
        let steps = works.iter().map(protocol::encode).zip(kernels).collect();
        let images = commands.iter().filter_map(|command| match command {
            Command::Launch { program, .. } => program.map(|program| program.image.clone()),
            _ => None,
        });
        let (id, kernels) = (new_id(), Kernels::Graph(images.collect()));
        let is_made: bool = link.ask(Question::Graph { graph: id, steps: works })?;
        Ok(is_made.then(|| Self { link, id, kernels, steps, amended: Mutex::default() }))
    }

    /// Its commands one by one, as [`translate`] gives them.
    pub fn steps(&self) -> impl Iterator<Item = Result<(Work<'_>, Option<Kernels>)>> {
        self.steps.iter().map(|(work, kernels)| {
            self.link.status.check_alive()?;
            Ok((protocol::decode(work)?, kernels.clone()))
        })
    }
}

impl Graph for RemoteGraph {
    unsafe fn amend(&mut self, index: usize, command: &Command) -> Result {
        self.steps[index].0 = protocol::encode(&translate(command)?.0);
        self.amended.get_mut().insert(index);
        Ok(())
    }
}

impl Drop for RemoteGraph {
    fn drop(&mut self) {
        self.link.release(self.id);
    }
}

pub struct RemoteTexture {
    pub link: Arc<Link>,
    pub id: Id,
    pub handle: u64,
}

impl Texture for RemoteTexture {
    fn handle(&self) -> u64 {
        self.handle
    }
}

impl Drop for RemoteTexture {
    fn drop(&mut self) {
        self.link.release(self.id);
    }
}

pub struct RemotePin {
    link: Arc<Link>,
    id: Id,
    start: usize,
    address: Option<Address>,
}

impl RemotePin {
    pub fn new(link: Arc<Link>, pages: &Pages) -> Result<Self> {
        let ((id, address), start) = (link.share(pages)?, pages.start() as usize);
        link.pinned.lock().insert(start, (start + pages.bytes(), id));
        Ok(Self { link, id, start, address })
    }
}

impl Pin for RemotePin {
    fn address(&self) -> Option<Address> {
        self.address
    }
}

impl Drop for RemotePin {
    fn drop(&mut self) {
        let mut pinned = self.link.pinned.lock();
        if pinned.get(&self.start).is_some_and(|(_, id)| *id == self.id) {
            pinned.remove(&self.start);
        }
        drop(pinned);
        // The pages go next, and the worker loses their contents with them.
        let _ = self.link.synchronize();
        self.link.release(self.id);
    }
}
