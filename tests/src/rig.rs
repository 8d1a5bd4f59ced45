//! The hydraulic rig's log.

use std::fmt::Write;
use std::fs::File;

use flate2::read::GzDecoder;

/// The flags that make each cycle of the rig one example.
pub const RIG: &str =
    "--labels cooler,valve,pump,accumulator --group run --ignore cycle --window 60";

/// The rig's log with each channel's range spread over the 4,096 counts of a 12-bit ADC.
pub fn as_12_bit_counts(rig: &str) -> String {
    let mut reader = csv::Reader::from_reader(GzDecoder::new(File::open(rig).unwrap()));
    let mut log = reader
        .headers()
        .unwrap()
        .iter()
        .collect::<Vec<_>>()
        .join(",");
    let mut rows: Vec<Vec<f64>> = reader.deserialize().map(Result::unwrap).collect();
    for channel in 2..19 {
        let values = || rows.iter().map(|row| row[channel]);
        let (low, high) = (
            values().fold(f64::MAX, f64::min),
            values().fold(f64::MIN, f64::max),
        );
        for row in &mut rows {
            row[channel] = ((row[channel] - low) / (high - low) * 4095.0).round();
        }
    }
    for row in rows {
        let cells: Vec<_> = row.iter().map(|&cell| (cell as u32).to_string()).collect();
        write!(log, "\n{}", cells.join(",")).unwrap();
    }
    log
}
