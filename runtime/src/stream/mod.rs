//! From samples to tags: windows, features and debouncing.
