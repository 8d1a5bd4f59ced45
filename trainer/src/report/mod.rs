//! Files about results: self-contained HTML pages, with no script and nothing to fetch, and the
//! held-out predictions as CSV.

mod budget;
mod comparison;
mod curves;
mod difference;
mod failures;
mod heat;
mod influence;
mod model;
mod page;
mod predictions;
mod scores;
mod timeline;
mod trade;

pub use comparison::comparison_page;
pub use model::model_page;
pub use predictions::predictions_csv;
