//! LIBSVM's multi-label form.

#![no_main]

use aid_trainer::read::ReadOptions;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // An index of five or six digits is within the limit, and only makes each run slow.
    let mut numbers = input.split(|byte| !byte.is_ascii_digit());
    if numbers.any(|digits| (5..=6).contains(&digits.iter().skip_while(|&&d| d == b'0').count())) {
        return;
    }
    let file = [b"0 1:1\n1 2:1\n", input].concat();
    aid_fuzz::read(
        &[aid_fuzz::save("data.svm", &file)],
        &ReadOptions::default(),
    );
});
