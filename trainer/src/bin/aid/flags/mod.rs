//! Flags that several commands share.

pub mod board;
pub mod data;
pub mod rivals;
pub mod training;
pub mod window;
