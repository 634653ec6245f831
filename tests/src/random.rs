//! Seeded choices for generated tests, the same on every machine.

/// A SplitMix64 generator.
#[derive(Default)]
pub struct Random(u64);

impl Random {
    /// `FGT_SEED` in the environment is added to `seed`, to look for new faults.
    pub fn new(seed: u64) -> Random {
        Random(seed.wrapping_add(from_environment("FGT_SEED").unwrap_or(0)))
    }

    /// How many cases to try: `usual`, times `FGT_ROUNDS` if that is set.
    pub fn rounds(usual: usize) -> usize {
        usual * from_environment("FGT_ROUNDS").unwrap_or(1) as usize
    }

    /// Any 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ bits >> 31
    }

    /// A number in `0..end`.
    pub fn below(&mut self, end: usize) -> usize {
        (self.bits() % end as u64) as usize
    }

    /// One of `choices`.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

fn from_environment(name: &str) -> Option<u64> {
    std::env::var(name).ok()?.parse().ok()
}
