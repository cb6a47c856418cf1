//! A recording: a stream that keeps commands instead of running them, and refuses those that a replay cannot repeat.
//!
//! While it records, a lease gives each storage a placeholder for its address, and the tape finds those again in a
//! command's arguments, so that a replay can put real addresses there. Placeholders are random, so a number among the
//! arguments is taken for one with a chance of the array's bytes in 2^63.

use super::storage::State;
use super::{Access, Backing, Memory, Operand, Queue, Storage, StorageRef};
use crate::base::{Error, Result, ensure, error};
use crate::device::routine::Routine;
use crate::device::{
    Address, Block, Command, DeferredProgram, Event, ForeignStream, LaunchShape, Places, Stream, Texture, TextureForm,
};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

/// What real allocations have, and placeholders too, since kernels are chosen by alignment.
pub const ALIGNMENT: usize = 256;

#[derive(Clone, Default)]
pub struct Tape {
    pub buffers: Vec<Buffer>,
    /// Each buffer's number, by its storage's address.
    numbers: HashMap<usize, usize>,
    pub steps: Vec<Step>,
    pub tables: Vec<BlobTable>,
    /// The buffers of the lease that is held.
    leased: Vec<(usize, Access)>,
    /// For the next launch.
    values: Vec<Value>,
}

/// A storage that the tape knows of.
#[derive(Clone)]
pub struct Buffer {
    pub storage: StorageRef,
    pub role: Role,
    /// The number of the step that wrote it last.
    pub last_write: Option<usize>,
    pub origin: Origin,
    placeholder: Address,
}

/// A table with a row for each blob of a frame, which may have more blobs than that.
#[derive(Clone, Copy)]
pub struct BlobTable {
    pub buffer: usize,
    pub rows: usize,
    /// The step after those that fill it. That copies the count of blobs to where nothing can overwrite it.
    pub count_step: usize,
}

/// Which table of blobs a buffer is, or was computed from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    NoTable,
    Table(usize),
    SeveralTables,
}

impl Origin {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::NoTable, only) | (only, Self::NoTable) => only,
            _ if self == other => self,
            _ => Self::SeveralTables,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It has memory of its own, and every frame shares it.
    Existing,
    Input,
    Made,
}

#[derive(Clone)]
pub struct Step {
    pub action: Action,
    /// A kernel's, a routine's operands, or the addresses of a copy or a fill.
    pub arguments: Vec<u8>,
    pub pointers: Vec<Pointer>,
    pub values: Vec<Value>,
}

#[derive(Clone)]
pub enum Action {
    Copy { bytes: usize },
    Fill { pattern: Vec<u8>, count: usize },
    Launch { program: Arc<DeferredProgram>, shape: LaunchShape, follows_by_itself: bool },
    Routine(Routine),
}

/// The argument at this byte is the address of `offset` in a buffer.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub at: usize,
    pub buffer: usize,
    pub offset: u64,
}

/// The argument at this byte is the one element of an input.
#[derive(Clone, Copy)]
pub struct Value {
    pub at: usize,
    pub buffer: usize,
}

impl Tape {
    /// A storage with no memory, which only this tape can use.
    pub fn allocate(&mut self, memory: &Arc<Memory>, queue: &Arc<Queue>, bytes: usize, role: Role) -> StorageRef {
        let storage = Storage::new(memory, queue, Backing::Planned, bytes);
        self.add(storage.clone(), role);
        storage
    }

    fn add(&mut self, storage: StorageRef, role: Role) -> usize {
        // From 2^62 up to 2^63, where no real address and no usual integer lies.
        let placeholder = (RandomState::new().hash_one(self.buffers.len()) >> 2 | 1 << 62) & !(ALIGNMENT as u64 - 1);
        self.numbers.insert(storage.as_ptr().addr(), self.buffers.len());
        self.buffers.push(Buffer { storage, role, last_write: None, origin: Origin::NoTable, placeholder });
        self.buffers.len() - 1
    }

    pub fn find(&self, storage: &StorageRef) -> Option<usize> {
        self.numbers.get(&storage.as_ptr().addr()).copied()
    }

    /// Notes a table that has just been filled, in all of its storage or a part. The last step must have copied its count.
    pub fn add_table(&mut self, storage: &StorageRef, rows: usize, is_whole: bool) {
        let (buffer, own) = (self.find(storage).expect("a step wrote it"), Origin::Table(self.tables.len()));
        self.tables.push(BlobTable { buffer, rows, count_step: self.steps.len() - 1 });
        let origin = &mut self.buffers[buffer].origin;
        *origin = if is_whole { own } else { origin.and(own) };
    }

    /// Checks what a lease would, as far as it can be known before a frame runs.
    #[cold]
    pub(super) fn lease(
        &mut self,
        memory: &Arc<Memory>,
        Operand { storage, access }: Operand,
        state: &State,
    ) -> Result<Address> {
        let known = self.find(storage);
        state.check_not_constant(access)?;
        if known.is_none() {
            storage.check_current(state).and(state.check_device(memory))?;
            ensure!(
                storage.attachment().is_none(),
                InvalidArgument,
                "the array is freed at the end of its workspace's cycle, so a pipeline cannot keep it; detach it before keel_record_begin"
            );
        }
        let index = known.unwrap_or_else(|| self.add(storage.clone(), Role::Existing));
        self.leased.push((index, access));
        Ok(self.buffers[index].placeholder)
    }

    #[cold]
    pub(super) fn end_lease(&mut self) {
        self.leased.clear();
        self.values.clear();
    }

    /// Has the next launch take an input's value at this byte of its arguments. `false` if it is no input.
    pub fn pass_by_value(&mut self, storage: &StorageRef, at: usize) -> bool {
        let input = self.find(storage).filter(|buffer| self.buffers[*buffer].role == Role::Input);
        let input = input.filter(|buffer| self.buffers[*buffer].last_write.is_none());
        self.values.extend(input.map(|buffer| Value { at, buffer }));
        input.is_some()
    }

    /// A launch of one of Keel's own kernels, which may still be compiling.
    pub fn push_built_in(&mut self, program: Arc<DeferredProgram>, shape: LaunchShape, arguments: &[u8]) {
        self.push(Action::Launch { program, shape, follows_by_itself: true }, arguments);
    }

    fn push(&mut self, action: Action, arguments: &[u8]) {
        let pointer_in = |(index, word): (usize, &[u8; 8])| {
            self.leased.iter().find_map(|(buffer, _)| {
                let Buffer { storage, placeholder, .. } = &self.buffers[*buffer];
                let offset = Address::from_ne_bytes(*word).wrapping_sub(*placeholder);
                (offset <= storage.bytes as u64).then_some(Pointer { at: 8 * index, buffer: *buffer, offset })
            })
        };
        let pointers = arguments.as_chunks().0.iter().enumerate().filter_map(pointer_in).collect();
        let sources = self.leased.iter().filter(|(_, access)| *access != Access::Overwrite);
        let origin = sources.fold(Origin::NoTable, |origin, (buffer, _)| origin.and(self.buffers[*buffer].origin));
        for (buffer, _) in self.leased.iter().filter(|(_, access)| *access != Access::Read) {
            (self.buffers[*buffer].last_write, self.buffers[*buffer].origin) = (Some(self.steps.len()), origin);
        }
        self.steps.push(Step {
            action,
            arguments: arguments.into(),
            pointers,
            values: std::mem::take(&mut self.values),
        });
    }
}

pub(super) struct TapeStream(pub Arc<Mutex<Tape>>);

#[cold]
pub(super) fn refusal(what: &str, remedy: &str) -> Error {
    error!(Unsupported, "this client is recording a pipeline, and {what} cannot be recorded; {remedy}")
}

fn refuse<T>(what: &str) -> Result<T> {
    Err(refusal(what, "do that before keel_record_begin or after keel_record_end, or on another client"))
}

impl Stream for TapeStream {
    unsafe fn create_texture(&self, _form: &TextureForm, _texels: Address) -> Result<Box<dyn Texture>> {
        refuse("a texture")
    }

    unsafe fn submit(&self, command: &Command) -> Result {
        let mut tape = self.0.lock();
        match *command {
            Command::Copy { from, to, bytes } => tape.push(Action::Copy { bytes }, bytemuck::cast_slice(&[to, from])),
            Command::Fill { to, pattern, count } => {
                tape.push(Action::Fill { pattern: pattern.into(), count }, &to.to_ne_bytes())
            }
            Command::Launch { program: Some(program), shape, arguments, follows_by_itself, .. } => {
                let program = Arc::new(DeferredProgram::ready(program.clone()));
                tape.push(Action::Launch { program, shape: *shape, follows_by_itself }, arguments)
            }
            Command::Routine { routine, ref operands } => {
                tape.push(Action::Routine(*routine), bytemuck::bytes_of(operands))
            }
            _ => return refuse("a copy to or from the host or another device"),
        }
        Ok(())
    }

    fn allocate(&self, _bytes: usize) -> Result<Block> {
        refuse("an allocation of real memory")
    }

    unsafe fn free(&self, _block: &Block) -> Result {
        refuse("a free")
    }

    fn plan(&self, _routine: &Routine, _places: &dyn Fn() -> Result<Places>) -> Result<usize> {
        refuse("a plan")
    }

    fn record(&self, _timed: bool) -> Result<Box<dyn Event>> {
        refuse("an event")
    }

    fn wait(&self, _event: &dyn Event) -> Result {
        refuse("a wait for another client")
    }

    fn synchronize(&self) -> Result {
        refuse("a wait for the device")
    }

    fn as_foreign(&self) -> ForeignStream {
        ForeignStream(usize::MAX)
    }

    fn order_foreign(&self, _earlier: ForeignStream, _later: ForeignStream) -> Result {
        refuse("another library's work")
    }
}
