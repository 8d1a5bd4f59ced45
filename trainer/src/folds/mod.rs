//! Splits examples into folds that leak nothing.
