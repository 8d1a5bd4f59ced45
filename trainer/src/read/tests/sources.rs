//! Labels from folders, paths, spans and reference measurements.

use serde_json::json;

use super::{Folder, labels, says};
use crate::read::{Contents, LabelRule, PathPattern, ReadError, ReadOptions};

/// Ten rows, half a second apart, on a clock that starts at 100.
fn log() -> String {
    let rows = (0..10).map(|k| format!("{},{}\n", 100.0 + f64::from(k) / 2.0, k * k % 7 + 2));
    format!("t,x\n{}", String::from_iter(rows))
}

fn timed() -> ReadOptions {
    ReadOptions {
        time: Some("t".into()),
        ..ReadOptions::default()
    }
}

impl Folder {
    fn read(&self, below: &str, options: &ReadOptions) -> Result<Contents, ReadError> {
        Contents::read(&[self.0.path().join(below)], options, &())
    }
}

impl Contents {
    /// Each label, and a character for each row.
    fn timeline(&self) -> Vec<String> {
        let line = |(label, name)| {
            let mark = |(row, &known): (usize, &bool)| match (
                known,
                self.table.labels.to_matrix()[[row, label]],
            ) {
                (false, _) => '?',
                (_, true) => '#',
                (_, false) => '.',
            };
            format!(
                "{name} {}",
                String::from_iter(self.labelled().iter().enumerate().map(mark))
            )
        };
        self.schema.labels.iter().enumerate().map(line).collect()
    }
}

#[test]
fn a_files_folder_is_its_label_and_notes_are_passed_over() {
    let folder = Folder::new();
    for name in [
        "mon/dry run/1.csv",
        "mon/idle/1.csv",
        "mon/idle/2.txt",
        "tue/dry run/1.csv",
    ] {
        folder.save(name, "x\n5\n");
    }
    folder.save(
        "mon/idle/notes.txt",
        "Taken on 3 March, with the lid off.\nThe pump was new.\n",
    );
    folder.save("manual.pdf", "%PDF");
    let read = folder.read("", &ReadOptions::default()).unwrap();
    assert_eq!(read.timeline(), ["dry run #..#", "idle .##."]);
    says(
        read.told(),
        &[
            "`manual.pdf`, `mon/idle/notes.txt`",
            "one folder for `idle`;",
        ],
    );
}

#[test]
fn folders_beside_labelled_files_are_not_read() {
    let folder = Folder::new();
    for name in ["a.csv", "old/a.csv", "older/a.csv"] {
        folder.save(name, "x,y\n5,1\n");
    }
    let read = folder.read("", &labels("y")).unwrap();
    assert_eq!(read.timeline(), ["y #"]);
    says(read.told(), &["not read as data: `old`, `older`"]);
}

#[test]
fn parts_of_the_path_are_labels_tags_and_groups_at_once() {
    let folder = Folder::new();
    for name in [
        "low_0/ann_a_1.csv",
        "low_1/bo_1.csv",
        "high_1/ann_2.csv",
        "high_1/x.csv",
    ] {
        folder.save(name, "x\n5\n");
    }
    let mut options = ReadOptions {
        path: "{speed}_{load}/{who}_*.csv".parse().ok(),
        tags: Some("speed".into()),
        group: Some("who".into()),
        ..labels("load")
    };
    let read = folder.read("", &options).unwrap();
    assert_eq!(read.timeline(), ["load #.#", "high #..", "low .##"]);
    assert_eq!(read.table.row_groups().unwrap(), [0, 0, 1]);
    assert_eq!(read.schema.inputs(), ["x"]);
    says(
        read.told(),
        &["left out 1 file that the pattern does not match: `high_1/x.csv`"],
    );
    assert_eq!(
        folder.read("low_1/bo_1.csv", &options).unwrap().timeline(),
        ["load #", "low #"]
    );

    options.path = "{speed}.wav".parse().ok();
    says(
        folder.read("", &options).unwrap_err(),
        &["no file matches", "high_1/ann_2.csv"],
    );
    for text in ["{a", "a}", "{}", "{a}_{a}", "{a/b}"] {
        assert!(text.parse::<PathPattern>().is_err(), "{text}");
    }
}

#[test]
fn every_editors_spans_give_the_same_overlapping_labels() {
    let studio = |key: &str, [a, b, c, d]: [f64; 4]| {
        let result = [
            json!({"value": {"start": a, "end": b, key: ["leak"]}}),
            json!({"value": {"start": c, "end": d, key: ["hot one"]}}),
        ];
        let data = json!({"file": "/data/upload/1/0a1b2c3d-take_1.csv"});
        json!([{"data": data, "annotations": [{"result": result}, {"was_cancelled": true, "result": []}]}]).to_string()
    };
    let raven = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tSound\n\
        1\tWaveform 1\t1\t0.5\t2.2\t0\t9\tleak\n1\tSpectrogram 1\t1\t0.5\t2.2\t0\t9\tleak\n2\tWaveform 1\t1\t1.5\t3\t0\t9\thot one\n";
    for text in [
        "0.5\t2.2\tleak\n\\\t100\t200\n1.5\t3\thot one\n",
        "0,5\t2,2\tleak\r\n1,5\t3,0\thot one\r\n",
        raven,
        "filename\tonset\toffset\tevent_label\ntake 1.wav\t0.5\t2.2\tleak\nother.wav\t\t\t\ntake 1.wav\t1.5\t3\thot one\n",
        "start,end,label\n100.5,102.2,leak\n101.5,103,hot one\n",
        "Label;Start (ms);Duration (ms)\nleak;100500;1700\nhot one;101500;1500\n",
        "100.5,102.2,leak\n101.5,103,hot one\n",
        &studio("labels", [0.5, 2.2, 1.5, 3.0]),
        &studio("timeserieslabels", [100.5, 102.0, 101.5, 102.5]),
    ] {
        let folder = Folder::new();
        folder.save("take 1.csv", log());
        let options = ReadOptions {
            intervals: Some(folder.save("marks", text)),
            ..timed()
        };
        let read = folder
            .read("take 1.csv", &options)
            .unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(
            read.timeline(),
            ["hot one ...###....", "leak .####....."],
            "{text}"
        );
    }
}

#[test]
fn spans_with_dates_hold_for_every_recording() {
    let folder = Folder::new();
    for day in [13, 14] {
        let rows = (0..4).map(|k| format!("{day}/03/2025 10:00:0{k},{}\n", k + 5));
        folder.save(
            &format!("logs/{day}.csv"),
            format!("t,x\n{}", String::from_iter(rows)),
        );
    }
    let spans = folder.save("spans", "2025-03-13 10:00:02,2025-03-14 10:00:01,leak\n");
    let read = folder.read(
        "logs",
        &ReadOptions {
            intervals: Some(spans),
            ..timed()
        },
    );
    assert_eq!(read.unwrap().timeline(), ["leak ..###..."]);
}

#[test]
fn spans_beside_their_recordings_say_when_the_paths_labels_hold() {
    let folder = Folder::new();
    for (name, spans) in [
        ("nail", Some("0\t1\t1\n2.2\t2.2\t2\n")),
        ("pad", Some("")),
        ("palm", None),
        ("tip", Some("4\t9\n60\t61\n")),
    ] {
        folder.save(&format!("{name}.csv"), log());
        spans.map(|spans| folder.save(&format!("{name}_labels.txt"), spans));
    }
    let options = ReadOptions {
        path: "{kind}.csv".parse().ok(),
        tags: Some("kind".into()),
        intervals: Some(folder.0.path().into()),
        ..timed()
    };
    let read = folder.read("", &options).unwrap();
    assert_eq!(
        read.timeline(),
        [
            "nail ##...#........................",
            "tip ............................##"
        ]
    );
    says(
        read.told(),
        &[
            "nothing gives their labels",
            "tip.csv: left out 1 span outside",
        ],
    );

    folder.save("palm.txt", "1\t2\ta\n3\t2\tb\n");
    says(
        folder.read("", &options).unwrap_err(),
        &["palm.txt, line 2", "must not end before"],
    );
}

#[test]
fn spans_that_fit_no_recording_are_refused() {
    let folder = Folder::new();
    folder.save("logs/a.csv", log());
    let read = |text: &str, options: ReadOptions| {
        let intervals = Some(folder.save("spans", text));
        folder
            .read(
                "logs",
                &ReadOptions {
                    intervals,
                    ..options
                },
            )
            .unwrap_err()
    };
    says(
        read("start,end,label\n1,2,leak\n", timed()),
        &["no span holds a row"],
    );
    says(
        read("1\t2\tleak\n", ReadOptions::default()),
        &["has no clock"],
    );
    says(
        read("file,start,end,label\nb.csv,1,2,leak\n", timed()),
        &["none of the recordings", "`b.csv`"],
    );
    says(
        read("when,what\n1,leak\n", timed()),
        &["expected the columns", "`when`"],
    );
}

#[test]
fn a_reference_gives_a_label_and_is_no_feature() {
    let folder = Folder::new();
    folder.save(
        "main.csv",
        log().replace('\n', ",3\n").replacen(",3", ",a:b", 1),
    );
    folder.save(
        "meter.csv",
        "t;P (W)\n100,7;5\n101,2;150\n101,7;\n102,2;150\n",
    );
    let rules = ["kettle=meter.csv:P (W)>100", "low = x <= 3"].map(|it| it.parse().unwrap());
    let mut options = ReadOptions {
        label_when: rules.into(),
        ..timed()
    };
    let read = folder.read("", &options).unwrap();
    // A reading holds for three of the meter's steps.
    assert_eq!(read.timeline(), ["kettle ??.#?###??", "low ??..?.##??"]);
    assert_eq!(read.schema.inputs(), ["a:b"]);

    options.label_when = vec!["high=a:b>2".parse().unwrap()];
    assert_eq!(
        folder.read("main.csv", &options).unwrap().schema.inputs(),
        ["x"]
    );
    options.label_when = vec!["high=absent.csv:P>2".parse().unwrap()];
    says(
        folder.read("main.csv", &options).unwrap_err(),
        &["nor such a file"],
    );
    for text in ["a=x", "=x>1", "a=>1", "a=x>high", "a=x>inf"] {
        assert!(text.parse::<LabelRule>().is_err(), "{text}");
    }
}

#[test]
fn the_spans_of_another_recording_are_not_given_to_one_of_like_name() {
    let folder = Folder::new();
    folder.save("day1/x.csv", log());
    folder.save("marks/day1/x.txt", "0\t1\town\n");
    folder.save("marks/day2/x.txt", "2\t3\tother\n");
    let mut all = vec![folder.0.path().join("marks")];
    for (k, other) in ["day2/x.csv", "day1/x.2.csv"].into_iter().enumerate() {
        let text = format!("audio,onset,offset,what\nday1/x.csv,0,1,own\n{other},2,3,other\n");
        all.push(folder.save(&k.to_string(), text));
    }
    for intervals in all.into_iter().map(Some) {
        let read = folder
            .read(
                "day1",
                &ReadOptions {
                    intervals,
                    ..timed()
                },
            )
            .unwrap();
        assert_eq!(read.timeline(), ["own ##........"]);
        says(read.told(), &["no recording was found"]);
    }
}

#[test]
fn each_column_of_a_table_of_spans_has_its_own_unit_and_only_words_are_labels() {
    let folder = Folder::new();
    let rows = (0..10).map(|k| format!("2025-03-13 10:00:0{k},{}\n", k * k % 7));
    folder.save("x.csv", format!("t,x\n{}", String::from_iter(rows)));
    // `date -u -d 2025-03-13T10:00:03 +%s` is 1741860003.
    for text in [
        "start_s,duration_ms,label\n3,3000,event\n",
        "start,duration (min),label\n2025-03-13 10:00:03,0.05,event\n",
        "start (min),end (min)\n0.05,0.1\n",
        "id,start,end,power\n1,3,6,-55.2\n",
        "start,end,label\n1741860003,1741860006,event\n",
        "start,end,label\n10:00:03,10:00:06,event\n",
        "1\t3.0\t6.0\tevent\t0.9\n",
        "audio/x.wav\thome\t3\t6\tevent\n",
    ] {
        let options = ReadOptions {
            intervals: Some(folder.save("marks", text)),
            ..timed()
        };
        let read = folder
            .read("x.csv", &options)
            .unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(read.timeline(), ["event ...###...."], "{text}");
    }
}

#[test]
fn labels_that_were_typed_in_two_ways_are_pointed_out() {
    let folder = Folder::new();
    folder.save("x.csv", log());
    for other in ["LEAK", "leak.", "ｌｅａｋ"] {
        let intervals = Some(folder.save("marks", format!("0\t1\tleak\n2\t3\t{other}\n")));
        let read = folder.read(
            "x.csv",
            &ReadOptions {
                intervals,
                ..timed()
            },
        );
        says(read.unwrap().told(), &["look alike", other]);
    }
}
