//! The one parallel loop.

use std::sync::Mutex;

use rayon::prelude::*;

use crate::cancel;

/// Runs `work` on each item as a task of its own, and gives the results in order.
///
/// Rayon's iterators are compiled anew for each closure. Behind `dyn` they are compiled once, which
/// saves a good part of this crate's build.
pub(crate) fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    const OWN: &str = "each slot has one task";
    let slots: Vec<_> = items
        .into_iter()
        .map(|item| Mutex::new((Some(item), None)))
        .collect();
    for_each(slots.len(), &|index| {
        cancel::check();
        let (item, result) = &mut *slots[index].lock().expect(OWN);
        *result = item.take().map(&work);
    });
    let result = |slot: Mutex<(_, Option<R>)>| slot.into_inner().expect(OWN).1.expect(OWN);
    slots.into_iter().map(result).collect()
}

fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}
