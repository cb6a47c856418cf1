use super::convert::Output;
use super::guard::{guard, make};
use super::status::*;
use crate::runtime::{self, Object, Timestamp};
use std::sync::Arc;

/// Records an event, which completes when the work that the client has queued so far has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_event_record(client: keel_client, event: *mut keel_event) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        unsafe { Output::new(event, "event") }?
            .set(make(client, |call| Ok(Object::Event(Arc::new(Timestamp::record(call)?))))?)
    })
}

/// Waits for two events of one device, and gives the time from the first to the second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_event_elapsed(start: keel_event, end: keel_event, milliseconds: *mut f64) -> keel_status {
    guard(|| {
        let (start, end): (Arc<Timestamp>, Arc<Timestamp>) =
            (runtime::resolve(start, "start")?, runtime::resolve(end, "end")?);
        // SAFETY: the caller's pointer is valid.
        unsafe { Output::new(milliseconds, "milliseconds") }?.set(end.milliseconds_since(&start)?)
    })
}
