//! WAV, Edge Impulse's files, spans, reference files, and the patterns and rules that go with them.
//! The first byte chooses the options. Form feeds part a recording, the file beside it and a flag's
//! text.

#![no_main]

use aid_fuzz::save;
use aid_trainer::dataset::{DataOptions, Dataset};
use aid_trainer::window::WindowOptions;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, parts)) = input.split_first() else {
        return;
    };
    let chosen = |bit: u8| choice >> bit & 1 == 1;
    let mut parts = parts.splitn(3, |&byte| byte == b'\x0c');
    let [recording, beside, text] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let text = String::from_utf8_lossy(text);

    let paths = [save("take_1.a", recording)];
    let manifest = if chosen(0) {
        beside
    } else {
        br#"{"files":[]}"#
    };
    save("info.labels", manifest);
    let beside = save("beside", beside);
    let mut options = DataOptions::default();
    options.read.intervals = chosen(1).then_some(beside);
    options.read.time = chosen(2).then(|| "t".into());
    options.read.skip_bad_lines = chosen(3);
    match choice >> 4 & 3 {
        1 => (options.read.path, options.read.tags) = (text.parse().ok(), Some("kind".into())),
        // A rule reads no file but the one beside the recording.
        2 if !text.contains(['/', '\\']) => options.read.label_when.extend(text.parse()),
        3 => options.read.time_format = Some(text.into()),
        _ => {}
    }
    aid_fuzz::read(&paths, &options.read);

    let mut window = WindowOptions::new(4);
    window.clips = chosen(6);
    options.window = Some(window);
    if let Ok(dataset) = Dataset::read(&paths, &options) {
        assert!(
            dataset
                .rate()
                .is_none_or(|rate| rate.is_finite() && rate > 0.0)
        );
    }
});
