//! Text and files as the `aid` command puts them out: escaped, aligned, and whole or not at all.

pub mod escape;
mod file;
mod headings;
pub(crate) mod notice;
mod table;

pub use file::write_atomically;
pub use headings::Headings;
pub use table::table;
