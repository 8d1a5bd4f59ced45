//! The section of a hidden layer.

use super::weights::{INFINITY, all_below};
use super::{Row, Sections, WeightType};
use crate::kernel::{PANEL, Panels};

/// One layer of rectified linear units. Both of its halves are panels, so the kernels serve them.
#[derive(Clone, Copy, Debug)]
pub struct Hidden<'a> {
    /// How many units there are.
    pub units: usize,
    /// A row for each unit, over the features.
    pub first: Panels<'a>,
    /// A row for each logit, over the units.
    pub second: Panels<'a>,
}

impl<'a> Hidden<'a> {
    /// The most units, whose values lie on the stack.
    pub const MAX_UNITS: usize = 64;

    /// `None` if the model has no hidden layer, or one of the wrong size.
    #[inline]
    pub const fn parse(sections: &Sections<'a>, weights: WeightType) -> Option<Self> {
        let (&units, rest) = some!(sections.hidden.split_first());
        let units @ 1..=Self::MAX_UNITS = units as usize else {
            return None;
        };
        let (count, each) = (
            units.div_ceil(PANEL),
            weights.panel_words(sections.features),
        );
        let (first, second) = some!(rest.split_at_checked(count * each));
        let rows = sections.rows().div_ceil(PANEL);
        Some(Self {
            units,
            first: some!(Panels::new(first, count, each)),
            second: some!(Panels::new(second, rows, weights.panel_words(units))),
        })
    }

    pub(crate) const fn is_sound(sections: &Sections<'a>, weights: WeightType) -> bool {
        Self::parse(sections, weights).is_some()
            && (!matches!(weights, WeightType::F32) || all_below(INFINITY, sections.hidden))
    }

    /// Appends the section's words.
    pub fn emit<Words: AsRef<[u32]>>(
        [first, second]: [&[Row<Words>]; 2],
        weights: WeightType,
        out: &mut impl Extend<u32>,
    ) {
        out.extend([first.len() as u32]);
        Row::emit_panels(first, weights, out);
        Row::emit_panels(second, weights, out);
    }
}
