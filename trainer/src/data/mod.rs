//! The values that pass between the stages: recordings, examples, and what names their numbers.

pub(crate) mod allocation;
mod dataset;
mod features;
mod kinds;
mod list;
mod origin;
pub(crate) mod pace;
mod place;
mod plan;
mod provenance;
mod recording;
mod row_labels;
mod schema;
mod times;

pub(crate) use dataset::{Grouping, Menu, Span, Window, Windows};
pub(crate) use features::{Features, Row, SparseRows};
pub(crate) use kinds::{Definition, Kind};
pub(crate) use origin::{Origin, Origins};
pub(crate) use place::{Medium, Place};
pub(crate) use plan::{FeaturePlan, Form, Spectrogram, Timing};
pub(crate) use provenance::{DateOrder, Provenance, TagSource};
pub(crate) use recording::{Recording, Table};
pub(crate) use row_labels::{LabelRun, RowLabels};
pub use schema::{Column, Encoding, Schema};
pub(crate) use times::{Times, TimesOf};

/// Types that are public under the paths of other modules.
pub(crate) mod shared {
    pub use super::dataset::Dataset;
    pub use super::kinds::Feature;
    pub use super::plan::{Labelling, Numbers};
}
pub(crate) use shared::*;
