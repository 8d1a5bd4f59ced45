//! The flags that say how to cut a log into windows.
