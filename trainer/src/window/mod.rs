//! Cuts a sensor log into windows.
