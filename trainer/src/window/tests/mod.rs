mod cutting;
mod streaming;
