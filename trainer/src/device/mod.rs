//! Builds firmware around a model and runs it in QEMU.
