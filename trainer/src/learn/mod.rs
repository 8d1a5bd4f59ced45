//! The methods, from scaled features to parameters or answers.
