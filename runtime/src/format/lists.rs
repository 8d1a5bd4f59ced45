//! The form of the sections of pruned label weights and of known sets.

use core::iter;

use bytemuck::must_cast_slice;

/// Some values, and lists of labels that say where they belong.
#[derive(Clone, Debug, Default)]
pub struct Lists<'a> {
    /// Weights or priors.
    pub values: &'a [u32],
    /// Each list is its length, then its labels.
    lists: &'a [u16],
}

impl<'a> Lists<'a> {
    /// `words` holds the number of values, the values and the lists.
    pub fn parse(words: &'a [u32]) -> Self {
        let split = |(&count, rest): (&u32, &'a [u32])| rest.split_at_checked(count as usize);
        let (values, lists) = words.split_first().and_then(split).unwrap_or_default();
        let lists = must_cast_slice(lists);
        Self { values, lists }
    }

    /// Appends the words that hold `values` and `lists`.
    pub fn emit<'l>(
        values: &[u32],
        lists: impl Iterator<Item = &'l [usize]>,
        out: &mut impl Extend<u32>,
    ) {
        out.extend(iter::once(values.len() as u32).chain(values.iter().copied()));
        let mut halves = lists.flat_map(|list| iter::once(list.len()).chain(list.iter().copied()));
        out.extend(iter::from_fn(|| {
            Some((halves.next()? | halves.next().unwrap_or(0) << 16) as u32)
        }));
    }
}

impl<'a> Iterator for Lists<'a> {
    type Item = &'a [u16];

    fn next(&mut self) -> Option<&'a [u16]> {
        let length = usize::from(*self.lists.split_off_first()?);
        self.lists.split_off(..length)
    }
}
