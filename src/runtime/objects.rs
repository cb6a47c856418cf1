//! What a handle can stand for.

use super::handle::Kind;
use super::table::Kinded;
use crate::array::Array;
use crate::base::{Result, ensure};
use crate::client::{Call, Client};
use crate::device::{Device, Event};
use crate::kernel::Kernel;
use crate::memory::Pinned;
use std::sync::Arc;

/// A type that handles of one kind lead to.
pub trait Resolve: Clone {
    const KIND: Kind;

    fn from_object(object: &Object) -> Self;
}

macro_rules! objects {
    ($($kind:ident($type:ty),)*) => {
        #[derive(Clone)]
        pub enum Object { $($kind($type),)* }

        impl Kinded for Object {
            fn kind(&self) -> Kind {
                match self { $(Self::$kind(_) => Kind::$kind,)* }
            }
        }

        $(impl Resolve for $type {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn from_object(object: &Object) -> Self {
                let Object::$kind(inner) = object else { unreachable!("the table has checked the kind") };
                inner.clone()
            }
        })*
    };
}

objects! {
    Client(Arc<Client>),
    Array(Arc<Array>),
    Kernel(Arc<Kernel>),
    Event(Arc<Timestamp>),
    Pinned(Arc<Pinned>),
}

impl From<Array> for Object {
    fn from(array: Array) -> Self {
        Self::Array(Arc::new(array))
    }
}

/// An event for timing.
pub struct Timestamp {
    event: Box<dyn Event>,
    device: Arc<dyn Device>,
}

impl Timestamp {
    pub fn record(call: &Call) -> Result<Self> {
        Ok(Self { event: call.queue().record(true)?, device: call.memory().device.clone() })
    }

    pub fn milliseconds_since(&self, start: &Self) -> Result<f64> {
        let (first, second) = (start.device.properties().id, self.device.properties().id);
        ensure!(
            Arc::ptr_eq(&self.device, &start.device),
            InvalidArgument,
            "start is on {first} and end on {second}; time on one device"
        );
        self.event.milliseconds_since(&*start.event)
    }
}
