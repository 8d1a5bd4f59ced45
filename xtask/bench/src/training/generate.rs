//! Generated data of any size.

use std::array;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub(super) const LABELS: usize = 10;

/// The hidden causes that features and labels share, which makes both correlated.
const CAUSES: usize = 8;

/// The path of a CSV file in `folder`, written on first use, whose last columns are the labels.
///
/// Each feature is a mix of the causes plus noise. Each label is a noisy threshold on another mix,
/// and is set in between a half and a twentieth of the rows.
pub(super) fn csv(folder: &Path, rows: usize, features: usize) -> Result<PathBuf> {
    let path = folder.join(format!("{rows}x{features}.csv"));
    if path.exists() {
        return Ok(path);
    }
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut uniform = || random.random_range(-1.0..1.0_f32);
    let mixes: Vec<[f32; CAUSES]> = (0..features + LABELS)
        .map(|_| array::from_fn(|_| uniform()))
        .collect();
    let mut out = BufWriter::new(File::create(&path)?);
    let names = (0..features)
        .map(|k| format!("x{k}"))
        .chain((0..LABELS).map(|j| format!("y{j}")));
    writeln!(out, "{}", names.collect::<Vec<_>>().join(","))?;
    for _ in 0..rows {
        let causes: [f32; CAUSES] = array::from_fn(|_| uniform());
        for (column, mix) in mixes.iter().enumerate() {
            let value = mix.iter().zip(causes).map(|(a, b)| a * b).sum::<f32>() + uniform();
            let separator = if column == 0 { "" } else { "," };
            match column.checked_sub(features) {
                None => write!(out, "{separator}{}", (1000.0 * value) as i32)?,
                Some(label) => write!(out, "{separator}{}", u8::from(value > 0.2 * label as f32))?,
            }
        }
        writeln!(out)?;
    }
    out.flush()?;
    Ok(path)
}
