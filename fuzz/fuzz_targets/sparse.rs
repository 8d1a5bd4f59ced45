//! The formats that may be sparse: ARFF and LIBSVM. A form feed starts the XML list of labels.

#![no_main]

use aid_trainer::read::ReadOptions;
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> Corpus {
    let is_arff = input.starts_with(b"@relation");
    // Other starts lead to delimited text. A large index is sound, but slow.
    if !is_arff && (!input.starts_with(b"0 1:1\n") || has_large_index(input)) {
        return Corpus::Reject;
    }
    let mut parts = input.splitn(2, |&byte| byte == b'\x0c');
    let data = aid_fuzz::save("data", parts.next().unwrap_or_default());
    let mut options = ReadOptions::default();
    options.labels_xml = parts.next().map(|xml| aid_fuzz::save("labels.xml", xml));
    aid_fuzz::read(&[data], &options);
    Corpus::Keep
});

fn has_large_index(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let mut numbers = text.split(|c: char| !c.is_ascii_digit());
    numbers.any(|digits| matches!(digits.parse(), Ok(1_000..=1_000_000)))
}
