//! A [`Plan`] as the numbers that blit.wgsl reads.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use flipcheck_api::{Format, Rect};

use super::error::Result;
use super::pipelines::Kernel;
use super::rows::{Plane, Rows};
use super::stream::Stream;
use crate::engine::{Axis, Depth, Lookup, Matrix, Packing, Plan, Span};

const TRANSPOSED: u32 = 1;
const MATRIX: u32 = 2;
const LOOKUP: u32 = 4;

/// The twin of `Axis` in blit.wgsl.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Walk {
    start: i32,
    start_fraction: u32,
    step: i32,
    step_fraction: u32,
    first: u32,
    last: u32,
    weight_mask: u32,
    base: u32,
}

impl Walk {
    /// The part of `axis` from its pixel `index` on.
    fn new(axis: Axis, index: u32, base: u32) -> Self {
        let split = |position: i64| ((position >> 24) as i32, position as u32 & 0xff_ffff);
        let (start, start_fraction) = split(axis.start + i64::from(index) * axis.step);
        let (step, step_fraction) = split(axis.step);
        let weight_mask = if axis.blends { 255 } else { 0 };
        Self { start, start_fraction, step, step_fraction, first: axis.first, last: axis.last, weight_mask, base }
    }
}

/// The twin of `Fields` in blit.wgsl.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Fields {
    shift: [u32; 4],
    odd_shift: [u32; 4],
    mask: [u32; 4],
    factor: [u32; 4],
}

impl Fields {
    /// Unscaled. NV12's are those of the word that the shader joins from its two planes.
    fn of(format: Format) -> Self {
        let yuv = |shift, odd_luma, alpha| Self {
            shift,
            odd_shift: [odd_luma, 0, 0, 0],
            mask: [255, 255, 255, alpha],
            ..Self::default()
        };
        match (Packing::of(format), format) {
            (Some(Packing(channels)), _) => Self {
                // An absent alpha has its shift at the pixel's end, which for an odd pixel would pass the word's.
                shift: channels.map(|channel| if channel.max == 0 { 0 } else { channel.shift }),
                odd_shift: [16 * density(format); 4],
                mask: channels.map(|channel| channel.max),
                ..Self::default()
            },
            (_, Format::YUY2) => yuv([0, 8, 24, 0], 16, 0),
            (_, Format::UYVY) => yuv([8, 0, 16, 0], 16, 0),
            (_, Format::NV12) => yuv([0, 8, 16, 0], 0, 0),
            _ => yuv([16, 8, 0, 24], 0, 255),
        }
    }

    fn decoding(plan: &Plan<'_>) -> Self {
        let (fields, max) = (Self::of(plan.source), plan.depth.max());
        let colour = if plan.matrix.is_some() { 255 } else { max };
        let to = [colour, colour, colour, max];
        Self { factor: std::array::from_fn(|channel| factor(fields.mask[channel], to[channel])), ..fields }
    }

    fn encoding(plan: &Plan<'_>) -> Self {
        let fields = Self::of(plan.target);
        Self { factor: fields.mask.map(|to| factor(plan.depth.max(), to)), ..fields }
    }
}

/// The `f` for which `(v * f + 2^20) >> 21` rescales `v`, with no division.
///
/// It is exact: `from` is odd, so `v * to / from` is at least `1 / (2 * from)` from a tie, and rounding `f` moves it
/// by at most `from / 2^22`, which is less.
pub(super) fn factor(from: u32, to: u32) -> u32 {
    ((to << 21) + from / 2).checked_div(from).unwrap_or(0)
}

/// The base 2 logarithm of the pixels in a word.
fn density(format: Format) -> u32 {
    2 - format.bytes_per_pixel().expect("a plan's formats have a layout").ilog2()
}

/// The twin of `Job` in blit.wgsl.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Job {
    columns: Walk,
    rows: Walk,
    decoded: Fields,
    encoded: Fields,
    /// Low, high, the weights of each input, and bias.
    matrix: [[i32; 4]; 6],
    left: u32,
    width: u32,
    height: u32,
    strip: u32,
    target_start: u32,
    target_pitch: u32,
    source_start: u32,
    source_pitch: u32,
    chroma_start: u32,
    source_density: u32,
    target_density: u32,
    greatest: u32,
    alpha: u32,
    key_bits: u32,
    key_mask: u32,
    flags: u32,
}

impl Job {
    /// All that is the same for every tile.
    fn new(plan: &Plan<'_>, strip: u32) -> Self {
        let flag = |flag, on| if on { flag } else { 0 };
        let vectors = |Matrix { low, high, weights, bias }| {
            let of_input = |input: usize| weights.map(|output: [i32; 3]| output[input]);
            [low, high, of_input(0), of_input(1), of_input(2), bias].map(|[x, y, z]| [x, y, z, 0])
        };
        Self {
            decoded: Fields::decoding(plan),
            encoded: Fields::encoding(plan),
            matrix: plan.matrix.map(vectors).unwrap_or_default(),
            strip,
            source_density: density(plan.source),
            target_density: density(plan.target),
            greatest: plan.depth.max(),
            alpha: flag(plan.depth.max(), plan.opaque),
            key_bits: plan.key.map_or(0, |key| key.bits),
            key_mask: plan.key.map_or(0, |key| key.mask),
            flags: flag(TRANSPOSED, plan.transposed)
                | flag(MATRIX, plan.matrix.is_some())
                | flag(LOOKUP, plan.lookup.is_some()),
            ..Self::default()
        }
    }

    fn kernel(&self) -> Kernel {
        let plain = self.flags | self.key_mask | self.source_density | self.target_density == 0;
        if plain && self.greatest == 255 { Kernel::Stretch } else { Kernel::Convert }
    }
}

/// A plan with its buffers.
struct Pass<'a> {
    plan: &'a Plan<'a>,
    job: Job,
    source: &'a Plane,
    target: &'a Plane,
    lookup: Option<vk::DescriptorBufferInfo>,
}

fn whole_rows(plane: &Plane, first: u32, last: u32) -> Rows<'_> {
    plane.rows(Span { left: 0, top: first as usize, bytes: plane.row_bytes, rows: (last - first + 1) as usize })
}

impl Stream {
    pub(super) fn blit(&mut self, source: &Plane, target: &Plane, plan: &Plan<'_>, rects: &[Rect]) -> Result {
        let lookup = plan.lookup.map(|lookup| self.stage_lookup(lookup, plan.depth)).transpose()?;
        let pass = Pass { plan, job: Job::new(plan, self.tuning.strip), source, target, lookup };
        rects.iter().try_for_each(|&rect| self.blit_tile(&pass, rect))
    }

    fn stage_lookup(&mut self, lookup: &Lookup, depth: Depth) -> Result<vk::DescriptorBufferInfo> {
        self.stage(3 * 4 * u64::from(depth.max() + 1), |bytes| {
            for (index, entry) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
                *entry = u32::to_le_bytes(match depth {
                    Depth::Eight => lookup.eight().as_flattened()[index].into(),
                    Depth::Ten => lookup.ten().as_flattened()[index].into(),
                });
            }
        })
    }

    /// Halves the tile until the rows that it reads and writes can be bound.
    fn blit_tile(&mut self, pass: &Pass<'_>, tile: Rect) -> Result {
        let Pass { plan, source, target, .. } = *pass;
        let (x, y) = (tile.left.abs_diff(plan.visible.left), tile.top.abs_diff(plan.visible.top));
        let (i, j, count) = if plan.transposed { (y, x, tile.width()) } else { (x, y, tile.height()) };
        let ends = [plan.rows.tap(j), plan.rows.tap(j + count - 1)];
        let (first, last) = (ends[0].near.min(ends[1].near), ends[0].far.max(ends[1].far));
        let read = whole_rows(source, first, last);
        let written = whole_rows(target, tile.top as u32, tile.bottom as u32 - 1);

        let too_long = |rows: Rows<'_>| rows.count > 2 && rows.count * rows.pitch > self.tuning.most_bound;
        if too_long(read) || too_long(written) {
            let across = plan.transposed && too_long(read);
            return halves(tile, across).into_iter().try_for_each(|half| self.blit_tile(pass, half));
        }

        let luma_rows = plan.source_size.height;
        let planar = plan.source == Format::NV12;
        let chroma = if planar { whole_rows(source, luma_rows + first / 2, luma_rows + last / 2) } else { read };
        let [written_at, read_at, chroma_at] = [written, read, chroma].map(|rows| rows.binding());
        let job = Job {
            columns: Walk::new(plan.columns, i, 0),
            rows: Walk::new(plan.rows, j, first),
            left: tile.left as u32,
            width: tile.width(),
            height: tile.height(),
            target_start: written_at.1 / 4,
            target_pitch: written.pitch as u32 / 4,
            source_start: read_at.1 / 4,
            source_pitch: read.pitch as u32 / 4,
            chroma_start: chroma_at.1 / 4,
            ..pass.job
        };
        let words = ((job.left + job.width - 1) >> job.target_density) - (job.left >> job.target_density) + 1;
        let bindings = [written_at.0, read_at.0, chroma_at.0, pass.lookup.unwrap_or(read_at.0)];
        let commands = self.command(read.owner, written.owner)?;
        self.dispatch(commands, job.kernel(), &job, &bindings, [words, job.height.div_ceil(job.strip)])
    }
}

fn halves(tile: Rect, across: bool) -> [Rect; 2] {
    let (x, y) = (tile.left.midpoint(tile.right), tile.top.midpoint(tile.bottom));
    if across {
        [Rect { right: x, ..tile }, Rect { left: x, ..tile }]
    } else {
        [Rect { bottom: y, ..tile }, Rect { top: y, ..tile }]
    }
}
