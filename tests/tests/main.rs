//! The whole-program tests.

mod agreement;
mod architecture;
mod auto;
mod boards;
mod c_firmware;
mod compare;
mod counting;
mod data_files;
mod emulate;
mod emulate_faults;
mod firmware_example;
mod install;
mod kernels;
mod output_faults;
mod paper;
mod predict;
mod public_data;
mod release;
mod rust_firmware;
mod sensor_logs;
mod training;
mod tutorial;
mod updates;
mod window_features;
