//! A client's workspaces, and its one stack of opens, borrows and scope-outs.

use super::config::Config;
use super::{Handles, NoHandles, Site, Workspace};
use crate::array::{Array, ArrayRef, Layout};
use crate::base::{Error, Result, ensure, error, text, threads};
use crate::memory::Storage;
use std::collections::BTreeMap;
use std::sync::Arc;

pub type ScopeId = u64;

pub struct Scopes {
    owner: Arc<str>,
    handles: &'static dyn Handles,
    /// A workspace keeps its position. One that is destroyed leaves an empty one there, and the position in `vacant`.
    workspaces: Vec<Workspace>,
    vacant: Vec<usize>,
    by_name: BTreeMap<Arc<str>, usize>,
    by_id: BTreeMap<u64, usize>,
    /// Ids rise along it.
    stack: Vec<Scope>,
    /// The thread that the stack belongs to, while it is not empty.
    thread: u64,
    last_id: ScopeId,
    /// Waiting for the client to raise it.
    pub complaint: Option<String>,
}

struct Scope {
    id: ScopeId,
    /// What the host knows it by.
    handle: u64,
    /// Its position in `workspaces`; `None` for a scope-out.
    workspace: Option<usize>,
    is_borrow: bool,
    /// The workspace of the innermost open, which may be this scope.
    last_opened: Option<usize>,
}

/// Where a new array is to come from.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Current,
    Detached,
    /// The workspace outside the current one, or no workspace if there is none.
    Parent,
    Named(&'a str),
    SameAs(&'a Storage),
}

fn blame(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.about(format_args!("workspace '{name}'"))
}

impl Scopes {
    pub fn new(owner: Arc<str>, handles: &'static dyn Handles) -> Self {
        let (workspaces, vacant, by_name, by_id, stack) = Default::default();
        Self { owner, handles, workspaces, vacant, by_name, by_id, stack, thread: 0, last_id: 0, complaint: None }
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    fn position(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| {
            let known = text::short_listing(self.by_id.values().map(|at| &self.workspaces[*at].summary.name));
            error!(InvalidArgument, "this client has no workspace '{name}'; it has: {known}")
        })
    }

    pub fn with<T>(&mut self, name: &str, action: impl FnOnce(&mut Workspace) -> Result<T>) -> Result<T> {
        let position = self.position(name)?;
        action(&mut self.workspaces[position]).map_err(blame(name))
    }

    /// Finds the workspace, or makes it. With a configuration, one that exists must have the same.
    pub fn find_or_create(&mut self, site: Site, name: &str, config: Option<Config>) -> Result<usize> {
        if let Some(position) = self.find(name) {
            let is_same = config.is_none_or(|config| config == self.workspaces[position].sizing.config);
            ensure!(
                is_same,
                InvalidArgument,
                "workspace '{name}' exists with other options; destroy it first, or use another name"
            );
            self.workspaces[position].ends_when_closed &= config.is_none();
            return Ok(position);
        }
        let config = config.unwrap_or_default();
        config.check().map_err(blame(name))?;
        let mut workspace = Workspace::new(name, &self.owner, config, self.handles);
        workspace.fit_arena(site).map_err(blame(name))?;
        let position = self.vacant.pop().unwrap_or(self.workspaces.len());
        self.by_name.insert(workspace.summary.name.clone(), position);
        self.by_id.insert(workspace.summary.id, position);
        match self.workspaces.get_mut(position) {
            Some(empty) => *empty = workspace,
            None => self.workspaces.push(workspace),
        }
        Ok(position)
    }

    pub fn destroy(&mut self, name: &str) -> Result {
        let position = self.position(name)?;
        self.workspaces[position].check_closed().map_err(blame(name))?;
        self.forget(position);
        Ok(())
    }

    /// Destroys it once it is closed.
    pub fn retire(&mut self, site: Site, name: &str) -> Result {
        let position = self.position(name)?;
        self.workspaces[position].ends_when_closed = true;
        self.end_if_retired(site, position)
    }

    fn end_if_retired(&mut self, site: Site, position: usize) -> Result {
        let Workspace { ends_when_closed: true, depth: 0, .. } = self.workspaces[position] else { return Ok(()) };
        self.forget(position);
        site.queue.synchronize().and_then(|()| site.memory.trim(0))
    }

    fn forget(&mut self, position: usize) {
        let empty = Workspace::new("", &self.owner, Config::default(), &NoHandles);
        let summary = &std::mem::replace(&mut self.workspaces[position], empty).summary;
        self.by_name.remove(&summary.name);
        self.by_id.remove(&summary.id);
        self.vacant.push(position);
    }

    pub fn open(&mut self, site: Site, name: &str) -> Result<ScopeId> {
        self.check_thread()?;
        let position = self.find_or_create(site, name, None)?;
        let parent = self.last_opened();
        self.workspaces[position].open(site, parent);
        Ok(self.push(Some(position), false))
    }

    pub fn borrow(&mut self, name: &str) -> Result<ScopeId> {
        self.check_thread()?;
        let position = self.check_open(self.position(name)?)?;
        Ok(self.push(Some(position), true))
    }

    pub fn scope_out(&mut self) -> Result<ScopeId> {
        self.check_thread().map(|()| self.push(None, true))
    }

    fn push(&mut self, workspace: Option<usize>, is_borrow: bool) -> ScopeId {
        (self.last_id, self.thread) = (self.last_id + 1, threads::current_id());
        let last_opened = if is_borrow { self.last_opened() } else { workspace };
        self.stack.push(Scope { id: self.last_id, handle: 0, workspace, is_borrow, last_opened });
        self.last_id
    }

    pub fn set_handle(&mut self, id: ScopeId, handle: u64) {
        if let Some(level) = self.level(id) {
            self.stack[level].handle = handle;
        }
    }

    /// Those of the scopes inside it, innermost first.
    pub fn handles_within(&self, id: ScopeId) -> Vec<u64> {
        let inner = self.level(id).map_or(&[][..], |level| &self.stack[level + 1..]);
        inner.iter().rev().map(|scope| scope.handle).collect()
    }

    fn last_opened(&self) -> Option<usize> {
        self.stack.last()?.last_opened
    }

    /// Its place on the stack, unless it has closed.
    fn level(&self, id: ScopeId) -> Option<usize> {
        self.stack.binary_search_by_key(&id, |scope| scope.id).ok()
    }

    fn describe(&self, scope: &Scope) -> String {
        scope
            .workspace
            .map_or("a scope-out".into(), |position| format!("workspace '{}'", self.workspaces[position].summary.name))
    }

    fn check_thread(&self) -> Result {
        let Some(innermost) = self.stack.last().filter(|_| self.thread != threads::current_id()) else { return Ok(()) };
        Err(error!(
            Busy,
            "another thread has {} open on this client. Give each thread a client of its own; if the work has moved to this \
             thread, call keel_scope_enter",
            self.describe(innermost)
        ))
    }

    fn check_open(&self, position: usize) -> Result<usize> {
        self.check_thread()?;
        let Workspace { depth, summary, .. } = &self.workspaces[position];
        ensure!(
            *depth > 0,
            InvalidArgument,
            "workspace '{}' is not open, so it has no cycle to allocate in; open it first",
            summary.name
        );
        Ok(position)
    }

    /// Hands the stack to the calling thread.
    pub fn enter(&mut self) {
        self.thread = threads::current_id();
    }

    pub fn check_innermost(&self, id: ScopeId) -> Result {
        match (self.level(id).map(|level| &self.stack[level]), self.stack.last()) {
            (Some(scope), Some(innermost)) if innermost.id != id => Err(error!(
                InvalidArgument,
                "scopes close innermost first: the one of {} cannot close before the one of {}",
                self.describe(scope),
                self.describe(innermost)
            )),
            _ => Ok(()),
        }
    }

    /// Closes the scope, and any inside it.
    pub fn close(&mut self, site: Site, id: ScopeId) {
        let Some(outermost) = self.level(id) else { return };
        while self.stack.len() > outermost {
            if let Some(Scope { workspace: Some(position), is_borrow: false, .. }) = self.stack.pop() {
                self.workspaces[position].close(site);
                if let Err(error) = self.end_if_retired(site, position) {
                    log::info!("cannot give memory back to the driver: {error}");
                }
            }
        }
    }

    /// Other threads' arrays bypass the stack.
    #[inline]
    fn current(&self) -> Option<usize> {
        self.stack.last().filter(|_| self.thread == threads::current_id())?.workspace
    }

    pub fn current_name(&self) -> Option<&str> {
        self.current().map(|position| &*self.workspaces[position].summary.name)
    }

    fn resolve(&self, target: Target) -> Result<Option<usize>> {
        match target {
            Target::Current => Ok(self.current()),
            Target::Detached => Ok(None),
            Target::Parent => {
                self.check_thread()?;
                Ok(self.current().map_or(self.last_opened(), |current| self.workspaces[current].parent))
            }
            Target::Named(name) => self.check_open(self.position(name)?).map(Some),
            Target::SameAs(storage) => {
                let Some(attachment) = storage.attachment() else { return Ok(None) };
                let position = *self.by_id.get(&attachment.workspace).ok_or_else(|| {
                    error!(InvalidArgument, "the array's workspace is another client's; do this through that client")
                })?;
                self.check_open(position).map(Some)
            }
        }
    }

    /// An array from the current workspace, if that takes no work on the device.
    #[inline(always)]
    pub fn reuse(&mut self, layout: &Layout) -> Option<ArrayRef> {
        let position = self.current()?;
        self.workspaces[position].reuse(layout)
    }

    /// `prepare` gets the new array before it counts. If it fails, every workspace is as it was.
    pub fn allocate(
        &mut self,
        site: Site,
        target: Target,
        layout: Layout,
        prepare: impl FnOnce(ArrayRef) -> Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let Some(position) = self.resolve(target)? else {
            return prepare(ArrayRef::new(Array {
                storage: Storage::allocate(site.memory, site.queue, layout.bytes())?,
                layout,
            }));
        };
        let array = self.workspaces[position].allocate(site, layout, prepare)?;
        self.complaint = self.workspaces[position].complaint().filter(|_| !layout.is_empty());
        Ok(array)
    }
}
