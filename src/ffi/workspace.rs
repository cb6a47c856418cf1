use super::array::per_axis;
use super::convert::{self, Growing, Output, fill_info, optional_text};
use super::guard::{Lent, find_array, find_client, guard, guard_cleanup, lend, make, on_client, release_as};
use super::status::*;
use crate::base::{Result, ensure, error};
use crate::client::Call;
use crate::ops;
use crate::runtime::{self, Object, Scope};
use crate::workspace::config::{Config, Debug, Learning, Placement, Spill};
use crate::workspace::{ScopeId, Scopes, Site, Target};
use std::ffi::c_char;
use std::sync::Arc;

/// For keel_workspace_options.overallocation: add nothing. (0 is the default, 0.3.)
pub const KEEL_STRICT: i32 = -1;

/// For keel_workspace_options.learning: take the size from the first cycle that allocates.
pub const KEEL_LEARN_FIRST_CYCLE: i32 = 0;
/// Take it from the first `learning_cycles` of them; with 0, only at keel_workspace_initialize.
pub const KEEL_LEARN_OVER_CYCLES: i32 = 1;
pub const KEEL_LEARN_NOTHING: i32 = 2;

/// For keel_workspace_options.spill: an array that does not fit is allocated separately, and freed at the end of its
/// cycle.
pub const KEEL_SPILL_EXTERNAL: i32 = 0;
/// Like KEEL_SPILL_EXTERNAL, and the workspace also grows when the cycle closes.
pub const KEEL_SPILL_REALLOCATE: i32 = 1;
/// An array that does not fit is an error.
pub const KEEL_SPILL_FAIL: i32 = 2;

/// For keel_workspace_options.placement: device memory.
pub const KEEL_PLACE_DEVICE: i32 = 0;
/// Device memory, with a pinned arena for the arrays' host mirrors.
pub const KEEL_PLACE_MIRRORED: i32 = 1;
/// Pinned host memory, which kernels reach over the bus.
pub const KEEL_PLACE_HOST: i32 = 2;

/// For keel_workspace_options.debug.
pub const KEEL_DEBUG_OFF: i32 = 0;
/// Log every allocation.
pub const KEEL_DEBUG_LOG: i32 = 1;
/// Allocate every array separately, so that a memory checker sees each.
pub const KEEL_DEBUG_SPILL_EVERYTHING: i32 = 2;

/// A size is the number of bytes for one cycle, and 0 leaves it unset.
#[repr(C)]
pub struct keel_workspace_options {
    pub size: u32,
    /// A power of two from 8; the default is 256.
    pub alignment: u32,
    pub initial_size: u64,
    pub minimum_size: u64,
    pub maximum_size: u64,
    /// The fraction added to the initial size and to every learned one, or KEEL_STRICT.
    pub overallocation: f64,
    pub learning: i32,
    pub learning_cycles: u32,
    pub spill: i32,
    /// With 0, the arena is reused as soon as a cycle closes. With N, an array lasts until the Nth cycle after its own
    /// opens.
    pub ring_slots: u32,
    pub placement: i32,
    pub debug: i32,
}

// SAFETY: it begins with its size, and zeros are its defaults.
unsafe impl Growing for keel_workspace_options {
    const FIRST_SIZE: usize = 64;
}

#[repr(C)]
pub struct keel_workspace_info {
    pub size: u32,
    /// The bytes that one cycle can take from the arena.
    pub capacity: u64,
    /// The bytes that the open cycle has taken from it.
    pub offset: u64,
    /// The most that one cycle has asked for.
    pub peak: u64,
    /// The number of cycles that have closed.
    pub cycles: u64,
    /// All of the workspace's memory now: the arena with every slot, and any live arrays that were allocated
    /// separately.
    pub reserved_bytes: u64,
    /// This field and the next three are running totals. An array that does not fit counts as held in a ring, and as
    /// spilled in any other workspace.
    pub spilled_count: u64,
    pub spilled_bytes: u64,
    pub held_count: u64,
    pub held_bytes: u64,
}

// SAFETY: it begins with its size, and holds only integers.
unsafe impl Growing for keel_workspace_info {
    const FIRST_SIZE: usize = 80;
}

impl keel_workspace_options {
    fn config(&self) -> Result<Config> {
        fn choose<T: Copy>(field: &str, value: i32, choices: [T; 3]) -> Result<T> {
            choices.get(value as usize).copied().ok_or_else(|| {
                error!(InvalidArgument, "options->{field} is {value}; use one of its constants in keel.h")
            })
        }
        let uses_cycles = self.learning == KEEL_LEARN_OVER_CYCLES || self.learning_cycles == 0;
        ensure!(
            uses_cycles,
            InvalidArgument,
            "options->learning_cycles is set, so learning must be KEEL_LEARN_OVER_CYCLES"
        );
        let defaults = Config::default();
        Ok(Config {
            initial: self.initial_size,
            minimum: self.minimum_size,
            maximum: self.maximum_size,
            overallocation: match self.overallocation {
                0.0 => defaults.overallocation,
                fraction if fraction == f64::from(KEEL_STRICT) => 0.0,
                fraction => fraction,
            },
            learning: choose(
                "learning",
                self.learning,
                [Learning::Cycles(1), Learning::Cycles(self.learning_cycles), Learning::None],
            )?,
            spill: choose("spill", self.spill, [Spill::External, Spill::Reallocate, Spill::Fail])?,
            ring_slots: (self.ring_slots > 0).then_some(self.ring_slots),
            placement: choose("placement", self.placement, [Placement::Device, Placement::Mirrored, Placement::Host])?,
            alignment: if self.alignment == 0 { defaults.alignment } else { self.alignment.into() },
            debug: choose("debug", self.debug, [Debug::Off, Debug::Log, Debug::SpillEverything])?,
        })
    }
}

/// # Safety
/// `name` must be NULL or a C string.
unsafe fn name_or_default<'a>(name: *const c_char) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    Ok(unsafe { optional_text(name, "name") }?.unwrap_or("default"))
}

/// # Safety
/// As for [`name_or_default`].
unsafe fn on_workspace<T>(
    client: keel_client,
    name: *const c_char,
    action: impl FnOnce(&Call, &str) -> Result<T>,
) -> Result<T> {
    // SAFETY: the caller's promise.
    let name = unsafe { name_or_default(name) }?;
    on_client(client, |call| action(call, name))
}

fn push_scope(
    client: keel_client,
    scope: Output<keel_scope>,
    push: impl FnOnce(&mut Scopes, Site) -> Result<ScopeId>,
) -> Result {
    let owner = find_client(client)?;
    let id = owner.with_scopes(push)??;
    // The client is unlocked by now, since dropping a scope that was refused a handle locks it.
    let handle = runtime::insert(client, Object::Scope(Arc::new(Scope::new(&owner, id))))?;
    owner.with_scopes(|scopes, _| scopes.set_handle(id, handle))?;
    scope.set(handle)
}

fn copy_to(client: keel_client, array: keel_array, target: Target, copy: Output<keel_array>) -> Result {
    copy.set(make(client, |call| ops::copy_to(call, &find_array(array, "array")?, target).map(Object::Array))?)
}

/// Creates a workspace for the client. Here and below, a NULL name is "default". Asking again with the same options
/// does nothing; other options are an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_workspace_create(
    client: keel_client,
    name: *const c_char,
    options: *const keel_workspace_options,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe {
        let options = convert::options(options)?;
        on_workspace(client, name, |call, name| {
            let config = options.config().map_err(|error| error.about(format_args!("workspace '{name}'")))?;
            call.scopes().find_or_create(call.site(), name, Some(config)).map(drop)
        })
    })
}

/// Opens a scope in which this thread's new arrays come from the workspace, which is made with the default options if
/// need be. When its outermost scope closes, the cycle's arrays and their handles are freed, so they need no release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_workspace_open(
    client: keel_client,
    name: *const c_char,
    scope: *mut keel_scope,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (name, scope) = unsafe { (name_or_default(name)?, Output::new(scope, "scope")?) };
        push_scope(client, scope, |scopes, site| scopes.open(site, name))
    })
}

/// Opens a scope in which new arrays come from a workspace that is open further out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_workspace_borrow(
    client: keel_client,
    name: *const c_char,
    scope: *mut keel_scope,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (name, scope) = unsafe { (name_or_default(name)?, Output::new(scope, "scope")?) };
        push_scope(client, scope, |scopes, _| scopes.borrow(name))
    })
}

/// Opens a scope in which new arrays are ordinary ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_scope_out(client: keel_client, scope: *mut keel_scope) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| push_scope(client, unsafe { Output::new(scope, "scope") }?, |scopes, _| scopes.scope_out()))
}

/// Closes the client's innermost scope, from any thread, without waiting for the device. Closing 0 does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn keel_scope_close(scope: keel_scope) -> keel_status {
    release_as::<Arc<Scope>>(scope, "scope")
}

/// Closes any of the client's open scopes, after closing those inside it. It is for destructors, which run in any
/// order.
#[unsafe(no_mangle)]
pub extern "C" fn keel_scope_unwind(scope: keel_scope) -> keel_status {
    guard_cleanup(|| {
        if scope == 0 {
            return Ok(());
        }
        let inner = runtime::resolve::<Arc<Scope>>(scope, "scope")?.handles_within();
        inner.into_iter().chain([scope]).try_for_each(runtime::release)
    })
}

/// Hands the scope, and the rest of its client's stack, to the calling thread. Call it when work has moved to another
/// thread.
#[unsafe(no_mangle)]
pub extern "C" fn keel_scope_enter(scope: keel_scope) -> keel_status {
    guard(|| runtime::resolve::<Arc<Scope>>(scope, "scope")?.enter())
}

/// Gives the name of the workspace that this thread's next array would come from, or NULL. It is valid until this
/// thread asks again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_workspace_current(client: keel_client, name: *mut *const c_char) -> keel_status {
    thread_local!(static NAME: Lent = Lent::default());
    let current =
        |call: &Call| Ok(call.scopes().current_name().and_then(|name| lend(&NAME, Some(name))).unwrap_or_default());
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { Output::new(name, "name") }?.set(on_client(client, current)?))
}

/// Switches a workspace off or on. While it is off, its arrays are allocated separately, and do not count towards the
/// size that it learns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_workspace_enable(client: keel_client, name: *const c_char, on: i32) -> keel_status {
    let switch = |call: &Call, name: &str| {
        call.scopes().with(name, |workspace| {
            workspace.enable(on != 0);
            Ok(())
        })
    };
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { on_workspace(client, name, switch) })
}

/// Grows a closed workspace to fit its peak so far, and ends its learning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_workspace_initialize(client: keel_client, name: *const c_char) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe {
        on_workspace(client, name, |call, name| call.scopes().with(name, |workspace| workspace.initialize(call.site())))
    })
}

/// Gives a closed workspace's memory back to the driver. Its arrays expire, and it learns its size again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_workspace_trim(client: keel_client, name: *const c_char) -> keel_status {
    let trim = |call: &Call, name: &str| {
        call.scopes().with(name, |workspace| workspace.trim(call.site())).and_then(|()| call.trim())
    };
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { on_workspace(client, name, trim) })
}

/// Frees a closed workspace's memory, as keel_workspace_trim does, and removes the workspace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_workspace_destroy(client: keel_client, name: *const c_char) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { on_workspace(client, name, |call, name| call.scopes().destroy(name).and_then(|()| call.trim())) })
}

/// Destroys the workspace now or, if it is open, when its outermost scope closes, which then waits for the device.
/// Calling keel_workspace_create before then cancels this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_workspace_retire(client: keel_client, name: *const c_char) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { on_workspace(client, name, |call, name| call.scopes().retire(call.site(), name)) })
}

/// Gives a workspace's statistics.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_workspace_describe(
    client: keel_client,
    name: *const c_char,
    info: *mut keel_workspace_info,
) -> keel_status {
    let describe = |call: &Call, name: &str| {
        let (counted, reserved_bytes) =
            call.scopes().with(name, |workspace| Ok((workspace.statistics(), workspace.reserved_bytes())))?;
        Ok(keel_workspace_info {
            size: 0,
            capacity: counted.size,
            offset: counted.offset,
            peak: counted.peak,
            cycles: counted.cycles,
            reserved_bytes,
            spilled_count: counted.spilled_count,
            spilled_bytes: counted.spilled_bytes,
            held_count: counted.held_count,
            held_bytes: counted.held_bytes,
        })
    };
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe { fill_info(info, || on_workspace(client, name, describe)) })
}

/// Copies an array to an ordinary one, which outlives every scope.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_detach(
    client: keel_client,
    array: keel_array,
    copy: *mut keel_array,
) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| copy_to(client, array, Target::Detached, unsafe { Output::new(copy, "copy") }?))
}

/// Copies an array to an open workspace. Here a NULL name means the workspace that encloses the current one. If there
/// is none, the copy is an ordinary array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_leverage(
    client: keel_client,
    array: keel_array,
    name: *const c_char,
    copy: *mut keel_array,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe {
        copy_to(
            client,
            array,
            optional_text(name, "name")?.map_or(Target::Parent, Target::Named),
            Output::new(copy, "copy")?,
        )
    })
}

/// Copies an array to the current workspace, or to an ordinary array if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_migrate(
    client: keel_client,
    array: keel_array,
    copy: *mut keel_array,
) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| copy_to(client, array, Target::Current, unsafe { Output::new(copy, "copy") }?))
}

/// Gives the handle new memory of another shape and the same rank, from the same workspace. Elements keep their
/// indices, and new ones are zero. Views and retained handles keep the old memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_resize(
    client: keel_client,
    array: keel_array,
    rank: i32,
    shape: *const i64,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let shape = unsafe { per_axis(rank, shape, "shape") }?;
        on_client(client, |call| {
            runtime::replace_array(array, ops::resized(call, &find_array(array, "array")?, shape)?)
        })
    })
}
