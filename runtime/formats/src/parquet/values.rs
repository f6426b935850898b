//! The values of one leaf: dictionary indices while it repeats, and plain values after that.

use std::{borrow::Cow, mem};

use arrow_array::{Array, ArrowPrimitiveType, GenericByteArray, cast::AsArray, types::*};
use arrow_schema::{DataType, TimeUnit};
use parquet::basic::{Encoding, Type as Physical};
use parquet::file::statistics::Statistics;
use parquet::schema::types::ColumnDescPtr;

use super::chunk::Content;
use super::dictionary::{Dictionary, padded, put_plain, put_plain_start};
use super::hybrid;
use super::levels::Live;

/// A longer string is no bound that a query could prune by.
const BOUND_BYTES: usize = 64;
/// The values whose indices are guessed before the first guess is checked.
const RUN: usize = 256;

/// Adds the live values of an array.
pub(super) type Push = fn(&mut Values, &dyn Array, &[Live]);

/// `None` if the type is not one that a plan can give.
pub(super) fn push_for(data_type: &DataType) -> Option<Push> {
    Some(match data_type {
        DataType::Utf8 => |values, array, live| values.push_bytes(array.as_string::<i32>(), live),
        DataType::Binary => |values, array, live| values.push_bytes(array.as_binary::<i32>(), live),
        DataType::Boolean => Values::push_booleans,
        DataType::Float64 => Values::push_floats,
        DataType::Int8 => Values::push_integers::<Int8Type>,
        DataType::Int16 => Values::push_integers::<Int16Type>,
        DataType::Int32 => Values::push_integers::<Int32Type>,
        DataType::Int64 => Values::push_integers::<Int64Type>,
        DataType::UInt8 => Values::push_integers::<UInt8Type>,
        DataType::UInt16 => Values::push_integers::<UInt16Type>,
        DataType::UInt32 => Values::push_integers::<UInt32Type>,
        DataType::UInt64 => Values::push_integers::<UInt64Type>,
        DataType::Date32 => Values::push_integers::<Date32Type>,
        DataType::Timestamp(TimeUnit::Microsecond, _) => Values::push_integers::<TimestampMicrosecondType>,
        DataType::Decimal128(..) => Values::push_integers::<Decimal128Type>,
        _ => return None,
    })
}

/// The values of the open page: indices into the dictionary until that is full, then plain values.
pub(super) struct Values {
    physical: Physical,
    /// The bytes of one value, for a fixed-length decimal.
    length: usize,
    pub dictionary: Dictionary,
    /// Whether no more values go into the dictionary.
    pub is_plain: bool,
    has_indexed_page: bool,
    indices: Vec<u16>,
    pub plain: Vec<u8>,
    /// Kept only outside lists, where a query can skip a row group by them.
    bounds: Option<Bounds>,
}

#[derive(Default)]
struct Bounds {
    integers: Option<(i128, i128)>,
    bytes: Option<(Vec<u8>, Vec<u8>)>,
}

impl Values {
    pub fn new(descriptor: &ColumnDescPtr) -> Self {
        let physical = descriptor.physical_type();
        Self {
            physical,
            length: descriptor.type_length().max(0) as usize,
            dictionary: Dictionary::new(physical == Physical::BYTE_ARRAY),
            is_plain: physical == Physical::BOOLEAN,
            has_indexed_page: false,
            indices: Vec::new(),
            plain: Vec::new(),
            bounds: (descriptor.max_rep_level() == 0).then(Bounds::default),
        }
    }

    pub fn page_bytes(&self) -> usize {
        self.plain.len() + size_of_val(&self.indices[..])
    }

    pub fn has_indices(&self) -> bool {
        !self.indices.is_empty()
    }

    /// Ends the dictionary. Gives its page and its number of values, once, if any page refers to it.
    pub fn take_dictionary(&mut self) -> Option<(Vec<u8>, usize)> {
        let dictionary = mem::replace(&mut self.dictionary, Dictionary::new(false));
        mem::take(&mut self.has_indexed_page).then(|| dictionary.into_page())
    }

    /// Adds a value for each of `items`: the first bytes, of the given length, of what `get` gives for it. Returns the
    /// number of them that went through the dictionary.
    #[inline(always)]
    fn push<P: AsRef<[u8]>>(&mut self, items: &[Live], get: impl Fn(usize) -> (P, usize)) -> usize {
        let mut indexed = 0;
        if !self.is_plain {
            let before = self.indices.len();
            self.dictionary.fetch(items.len());
            self.indices.resize(before + items.len(), 0);
            // In two short loops, so that more of their waits for memory overlap.
            'runs: for (places, run) in self.indices[before..].chunks_mut(RUN).zip(items.chunks(RUN)) {
                for (place, item) in places.iter_mut().zip(run) {
                    let (padded, len) = get(item.index as usize);
                    *place = self.dictionary.guess(padded.as_ref(), len);
                }
                for (place, item) in places.iter_mut().zip(run) {
                    let (padded, len) = get(item.index as usize);
                    let Some(index) = self.dictionary.look_up(padded.as_ref(), len, *place) else { break 'runs };
                    (*place, indexed) = (index, indexed + 1);
                }
            }
            if indexed < items.len() {
                self.leave_dictionary(before, indexed);
            }
        }
        let has_length = self.physical == Physical::BYTE_ARRAY;
        for (padded, len) in items[indexed..].iter().map(|it| get(it.index as usize)) {
            put_plain_start(&mut self.plain, padded.as_ref(), len, has_length);
        }
        indexed
    }

    /// Spells out the `count` values of this batch, which come after so many others. Those may be of any size together.
    #[cold]
    fn leave_dictionary(&mut self, before: usize, count: usize) {
        self.is_plain = true;
        let (last, has_length) = (self.indices.drain(before..).take(count), self.physical == Physical::BYTE_ARRAY);
        last.for_each(|index| put_plain(&mut self.plain, self.dictionary.get(index), has_length));
    }

    fn push_bytes<T: ByteArrayType<Offset = i32>>(&mut self, array: &GenericByteArray<T>, live: &[Live]) {
        let (offsets, data) = (array.value_offsets(), array.value_data());
        let range = |at: usize| match offsets[at..at + 2] {
            [start, end] => start as u32 as usize..end as u32 as usize,
            _ => 0..0,
        };
        let known = self.dictionary.len();
        let indexed = self.push(
            live,
            #[inline(always)]
            |at| (&data[range(at).start..], range(at).end - range(at).start),
        );
        // A value that the dictionary had before cannot move the bounds.
        let added = || (known..self.dictionary.len()).map(|index| self.dictionary.get(index as u16));
        let values = || added().chain(live[indexed..].iter().map(|it| &data[range(it.index as usize)]));
        if let Some(bounds) = &mut self.bounds
            && let Some((min, max)) = values().min().zip(values().max())
        {
            // One byte too many is enough to order them, and to tell later that they are too long.
            let [min, max] = [min, max].map(|bound| bound[..bound.len().min(BOUND_BYTES + 1)].to_vec());
            bounds.bytes = Some(widen(bounds.bytes.take(), min, max));
        }
    }

    fn push_integers<T: ArrowPrimitiveType<Native: Ord + Into<i128>>>(&mut self, array: &dyn Array, live: &[Live]) {
        let all = array.as_primitive::<T>().values();
        let values = live_values(all, live);
        let numbers = values.iter().map(|&value| value.into() as u64);
        match (self.physical, self.length) {
            (Physical::INT32, _) => self.push_numbers::<4>(numbers),
            (Physical::INT64, _) => self.push_numbers::<8>(numbers),
            (_, len) => self.push_wide(live, len, |at| all[at].into()),
        }
        if let (Some(bounds), [first, ..]) = (&mut self.bounds, &*values) {
            let (min, max) = values.iter().fold((*first, *first), |bounds, &value| widen(Some(bounds), value, value));
            bounds.integers = Some(widen(bounds.integers, min.into(), max.into()));
        }
    }

    fn push_floats(&mut self, array: &dyn Array, live: &[Live]) {
        let all = array.as_primitive::<Float64Type>().values();
        self.push_numbers::<8>(live_values(all, live).iter().map(|value| value.to_bits()));
    }

    /// Adds the low `LEN` bytes of each number.
    fn push_numbers<const LEN: usize>(&mut self, numbers: impl ExactSizeIterator<Item = u64> + Clone) {
        let before = self.indices.len();
        let is_full =
            !self.is_plain && self.dictionary.look_up_numbers::<LEN>(numbers.clone(), &mut self.indices).is_none();
        let indexed = self.indices.len() - before;
        if is_full {
            self.leave_dictionary(before, indexed);
        }
        numbers.skip(indexed).for_each(|number| self.plain.extend_from_slice(&number.to_le_bytes()[..LEN]));
    }

    /// Adds decimals of `len` bytes.
    fn push_wide(&mut self, live: &[Live], len: usize, value: impl Fn(usize) -> i128) {
        self.push(live, |at| (padded(&(value(at) << (8 * (size_of::<i128>() - len))).to_be_bytes()), len));
    }

    fn push_booleans(&mut self, array: &dyn Array, live: &[Live]) {
        let all = array.as_boolean();
        self.plain.extend(live.iter().map(|it| u8::from(all.value(it.index as usize))));
    }

    /// Hands `add` the open page: after the levels in `page`, the indices or, if there are none, the plain values.
    pub fn drain<T>(&mut self, mut page: Vec<u8>, add: impl FnOnce(Content<'_>, Encoding) -> T) -> T {
        if self.has_indices() {
            let width = hybrid::width(self.dictionary.len() - 1).max(1);
            page.push(width as u8);
            hybrid::encode(&self.indices, width, &mut page);
            self.indices.clear();
            self.has_indexed_page = true;
            return add(Content { encoded: &page, plain: &[] }, Encoding::RLE_DICTIONARY);
        }
        if self.physical == Physical::BOOLEAN {
            self.plain.resize(self.plain.len().next_multiple_of(8), 0);
            hybrid::pack_bits(self.plain.as_chunks().0, 1, &mut page);
            self.plain.clear();
        }
        let added = add(Content { encoded: &page, plain: &self.plain }, Encoding::PLAIN);
        self.plain.clear();
        added
    }

    pub fn statistics(self, nulls: u64) -> Option<Statistics> {
        let (Bounds { integers, bytes }, nulls) = (self.bounds?, Some(nulls));
        let (min, max) = integers.unzip();
        Some(match self.physical {
            Physical::INT32 => Statistics::int32(min.map(|v| v as i32), max.map(|v| v as i32), None, nulls, false),
            Physical::INT64 => Statistics::int64(min.map(|v| v as i64), max.map(|v| v as i64), None, nulls, false),
            Physical::BYTE_ARRAY => {
                let (min, max) = bytes.filter(|(min, max)| min.len().max(max.len()) <= BOUND_BYTES).unzip();
                Statistics::byte_array(min.map(Into::into), max.map(Into::into), None, nulls, false)
            }
            // These have no bounds, as engines disagree on their order or ignore them.
            Physical::BOOLEAN => Statistics::boolean(None, None, None, nulls, false),
            Physical::DOUBLE => Statistics::double(None, None, None, nulls, false),
            Physical::FIXED_LEN_BYTE_ARRAY => Statistics::fixed_len_byte_array(None, None, None, nulls, false),
            _ => return None,
        })
    }
}

/// Those of `all` that are `live`.
fn live_values<'v, T: Copy>(all: &'v [T], live: &[Live]) -> Cow<'v, [T]> {
    if live.len() == all.len() { all.into() } else { live.iter().map(|it| all[it.index as usize]).collect() }
}

fn widen<T: Ord>(bounds: Option<(T, T)>, min: T, max: T) -> (T, T) {
    match bounds {
        Some((low, high)) => (low.min(min), high.max(max)),
        None => (min, max),
    }
}
