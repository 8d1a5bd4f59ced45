//! Finds recordings that are copies of each other, and puts them in one group.
//!
//! A copy may be cut short or start later. So a recording is known by its *marks*: the hashes of
//! some of its stretches of rows, chosen by their content and not by their place.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::data::{Features, Table};
use crate::output::escape::{counted, quoted};
use crate::{Notice, NoticeKind};

/// The rows behind one mark: enough that a coarse sensor does not repeat them by chance.
const STRETCH: usize = 64;
/// One stretch in so many gives a mark.
const SPARSENESS: u64 = 16;
/// A flat line is no evidence. A stretch, or a whole recording, must change so many times.
const LEAST_CHANGES: usize = 8;
/// Nor are the few marks of a clean periodic signal, unless the whole recordings are equal.
const LEAST_MARKS: usize = 4;
/// Odd, so that multiplying loses nothing.
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

/// Merges the groups that hold copies of each other's recordings, and says so.
pub(super) fn merge(table: &mut Table) -> Option<Notice> {
    let groups = table.groups.as_ref()?;
    let recordings: Vec<_> = table.recordings().collect();
    let group = |recording: usize| groups[recording];
    let mut pairs = copies(&table.features, &recordings);
    pairs.retain(|&[a, b]| group(a) != group(b));
    let [first, second] = pairs
        .first()?
        .map(|k| quoted(&table.origins.of(recordings[k].start).title()));

    let mut parents = Vec::from_iter(0..=*groups.iter().max()?);
    let root = |parents: &[u32], mut id: u32| {
        while parents[id as usize] != id {
            id = parents[id as usize];
        }
        id
    };
    for pair in &pairs {
        let [a, b] = pair.map(|recording| root(&parents, group(recording)));
        parents[a.max(b) as usize] = a.min(b);
    }
    let merged: Vec<_> = groups.iter().map(|&id| root(&parents, id)).collect();
    let outcome = if merged.iter().any(|&id| id != merged[0]) {
        table.groups = Some(merged);
        "copies are kept in one fold, but still count twice"
    } else {
        "that leaves no group to hold out, so the scores are optimistic; remove the copies"
    };
    let others = match pairs.len() - 1 {
        0 => String::new(),
        more => format!(", as in {}", counted(more, "more pair")),
    };
    let message = format!("{second} is a copy of {first}, whole or in part{others}; {outcome}");
    Some(Notice::new(NoticeKind::Leak, message))
}

/// The pairs of recordings that are equal, or share half of the shorter one's marks.
fn copies(features: &Features, recordings: &[Range<usize>]) -> Vec<[usize; 2]> {
    // The first recording that has each mark, and each whole.
    let (mut owners, mut wholes) = (HashMap::new(), HashMap::new());
    let (mut sizes, mut pairs) = (Vec::new(), Vec::new());
    for (own, rows) in recordings.iter().enumerate() {
        let (whole, marks) = fingerprint(features, rows.clone());
        sizes.push(marks.len());
        let mut shared = BTreeMap::<usize, usize>::new();
        for mark in marks {
            *shared
                .entry(*owners.entry(mark).or_insert(own))
                .or_default() += 1;
        }
        shared.retain(|&other, &mut count| {
            count >= LEAST_MARKS && 2 * count >= sizes[own].min(sizes[other])
        });
        shared.extend(whole.map(|whole| (*wholes.entry(whole).or_insert(own), 0)));
        let others = shared.into_keys().filter(|&other| other != own);
        pairs.extend(others.map(|other| [other, own]));
    }
    pairs
}

/// The hash of all the rows unless they are flat, and the distinct marks.
fn fingerprint(features: &Features, rows: Range<usize>) -> (Option<u64>, Vec<u64>) {
    let power = BASE.wrapping_pow(STRETCH as u32);
    // The hash and the number of changes so far, as they were at each of the latest rows.
    let mut recent = [(0_u64, 0); STRETCH];
    let (mut hash, mut changes, mut latest, mut marks) = (0_u64, 0, None, Vec::new());
    for (count, row) in (1..).zip(rows) {
        let mut own = 0_u64;
        features.row(row).for_each(|column, value| {
            let cell = (column as u64) << 32 | u64::from(value.to_bits());
            own = (own ^ cell).wrapping_mul(BASE).rotate_left(29);
        });
        changes += usize::from(latest.replace(own).is_some_and(|before| before != own));
        hash = hash.wrapping_mul(BASE).wrapping_add(own);
        let (old, old_changes) = std::mem::replace(&mut recent[count % STRETCH], (hash, changes));
        let mark = hash.wrapping_sub(old.wrapping_mul(power));
        let is_chosen = mark.wrapping_mul(BASE) <= u64::MAX / SPARSENESS;
        if count >= STRETCH && changes - old_changes >= LEAST_CHANGES && is_chosen {
            marks.push(mark);
        }
    }
    marks.sort_unstable();
    marks.dedup();
    ((changes >= LEAST_CHANGES).then_some(hash), marks)
}
