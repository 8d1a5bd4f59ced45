//! The parameters of the rival methods.
