//! What a footprint's cycles mean at a clock speed.

use super::Footprint;
use crate::model::Model;
use crate::{Notice, NoticeKind, Setting};

/// How busy a model keeps a processor, by its [`Footprint`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Duty {
    /// For one window or row.
    pub milliseconds: f64,
    /// The share of the processor, for a log whose rate is known. Above 1 it cannot keep up.
    pub share: Option<f64>,
    /// The samples that a queue between an interrupt and the tagger must hold, if the slowest push
    /// outlasts a sample and the processor keeps up.
    pub queue: Option<usize>,
}

impl Duty {
    /// At a clock of so many hertz. `None` if the footprint has no cycles.
    pub fn of(model: &Model, footprint: &Footprint, hertz: f64) -> Option<Self> {
        let seconds = footprint.cycles? as f64 / hertz;
        let timing = model
            .plan()
            .and_then(|plan| Some((f64::from(plan.rate()?), plan.stride)));
        let share = timing.map(|(rate, stride)| seconds * rate / stride as f64);
        let push = timing.zip(footprint.worst_push);
        let arrivals = push.map(|((rate, _), cycles)| cycles as f64 / hertz * rate);
        let arrivals = arrivals.filter(|&count| count > 1.0 && share <= Some(1.0));
        Some(Self {
            milliseconds: 1e3 * seconds,
            share,
            queue: arrivals.map(|count| count.ceil() as usize),
        })
    }

    /// Warns of samples that firmware would lose.
    pub fn notice(&self) -> Option<Notice> {
        let (message, settings): (_, &[_]) = match (self.queue, self.share) {
            (Some(depth), _) => (
                format!(
                    "the slowest push outlasts a sample; let an interrupt put the samples in a queue \
                     of {depth}, and push them from the main loop"
                ),
                &[],
            ),
            (None, Some(share)) if share > 1.0 => (
                format!("the processor cannot keep up: a window takes {share:.1} times its stride"),
                &[Setting::Cycles, Setting::Stride],
            ),
            _ => return None,
        };
        Some(Notice::new(NoticeKind::TooSlow, message).see(settings))
    }
}
