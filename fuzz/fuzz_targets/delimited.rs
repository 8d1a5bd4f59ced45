//! Delimited text, with its encodings, headers, numbers, tags and times. The first byte chooses
//! the options, and a form feed starts another file.

#![no_main]

use aid_trainer::read::{Decimal, HeaderLine, LabelColumns, ReadOptions};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, files)) = input.split_first() else {
        return;
    };
    let chosen = |bit: u8| choice >> bit & 1 == 1;
    let mut options = ReadOptions::default();
    options.labels = (!chosen(0)).then_some(LabelColumns::Last(1));
    options.tags = chosen(0).then(|| "tags".into());
    options.time = chosen(1).then(|| "time".into());
    options.group = chosen(2).then(|| "run".into());
    options.decimal = chosen(3).then_some(Decimal::Comma);
    options.header = chosen(4).then_some(HeaderLine::At(2));
    options.separator = chosen(5).then_some('¦');
    options.categories.extend(chosen(7).then(|| "x".into()));

    let files = files
        .splitn(2, |&byte| byte == b'\x0c')
        .zip(["a.csv", "b.csv"]);
    let paths: Vec<_> = files
        .map(|(file, name)| aid_fuzz::save(name, file))
        .collect();
    aid_fuzz::read(&paths, &options);
});
