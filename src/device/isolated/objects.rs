//! The host's stand-ins for modules, functions, graphs and pins that live in the worker.

use super::lane::Kernels;
use super::link::{Link, new_id};
use super::protocol::{self, Id, Question, Work};
use crate::base::{Pages, Result};
use crate::compile::binary::Inspect;
use crate::device::{Address, Command, Function, FunctionLimits, Graph, Module, Pin, own};
use parking_lot::Mutex;
use std::collections::BTreeMap;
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
        self.link.release(self.id, |board| board.completed.get());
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
        Command::Replay { graph } => {
            let graph: &RemoteGraph = own(graph);
            graph.link.status.check_alive()?;
            let amendments = std::mem::take(&mut *graph.amendments.lock()).into_iter().collect();
            (Work::Replay { graph: graph.id, amendments }, Some(graph.kernels.clone()))
        }
        _ => unreachable!("the stream deals with host memory, and there are no peers"),
    })
}

pub struct RemoteGraph {
    link: Arc<Link>,
    id: Id,
    kernels: Kernels,
    /// They travel with the next replay, which keeps them from overtaking the last.
    amendments: Mutex<BTreeMap<usize, Vec<u8>>>,
}

impl RemoteGraph {
    pub fn new(link: Arc<Link>, commands: &[Command]) -> Result<Option<Self>> {
        let steps = commands.iter().map(|command| Ok(translate(command)?.0)).collect::<Result<_>>()?;
        let images = commands.iter().filter_map(|command| match command {
            Command::Launch { program, .. } => program.map(|program| program.image.clone()),
            _ => None,
        });
        let (id, kernels) = (new_id(), Kernels::Graph(images.collect()));
        let is_made: bool = link.ask(Question::Graph { graph: id, steps })?;
        Ok(is_made.then(|| Self { link, id, kernels, amendments: Mutex::default() }))
    }
}

impl Graph for RemoteGraph {
    unsafe fn amend(&mut self, index: usize, command: &Command) -> Result {
        self.amendments.get_mut().insert(index, protocol::encode(&translate(command)?.0));
        Ok(())
    }
}

impl Drop for RemoteGraph {
    fn drop(&mut self) {
        self.link.release(self.id, |board| board.handled.get());
    }
}

pub struct RemotePin {
    link: Arc<Link>,
    id: Id,
    start: usize,
    address: Address,
}

impl RemotePin {
    pub fn new(link: Arc<Link>, pages: &Pages) -> Result<Self> {
        let ((id, address), start) = (link.share(pages)?, pages.start() as usize);
        link.pinned.lock().insert(start, (start + pages.bytes(), id));
        Ok(Self { link, id, start, address })
    }
}

impl Pin for RemotePin {
    fn address(&self) -> Address {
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
        self.link.release(self.id, |board| board.completed.get());
    }
}
