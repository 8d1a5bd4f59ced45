//! The flags that say how to read a data file.
