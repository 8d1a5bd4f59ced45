//! `aid export --lang c99`. The ignored tests need more tools or more time than CI has, and
//! `cargo xtask c99` runs them.

mod bits;
mod cases;
mod costs;
mod folder;
mod oracle;
mod platform;
mod random;
