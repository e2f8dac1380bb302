//! Moving vectors from and to rows of bytes.
//!
//! A kernel reads whole vectors, past the end of its input if need be, and writes exactly its output.

use fearless_simd::prelude::*;

/// How far past the last pixel that it needs a kernel may read.
pub(super) const SLACK: usize = 512;

/// The bytes in a vector.
#[inline(always)]
pub(super) fn width<S: Simd>(_: S) -> usize {
    S::u8s::LEN
}

/// The vector at the start of `bytes`.
#[inline(always)]
pub(super) fn load<S: Simd, V: SimdBase<S>>(simd: S, bytes: &[u8]) -> V {
    V::from_bytes(V::ByteVector::from_slice(simd, &bytes[..V::ByteVector::LEN]))
}

/// Writes as much of `vector` as fits at the start of `bytes`.
#[inline(always)]
pub(super) fn store<S: Simd, V: SimdBase<S>>(vector: V, bytes: &mut [u8]) {
    match bytes.get_mut(..V::ByteVector::LEN) {
        Some(whole) => vector.to_bytes().store_slice(whole),
        None => {
            std::hint::cold_path();
            let length = bytes.len();
            bytes.copy_from_slice(&vector.to_bytes().as_slice()[..length]);
        }
    }
}

/// Writes as much of `vectors` as fits at the start of `bytes`.
#[inline(always)]
pub(super) fn store_all<S: Simd, V: SimdBase<S>, const N: usize>(vectors: [V; N], bytes: &mut [u8]) {
    let width = V::ByteVector::LEN;
    if let Some(whole) = bytes.get_mut(..N * width) {
        for index in 0..N {
            store(vectors[index], &mut whole[index * width..]);
        }
    } else {
        std::hint::cold_path();
        for (index, rest) in bytes.chunks_mut(width).enumerate() {
            store({ vectors }[index], rest);
        }
    }
}

/// Asks for the memory some way past `bytes`. The processor's own prefetching falls behind on surfaces that outgrow
/// its caches.
#[inline(always)]
pub(super) fn prefetch(bytes: &[u8]) {
    let _ahead = bytes.as_ptr().wrapping_add(2048);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address has no effect on the program.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_ahead.cast());
    }
}
