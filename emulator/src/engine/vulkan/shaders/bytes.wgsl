// Fills and copies of spans, which start and end at any byte. Each invocation owns one word of the target.

// The twin of `Job` in spans.rs.
struct Job {
    // In bytes: where the first row starts in its binding, and the distance to the next.
    source_start: u32,
    source_pitch: u32,
    target_start: u32,
    target_pitch: u32,
    bytes: u32,
    rows: u32,
    // The span's place in its buffer, which anchors the chequerboard.
    left: u32,
    top: u32,
    words: vec2<u32>,
    cell: vec2<u32>,
    mask: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> written: array<u32>;
@group(0) @binding(2) var<storage, read> source: array<u32>;

// The span's byte that is the first of this column of words. It is negative where the span starts mid-word.
fn first_byte(column: u32) -> i32 {
    return i32(column * 4u) - i32(job.target_start & 3u);
}

fn is_outside(place: vec2<u32>) -> bool {
    return first_byte(place.x) >= i32(job.bytes) || place.y >= job.rows;
}

// Writes those bits of `mask` that lie in the span.
fn store(place: vec2<u32>, word: u32, mask: u32) {
    let first = first_byte(place.x);
    let before = u32(max(-first, 0));
    let after = u32(max(first + 4 - i32(job.bytes), 0));
    let bits = mask & (0xffffffffu << (before * 8u)) & (0xffffffffu >> (after * 8u));
    let at = ((job.target_start + place.y * job.target_pitch) >> 2u) + place.x;
    var kept = 0u;
    if bits != 0xffffffffu {
        kept = written[at] & ~bits;
    }
    written[at] = kept | (word & bits);
}

@compute @workgroup_size(32, 4)
fn paint(@builtin(global_invocation_id) id: vec3<u32>) {
    if is_outside(id.xy) {
        return;
    }
    let cell = vec2((job.left & ~3u) + id.x * 4u, job.top + id.y) >> job.cell;
    store(id.xy, select(job.words.x, job.words.y, ((cell.x + cell.y) & 1u) == 1u), job.mask);
}

@compute @workgroup_size(32, 4)
fn copy(@builtin(global_invocation_id) id: vec3<u32>) {
    if is_outside(id.xy) {
        return;
    }
    let row = i32(job.source_start + id.y * job.source_pitch);
    let first = row + first_byte(id.x);
    // Words beyond the row's ends are never read: their bytes would be masked off, but may lie outside the binding.
    let low = source[max(first, row) >> 2u];
    let high = source[min(first + 3, row + i32(job.bytes) - 1) >> 2u];
    let shift = u32(first & 3) * 8u;
    store(id.xy, (low >> shift) | ((high << 1u) << (31u - shift)), 0xffffffffu);
}
