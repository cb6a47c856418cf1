//! What a handle can stand for.

use super::handle::Kind;
use super::table::Kinded;
use crate::array::ArrayRef;
use crate::base::{Result, ensure};
use crate::client::{Call, Client};
use crate::device::{Device, Event};
use crate::kernel::Kernel;
use crate::memory::{Attachment, Loan, Mapping, Pinned};
use crate::workspace::{ScopeId, Scopes, Site};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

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

            #[inline]
            fn attachment(&self) -> Option<Attachment> {
                if let Self::Array(array) = self { array.storage.attachment() } else { None }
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
    Array(ArrayRef),
    Kernel(Arc<Kernel>),
    Event(Arc<Timestamp>),
    Pinned(Arc<Pinned>),
    Scope(Arc<Scope>),
    Mapping(Arc<Mapping>),
    Access(Arc<Loan>),
}

/// One entry of a client's stack. Dropping it closes the scope, which is how releasing to a mark unwinds one.
pub struct Scope {
    client: Weak<Client>,
    id: ScopeId,
    is_closed: AtomicBool,
}

impl Scope {
    pub fn new(client: &Arc<Client>, id: ScopeId) -> Self {
        Self { client: Arc::downgrade(client), id, is_closed: false.into() }
    }

    /// Does nothing once the client has closed.
    fn with_scopes(&self, action: impl FnOnce(&mut Scopes, Site) -> Result) -> Result {
        self.client.upgrade().and_then(|client| client.with_scopes(action).ok()).unwrap_or(Ok(()))
    }

    pub fn enter(&self) -> Result {
        self.with_scopes(|scopes, _| {
            scopes.enter();
            Ok(())
        })
    }

    pub fn close(&self) -> Result {
        self.with_scopes(|scopes, site| scopes.check_innermost(self.id).map(|()| scopes.close(site, self.id)))?;
        self.is_closed.store(true, Relaxed);
        Ok(())
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        if *self.is_closed.get_mut() {
            return;
        }
        let _ = self.with_scopes(|scopes, site| {
            scopes.close(site, self.id);
            Ok(())
        });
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
