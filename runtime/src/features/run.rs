//! Adds a run of samples to the state of each channel, which stays in registers all through it.

use core::iter::{repeat_n, zip};
use core::mem::MaybeUninit;

use bytemuck::must_cast_slice_mut;

use super::Sample;
use super::arithmetic::Levels;
use crate::format::window::Record;
use crate::kernel::{RUN, Scratch, keep_rolled};

/// At most [`RUN`] samples, and what they are added to. Each slice of state has an item a channel.
pub struct Run<'r, S: Sample> {
    pub values: &'r [S],
    pub rows: usize,
    /// The samples of the window before it.
    pub position: usize,
    pub records: &'r [Record],
    pub levels: &'r mut [Levels<S>],
    /// The three sums of the moments, and that of the current segment.
    pub sums: &'r mut [[S::Wide; 4]],
    /// Whether a value has been present, and how many crossed the zero level.
    pub counts: &'r mut [[u32; 2]],
    /// Where the first channel's distances from its origin go, and how far on each next channel's
    /// do. It is empty if they are not kept.
    pub history: (&'r mut [S], usize),
}

impl<S: Sample> Run<'_, S> {
    /// Adds a run of one row, and keeps no distances.
    #[inline(always)]
    pub fn add_row(self) {
        let step = [S::step(self.position)];
        let states = zip(self.levels, self.sums).zip(self.counts);
        for ((value, record), ((levels, sums), [present, _])) in
            zip(self.values, self.records).zip(states)
        {
            keep_rolled();
            let distance = follow(value.admit(record[3][0]), levels, present);
            S::accumulate(&[distance], (self.position, &step), sums);
        }
    }

    /// The plain twin of any kernel for it.
    pub fn add(self) -> Option<()> {
        let ((history, stride), channels) = (self.history, self.records.len());
        let (mut room, mut unkept) = (None, [MaybeUninit::uninit(); RUN]);
        let steps = S::steps(self.position, self.rows, &mut room)?;
        let states = zip(self.levels, self.sums).zip(self.counts);
        for (channel, (record, ((levels, sums), [present, _]))) in
            zip(self.records, states).enumerate()
        {
            keep_rolled();
            let distances = match history.get_mut(channel * stride..) {
                Some(kept) if !kept.is_empty() => kept,
                _ => must_cast_slice_mut(Scratch::new(&mut unkept).collect(repeat_n(0, self.rows))),
            };
            let (values, distances) =
                (self.values.get(channel..)?, distances.get_mut(..self.rows)?);
            #[cfg(kernels = "dsp")]
            if S::INTEGER {
                let state = (
                    bytemuck::try_cast_mut(levels).ok()?,
                    present,
                    bytemuck::try_cast_mut(sums).ok()?,
                );
                let (values, distances) = (
                    bytemuck::must_cast_slice(values),
                    must_cast_slice_mut(distances),
                );
                super::integer::add_tuned((values, channels), record[3][0], state, distances)?;
                continue;
            }
            measure(
                (values, channels),
                record[3][0],
                (levels, present),
                distances,
            );
            S::accumulate(distances, (self.position, steps), sums);
        }
        Some(())
    }
}

/// Writes the distance from the origin of every `channels`th value, and follows their levels.
#[cfg_attr(kernels = "thumb1", inline(never))]
#[cfg_attr(not(kernels = "thumb1"), inline(always))]
fn measure<S: Sample>(
    (values, channels): (&[S], usize),
    fraction_bits: u8,
    (levels, present): (&mut Levels<S>, &mut u32),
    distances: &mut [S],
) {
    let (mut at, mut rest) = (0, distances.iter_mut());
    if cfg!(kernels = "thumb1") {
        // It has too few registers to gain by the loop below.
        while let (Some(value), Some(distance)) = (values.get(at), rest.next()) {
            keep_rolled();
            *distance = follow(value.admit(fraction_bits), levels, present);
            at += channels;
        }
        return;
    }
    loop {
        // Nearly every value lies between the extremes so far, and so is present and in range.
        let [origin, mut latest, least, greatest] = *levels;
        let [least, greatest] = [least, greatest].map(|it| it.unshifted(fraction_bits));
        while *present != 0
            && let Some(&value) = values.get(at)
            && value.is_between(least, greatest)
            && let Some(distance) = rest.next()
        {
            keep_rolled();
            latest = value.shifted(fraction_bits);
            (*distance, at) = (latest.minus(origin), at + channels);
        }
        levels[1] = latest;
        let (Some(value), Some(distance)) = (values.get(at), rest.next()) else {
            return;
        };
        *distance = follow(value.admit(fraction_bits), levels, present);
        at += channels;
    }
}

/// Notes a value, unless it is missing, and gives the latest one's distance from the origin.
#[inline(always)]
fn follow<S: Sample>(value: Option<S>, levels: &mut Levels<S>, present: &mut u32) -> S {
    if let Some(value) = value {
        let [_, latest, least, greatest] = levels;
        *latest = value;
        if core::mem::replace(present, 1) == 0 {
            *levels = [value; 4];
        } else if value < *least {
            *least = value;
        } else if value > *greatest {
            *greatest = value;
        }
    }
    levels[1].minus(levels[0])
}
