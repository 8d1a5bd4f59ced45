//! The HTML pages, as headless Chromium reads and lays them out.

use std::process::Command;

use aid_tests::{Desk, Printed, skip};
use serde_json::json;

use super::{simulated, words};

const HOSTILE: [&str; 4] = [
    "</title></text></svg><script>alert(1)</script>",
    "\"><img src=x onerror=alert(1)>",
    "' onload='x <b>&amp;",
    "温度が高すぎる WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW",
];

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// What `inspect.js` says of a page, if there is a browser to run it.
fn inspect(desk: &Desk, page: &str, names: &[&str]) -> Option<String> {
    let inputs = format!("const report = {}, names = {};", json!(page), json!(names));
    let script = inputs.replace('<', "\\u003c") + include_str!("inspect.js");
    desk.write(
        "harness.html",
        format!("<!DOCTYPE html><meta charset=utf-8><body><script>{script}</script>"),
    );
    let is_root = Command::new("id")
        .arg("-u")
        .output()
        .is_ok_and(|id| id.stdout == b"0\n");
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
                 --disable-background-networking --disable-component-update --dump-dom";
    let run = |browser| {
        let mut browser = Command::new(browser);
        // Chromium will not start as root with its sandbox on.
        browser
            .args(words(flags))
            .args(is_root.then_some("--no-sandbox"));
        browser.arg(format!(
            "--user-data-dir={}",
            desk.path("profile").display()
        ));
        browser.arg(desk.path("harness.html")).output().ok()
    };
    let Some(output) = ["chromium", "chromium-browser", "google-chrome"]
        .into_iter()
        .find_map(run)
    else {
        skip("there is no chromium on the PATH");
        return None;
    };
    let Printed { out, err } = Printed::from(&output);
    let title = out
        .split_once("<title>")
        .and_then(|(_, rest)| rest.split_once("</title>"));
    Some(title.unwrap_or_else(|| panic!("{err}")).0.into())
}

fn page(desk: &Desk) -> String {
    String::from_utf8(desk.read("report.html")).unwrap()
}

#[test]
fn the_inspection_sees_injected_markup_lost_names_and_clipped_text() {
    let page = "<b onclick=x>name</b><svg width=9 height=9><text y=5>long</text></svg>";
    if let Some(verdict) = inspect(&Desk::default(), page, &["<b onclick=x>name</b>"]) {
        for fault in ["element b", "attribute onclick", "lost", "clipped long"] {
            assert!(verdict.contains(fault), "{verdict}");
        }
    }
}

#[test]
fn a_comparisons_page_keeps_hostile_names_as_text() {
    let (desk, names) = (Desk::default(), HOSTILE.map(quoted));
    let mut table = format!("measure\tdata\t{}\n", names.join("\t"));
    for measure in &names[..2] {
        for (set, name) in names.iter().enumerate() {
            table += &format!("{measure}\t{name}\t{set}\t2\trefused\t1\n");
        }
    }
    desk.write("scores.tsv", table);
    desk.aid(&words("compare scores.tsv --report report.html"));
    if let Some(verdict) = inspect(&desk, &page(&desk), &HOSTILE) {
        assert_eq!(verdict, "2 drawings; faults: none");
    }
}

#[test]
fn a_models_page_keeps_hostile_names_as_text() {
    let desk = Desk::default();
    let features = HOSTILE.map(|name| format!("{name} in"));
    let names: Vec<&str> = HOSTILE
        .into_iter()
        .chain(features.iter().map(String::as_str))
        .collect();
    let header: Vec<_> = names.iter().copied().map(quoted).collect();
    let csv = simulated(120, 4, 8);
    let rows: Vec<_> = csv
        .lines()
        .skip(1)
        .map(|row| row.split_once(',').unwrap().1)
        .collect();
    desk.write(
        "a.csv",
        format!("{},plain\n{}\n", header.join(","), rows.join("\n")),
    );
    desk.aid(&words(
        "evaluate a.csv --labels first:4 --folds 3 --report report.html",
    ));
    if let Some(verdict) = inspect(&desk, &page(&desk), &names) {
        assert_eq!(verdict, "5 drawings; faults: none");
    }
}

#[test]
fn a_page_shows_aid_beside_br_whatever_was_evaluated_and_never_replaces_the_model() {
    let desk = Desk::default();
    desk.write("a.csv", simulated(60, 2, 9));
    let data = "a.csv --labels y0,y1 --c 1 --report report.html";
    desk.aid(&words(&format!("evaluate {data} --method mlknn --folds 2")));
    let headers = ["aid", "br", "mlknn"].map(|method| format!("<th scope=\"col\">{method}</th>"));
    assert!(page(&desk).contains(&headers.concat()));
    desk.aid_exits(2, &words(&format!("train {data} -o ./report.html")));
}

#[test]
fn every_kind_of_model_gets_a_page_with_its_true_size_and_the_features_that_matter() {
    let desk = Desk::default();
    desk.write("a.csv", simulated(300, 2, 9));
    for (flags, has_heat_map) in [
        ("--labels y0,y1 --protocol paper --c 100", true),
        ("--labels y0,y1 --weights i8", true),
        ("--labels y0,y1 --basis 24", true),
        ("--labels y0,y1 --method br", false),
        ("--labels y0 --ignore y1", false),
    ] {
        desk.aid(&words(&format!(
            "train a.csv --group group -o m.aid --report report.html {flags}"
        )));
        let page = page(&desk);
        let size = format!("id=\"flash\">{}<small>bytes", desk.read("m.aid").len());
        assert!(page.contains(&size) && !page.contains("NaN"), "{flags}");
        assert_eq!(page.contains("id=\"dependence\""), has_heat_map, "{flags}");
        // Only x0 moves y0 by itself, whatever the sizes of the features.
        let first_bar = page.split_once("<ol class=\"bars\"><li>").unwrap().1;
        let first_bar = first_bar.split_once("</li>").unwrap().0;
        assert!(
            first_bar.contains(">x0<") && first_bar.contains(">+"),
            "{flags}: {first_bar}"
        );
    }
}
