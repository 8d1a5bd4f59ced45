//! WAV files, and Edge Impulse's recordings and exports.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Folder, says};
use crate::read::{Contents, ReadError, ReadOptions};

const PCM: u16 = 1;
const FLOAT: u16 = 3;

/// A WAV file of 8 kHz, with a chunk of odd length before its samples.
fn wav(code: u16, bits: u16, channels: u16, data: &[u8]) -> Vec<u8> {
    let chunk = |tag: &[u8], body: &[u8]| [tag, &(body.len() as u32).to_le_bytes(), body].concat();
    let frame = channels * bits / 8;
    let rates = [8000, 8000 * u32::from(frame)]
        .map(u32::to_le_bytes)
        .concat();
    let [kind, sizes] =
        [[code, channels], [frame, bits]].map(|it| it.map(u16::to_le_bytes).concat());
    let format = chunk(b"fmt ", &[kind, rates, sizes].concat());
    let body = [
        &b"WAVE"[..],
        &format,
        &chunk(b"JUNK", &[7; 301]),
        &[0],
        &chunk(b"data", data),
    ];
    chunk(b"RIFF", &body.concat())
}

fn read_any(name: &str, contents: impl AsRef<[u8]>) -> Result<Contents, ReadError> {
    let folder = Folder::new();
    Ok(Contents::read_any(&[folder.save(name, contents)], &ReadOptions::default(), &())?.0)
}

#[test]
fn every_depth_of_wav_gives_the_same_16_bit_counts() {
    let counts = [0_i16, 256, -512, -32_768, 32_512];
    let bytes = |spell: &dyn Fn(i16) -> Vec<u8>| Vec::from_iter(counts.into_iter().flat_map(spell));
    for (code, bits, data) in [
        (PCM, 8, bytes(&|it| vec![(it / 256 + 128) as u8])),
        (PCM, 16, bytes(&|it| it.to_le_bytes().into())),
        (
            PCM,
            24,
            bytes(&|it| (i32::from(it) << 16).to_le_bytes()[1..].into()),
        ),
        (
            PCM,
            32,
            bytes(&|it| (i32::from(it) << 16).to_le_bytes().into()),
        ),
        (
            FLOAT,
            32,
            bytes(&|it| (f32::from(it) / 32_768.0).to_le_bytes().into()),
        ),
        (
            FLOAT,
            64,
            bytes(&|it| (f64::from(it) / 32_768.0).to_le_bytes().into()),
        ),
    ] {
        let read = read_any("x", wav(code, bits, 1, &data)).unwrap();
        assert_eq!(read.x().concat(), counts.map(f32::from), "{bits}");
        assert_eq!(read.times()[4], 0.0005);
    }
}

#[test]
fn a_wav_file_may_have_many_channels_and_be_cut_short() {
    let data = Vec::from_iter((1..=120_i16).flat_map(i16::to_le_bytes));
    let file = wav(PCM, 16, 40, &data);
    let read = read_any("x.wav", &file[..file.len() - 5]).unwrap();
    assert_eq!(
        read.x().concat(),
        Vec::from_iter((1..=80_i16).map(f32::from))
    );
    assert_eq!(read.schema.inputs()[39], "channel40");
    says(read.told(), &["ends before its header says"]);

    says(
        read_any("x.wav", &file[..30]).unwrap_err(),
        &["x.wav", "WAV file cannot be read"],
    );
    says(
        read_any("x.wav", wav(0x11, 8, 1, &data)).unwrap_err(),
        &["compressed"],
    );
}

fn recording(values: Value) -> Value {
    let names = ["z", "x"]
        .into_iter()
        .take(values[0].as_array().map_or(1, Vec::len));
    let sensors = Vec::from_iter(names.map(|name| json!({"name": name, "units": "g"})));
    json!({"protected": {}, "payload": {"interval_ms": 16, "sensors": sensors, "values": values}})
}

#[test]
fn json_and_cbor_give_the_same_samples_and_the_label_of_their_name() {
    use ciborium::cbor;
    let document = cbor!({"payload" => {
        "values" => [[1, 2.5], [-3, 4]], "interval_ms" => 16,
        "sensors" => [{"name" => "z"}, {"name" => "x"}],
    }});
    let mut cbor = Vec::new();
    ciborium::into_writer(&document.unwrap(), &mut cbor).unwrap();
    let json = format!("\u{feff}{:#}", recording(json!([[1, 2.5], [-3, 4]])));
    for file in [cbor, json.into_bytes()] {
        let read = read_any("wave.7.any", file).unwrap();
        assert_eq!(read.x(), [[1.0, 2.5], [-3.0, 4.0]]);
        assert_eq!(
            (read.schema.inputs(), read.schema.labels),
            (vec!["z".into(), "x".into()], vec!["wave".into()])
        );
        assert_eq!(read.table.timebase.rate, Some(62.5));
    }
    let flat = read_any("a.json", recording(json!([5, 6.5])).to_string());
    assert_eq!(flat.unwrap().x(), [[5.0], [6.5]]);
    let ragged = read_any("a.json", recording(json!([[1, 2], [3]])).to_string());
    says(ragged.unwrap_err(), &["row 2 has 1 values for 2 sensors"]);
}

fn zip(files: &[(&str, String)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_export_gives_its_training_part_with_its_segments() {
    let segment = |label, start, end| json!({"label": label, "startIndex": start, "endIndex": end});
    let entry = |path, category, label| json!({"path": path, "category": category, "label": label});
    let manifest = json!({"version": 1, "files": [
        entry("training/a.json", "training", json!({"type": "multi-label", "labels": [segment("idle", 0, 0), segment("pump", 1, 2)]})),
        entry("training/b.csv", "training", json!({"type": "label", "label": "idle"})),
        entry("training/c.json", "training", json!({"type": "unlabeled"})),
        entry("testing/d.json", "testing", json!({"type": "label", "label": "other"})),
    ]});
    let samples = recording(json!([1, 2, 3, 4])).to_string();
    let files = [
        ("export/info.labels", manifest.to_string()),
        ("export/training/a.json", samples.clone()),
        ("export/training/b.csv", "timestamp,z\n0,5\n16,6\n".into()),
        ("export/training/c.json", samples.clone()),
        ("export/testing/d.json", samples),
    ];
    let read = read_any("x.zip", zip(&files)).unwrap();
    assert_eq!(read.x().concat(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    assert_eq!(read.y(), [[1, 0], [0, 1], [0, 1], [0, 0], [1, 0], [1, 0]]);
    says(
        read.told(),
        &["not the testing part", "nothing gives their labels"],
    );
    assert_eq!(read.times()[4..], [0.0, 0.016]);
}

#[test]
fn an_archive_stays_within_its_folder_and_its_limit() {
    let escaping = zip(&[("../x.csv", "x\n1\n".into())]);
    says(
        read_any("x.zip", escaping).unwrap_err(),
        &["leads out of it"],
    );
    let bomb = zip(&[("x.csv", "0".repeat(20 << 20))]);
    says(
        read_any("x.zip", bomb).unwrap_err(),
        &["limit of 400 times"],
    );
}

#[test]
fn a_wav_file_whose_length_was_never_written_loses_nothing_in_silence() {
    let data = Vec::from_iter((0..8000_i16).flat_map(i16::to_le_bytes));
    let stating = |bytes: usize| [wav(PCM, 16, 1, &data[..bytes]), data[bytes..].into()].concat();
    assert_eq!(read_any("x.wav", stating(0)).unwrap().x().len(), 8000);
    let stale = read_any("x.wav", stating(4000)).unwrap();
    assert_eq!(stale.x().len(), 2000);
    says(stale.told(), &["goes on after the samples"]);
}

#[test]
fn without_a_manifest_the_label_is_a_files_own_folder_or_else_its_name() {
    let (folder, samples) = (Folder::new(), recording(json!([1, 2])).to_string());
    for label in ["idle", "wave"] {
        folder.save(&format!("a/training/{label}/s0.json"), &samples);
        folder.save(
            &format!("b/training/{label}.1.wav"),
            wav(PCM, 8, 1, &[1, 2]),
        );
    }
    for path in ["a", "b", "b/training"].map(|it| folder.0.path().join(it)) {
        let (read, _) = Contents::read_any(&[path], &ReadOptions::default(), &()).unwrap();
        assert_eq!(read.schema.labels, ["idle", "wave"]);
    }
}
