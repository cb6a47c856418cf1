use super::array::{keel_order, order_from};
use super::convert::{self, Growing, Output};
use super::guard::{find_array, guard, make};
use super::status::*;
use crate::base::{Result, ensure, error};
use crate::device::{AddressMode, Sampling};
use crate::ops;
use crate::runtime::Object;
use std::sync::Arc;

/// What a texture gives outside its texels: a KEEL_ADDRESS_* value.
pub type keel_address_mode = i32;

/// The nearest texel.
pub const KEEL_ADDRESS_CLAMP: keel_address_mode = 0;
/// The texture repeats. It needs normalized coordinates.
pub const KEEL_ADDRESS_WRAP: keel_address_mode = 1;
/// The texture repeats, with every other copy reversed. It needs normalized coordinates.
pub const KEEL_ADDRESS_MIRROR: keel_address_mode = 2;
/// Zeros.
pub const KEEL_ADDRESS_BORDER: keel_address_mode = 3;

/// For keel_texture_options.flags: interpolate between texels, in place of taking the nearest.
pub const KEEL_TEXTURE_LINEAR: u32 = 1;
/// For keel_texture_options.flags: coordinates go from 0 to 1, in place of counting texels.
pub const KEEL_TEXTURE_NORMALIZED_COORDINATES: u32 = 2;
/// For keel_texture_options.flags: integers of 8 or 16 bits are read as floats, with the largest as 1.
pub const KEEL_TEXTURE_NORMALIZED_VALUES: u32 = 4;
/// For keel_texture_options.flags: it is for tex1Dfetch, which counts through all of the texels.
pub const KEEL_TEXTURE_INDEXED: u32 = 8;

#[repr(C)]
pub struct keel_texture_options {
    pub size: u32,
    pub flags: u32,
    /// The address modes for x, y and z.
    pub address_modes: [keel_address_mode; 3],
    /// With KEEL_ROW_MAJOR the array's last axis is x, and with KEEL_COLUMN_MAJOR its first, whatever its layout in
    /// memory.
    pub order: keel_order,
    /// 2 or 4 takes that axis as the channels of a float2, uchar4 or the like, and the next as x.
    pub channels: i32,
    pub reserved: u32,
}

// SAFETY: it begins with its size, and zeros are its defaults.
unsafe impl Growing for keel_texture_options {
    const FIRST_SIZE: usize = 32;
}

impl keel_texture_options {
    fn sampling(&self) -> Result<Sampling> {
        ensure!(
            self.flags < 2 * KEEL_TEXTURE_INDEXED,
            InvalidArgument,
            "options->flags is {:#x}, which has unknown bits",
            self.flags
        );
        let modes = [AddressMode::Clamp, AddressMode::Wrap, AddressMode::Mirror, AddressMode::Border];
        let mode = |code: i32| {
            modes
                .get(code as usize)
                .copied()
                .ok_or_else(|| error!(InvalidArgument, "{code} is not an address mode; use a KEEL_ADDRESS_* value"))
        };
        let ([x, y, z], has) = (self.address_modes.map(mode), |flag| self.flags & flag != 0);
        Ok(Sampling {
            address_modes: [x?, y?, z?],
            is_linear: has(KEEL_TEXTURE_LINEAR),
            has_normalized_coordinates: has(KEEL_TEXTURE_NORMALIZED_COORDINATES),
            has_normalized_values: has(KEEL_TEXTURE_NORMALIZED_VALUES),
            is_indexed: has(KEEL_TEXTURE_INDEXED),
        })
    }
}

/// Makes a texture of 1 to 3 axes from a copy of the array, for a kernel's cudaTextureObject_t. It waits for the copy.
/// Releasing it waits for the kernels that read it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_texture_create(
    client: keel_client,
    array: keel_array,
    options: *const keel_texture_options,
    texture: *mut keel_texture,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (texture, options) = unsafe { (Output::new(texture, "texture")?, convert::options(options)?) };
        let (array, sampling, order) = (find_array(array, "array")?, options.sampling()?, order_from(options.order)?);
        let channels = if options.channels == 0 { 1 } else { options.channels as u32 as usize };
        texture.set(make(client, |call| {
            Ok(Object::Texture(Arc::new(ops::texture(call, &array, order, channels, sampling)?)))
        })?)
    })
}
