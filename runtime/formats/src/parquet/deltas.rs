//! Parquet's `DELTA_BINARY_PACKED`, for pages of 64-bit numbers that count up, as keys do.

use super::hybrid::varint;

/// The differences that share their least one and their bit width.
const BLOCK: usize = 128;
/// Parquet stores a block as so many runs, the last of which is filled up.
const RUNS: usize = 4;

/// Appends the numbers that `plain` has in the plain encoding, if they rise in steps of 32 bits. Says whether it has.
pub(super) fn encode(plain: &[u8], out: &mut Vec<u8>) -> bool {
    let numbers = || plain.as_chunks().0.iter().map(|bytes| i64::from_le_bytes(*bytes));
    let step = |(before, after): (i64, i64)| u32::try_from(after.checked_sub(before)?).ok();
    let steps: Option<Vec<_>> = numbers().zip(numbers().skip(1)).map(step).collect();
    let (Some(first), Some(steps @ [_, ..])) = (numbers().next(), steps.as_deref()) else { return false };
    for number in [BLOCK as u64, RUNS as u64, steps.len() as u64 + 1, zigzag(first)] {
        varint(number, out);
    }
    for block in steps.chunks(BLOCK) {
        let (least, most) = block.iter().fold((u32::MAX, 0), |(least, most), &step| (step.min(least), step.max(most)));
        let width = u32::BITS - (most - least).leading_zeros();
        varint(zigzag(least.into()), out);
        out.extend([width as u8; RUNS]);
        let padded = (0..block.len().next_multiple_of(BLOCK / RUNS)).map(|at| block.get(at).map_or(0, |it| it - least));
        // A run is a whole number of words, so no bits are left over.
        let (mut bits, mut count) = (0u64, 0);
        for value in padded {
            (bits, count) = (bits | u64::from(value) << count, count + width);
            if count >= u32::BITS {
                out.extend((bits as u32).to_le_bytes());
                (bits, count) = (bits >> u32::BITS, count - u32::BITS);
            }
        }
    }
    true
}

/// Puts the sign into the lowest bit.
fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63).cast_unsigned()
}
