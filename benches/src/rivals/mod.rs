//! Other libraries at the kernels' jobs, each on one thread.

mod libyuv;
mod pixman;

use fast_image_resize::images::{Image as Canvas, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use flipcheck_api::{Format, Image};

use crate::Contender;
use crate::kernels::Kernel;
use crate::pictures::{Aligned, converted};

/// Makes a kernel's output from its input. Both are unpadded, and of the kernel's formats and sizes.
type Job = Box<dyn FnMut(&mut [u8], &mut [u8])>;

/// Rivals round and sample in their own ways. One 5-bit step is 8 levels, and a wrong picture is off by tens.
const MEAN_ERROR: u64 = 5;

/// Each rival that can do the kernel's job.
pub(crate) fn contenders(kernel: &Kernel, source: &Image, expected: &Image) -> Vec<Contender> {
    let jobs =
        [("libyuv", libyuv::job(kernel)), ("pixman", pixman::job(kernel)), ("fast_image_resize", resize(kernel))];
    let checked = |(name, job): (&str, Option<Job>)| {
        // libyuv's gamma works in place, so the output starts as the input.
        let mut start = source.bytes.clone();
        start.resize(expected.bytes.len(), 0);
        let (mut job, mut from, mut to) = (job?, Aligned::new(&source.bytes), Aligned::new(&start));
        job(from.bytes(), to.bytes());
        let error = mean_error(&Image { bytes: to.bytes().to_vec(), ..*expected }, expected);
        assert!(error <= MEAN_ERROR, "{name} is off by {error} levels at {}", kernel.name);
        Some(Contender::new(name, move || job(from.bytes(), to.bytes())))
    };
    jobs.into_iter().filter_map(checked).collect()
}

fn mean_error(actual: &Image, expected: &Image) -> u64 {
    let [actual, expected] = [actual, expected].map(|image| converted(image, Format::A8R8G8B8));
    let total: u64 = actual.bytes.iter().zip(&expected.bytes).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
    total / (3 * expected.size.area())
}

fn resize(kernel: &Kernel) -> Option<Job> {
    let ((format, from), (_, to)) = (kernel.source, kernel.target);
    let algorithm = if kernel.bilinear { ResizeAlg::Interpolation(FilterType::Bilinear) } else { ResizeAlg::Nearest };
    let (mut resizer, options) = (Resizer::new(), ResizeOptions::new().resize_alg(algorithm).use_alpha(false));
    let job = move |source: &mut [u8], target: &mut [u8]| {
        let source = ImageRef::new(from.width, from.height, source, PixelType::U8x4).expect("the size is right");
        let mut target =
            Canvas::from_slice_u8(to.width, to.height, target, PixelType::U8x4).expect("the size is right");
        resizer.resize(&source, &mut target, &options).expect("the pixel types are the same");
    };
    (format == Format::X8R8G8B8 && from != to && kernel.turns == 0).then(|| Box::new(job) as Job)
}
