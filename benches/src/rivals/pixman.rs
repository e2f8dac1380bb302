//! pixman, which converts, scales and turns in one composite.

use std::ffi::{c_int, c_void};

use flipcheck_api::{Format, Size};

use super::Job;
use crate::kernels::Kernel;
use crate::pictures::pitch;

type Picture = *mut c_void;

#[rustfmt::skip]
#[link(name = "pixman-1")]
unsafe extern "C" {
    fn pixman_image_create_bits(format: u32, width: c_int, height: c_int, bits: *mut u8, pitch: c_int) -> Picture;
    fn pixman_image_set_transform(image: Picture, matrix: *const [[i32; 3]; 3]) -> c_int;
    fn pixman_image_set_filter(image: Picture, filter: c_int, parameters: *const i32, count: c_int) -> c_int;
    fn pixman_image_set_repeat(image: Picture, repeat: c_int);
    fn pixman_image_composite32(operator: c_int, source: Picture, mask: Picture, target: Picture, source_x: i32, source_y: i32, mask_x: i32, mask_y: i32, x: i32, y: i32, width: i32, height: i32);
    fn pixman_image_unref(image: Picture) -> c_int;
}

const OP_SRC: c_int = 1;
const FILTER_NEAREST: c_int = 3;
const FILTER_BILINEAR: c_int = 4;
const REPEAT_PAD: c_int = 2;
const ONE: i32 = 1 << 16;

fn code(format: Format) -> Option<u32> {
    Some(match format {
        Format::X8R8G8B8 => 0x2002_0888,
        Format::A8R8G8B8 => 0x2002_8888,
        Format::R5G6B5 => 0x1002_0565,
        Format::A1R5G5B5 => 0x1002_1555,
        Format::A2R10G10B10 => 0x2002_2aaa,
        Format::YUY2 => 0x1006_0000,
        _ => return None,
    })
}

/// From the target's coordinates to the source's. No kernel that pixman can do both scales and turns.
fn transform(from: Size, to: Size, turns: u32) -> [[i32; 3]; 3] {
    let (width, height) = (from.width as i32 * ONE, from.height as i32 * ONE);
    let [x, y] = match turns {
        0 => [[width / to.width as i32, 0, 0], [0, height / to.height as i32, 0]],
        1 => [[0, -ONE, width], [ONE, 0, 0]],
        2 => [[-ONE, 0, width], [0, -ONE, height]],
        _ => [[0, ONE, 0], [-ONE, 0, height]],
    };
    [x, y, [0, 0, ONE]]
}

pub(super) fn job(kernel: &Kernel) -> Option<Job> {
    let Kernel { source: (source, from), target: (target, to), turns, .. } = *kernel;
    let codes = code(source).zip(code(target)).filter(|_| !kernel.gamma)?;
    let filter = if kernel.bilinear && turns == 0 && from != to { FILTER_BILINEAR } else { FILTER_NEAREST };
    Some(Box::new(move |input, output| {
        // SAFETY: each slice holds a picture of its format and size, and outlives the image that is made over it.
        unsafe {
            let over = |bytes: &mut [u8], code, format, size: Size| {
                let pitch = pitch(format, size) as c_int;
                pixman_image_create_bits(code, size.width as c_int, size.height as c_int, bytes.as_mut_ptr(), pitch)
            };
            let (input, output) = (over(input, codes.0, source, from), over(output, codes.1, target, to));
            pixman_image_set_transform(input, &transform(from, to, turns));
            pixman_image_set_filter(input, filter, std::ptr::null(), 0);
            if filter == FILTER_BILINEAR {
                pixman_image_set_repeat(input, REPEAT_PAD);
            }
            let (no_mask, width, height) = (std::ptr::null_mut(), to.width as i32, to.height as i32);
            pixman_image_composite32(OP_SRC, input, no_mask, output, 0, 0, 0, 0, 0, 0, width, height);
            pixman_image_unref(input);
            pixman_image_unref(output);
        }
    }))
}
