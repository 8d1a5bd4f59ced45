//! The values that pass between the stages: feature matrices, and the schema that names them.

mod features;
mod schema;

pub(crate) use features::{Features, Row, SparseRows};
pub use schema::{Column, Encoding, Schema};
