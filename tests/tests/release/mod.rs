//! What the first release promised still holds: its model files, its Rust and C interfaces, and
//! its command line. The expected values are that release's, so add to them and change none.

mod api;
mod c_header;
mod flags;
mod golden;
mod output;
mod train;
mod transcript;
