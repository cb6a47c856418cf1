//! The arrays of one run of an operation: its inputs, its results and its temporaries.

use super::{Arguments, Parameter, Pointer};
use crate::array::{Array, ArrayRef, Layout};
use crate::base::{Result, ensure};
use crate::client::Call;
use crate::device::Address;
use crate::memory::{Access, Lease, Operand, StorageRef};
use smallvec::SmallVec;

/// An array as an operation sees it: a layout, and which of the run's arrays it lies in.
#[derive(Clone, Copy)]
pub struct View {
    pub layout: Layout,
    array: usize,
}

/// How far a destination may share elements with an input.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlap {
    Refused,
    /// It may be the very view that is read.
    InPlace,
    /// The operation sees to it.
    Any,
}

#[derive(Default)]
pub struct Arrays<'a>(SmallVec<[Entry<'a>; 6]>);

struct Entry<'a> {
    /// In messages.
    name: &'a str,
    layout: Layout,
    access: Access,
    memory: Memory,
}

enum Memory {
    Given(StorageRef),
    /// It is allocated only when it is needed, so a way that is given up costs nothing.
    New(Option<ArrayRef>),
    /// The caller keeps it valid.
    At(Address),
}

impl View {
    /// One for `describe` alone.
    pub fn unplaced(layout: Layout) -> Self {
        Self { layout, array: usize::MAX }
    }

    /// Other elements of the same array.
    pub fn with(&self, layout: Layout) -> Self {
        Self { layout, array: self.array }
    }

    /// To the element whose indices are all 0.
    pub fn pointer(&self) -> Pointer {
        Pointer { array: self.array, offset: self.layout.offset }
    }
}

/// A parameter that is a view's address, or null.
pub struct OrNull(pub Option<View>);

impl Parameter for OrNull {
    fn write(&self, to: &mut Arguments) {
        match self.0 {
            Some(view) => view.pointer().write(to),
            None => 0u64.write(to),
        }
    }
}

impl std::ops::Deref for View {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl std::fmt::Display for View {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.layout.fmt(f)
    }
}

impl Entry<'_> {
    fn storage(&self) -> Option<&StorageRef> {
        match &self.memory {
            Memory::Given(storage) => Some(storage),
            Memory::New(array) => array.as_ref().map(|array| &array.storage),
            Memory::At(_) => None,
        }
    }
}

impl<'a> Arrays<'a> {
    #[inline(always)]
    fn add(&mut self, name: &'a str, layout: &Layout, access: Access, memory: Memory) -> View {
        self.0.push(Entry { name, layout: *layout, access, memory });
        View { layout: *layout, array: self.0.len() - 1 }
    }

    #[inline]
    pub fn input(&mut self, name: &'a str, array: &Array) -> View {
        self.add(name, &array.layout, Access::Read, Memory::Given(array.storage.clone()))
    }

    /// # Safety
    /// The layout's memory at that address must stay valid until the steps have run.
    pub unsafe fn at_address(&mut self, layout: &Layout, address: Address) -> View {
        self.add("destination", layout, Access::Write, Memory::At(address))
    }

    /// The destination, once it is checked against `layout` and the arrays so far, or else a new array.
    #[inline]
    pub(super) fn result(
        &mut self,
        name: &'a str,
        layout: &Layout,
        destination: Option<&Array>,
        access: Access,
        overlap: Overlap,
    ) -> Result<View> {
        let Some(destination) = destination else { return Ok(self.add(name, layout, access, Memory::New(None))) };
        destination.layout.check_matches(name, layout, "the result")?;
        let shares_storage =
            |other: &&Entry| other.storage().is_some_and(|its| StorageRef::ptr_eq(its, &destination.storage));
        for other in self.0.iter().filter(shares_storage) {
            let remedy = match overlap {
                Overlap::Any => continue,
                Overlap::InPlace if destination.layout.coincides_with(&other.layout) => continue,
                Overlap::InPlace => "it must be exactly the same view, or share no element with it",
                Overlap::Refused => "this operation cannot work in place, so give it another array",
            };
            let is_apart = !destination.layout.may_overlap(&other.layout);
            ensure!(is_apart, InvalidArgument, "{name} overlaps {}; {remedy}", other.name);
        }
        Ok(self.add(name, &destination.layout, access, Memory::Given(destination.storage.clone())))
    }

    pub(super) fn temporary(&mut self, layout: &Layout) -> View {
        self.add("a temporary", layout, Access::Write, Memory::New(None))
    }

    pub(super) fn set_access(&mut self, input: &View, access: Access) {
        self.0[input.array].access = access;
    }

    /// It must have been allocated.
    pub(super) fn temporary_array(&self, view: &View) -> &Array {
        let Memory::New(Some(array)) = &self.0[view.array].memory else { unreachable!("it is a temporary") };
        array
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    /// `None` for a new array that has no memory yet.
    pub(super) fn storage(&self, pointer: Pointer) -> Option<&StorageRef> {
        self.0[pointer.array].storage()
    }

    /// Gives memory to the first `count` arrays.
    pub(super) fn allocate(&mut self, call: &Call, count: usize) -> Result {
        for entry in &mut self.0[..count] {
            if let Memory::New(array @ None) = &mut entry.memory {
                *array = Some(call.allocate(entry.layout)?);
            }
        }
        Ok(())
    }

    pub(super) fn lease<'b>(&'b self, call: &'b Call) -> Result<Lease<'b>> {
        call.lease_all(
            self.0.iter().filter_map(|entry| {
                Some((entry.name, Operand::new(entry.storage()?, entry.access, entry.layout.bytes())))
            }),
        )
    }

    /// `start_of` gives a storage's address.
    pub(super) fn address(&self, pointer: Pointer, start_of: impl FnOnce(&StorageRef) -> Address) -> Address {
        let start = match &self.0[pointer.array] {
            Entry { memory: Memory::At(address), .. } => *address,
            entry => entry.storage().map_or(0, start_of),
        };
        start.wrapping_add_signed(pointer.offset as i64)
    }

    pub(super) fn take_new(&mut self, result: View) -> Option<ArrayRef> {
        if let Memory::New(array) = &mut self.0[result.array].memory { array.take() } else { None }
    }
}
