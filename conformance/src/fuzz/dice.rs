//! Turns one generated number into the many small decisions that it stands for.

/// A stream of decisions, fixed by its seed (SplitMix64).
///
/// proptest draws one seed for each step of a case. A strategy for every argument would cost more than running and
/// judging the call, and could not depend on the state that the call meets.
#[derive(Clone, Debug)]
pub(super) struct Dice(u64);

impl Dice {
    pub(super) const fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(super) const fn seed(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    pub(super) const fn word(&mut self) -> u32 {
        (self.seed() >> 32) as u32
    }

    /// A number below `bound`, or 0 if there is none.
    pub(super) const fn below(&mut self, bound: u32) -> u32 {
        ((self.word() as u64 * bound as u64) >> 32) as u32
    }

    /// A number from `low` to `high`, both included.
    pub(super) const fn between(&mut self, low: u32, high: u32) -> u32 {
        low + self.below(high.saturating_sub(low) + 1)
    }

    pub(super) const fn one_in(&mut self, times: u32) -> bool {
        self.below(times) == 0
    }

    pub(super) const fn percent(&mut self, share: u32) -> bool {
        self.below(100) < share
    }

    /// One of a list that is not empty.
    pub(super) const fn of<T: Copy>(&mut self, list: &[T]) -> T {
        list[self.below(list.len() as u32) as usize]
    }

    pub(super) fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut chosen = None;
        for (item, seen) in items.into_iter().zip(1..) {
            if seen == 1 || self.one_in(seen) {
                chosen = Some(item);
            }
        }
        chosen
    }

    /// Each bit of `mask`, one time in `times`.
    pub(super) fn bits(&mut self, mask: u32, times: u32) -> u32 {
        let (mut rest, mut chosen) = (mask, 0);
        while rest != 0 {
            let bit = 1 << rest.trailing_zeros();
            rest ^= bit;
            chosen |= if self.one_in(times) { bit } else { 0 };
        }
        chosen
    }
}
