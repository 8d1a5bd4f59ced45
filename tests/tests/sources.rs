//! Simulated recordings in folders, from training to the device.

use std::fs;

use aid_tests::Desk;

/// A 16-bit WAV file with a tone of so many cycles a sample.
fn tone(rate: u32, samples: usize, frequency: f64) -> Vec<u8> {
    let count = |k: usize| (8000.0 * (std::f64::consts::TAU * frequency * k as f64).sin()) as i16;
    let data = Vec::from_iter((0..samples).map(count).flat_map(i16::to_le_bytes));
    let word = |value: usize| (value as u32).to_le_bytes();
    let (rate, size) = (rate as usize, data.len());
    let format = [
        word(16),
        word(0x1_0001),
        word(rate),
        word(2 * rate),
        word(0x10_0002),
    ]
    .concat();
    [
        b"RIFF",
        &word(36 + size)[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &word(size),
        &data,
    ]
    .concat()
}

/// Clips of 150 to 330 samples at 8 kHz, in a folder for each pitch.
fn clips(desk: &Desk) {
    for (label, frequency) in [("low", 0.05), ("high", 0.3)] {
        fs::create_dir_all(desk.path(&format!("clips/{label}"))).unwrap();
        for take in 0..10 {
            let clip = tone(8000, 150 + 20 * take, frequency + take as f64 / 500.0);
            desk.write(&format!("clips/{label}/{take}.wav"), clip);
        }
    }
}

fn refusal(desk: &Desk, status: i32, line: &str) -> String {
    desk.aid_exits(status, &Vec::from_iter(line.split(' '))).err
}

#[test]
fn a_short_clip_is_one_example_in_training_in_prediction_and_on_the_device() {
    let desk = Desk::default();
    clips(&desk);
    let trained = desk.run("train clips --window 32ms --weights i16 -o m.aid --json");
    assert!(
        trained.err.contains("padded 12 of 20 recordings"),
        "{}",
        trained.err
    );
    let model = trained.json();
    assert_eq!(
        (&model["examples"], &model["window"]["sample_type"]),
        (&20.into(), &"i32".into())
    );

    // The same clip, padded by hand.
    let mut padded = tone(8000, 256, 0.0);
    let short = desk.read("clips/low/0.wav");
    padded[44..]
        .chunks_mut(2)
        .for_each(|it| it.copy_from_slice(&short[short.len() - 2..]));
    padded[44..short.len()].copy_from_slice(&short[44..]);
    desk.write("padded.wav", padded);
    let predicted = |file| {
        desk.run(&format!("predict m.aid {file} --explain --format json"))
            .json()
    };
    let (clip, whole) = (
        &predicted("clips/low/0.wav")[0],
        &predicted("padded.wav")[0],
    );
    assert_eq!(
        (&clip["tags"][0], &clip["last_row"]),
        (&"low".into(), &150.into())
    );
    assert_eq!(clip["explanation"], whole["explanation"]);

    let scored = desk.run("evaluate clips --model m.aid --json").json();
    assert_eq!(scored["results"]["aid"]["f1"], 1.0);
    let emulated = desk
        .run("emulate m.aid clips --board microbit --json")
        .json();
    assert_eq!(
        (&emulated["examples"], &emulated["mismatches"]),
        (&20.into(), &0.into())
    );
}

#[test]
fn clips_within_one_file_are_padded_on_request() {
    let desk = Desk::default();
    let row =
        |(take, k): (usize, usize)| format!("{take},{},{}\n", k * k % 5 + take % 2 * 9, take % 2);
    let rows = (0..12).flat_map(|take| (0..4 + take % 3).map(move |k| (take, k)));
    desk.write(
        "log.csv",
        format!("take,x,y\n{}", String::from_iter(rows.map(row))),
    );
    let train = "train log.csv --labels y --group take --window 8 -o m.aid";
    assert!(refusal(&desk, 1, train).contains("--clips"));
    assert_eq!(
        desk.run(&format!("{train} --clips --json")).json()["examples"],
        12
    );
    let tags = desk.run("predict m.aid log.csv").out;
    assert!(
        tags.contains("\n0,1,4,0,\n1,5,9,1,\n2,10,15,0,\n") && tags.lines().count() == 13,
        "{tags}"
    );
}

#[test]
fn no_output_replaces_a_recording_in_a_folder_or_its_spans() {
    let desk = Desk::default();
    clips(&desk);
    desk.write("0.txt", "0\t0.01\tbeep\n");
    for line in [
        "train clips --window 128 -o clips/low/0.wav",
        "train clips/low/0.wav --intervals 0.txt --window 16 -o 0.txt",
    ] {
        assert!(refusal(&desk, 2, line).contains("also an input"), "{line}");
    }
}

#[test]
fn recordings_at_another_rate_are_named() {
    let desk = Desk::default();
    clips(&desk);
    desk.run("train clips --window 128 -o m.aid");
    for name in ["clips/high/a.wav", "clips/low/b.wav"] {
        desk.write(name, tone(16_000, 300, 0.1));
    }
    let said = refusal(&desk, 1, "train clips --window 128 -o n.aid");
    for part in [
        "16000 Hz",
        "8000 Hz",
        "high/0.wav",
        "high/a.wav",
        "low/b.wav",
    ] {
        assert!(said.contains(part), "{said}");
    }
    assert!(refusal(&desk, 1, "predict m.aid clips/low/b.wav").contains("trained at 8000 Hz"));
}

#[test]
fn a_window_is_asked_for_and_a_time_needs_a_rate() {
    let desk = Desk::default();
    clips(&desk);
    assert!(refusal(&desk, 1, "train clips -o m.aid").contains("--window"));
    assert!(refusal(&desk, 1, "train clips/low --window 9 -o m.aid").contains("--intervals"));
    assert!(refusal(&desk, 2, "train clips --window 10s -o m.aid").contains("80000 samples"));
    desk.write(
        "log.csv",
        aid_tests::board::table(100, 1, 1, |x| x.to_string()),
    );
    let inspect = "inspect log.csv --labels y0 --window 0.5s --stride 250ms --json";
    assert!(refusal(&desk, 2, inspect).contains("needs a rate"));
    // Windows of 10 rows, every 5.
    assert_eq!(
        desk.run(&format!("{inspect} --rate 20")).json()["examples"],
        19
    );
}

#[test]
fn a_model_of_spans_is_not_scored_without_them() {
    let desk = Desk::default();
    for (kind, frequency) in [("low", 0.05), ("high", 0.3)] {
        desk.write(&format!("{kind}.wav"), tone(8000, 4000, frequency));
        desk.write(&format!("{kind}.txt"), "0.1\t0.3\tbeep\n");
    }
    for flags in ["", "--path {kind}.wav --tags kind"] {
        desk.run(&format!(
            "train . --intervals . {flags} --window 100 --c 1 -o m.aid"
        ));
        assert!(refusal(&desk, 1, "evaluate . --model m.aid").contains("--intervals"));
        let scored = desk
            .run("evaluate . --intervals . --model m.aid --json")
            .json();
        let labels = scored["results"]["aid"]["labels"]
            .as_object()
            .unwrap()
            .values();
        assert_eq!(
            labels
                .map(|it| it["support"].as_u64().unwrap())
                .sum::<u64>(),
            32
        );
    }
}

#[test]
fn a_model_tags_the_log_that_it_was_trained_on_however_that_starts() {
    let desk = Desk::default();
    // A buffer of 60 samples is emptied first, which fills the first window.
    let row = |k: u32| {
        format!(
            "{},{},{}\n",
            (f64::from(k) / 50.0).max(1.1 + f64::from(k) / 1e3),
            k * k % 7,
            k / 100 % 2
        )
    };
    desk.write(
        "log.csv",
        format!("t,x,y\n{}", String::from_iter((0..600).map(row))),
    );
    desk.run("train log.csv --labels y --time t --window 20 --rate 50 -o m.aid");
    assert_eq!(desk.run("predict m.aid log.csv").out.lines().count(), 31);
}
