//! Graphs, built node by node. Capturing a stream would be shorter, but a capture fails, and fails a neighbour's call
//! too, if any thread of the process waits for the device meanwhile.

use super::context::Context;
use super::driver::{Raw, call};
use super::module::CudaFunction;
use super::stream::with_argument_block;
use crate::base::Result;
use crate::device::{Command, Graph, LaunchShape, own};
use cudarc::driver::sys::{self, CUgraph, CUgraphExec, CUgraphNode, CUmemorytype::CU_MEMORYTYPE_DEVICE};
use std::ptr;
use std::sync::Arc;

/// The `CUgraphEdgeData` of an edge whose second kernel may start once the first says so.
const EARLY_START: [u8; 8] = [1, 0, 1, 0, 0, 0, 0, 0];

pub struct CudaGraph {
    context: Arc<Context>,
    generation: u64,
    /// Kept because its nodes name those of `ready`.
    template: Raw<CUgraph>,
    nodes: Vec<Raw<CUgraphNode>>,
    pub ready: Raw<CUgraphExec>,
}

impl CudaGraph {
    /// # Safety
    /// Each launch's arguments must be those that its function takes.
    pub unsafe fn new(context: &Arc<Context>, commands: &[Command]) -> Result<Self> {
        let (current, driver) = (context.enter()?, context.driver);
        let (template, ready) = (Raw(ptr::null_mut()), Raw(ptr::null_mut()));
        let mut graph =
            Self { context: context.clone(), generation: current.generation, template, nodes: Vec::new(), ready };
        // SAFETY: the context is current, and each node is of this graph; the rest is the caller's promise.
        unsafe {
            call!(driver, cuGraphCreate(&mut graph.template.0, 0))?;
            for (at, command) in commands.iter().enumerate() {
                let previous = graph.nodes.last().map(|node| node.0);
                let link_early =
                    driver.cuGraphAddDependencies_v2.filter(|_| at > 0 && starts_early(&commands[at - 1], command));
                let node = graph.add(command, previous.filter(|_| link_early.is_none()).as_slice())?;
                if let Some((link, previous)) = link_early.zip(previous) {
                    driver
                        .check(link(graph.template.0, &previous, &node, &EARLY_START, 1), "cuGraphAddDependencies")?;
                }
                graph.nodes.push(Raw(node));
            }
            call!(driver, cuGraphInstantiateWithFlags(&mut graph.ready.0, graph.template.0, 0))?;
        }
        Ok(graph)
    }

    /// # Safety
    /// The context must be current, and `after` nodes of this graph.
    unsafe fn add(&self, command: &Command, after: &[CUgraphNode]) -> Result<CUgraphNode> {
        let (driver, graph, context, mut node) =
            (self.context.driver, self.template.0, self.context.handle(), ptr::null_mut());
        let (count, after) = (after.len(), if after.is_empty() { ptr::null() } else { after.as_ptr() });
        // SAFETY: the driver copies each description before it returns; the rest is the caller's promise.
        unsafe {
            match *command {
                Command::Launch { function, shape, arguments, .. } => {
                    with_kernel_node(own(function), shape, arguments, |launch| {
                        call!(driver, cuGraphAddKernelNode_v2(&mut node, graph, after, count, launch))
                    })
                }
                Command::Copy { from, to, bytes } => {
                    call!(
                        driver,
                        cuGraphAddMemcpyNode(&mut node, graph, after, count, &copy_node(from, to, bytes), context)
                    )
                }
                Command::Fill { to, pattern, count: width } => {
                    let value = pattern.iter().rfold(0, |value, byte| value << 8 | u32::from(*byte));
                    let fill = sys::CUDA_MEMSET_NODE_PARAMS {
                        dst: to,
                        pitch: 0,
                        value,
                        elementSize: pattern.len() as u32,
                        width,
                        height: 1,
                    };
                    call!(driver, cuGraphAddMemsetNode(&mut node, graph, after, count, &fill, context))
                }
                _ => unreachable!("a graph has only launches, copies and fills"),
            }
        }
        .map(|()| node)
    }
}

fn starts_early(previous: &Command, command: &Command) -> bool {
    match (previous, command) {
        (Command::Launch { .. }, Command::Launch { function, follows_by_itself: true, .. }) => {
            own::<CudaFunction>(*function).can_wait_for_previous
        }
        _ => false,
    }
}

fn with_kernel_node<T>(
    function: &CudaFunction,
    shape: &LaunchShape,
    arguments: &[u8],
    use_it: impl FnOnce(&sys::CUDA_KERNEL_NODE_PARAMS) -> T,
) -> T {
    // SAFETY: it holds only integers and pointers, for which zeros are valid.
    let mut node: sys::CUDA_KERNEL_NODE_PARAMS = unsafe { std::mem::zeroed() };
    [node.gridDimX, node.gridDimY, node.gridDimZ] = shape.blocks;
    [node.blockDimX, node.blockDimY, node.blockDimZ] = shape.block;
    (node.func, node.sharedMemBytes) = (function.raw.0, shape.shared_bytes);
    with_argument_block(arguments, |extra| use_it(&sys::CUDA_KERNEL_NODE_PARAMS { extra, ..node }))
}

fn copy_node(from: u64, to: u64, bytes: usize) -> sys::CUDA_MEMCPY3D {
    let mut copy = std::mem::MaybeUninit::<sys::CUDA_MEMCPY3D>::zeroed();
    // SAFETY: its two enums are set first; zeros are valid for the rest, which are integers and pointers.
    let copy = unsafe {
        (&raw mut (*copy.as_mut_ptr()).srcMemoryType).write(CU_MEMORYTYPE_DEVICE);
        (&raw mut (*copy.as_mut_ptr()).dstMemoryType).write(CU_MEMORYTYPE_DEVICE);
        copy.assume_init()
    };
    sys::CUDA_MEMCPY3D { srcDevice: from, dstDevice: to, WidthInBytes: bytes, Height: 1, Depth: 1, ..copy }
}

impl Graph for CudaGraph {
    unsafe fn amend(&mut self, index: usize, command: &Command) -> Result {
        let Command::Launch { function, shape, arguments, .. } = *command else { unreachable!("only launches change") };
        let (_current, driver) = (self.context.enter_for(self.generation)?, self.context.driver);
        // SAFETY: the graph is of the current generation; the rest is the caller's promise.
        with_kernel_node(own(function), shape, arguments, |launch| unsafe {
            call!(driver, cuGraphExecKernelNodeSetParams_v2(self.ready.0, self.nodes[index].0, launch))
        })
    }
}

impl Drop for CudaGraph {
    fn drop(&mut self) {
        let (context, ready, template) = (&self.context, self.ready.0, self.template.0);
        // SAFETY: both are of that generation, and are not used again. A launch under way finishes first.
        unsafe {
            if !ready.is_null() {
                context.clean_up(self.generation, |driver| call!(driver, cuGraphExecDestroy(ready)));
            }
            if !template.is_null() {
                context.clean_up(self.generation, |driver| call!(driver, cuGraphDestroy(template)));
            }
        }
    }
}
