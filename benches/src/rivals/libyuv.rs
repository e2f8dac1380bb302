//! libyuv, which does one thing in a pass: a kernel is a chain of them through 32-bit pictures.

use std::ffi::c_int;

use flipcheck_api::{Format, Size};
use flipcheck_emulator::engine::Lookup;

use super::Job;
use crate::kernels::Kernel;
use crate::pictures::{Aligned, pitch};

type Convert = unsafe extern "C" fn(*const u8, c_int, *mut u8, c_int, c_int, c_int) -> c_int;

macro_rules! conversions {
    ($($name:ident)+) => {
        #[link(name = "yuv")]
        unsafe extern "C" {
            $(fn $name(source: *const u8, from: c_int, target: *mut u8, to: c_int, width: c_int, height: c_int) -> c_int;)+
        }
    };
}

conversions!(YUY2ToARGB UYVYToARGB RGB565ToARGB ARGB1555ToARGB AR30ToARGB ARGBToRGB565 ARGBToARGB1555 ARGBToAR30);

#[rustfmt::skip]
#[link(name = "yuv")]
unsafe extern "C" {
    fn NV12ToARGB(y: *const u8, y_pitch: c_int, uv: *const u8, uv_pitch: c_int, target: *mut u8, pitch: c_int, width: c_int, height: c_int) -> c_int;
    fn ARGBScale(source: *const u8, from_pitch: c_int, from_width: c_int, from_height: c_int, target: *mut u8, pitch: c_int, width: c_int, height: c_int, filter: c_int) -> c_int;
    fn ARGBRotate(source: *const u8, from_pitch: c_int, target: *mut u8, pitch: c_int, from_width: c_int, from_height: c_int, clockwise_degrees: c_int) -> c_int;
    fn RGBColorTable(pixels: *mut u8, pitch: c_int, table: *const u8, x: c_int, y: c_int, width: c_int, height: c_int) -> c_int;
}

#[derive(Clone, Copy)]
enum Pass {
    Convert(Convert),
    Nv12,
    Scale { filter: c_int },
    Rotate { degrees: c_int },
}

const ARGB: Format = Format::A8R8G8B8;

/// Each pass with the format and size that it makes.
fn passes(kernel: &Kernel) -> Option<Vec<(Pass, (Format, Size))>> {
    let ((source, from), (target, to)) = (kernel.source, kernel.target);
    let unturned = if kernel.turns % 2 == 1 { to.transposed() } else { to };
    let decode = match source {
        // It has no AYUV to RGB, and would scale ten bits as eight.
        Format::AYUV => return None,
        Format::A2R10G10B10 if target == source => return None,
        Format::A2R10G10B10 => Some(Pass::Convert(AR30ToARGB)),
        Format::NV12 => Some(Pass::Nv12),
        Format::YUY2 => Some(Pass::Convert(YUY2ToARGB)),
        Format::UYVY => Some(Pass::Convert(UYVYToARGB)),
        Format::R5G6B5 => Some(Pass::Convert(RGB565ToARGB)),
        Format::A1R5G5B5 => Some(Pass::Convert(ARGB1555ToARGB)),
        _ => None,
    };
    let encode: Option<Convert> = match target {
        Format::R5G6B5 => Some(ARGBToRGB565),
        Format::A1R5G5B5 => Some(ARGBToARGB1555),
        Format::A2R10G10B10 => Some(ARGBToAR30),
        _ => None,
    };
    let passes = [
        decode.map(|pass| (pass, (ARGB, from))),
        (from != unturned).then_some((Pass::Scale { filter: if kernel.bilinear { 2 } else { 0 } }, (ARGB, unturned))),
        (kernel.turns != 0).then_some((Pass::Rotate { degrees: 360 - 90 * kernel.turns as c_int }, (ARGB, to))),
        encode.map(|function| (Pass::Convert(function), kernel.target)),
    ];
    Some(passes.into_iter().flatten().collect())
}

fn dimensions((format, size): (Format, Size)) -> [c_int; 3] {
    [pitch(format, size) as c_int, size.width as c_int, size.height as c_int]
}

pub(super) fn job(kernel: &Kernel) -> Option<Job> {
    let (passes, kernel) = (passes(kernel)?, *kernel);
    let mut between: Vec<_> =
        passes.iter().map(|(_, (_, size))| Aligned::new(&vec![0; size.area() as usize * 4])).collect();
    between.pop();
    let table: Vec<u8> = Lookup::srgb().eight()[0].iter().flat_map(|&entry| [entry; 4]).collect();
    Some(Box::new(move |source, target| {
        let (mut input, mut shape, target) = (source.as_ptr(), kernel.source, target.as_mut_ptr());
        let outputs = between.iter_mut().map(|picture| picture.bytes().as_mut_ptr()).chain([target]);
        for (&(pass, made), output) in passes.iter().zip(outputs) {
            let ([from_pitch, from_width, from_height], [pitch, width, height]) = (dimensions(shape), dimensions(made));
            // SAFETY: `input` holds a picture of `shape`, and `output` has room for one of `made`.
            let status = unsafe {
                match pass {
                    Pass::Convert(function) => function(input, from_pitch, output, pitch, width, height),
                    Pass::Nv12 => NV12ToARGB(
                        input,
                        width,
                        input.add(shape.1.area() as usize),
                        width,
                        output,
                        pitch,
                        width,
                        height,
                    ),
                    Pass::Scale { filter } => {
                        ARGBScale(input, from_pitch, from_width, from_height, output, pitch, width, height, filter)
                    }
                    Pass::Rotate { degrees } => {
                        ARGBRotate(input, from_pitch, output, pitch, from_width, from_height, degrees)
                    }
                }
            };
            assert_eq!(status, 0);
            (input, shape) = (output, made);
        }
        if kernel.gamma {
            let [pitch, width, height] = dimensions(kernel.target);
            // SAFETY: `target` holds a 32-bit picture of that size, and the table has 256 entries of four bytes.
            unsafe { RGBColorTable(target, pitch, table.as_ptr(), 0, 0, width, height) };
        }
    }))
}
