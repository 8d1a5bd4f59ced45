//! The flags that say how to train.
