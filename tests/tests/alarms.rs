//! Caps on false alarms, on simulated logs.

use aid_tests::Desk;
use aid_tests::simulated::{EPISODES, episodes};
use serde_json::Value;

fn on_fresh_data(desk: &Desk, flags: &str) -> Value {
    desk.run(&format!("train log.csv {EPISODES} {flags} -o m.aid"));
    desk.run("evaluate fresh.csv --model m.aid --json").json()["results"]["aid"].take()
}

fn desk(hours: usize, fresh: usize) -> Desk {
    let desk = Desk::default();
    desk.write("log.csv", episodes(1, hours));
    desk.write("fresh.csv", episodes(2, fresh));
    desk
}

#[test]
fn a_cap_for_each_hour_holds_on_fresh_data_and_most_episodes_are_still_found() {
    let desk = desk(30, 100);
    let figure =
        |scores: &Value, label: &str, key: &str| scores["events"][label][key].as_f64().unwrap();
    let free = on_fresh_data(&desk, "");
    for (cap, per_hour) in [("1/h", 1.0), ("8/day --weights i16", 1.0 / 3.0)] {
        let capped = on_fresh_data(&desk, &format!("--max-false-alarms {cap}"));
        for label in ["a", "b"] {
            assert!(figure(&free, label, "false_alarms_per_hour") > 4.0);
            let rate = figure(&capped, label, "false_alarms_per_hour");
            // Two standard errors of a Poisson count over about 83 hours without the label.
            assert!(
                rate <= per_hour + 2.0 * f64::sqrt(per_hour / 83.0),
                "{capped}"
            );
            assert!(
                figure(&capped, label, "missed") < 0.1 * figure(&capped, label, "episodes"),
                "{capped}"
            );
            // Nor is the cap met by a tag that stays on.
            assert!(
                capped["labels"][label]["false_alarms"].as_f64().unwrap() < 0.15,
                "{capped}"
            );
        }
    }
}

#[test]
fn a_share_holds_after_debouncing_on_fresh_data() {
    let capped = on_fresh_data(&desk(20, 50), "--max-false-alarms 0.05 --debounce 1,3");
    for label in ["a", "b"] {
        let share = |key: &str| capped["labels"][label][key].as_f64().unwrap();
        assert!(
            share("false_alarms") <= 0.055 && share("recall") > 0.5,
            "{capped}"
        );
    }
}

#[test]
fn hysteresis_and_each_labels_counts_are_the_same_in_evaluate_predict_and_on_a_board() {
    let desk = desk(10, 1);
    for (weights, board) in [("f32", "mps2-an386"), ("i16", "microbit")] {
        let flags =
            format!("--weights {weights} --max-false-alarms a=1/h --max-false-alarms b=3/h");
        let model = desk
            .run(&format!("train log.csv {EPISODES} {flags} --json -o m.aid"))
            .json();
        let alarms = model["window"]["alarms"].as_array().unwrap();
        assert!(alarms.iter().any(|it| it["release"].is_f64()), "{alarms:?}");
        assert_eq!(desk.read("m.aid")[4], 2, "the format version");

        let predicted = desk
            .run("predict m.aid fresh.csv --scores --format json")
            .json();
        desk.run("evaluate fresh.csv --model m.aid --predictions p.csv");
        let saved = String::from_utf8(desk.read("p.csv")).unwrap();
        let mut is_on = [false; 2];
        for (window, line) in predicted
            .as_array()
            .unwrap()
            .iter()
            .zip(saved.lines().skip(1))
        {
            for (k, label) in ["a", "b"].into_iter().enumerate() {
                let tag = window["tags"].as_array().unwrap().contains(&label.into());
                assert_eq!(line.split(',').nth(2 + k) == Some("1"), tag, "{line}");
                let is_above = alarms[k]["release"]
                    .as_f64()
                    .is_some_and(|it| window["scores"][label].as_f64() > Some(it));
                assert!(tag || !(is_on[k] && is_above), "{window}");
                is_on[k] = tag;
            }
        }
        let run = desk
            .run(&format!(
                "emulate m.aid fresh.csv --board {board} --count 1 --json"
            ))
            .json();
        assert_eq!([&run["examples"], &run["mismatches"]], [360, 0]);
    }
}

#[test]
fn counts_that_the_user_gives_are_kept() {
    let desk = desk(5, 0);
    let model = desk
        .run(&format!(
            "train log.csv {EPISODES} --max-false-alarms 2/h --debounce 2,3 --json -o m.aid"
        ))
        .json();
    assert_eq!(
        model["window"]["alarms"][0]["debounce"],
        serde_json::json!([2, 3])
    );
}

#[test]
fn a_rate_that_the_log_cannot_show_is_warned_of_and_one_without_hours_is_refused() {
    let desk = desk(2, 0);
    let said = desk
        .run(&format!(
            "train log.csv {EPISODES} --max-false-alarms b=1/day -o m.aid"
        ))
        .err;
    // Where none is seen in 3 / rate, the rate is below that with 95% confidence.
    assert!(
        said.contains("too short to show so few false alarms of `b`: that takes 71.90 hours"),
        "{said}"
    );
    for (status, flags, cause) in [
        (1, "--window 10 --max-false-alarms 1/h", "--rate"),
        (1, "--max-false-alarms 1/h", "--window"),
        (2, "--max-false-alarms 1/fortnight", "2/day"),
        (2, "--max-false-alarms 0/h", "an hour"),
    ] {
        let line = format!("train log.csv --labels a,b --ignore t {flags} -o m.aid");
        let said = desk.aid_exits(status, &Vec::from_iter(line.split(' '))).err;
        assert!(said.contains(cause), "{said}");
    }
}
