//! Short strings, allocated in one run before a typed record is read.
//!
//! Most of a record's allocations are short strings. glibc keeps those of the last record ready for
//! reuse, but only until the first large allocation, such as a list's. Each then costs much more.

/// The room of each string, which is the least that glibc gives.
const BYTES: usize = 24;
const MOST_STRINGS: usize = 512;

/// Empty strings with room for a short text.
#[derive(Debug, Clone, Default)]
pub struct StringPool {
    strings: Vec<String>,
    /// How many strings the pool held when it was last filled, plus how many more were asked for since.
    demand: usize,
}

impl StringPool {
    /// Allocates as many strings as any record so far has needed.
    pub fn fill(&mut self) {
        self.demand = self.demand.min(MOST_STRINGS);
        self.strings.resize_with(self.demand, || String::with_capacity(BYTES));
    }

    /// A copy of `text`.
    #[inline]
    pub fn copy(&mut self, text: &str) -> String {
        if text.len() <= BYTES {
            if let Some(mut string) = self.strings.pop() {
                string.push_str(text);
                return string;
            }
            self.demand += 1;
        }
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_grows_to_the_demand_and_no_further_than_its_limit() {
        let mut pool = StringPool::default();
        for (asked, held) in [(0, 0), (3, 3), (1, 3), (5, 5), (2 * MOST_STRINGS, MOST_STRINGS)] {
            let long = "é".repeat(BYTES);
            assert_eq!(pool.copy(&long), long);
            (0..asked).for_each(|n| assert_eq!(pool.copy(&n.to_string()), n.to_string()));
            pool.fill();
            assert_eq!(pool.strings.len(), held);
        }
    }
}
