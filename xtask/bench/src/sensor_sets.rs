//! The eight real sensor logs, as `sensor-sets/sets.json` describes them.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Map, Value};

pub struct SensorSet {
    pub name: String,
    pub path: PathBuf,
    /// What names its labels, groups and windows.
    pub flags: String,
}

pub fn all() -> Result<Vec<SensorSet>> {
    let list = fs::read(xtask::data("sensor-sets/sets.json")?)?;
    let sets: Map<String, Value> = serde_json::from_slice(&list)?;
    let read = |(name, set): (String, Value)| {
        let text = |key: &str| {
            set[key]
                .as_str()
                .with_context(|| format!("{name} has no {key}"))
        };
        Ok(SensorSet {
            path: xtask::data(&format!("sensor-sets/{}", text("file")?))?,
            flags: text("flags")?.into(),
            name,
        })
    };
    sets.into_iter().map(read).collect()
}
