//! Self-contained HTML pages: one file, with no script and nothing to fetch.

mod comparison;
mod curves;
mod difference;
mod heat;
mod influence;
mod model;
mod page;

pub use comparison::comparison_page;
pub use model::model_page;
