//! Parquet's hybrid of run lengths and bit packing, for levels and dictionary indices.

/// Values are packed, and runs are looked for, in groups of this many.
const GROUP: usize = 8;

/// A level or an index.
pub(super) trait Packed: Copy + Eq + Into<u64> {
    /// The low `width` bits of each value, the first lowest.
    fn pack(group: &[Self; GROUP], width: u32) -> u128;
}

impl Packed for u8 {
    #[inline(always)]
    fn pack(group: &[Self; GROUP], width: u32) -> u128 {
        let pairs = join(u64::from_le_bytes(*group), 0x00FF_00FF_00FF_00FF, 8 - width);
        join(join(pairs, 0x0000_FFFF_0000_FFFF, 16 - 2 * width), 0xFFFF_FFFF, 32 - 4 * width).into()
    }
}

impl Packed for u16 {
    #[inline(always)]
    fn pack(group: &[Self; GROUP], width: u32) -> u128 {
        let half = |values: &[Self]| {
            let lanes = values.iter().rev().fold(0, |lanes, &value| lanes << 16 | u64::from(value));
            u128::from(join(join(lanes, 0x0000_FFFF_0000_FFFF, 16 - width), 0xFFFF_FFFF, 32 - 2 * width))
        };
        half(&group[..4]) | half(&group[4..]) << (4 * width)
    }
}

/// Closes the `gap` between each lane in `low` and the lane above it.
#[inline(always)]
fn join(lanes: u64, low: u64, gap: u32) -> u64 {
    lanes & low | (lanes & !low) >> gap
}

/// The bits that `max` takes.
pub(super) fn width(max: usize) -> u32 {
    usize::BITS - max.leading_zeros()
}

/// Appends `values`, each of at most `width` bits, which is at most 16.
pub(super) fn encode<T: Packed>(values: &[T], width: u32, out: &mut Vec<u8>) {
    let (groups, tail) = values.as_chunks::<GROUP>();
    // A run must save more than the two headers that it costs.
    let shortest_run = 4usize.div_ceil(width.max(1) as usize).max(2);
    let (mut packed_from, mut at) = (0, 0);
    while let Some(&[first, ..]) = groups.get(at) {
        let run = groups[at..].iter().take_while(|&&group| group == [first; GROUP]).count();
        if run >= shortest_run {
            pack(&groups[packed_from..at], width, out);
            repeat(first.into(), run * GROUP, width, out);
            packed_from = at + run;
        }
        at += run.max(1);
    }
    pack(&groups[packed_from..], width, out);
    // As runs, the last few values need no padding, so that more can be appended.
    tail.chunk_by(T::eq).for_each(|run| repeat(run[0].into(), run.len(), width, out));
}

fn repeat(value: u64, count: usize, width: u32, out: &mut Vec<u8>) {
    varint((count as u64) << 1, out);
    out.extend_from_slice(&value.to_le_bytes()[..width.div_ceil(8) as usize]);
}

fn pack<T: Packed>(groups: &[[T; GROUP]], width: u32, out: &mut Vec<u8>) {
    if !groups.is_empty() {
        varint((groups.len() as u64) << 1 | 1, out);
        pack_bits(groups, width, out);
    }
}

/// Appends the groups' values with no header, the first in the lowest bits.
pub(super) fn pack_bits<T: Packed>(groups: &[[T; GROUP]], width: u32, out: &mut Vec<u8>) {
    // Each group is stored as 16 bytes, of which the next overwrites all but its own `width`.
    let (start, len) = (out.len(), groups.len() * width as usize);
    out.resize(start + len + size_of::<u128>(), 0);
    for (index, group) in groups.iter().enumerate() {
        let bits = T::pack(group, width);
        out[start + index * width as usize..][..size_of::<u128>()].copy_from_slice(&bits.to_le_bytes());
    }
    out.truncate(start + len);
}

pub(super) fn varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}
