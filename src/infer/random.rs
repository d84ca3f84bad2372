//! Random streams: a seed, a chain id and a purpose go in, an independent generator comes out.

use rand::SeedableRng;

/// The generator behind every draw. It is named so that a seed outlives upgrades of `rand`.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// What a stream is for. Each use has its own, so that adding a generated quantity, for example,
/// leaves the parameter draws as they were. The numbers go into the seed, so they must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Draws in `transformed data`, which all chains share: the chain id is ignored.
    TransformedData = 0,
    /// Random initial values.
    Inits = 1,
    /// Momenta and the choices along a trajectory.
    Sampler = 2,
    /// Draws in `generated quantities`.
    Output = 3,
    /// Draws from a normal approximation.
    Draws = 8,
    /// The short runs that choose where a chain begins.
    Scouts = 9,
    /// The seeds of many fits, each by its number in place of a chain id.
    Seeds = 10,
}

/// The seed of a run that is given none. R's integers have 31 bits.
pub fn random_seed() -> u64 {
    rand::random_range(1..i32::MAX as u64)
}

/// The generator for one purpose in one chain.
pub fn stream(seed: u64, chain: u32, purpose: Purpose) -> Rng {
    let chain = if purpose == Purpose::TransformedData { 0 } else { chain };
    let label = u64::from(chain) << 8 | purpose as u64;
    // The first two words determine seed and label, so no two streams start in the same state.
    let first = scramble(seed);
    let second = scramble(first ^ scramble(label));
    let third = scramble(second);
    let words = [first, second, third, scramble(third)];
    let mut bytes = [0; 32];
    for (chunk, word) in bytes.chunks_exact_mut(8).zip(words) {
        chunk.copy_from_slice(&word.to_le_bytes());
    }
    Rng::from_seed(bytes)
}

/// One step of SplitMix64, a bijection under which near inputs give unrelated outputs.
fn scramble(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;
    use std::collections::BTreeSet;

    #[test]
    fn streams_differ_by_seed_chain_and_purpose() {
        let mut firsts = BTreeSet::new();
        for seed in 0..20 {
            for chain in 0..20 {
                for purpose in [Purpose::Inits, Purpose::Sampler, Purpose::Output] {
                    firsts.insert(stream(seed, chain, purpose).random::<u64>());
                }
            }
        }
        assert_eq!(firsts.len(), 20 * 20 * 3);
    }

    #[test]
    fn transformed_data_depends_on_the_seed_alone() {
        let of = |seed, chain| stream(seed, chain, Purpose::TransformedData);
        assert_eq!(of(7, 1), of(7, 2));
        assert_ne!(of(7, 1), of(8, 1));
    }
}
