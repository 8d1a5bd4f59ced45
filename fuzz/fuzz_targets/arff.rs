//! ARFF, and after a form feed the XML that lists its labels.

#![no_main]

use aid_trainer::read::ReadOptions;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(2, |&byte| byte == b'\x0c');
    let arff = [b"@relation ", parts.next().unwrap_or_default()].concat();
    let mut options = ReadOptions::default();
    options.labels_xml = parts.next().map(|xml| aid_fuzz::save("labels.xml", xml));
    aid_fuzz::read(&[aid_fuzz::save("data.arff", &arff)], &options);
});
