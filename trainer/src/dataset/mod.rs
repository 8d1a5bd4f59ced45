//! Labelled examples, ready to learn from.
