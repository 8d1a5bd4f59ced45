//! The measures that compare two sets, from their sizes alone.

use std::ops::Add;

use serde::{Deserialize, Serialize};

use super::Target;

/// How an answered set H meets a true set Y: the labels of one example, or the examples of one
/// label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Overlap {
    /// |Y∩H|.
    pub hits: usize,
    /// |Y|.
    pub truth: usize,
    /// |H|.
    pub answered: usize,
    /// How many things either set could hold.
    pub size: usize,
}

/// Why a model is of no use for a label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Failure {
    NeverFound,
    /// By F1.
    NoBetterThanAlways,
    /// By the number of mistakes.
    NoBetterThanNever,
}

impl Overlap {
    pub(crate) fn of<'a>(
        truth: impl IntoIterator<Item = &'a bool>,
        answers: impl IntoIterator<Item = &'a bool>,
    ) -> Self {
        let each = truth.into_iter().zip(answers).map(|(&y, &h)| Self {
            hits: usize::from(y && h),
            truth: usize::from(y),
            answered: usize::from(h),
            size: 1,
        });
        each.fold(Self::default(), Self::add)
    }

    pub(crate) fn precision(self) -> f64 {
        self.agreement(self.hits, self.answered)
    }

    pub(crate) fn recall(self) -> f64 {
        self.agreement(self.hits, self.truth)
    }

    pub(crate) fn f1(self) -> f64 {
        self.agreement(2 * self.hits, self.truth + self.answered)
    }

    pub(crate) fn jaccard(self) -> f64 {
        self.agreement(self.hits, self.truth + self.answered - self.hits)
    }

    pub(crate) fn hamming(self) -> f64 {
        share(self.mistakes(), self.size)
    }

    pub(crate) fn zero_one(self) -> f64 {
        f64::from(self.mistakes() > 0)
    }

    /// The share of the things outside Y that are in H.
    pub(crate) fn false_alarms(self) -> f64 {
        share(self.answered - self.hits, self.size - self.truth)
    }

    /// The target's measure, turned so that 1 is best and 0 worst. For macro F1 the sets must be
    /// one label's examples.
    pub(crate) fn gain(self, target: Target) -> f64 {
        match target {
            Target::F1 | Target::MacroF1 => self.f1(),
            Target::Jaccard => self.jaccard(),
            Target::Hamming => 1.0 - self.hamming(),
            Target::ZeroOne => 1.0 - self.zero_one(),
        }
    }

    /// How one label's answers stand to those that need no model, if they are no better.
    pub(crate) fn failure(self) -> Option<Failure> {
        let always = Self {
            hits: self.truth,
            answered: self.size,
            ..self
        };
        match self {
            _ if self.truth == 0 => None,
            _ if self.hits == 0 => Some(Failure::NeverFound),
            _ if self.truth == self.size => None,
            _ if self.f1() <= always.f1() => Some(Failure::NoBetterThanAlways),
            _ if self.mistakes() >= self.truth => Some(Failure::NoBetterThanNever),
            _ => None,
        }
    }

    pub(crate) fn mistakes(self) -> usize {
        self.truth + self.answered - 2 * self.hits
    }

    /// As in Mulan: two empty sets agree wholly, and one empty set with nothing.
    fn agreement(self, part: usize, whole: usize) -> f64 {
        if self.truth + self.answered == 0 {
            1.0
        } else {
            share(part, whole)
        }
    }
}

/// `part / whole`, and 0 for a share of nothing.
pub(super) fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Add for Overlap {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            hits: self.hits + other.hits,
            truth: self.truth + other.truth,
            answered: self.answered + other.answered,
            size: self.size + other.size,
        }
    }
}
