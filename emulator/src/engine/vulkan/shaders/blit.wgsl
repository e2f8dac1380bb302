// The blit that `Plan` specifies, in integers.
//
// Each invocation owns one column of the target's words and walks down a strip of it. A source row, once blended
// along its length, serves each target row that needs it.

// A position is in 256ths of a pixel, with 24 more bits of fraction apart, since there are no 64-bit integers.
struct Axis {
    start: i32,
    start_fraction: u32,
    step: i32,
    step_fraction: u32,
    first: i32,
    last: i32,
    weight_mask: u32,
    // The first source row in the binding; 0 for columns.
    base: u32,
}

// Where a format keeps blue, green, red and alpha (or Y, U, V and alpha), and how to rescale each.
struct Fields {
    shift: vec4<u32>,
    // Added to `shift` for the second pixel of a word.
    odd_shift: vec4<u32>,
    mask: vec4<u32>,
    factor: vec4<u32>,
}

// The twin of `Job` in blit.rs.
struct Job {
    columns: Axis,
    rows: Axis,
    decoded: Fields,
    encoded: Fields,
    low: vec4<i32>,
    high: vec4<i32>,
    // For each input, its weight in each output.
    weights: array<vec4<i32>, 3>,
    bias: vec4<i32>,
    // The tile. `target_start` is the word at the start of its first row.
    left: u32,
    width: u32,
    height: u32,
    strip: u32,
    // In words.
    target_start: u32,
    target_pitch: u32,
    source_start: u32,
    source_pitch: u32,
    chroma_start: u32,
    // The base 2 logarithm of the pixels in a word. For the source, 2 means NV12.
    source_density: u32,
    target_density: u32,
    greatest: u32,
    // Joined to the decoded alpha: `greatest` for an opaque source.
    alpha: u32,
    key_bits: u32,
    key_mask: u32,
    flags: u32,
}

const TRANSPOSED = 1u;
const MATRIX = 2u;
const LOOKUP = 4u;
const NO_ROW = 0xffffffffu;

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> written: array<u32>;
@group(0) @binding(2) var<storage, read> source: array<u32>;
@group(0) @binding(3) var<storage, read> chroma: array<u32>;
@group(0) @binding(4) var<storage, read> lookup: array<u32>;

struct Tap {
    near: u32,
    far: u32,
    weight: u32,
}

fn tap(axis: Axis, index: u32) -> Tap {
    let lowest = (axis.start_fraction & 0xfffu) + index * (axis.step_fraction & 0xfffu);
    let carry = ((axis.start_fraction >> 12u) + index * (axis.step_fraction >> 12u) + (lowest >> 12u)) >> 12u;
    let position = u32(clamp(axis.start + i32(index) * axis.step + i32(carry), axis.first << 8u, axis.last << 8u));
    let weight = position & axis.weight_mask;
    // A far pixel with no weight changes nothing, and so need not be read.
    return Tap(position >> 8u, (position >> 8u) + min(weight, 1u), weight);
}

fn source_row(y: u32) -> u32 {
    return job.source_start + (y - job.rows.base) * job.source_pitch;
}

// Two 8-bit channels, 16 bits apart, blend in one word without meeting.
fn blend_pairs(near: vec2<u32>, far: vec2<u32>, weight: u32) -> vec2<u32> {
    return ((near * (256u - weight) + far * weight + 0x00800080u) >> vec2(8u)) & vec2(0x00ff00ffu);
}

fn pairs(pixel: u32) -> vec2<u32> {
    return vec2(pixel, pixel >> 8u) & vec2(0x00ff00ffu);
}

fn stretch_row(y: u32, column: Tap) -> vec2<u32> {
    let row = source_row(y);
    return blend_pairs(pairs(source[row + column.near]), pairs(source[row + column.far]), column.weight);
}

// The common case: 8-bit channels on both sides, upright, with no matrix, table or key.
@compute @workgroup_size(32)
fn stretch(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.width {
        return;
    }
    let column = tap(job.columns, id.x);
    let rows = job.rows;
    let alpha = job.alpha << 24u;
    let pitch = job.target_pitch;
    let top = job.target_start + job.left + id.x;
    let end = min((id.y + 1u) * job.strip, job.height);
    var held = vec2(NO_ROW);
    var near: vec2<u32>;
    var far: vec2<u32>;
    for (var y = id.y * job.strip; y < end; y++) {
        let row = tap(rows, y);
        if row.near == held.y {
            near = far;
        } else if row.near != held.x {
            near = stretch_row(row.near, column);
        }
        if row.far == row.near {
            far = near;
        } else if row.far != held.y {
            far = stretch_row(row.far, column);
        }
        held = vec2(row.near, row.far);
        let pixel = blend_pairs(near, far, row.weight);
        written[top + y * pitch] = pixel.x | (pixel.y << 8u) | alpha;
    }
}

fn rescale(values: vec4<u32>, factor: vec4<u32>) -> vec4<u32> {
    return (values * factor + (1u << 20u)) >> vec4(21u);
}

fn blend(near: vec4<u32>, far: vec4<u32>, weight: u32) -> vec4<u32> {
    return (near * (256u - weight) + far * weight + 128u) >> vec4(8u);
}

fn decode(x: u32, y: u32) -> vec4<u32> {
    var word = source[source_row(y) + (x >> job.source_density)];
    if job.source_density == 2u {
        let both = chroma[job.chroma_start + ((y >> 1u) - (job.rows.base >> 1u)) * job.source_pitch + (x >> 2u)];
        word = ((word >> ((x & 3u) * 8u)) & 0xffu) | ((both >> ((x & 2u) * 8u)) << 8u);
    }
    let fields = (vec4(word) >> (job.decoded.shift + (x & 1u) * job.decoded.odd_shift)) & job.decoded.mask;
    let channels = rescale(fields, job.decoded.factor);
    var colour = channels.xyz;
    if (job.flags & MATRIX) != 0u {
        let inputs = clamp(vec3<i32>(colour), job.low.xyz, job.high.xyz);
        let sum = job.bias.xyz
            + ((inputs.x * job.weights[0].xyz) >> vec3(8u))
            + ((inputs.y * job.weights[1].xyz) >> vec3(8u))
            + ((inputs.z * job.weights[2].xyz) >> vec3(8u));
        colour = vec3<u32>(clamp(sum >> vec3(5u), vec3(0), vec3(i32(job.greatest))));
    }
    return vec4(colour, channels.w | job.alpha);
}

fn convert_row(y: u32, column: Tap) -> vec4<u32> {
    let near = decode(column.near, y);
    if column.weight == 0u {
        return near;
    }
    return blend(near, decode(column.far, y), column.weight);
}

fn store(x: u32, y: u32, blended: vec4<u32>) {
    var channels = blended;
    if (job.flags & LOOKUP) != 0u {
        let at = blended.xyz + vec3(0u, 1u, 2u) * (job.greatest + 1u);
        channels = vec4(lookup[at.x], lookup[at.y], lookup[at.z], blended.w);
    }
    let fields = rescale(channels, job.encoded.factor) << job.encoded.shift;
    var word = fields.x | fields.y | fields.z | fields.w;
    let at = job.target_start + y * job.target_pitch + (x >> job.target_density);
    if (job.target_density | job.key_mask) != 0u {
        let old = written[at];
        let shift = (x & job.target_density) * 16u;
        let own = (0xffffffffu >> (job.target_density * 16u)) << shift;
        word = select(old, (old & ~own) | (word << shift), ((old >> shift) & job.key_mask) == job.key_bits);
    }
    written[at] = word;
}

fn convert_strip(x: u32, top: u32) {
    let transposed = (job.flags & TRANSPOSED) != 0u;
    let end = min(top + job.strip, job.height);
    var held = vec2(NO_ROW);
    var near: vec4<u32>;
    var far: vec4<u32>;
    for (var y = top; y < end; y++) {
        let index = select(vec2(x - job.left, y), vec2(y, x - job.left), transposed);
        let column = tap(job.columns, index.x);
        let row = tap(job.rows, index.y);
        if row.near == held.y {
            near = far;
        } else if row.near != held.x {
            near = convert_row(row.near, column);
        }
        if row.far == row.near {
            far = near;
        } else if row.far != held.y {
            far = convert_row(row.far, column);
        }
        // Turned, each step reads other columns, so nothing can be used again.
        held = select(vec2(row.near, row.far), vec2(NO_ROW), transposed);
        store(x, y, blend(near, far, row.weight));
    }
}

// Any plan.
@compute @workgroup_size(32)
fn convert(@builtin(global_invocation_id) id: vec3<u32>) {
    let word = (job.left >> job.target_density) + id.x;
    let end = min((word + 1u) << job.target_density, job.left + job.width);
    for (var x = max(word << job.target_density, job.left); x < end; x++) {
        convert_strip(x, id.y * job.strip);
    }
}
