mod cutting;
mod lists;
mod streaming;
