mod clocks;
mod cutting;
mod lists;
mod streaming;
