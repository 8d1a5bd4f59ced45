//! A sensor check reports, and holds the tags only where it must or is asked to.

use std::fmt::Write;

use aid_runtime::ModelFile;
use aid_tests::Desk;

const FLAGS: &str = "--labels hot --window 2 --features mean";

/// `heat` is 100 or 101 without the label and 200 or 201 with it, `hum` is -5 or 5, `spare` is 7.
fn trained(flags: &str) -> Desk {
    let (desk, mut log) = (Desk::default(), String::from("hum,heat,spare,hot\n"));
    for row in 0..160 {
        let hot = row / 8 % 2;
        writeln!(
            log,
            "{},{},7,{hot}",
            row % 2 * 10 - 5,
            100 + 100 * hot + row % 2
        )
        .unwrap();
    }
    desk.write("log.csv", log);
    desk.run(&format!("train log.csv {FLAGS} {flags} -o m.aid"));
    desk
}

/// The tag and the fault of a hot window, and then of one with these two rows.
fn after_a_hot_window(desk: &Desk, rows: [&str; 2]) -> String {
    desk.write(
        "new.csv",
        format!("hum,heat,spare\n-5,200,7\n5,201,7\n{}\n", rows.join("\n")),
    );
    let out = desk.run("predict m.aid new.csv").out;
    assert!(out.contains("\n1,2,1,\n"), "{out}");
    out.trim_end().rsplit_once("3,4,").unwrap().1.to_owned()
}

const STUCK: [&str; 2] = ["-5,100,7", "5,100,7"];
const TOO_LOW: [&str; 2] = ["-5,10,7", "5,11,7"];

#[test]
fn only_a_missing_channel_that_the_model_uses_holds_the_tags() {
    for weights in ["f32", "i16"] {
        let desk = trained(&format!("--weights {weights}"));
        assert_eq!(after_a_hot_window(&desk, STUCK), "0,heat stuck");
        assert_eq!(after_a_hot_window(&desk, TOO_LOW), "0,heat out of range");
        // The stuck channel before it does not hide it.
        assert_eq!(
            after_a_hot_window(&desk, ["5,,7", "5,,7"]),
            "1,heat missing"
        );
        assert_eq!(after_a_hot_window(&desk, ["-5,100,", "5,101,"]), "0,");
    }
}

#[test]
fn more_faults_hold_them_on_request() {
    for (kinds, stuck, too_low) in [
        ("stuck", 1, 0),
        ("missing,range", 0, 1),
        ("stuck,range", 1, 1),
    ] {
        for form in ["", "--auto"] {
            let desk = trained(&format!("--hold-on {kinds} {form}"));
            assert_eq!(
                after_a_hot_window(&desk, STUCK),
                format!("{stuck},heat stuck")
            );
            assert_eq!(
                after_a_hot_window(&desk, TOO_LOW),
                format!("{too_low},heat out of range")
            );
            // Stuck at a rail, it has both faults.
            assert!(after_a_hot_window(&desk, ["-5,0,7", "5,0,7"]).starts_with('1'));
        }
    }
}

#[test]
fn inspect_shows_the_limits() {
    for weights in ["f32", "i16"] {
        let desk = trained(&format!("--weights {weights}"));
        let window = &desk.run("inspect m.aid --json").json()["window"];
        assert_eq!(window["hold_on"], serde_json::json!(["missing"]));
        // Half of the training range of 101 beyond each end of it.
        assert_eq!(
            window["limits"][1]["range"],
            serde_json::json!([49.5, 251.5])
        );
        assert_eq!(window["limits"][1]["stuck_if_constant"], true);
        assert!(window["limits"][2]["range"].is_null());
        assert!(desk.run("inspect m.aid").out.contains("49.5 to 251.5"));
    }
}

/// That firmware reads each record as it stands, and holds the tags on any fault that it finds.
#[test]
fn firmware_of_the_first_release_finds_no_sample_stuck_or_out_of_range() {
    for weights in ["f32", "i16"] {
        let model =
            aid_trainer::model::Model::open(trained(&format!("--weights {weights}")).path("m.aid"))
                .unwrap();
        assert_eq!(model.bytes()[4], 1, "the format version");
        let plan = ModelFile::from_bytes(model.bytes())
            .unwrap()
            .window_section()
            .unwrap();
        for record in plan[32..][..3 * 16].chunks(16) {
            let [low, high] = [4, 8].map(|at| <[u8; 4]>::try_from(&record[at..at + 4]).unwrap());
            // Samples saturate at these.
            let is_open = match weights {
                "f32" => f32::from_le_bytes(low) < -1e15 && f32::from_le_bytes(high) > 1e15,
                _ => i32::from_le_bytes(low) < -(1 << 23) && i32::from_le_bytes(high) > 1 << 23,
            };
            assert!(is_open && record[13] == 0, "{record:?}");
        }
    }
}
