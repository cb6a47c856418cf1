//! What the host and its worker say to each other, in postcard encoding.
//!
//! A kernel on `isolated:cpu` can overwrite anything in the worker, so the host trusts none of what it reads.

use crate::base::{Error, Result, error};
use crate::device::routine::{Operands, Routine};
use crate::device::{Address, Block, LaunchShape, Places, Properties, TextureForm};
use serde::{Deserialize, Serialize};

/// Both sides must agree on it. The number goes up with any change to this file or to the board.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/5");

/// Names a lane, shared pages or an object in the worker. The host chooses it.
pub type Id = u64;

/// Goes to the worker on the channel. A lane and pages come with their shared memory.
#[derive(Debug, Serialize, Deserialize)]
pub enum Offer {
    Lane(Id, Extent),
    Pages(Id, Extent),
    /// Asks for [`Report::Alive`].
    Ping,
}

/// Where shared memory lies in the file that comes with it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Extent {
    pub offset: u64,
    pub bytes: usize,
}

/// Comes back on the channel. `Failed` stays second, so that a worker of any release can say that it is the wrong one.
#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    Ready(Properties),
    /// Why it gives up.
    Failed(Error),
    Alive,
}

/// Goes to the worker on a lane. Both sides number a lane's requests from 1.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request<'a> {
    /// Watched work is marked off from its neighbours, so that the host can tell how long it has run.
    Run {
        #[serde(borrow)]
        work: Work<'a>,
        is_watched: bool,
    },
    Free(Block),
    /// An event is known by its request's number. Only a timed one is kept, under its id.
    Record(Option<Id>),
    Wait {
        lane: Id,
        number: u64,
    },
    /// Holds this lane until each of the others has completed its request of that number, and then drops the object.
    Release {
        object: Id,
        after: Vec<(Id, u64)>,
    },
    /// Ends the lane and its thread. All its work has finished.
    Close,
    /// Has an answer, of the type that its variant names, in a [`Result`].
    Ask(Question<'a>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Work<'a> {
    Upload {
        from: SharedAddress,
        to: Address,
        bytes: usize,
    },
    Download {
        from: Address,
        to: SharedAddress,
        bytes: usize,
    },
    Copy {
        from: Address,
        to: Address,
        bytes: usize,
    },
    Fill {
        to: Address,
        pattern: &'a [u8],
        count: usize,
    },
    Launch {
        function: Id,
        shape: LaunchShape,
        arguments: &'a [u8],
        follows_by_itself: bool,
    },
    Routine {
        routine: Routine,
        operands: Operands,
    },
    /// Each amendment is a step's index and its encoded [`Work`].
    Replay {
        graph: Id,
        amendments: Vec<(usize, Vec<u8>)>,
    },
}

/// A byte in shared pages.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SharedAddress {
    pub pages: Id,
    pub offset: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Question<'a> {
    /// `()`. It is a lane's first request, and the lane is of no use if it fails.
    Open,
    /// `()`
    UnloadReleased,
    /// `Block`
    Allocate(usize),
    /// `(u64, u64)`
    MemoryInfo,
    /// `()`
    Trim(u64),
    /// `Option<Address>`. The pages have been offered.
    Pin(Id),
    /// `()`
    Load { module: Id, code: &'a [u8] },
    /// `FunctionLimits`
    Function { module: Id, symbol: &'a str, function: Id },
    /// `(Address, usize)`
    Variable { module: Id, symbol: &'a str },
    /// `Option<Vec<String>>`
    Kernels(Id),
    /// `Option<Vec<(usize, usize)>>`
    Parameters { module: Id, symbol: &'a str },
    /// `u32`
    ResidentBlocks { function: Id, threads: u32, shared_bytes: u32 },
    /// `bool`: whether the device made one.
    Graph { graph: Id, steps: Vec<Work<'a>> },
    /// `usize`: the bytes of its work area.
    Plan { routine: Routine, places: Places },
    /// `u64`: its handle.
    Texture { texture: Id, form: TextureForm, texels: Address },
    /// `f64`
    Milliseconds { start: Id, end: Id },
    /// `()`. Unlike [`Request::Release`], it has happened when the answer comes.
    Release(Id),
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("every message can be encoded")
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|cause| error!(KernelFault, "a message between host and worker is garbled: {cause}"))
}

/// Reads the bytes as each kind of message.
#[cfg(any(test, fuzzing))]
pub fn parse_any(bytes: &[u8]) {
    if let Ok(request) = decode::<Request>(bytes) {
        let again = encode(&request);
        assert_eq!(encode(&decode::<Request>(&again).expect("what was encoded decodes")), again);
    }
    let _ = (decode::<Offer>(bytes), decode::<Report>(bytes), decode::<Result<Block>>(bytes));
    let _ = (decode::<Result<Option<Vec<String>>>>(bytes), decode::<Result<Option<Vec<(usize, usize)>>>>(bytes));
}
