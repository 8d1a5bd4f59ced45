//! The page about a model of a log, and the next steps.

use aid_tests::Desk;
use aid_tests::simulated::{EPISODES, episodes};

fn page(desk: &Desk, line: &str) -> (String, String) {
    let out = desk.run(&format!("{line} --report page.html")).out;
    (String::from_utf8(desk.read("page.html")).unwrap(), out)
}

#[test]
fn a_saved_model_gets_a_page_that_does_not_grow_with_its_log() {
    let desk = Desk::default();
    desk.write("short.csv", episodes(1, 4));
    desk.write("long.csv", episodes(2, 100));
    desk.run(&format!("train short.csv {EPISODES} --stride 5 -o m.aid"));
    let [short, long] =
        ["short", "long"].map(|it| page(&desk, &format!("evaluate {it}.csv --model m.aid")).0);
    assert!(
        long.len() < 2 * short.len() && long.len() < 100_000,
        "{}",
        long.len()
    );
    for part in [
        "a window of 10 samples at 1 Hz, with a stride of 5",
        "id=\"timeline\"",
        "id=\"confusions\"",
        "false alarms an hour</text>",
        "class=\"bar truth\"",
        "class=\"bar second\"",
    ] {
        assert!(long.contains(part), "{part}");
    }
}

#[test]
fn the_page_and_the_terminal_end_with_the_same_few_next_steps() {
    let (desk, mut log) = (Desk::default(), String::from("day,x,<b>leak,<i>worn\n"));
    for row in 0..1200 {
        // `leak` is on one day alone, and the last day's `worn` is labelled the wrong way round.
        let (day, is_high) = (row / 200, row / 20 % 2 == 1);
        let [leak, worn] = [day == 0 && is_high, is_high != (day == 5)].map(u8::from);
        log += &format!(
            "<u>{day},{},{leak},{worn}\n",
            100 * usize::from(is_high) + row * row % 17
        );
    }
    desk.write("log.csv", log);
    let (page, out) = page(
        &desk,
        "evaluate log.csv --labels last:2 --group day --window 10",
    );
    let steps = Vec::from_iter(out.split_once("Next steps:\n").unwrap().1.lines());
    assert_eq!(steps.len(), 3);
    assert!(
        steps[0].starts_with("1. record `<b>leak` twice more"),
        "{out}"
    );
    assert!(
        steps[1].ends_with("(see --auto)") && steps[2].contains("the group `<u>5`"),
        "{out}"
    );
    let (_, last) = page.rsplit_once("<section").unwrap();
    assert!(
        last.contains("Record `&lt;b&gt;leak` twice more") && last.matches("<li>").count() == 3
    );
    assert!(
        ["<b>leak", "<i>worn", "<u>"]
            .iter()
            .all(|markup| !page.contains(markup))
    );
}
