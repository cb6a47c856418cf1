//! The objects that the host has in the worker, and the answers to its questions.

use super::lane::Lane;
use crate::base::{Pages, Result, Status, ensure, error};
use crate::device::isolated::protocol::{self, Id, Question, SharedAddress, Work};
use crate::device::{Command, Device, Event, Function, Graph, Module, Pin, Stream, Texture};
use parking_lot::{Condvar, Mutex};
use serde::Serialize;
use std::collections::HashMap;
use std::sync::Arc;

/// A function, with its module's id.
type Entry = (Box<dyn Function>, Id);

pub struct HostObjects {
    pub device: Arc<dyn Device>,
    pub lanes: Shelf<Lane>,
    pub offered_pages: Arrivals<Result<Pages>>,
    pub events: Shelf<dyn Event>,
    modules: Shelf<dyn Module>,
    functions: Shelf<Entry>,
    graphs: Shelf<Mutex<Box<dyn Graph>>>,
    textures: Shelf<dyn Texture>,
    /// The pin comes first, so that it is undone before the pages go.
    pinned: Shelf<(Box<dyn Pin>, Pages)>,
}

/// What comes on the channel, and may be asked for on a lane first.
pub struct Arrivals<T>(Mutex<HashMap<Id, T>>, Condvar);

impl<T> Default for Arrivals<T> {
    fn default() -> Self {
        Self(Mutex::default(), Condvar::new())
    }
}

impl<T> Arrivals<T> {
    pub fn put(&self, id: Id, object: T) {
        self.0.lock().insert(id, object);
        self.1.notify_all();
    }

    fn take(&self, id: Id) -> T {
        let mut arrived = self.0.lock();
        self.1.wait_while(&mut arrived, |arrived| !arrived.contains_key(&id));
        arrived.remove(&id).expect("it has come")
    }
}

pub struct Shelf<T: ?Sized>(Mutex<HashMap<Id, Arc<T>>>);

impl<T: ?Sized> Default for Shelf<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: ?Sized> Shelf<T> {
    pub fn put(&self, id: Id, object: Arc<T>) {
        self.0.lock().insert(id, object);
    }

    pub fn find(&self, id: Id) -> Option<Arc<T>> {
        self.0.lock().get(&id).cloned()
    }

    fn get(&self, id: Id) -> Result<Arc<T>> {
        self.find(id).ok_or_else(|| error!(Internal, "the worker has no object {id}"))
    }

    /// The caller drops it, outside the lock, since that may wait for the device.
    pub fn take(&self, id: Id) -> Option<Arc<T>> {
        self.0.lock().remove(&id)
    }
}

/// A fault ends the worker; any other failure is the asker's alone.
pub fn answer(outcome: Result<impl Serialize>) -> Result<Vec<u8>> {
    match outcome {
        Err(fault) if fault.status == Status::KernelFault => Err(fault),
        outcome => Ok(protocol::encode(&outcome)),
    }
}

impl HostObjects {
    pub fn new(device: Arc<dyn Device>) -> Self {
        let (lanes, events, modules, functions, graphs, textures, pinned, offered_pages) = Default::default();
        Self { device, lanes, events, modules, functions, graphs, textures, pinned, offered_pages }
    }

    pub fn release(&self, id: Id) {
        if let Some(_module) = self.modules.take(id) {
            self.functions.0.lock().retain(|_, function| function.1 != id);
        }
        drop((self.events.take(id), self.graphs.take(id), self.textures.take(id), self.pinned.take(id)));
    }

    pub fn answer(&self, stream: &dyn Stream, question: Question) -> Result<Vec<u8>> {
        let module = |id| self.modules.get(id);
        match question {
            Question::Open => answer(Ok(())),
            Question::UnloadReleased => answer(self.device.unload_released()),
            Question::Allocate(bytes) => answer(stream.allocate(bytes)),
            Question::MemoryInfo => answer(self.device.memory_info()),
            Question::Trim(keep) => answer(self.device.trim(keep)),
            Question::Pin(id) => answer(self.pin(id)),
            Question::Load { module, code } => {
                answer(self.device.load(code).map(|loaded| self.modules.put(module, loaded.into())))
            }
            Question::Function { module: owner, symbol, function: id } => {
                answer(module(owner)?.function(symbol).map(|function| {
                    let limits = function.limits();
                    self.functions.put(id, Arc::new((function, owner)));
                    limits
                }))
            }
            Question::Variable { module: id, symbol } => answer(module(id)?.variable(symbol)),
            Question::Kernels(id) => answer(module(id)?.kernels()),
            Question::Parameters { module: id, symbol } => answer(module(id)?.parameters(symbol)),
            Question::ResidentBlocks { function, threads, shared_bytes } => {
                answer(self.functions.get(function)?.0.resident_blocks(threads, shared_bytes))
            }
            Question::Graph { graph, steps } => answer(self.build_graph(graph, &steps)),
            Question::Plan { routine, places } => answer(stream.plan(&routine, &|| Ok(places.clone()))),
            Question::Texture { texture: id, form, texels } => {
                // SAFETY: the host keeps the texels, and releases the texture only after its kernels.
                let texture = unsafe { stream.create_texture(&form, texels) }.map(Arc::<dyn Texture>::from);
                answer(
                    texture.inspect(|texture| self.textures.put(id, texture.clone())).map(|texture| texture.handle()),
                )
            }
            Question::Milliseconds { start, end } => {
                answer(self.events.get(end)?.milliseconds_since(&*self.events.get(start)?))
            }
            Question::Release(id) => {
                self.release(id);
                answer(Ok(()))
            }
        }
    }

    fn pin(&self, id: Id) -> Result<Option<u64>> {
        let pages = self.offered_pages.take(id)?;
        // SAFETY: the pages are kept with the pin, and outlast it.
        let pin = unsafe { self.device.pin(pages.start(), pages.bytes(), Some(&pages)) }?;
        let address = pin.address();
        self.pinned.put(id, Arc::new((pin, pages)));
        Ok(address)
    }

    fn build_graph(&self, id: Id, steps: &[Work]) -> Result<bool> {
        let functions = steps.iter().map(|step| self.function_of(step)).collect::<Result<Vec<_>>>()?;
        let commands = steps.iter().zip(&functions).map(|(step, function)| self.command(step, function));
        // SAFETY: the host has checked the arguments, and keeps the functions.
        let graph = unsafe { self.device.graph(&commands.collect::<Result<Vec<_>>>()?) }?;
        Ok(graph.map(|graph| self.graphs.put(id, Arc::new(Mutex::new(graph)))).is_some())
    }

    pub fn run(&self, stream: &dyn Stream, work: &Work) -> Result {
        // SAFETY: the host has checked the arguments, and releases nothing that they name before the work has run.
        unsafe {
            let Work::Replay { graph, amendments } = work else {
                return stream.submit(&self.command(work, &self.function_of(work)?)?);
            };
            let graph = self.graphs.get(*graph)?;
            let mut graph = graph.lock();
            for (index, step) in amendments {
                let step = protocol::decode(step)?;
                graph.amend(*index, &self.command(&step, &self.function_of(&step)?)?)?;
            }
            stream.submit(&Command::Replay { graph: &**graph })
        }
    }

    fn function_of(&self, work: &Work) -> Result<Option<Arc<Entry>>> {
        if let Work::Launch { function, .. } = work { self.functions.get(*function).map(Some) } else { Ok(None) }
    }

    fn command<'a>(&self, work: &'a Work, function: &'a Option<Arc<Entry>>) -> Result<Command<'a>> {
        Ok(match *work {
            Work::Upload { from, to, bytes } => Command::Upload { from: self.locate(from, bytes)?, to, bytes },
            Work::Download { from, to, bytes } => Command::Download { from, to: self.locate(to, bytes)?, bytes },
            Work::Copy { from, to, bytes } => Command::Copy { from, to, bytes },
            Work::Fill { to, pattern, count } => Command::Fill { to, pattern, count },
            Work::Launch { ref shape, arguments, follows_by_itself, .. } => {
                let function = &*function.as_ref().expect("a launch has one").0;
                Command::Launch { program: None, function, shape, arguments, follows_by_itself }
            }
            Work::Routine { ref routine, operands } => Command::Routine { routine, operands },
            Work::Replay { .. } => return Err(error!(Internal, "a graph cannot hold a graph")),
        })
    }

    fn locate(&self, place: SharedAddress, bytes: usize) -> Result<*mut u8> {
        let pages = &self.pinned.get(place.pages)?.1;
        let fits = place.offset.checked_add(bytes).is_some_and(|end| end <= pages.bytes());
        ensure!(fits, Internal, "a copy reaches beyond its shared memory");
        Ok(pages.start().wrapping_add(place.offset))
    }
}
