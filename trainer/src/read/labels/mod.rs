//! Labels that are not in a recording's own columns: spans of time, and reference measurements.

mod annotation;
mod columns;
mod intervals;
mod label_studio;
mod reference;
mod spans;
mod subjects;
mod tables;

pub(super) use intervals::Annotations;
pub use intervals::SpanSummary;
pub(super) use reference::Reference;
pub(super) use spans::{Scale, Span, Spans};
