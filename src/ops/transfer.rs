//! Upload and download, for any view.

use super::copy;
use crate::array::{Array, ArrayRef, HostArray};
use crate::base::Result;
use crate::client::Call;
use crate::memory::Direction;

/// The new array is column-major if the host's is, so nothing is transposed.
pub fn upload(call: &Call, host: &HostArray) -> Result<ArrayRef> {
    let array = call.allocate(host.layout.packed())?;
    call.transfer(Direction::Up, &array, host).map(|()| array)
}

pub fn upload_into(call: &Call, host: &HostArray, destination: &Array) -> Result {
    host.layout.check_matches("host", &destination.layout, "destination")?;
    if destination.layout.is_gapless() {
        return call.transfer(Direction::Up, destination, host);
    }
    copy(call, &*upload(call, host)?, destination)?;
    // Like any upload, it is then known to be complete and survives a reset.
    call.queue().synchronize()
}

pub fn download(call: &Call, array: &Array, host: &HostArray) -> Result {
    array.layout.check_matches("array", &host.layout, "host")?;
    host.check_writable().map_err(|error| error.about("host"))?;
    if array.layout.is_gapless() {
        return call.transfer(Direction::Down, array, host);
    }
    let packed = call.allocate(host.layout.packed())?;
    copy(call, array, &packed)?;
    call.transfer(Direction::Down, &packed, host)
}
