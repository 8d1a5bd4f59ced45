//! Gives the linker the target's memory map and the scripts of the start-up code and of defmt.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = format!("memory/{}.x", env::var("TARGET")?);
    let folder = env::var("OUT_DIR")?;
    fs::copy(&map, Path::new(&folder).join("memory.x"))
        .map_err(|error| format!("{map} must hold the board's memory map: {error}"))?;

    println!("cargo::rerun-if-changed={map}");
    println!("cargo::rustc-link-search={folder}");
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    Ok(())
}
