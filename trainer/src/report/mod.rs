//! Self-contained HTML pages: one file, with no script and nothing to fetch.

mod comparison;
mod difference;
mod page;

pub use comparison::comparison_page;
