//! Finished tables of scores, their statistics and the forms of output.

use aid_tests::{Desk, data};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::{oracle, words};

/// Scores without ties, in which later methods tend to be higher.
fn random_table(sets: usize, methods: usize) -> String {
    let random = &mut ChaCha8Rng::seed_from_u64(7);
    let names: String = (0..methods).map(|method| format!(",m{method}")).collect();
    let mut table = format!("measure,data{names}\n");
    for measure in ["f1", "hamming", "recall"] {
        for set in 0..sets {
            let scores = (0..methods)
                .map(|method| format!(",{}", method as f64 + random.random_range(0.0..6.0)));
            table += &format!("{measure},set{set}{}\n", scores.collect::<String>());
        }
    }
    table
}

#[test]
fn ranks_and_tests_agree_with_scipy_and_with_the_definition_of_bergmann_hommel() {
    let desk = Desk::default();
    desk.write("scores.csv", random_table(14, 7));
    desk.write(
        "out.json",
        desk.aid(&words("compare scores.csv --alpha 0.1 --json"))
            .out,
    );
    if let Some(printed) = oracle(&desk, "significance.py", &["out.json"]) {
        assert_eq!(printed.matches("21 pairs agree").count(), 3);
    }
}

#[test]
fn the_papers_f1_columns_give_its_mean_ranks() {
    let (desk, paper) = (Desk::default(), data!("../paper-results.tsv"));
    let methods = "br,aid,sta-y,aid-yp,sta,aid-p,sta-p";
    let f1 = desk
        .aid(&["compare", &paper, "--method", methods, "--json"])
        .json()["measures"]["f1"]
        .take();
    let rank = |method| format!("{:.2}", f1["mean_ranks"][method].as_f64().unwrap());
    let ranks: Vec<_> = methods.split(',').map(rank).collect();
    assert_eq!(
        ranks,
        ["5.82", "1.36", "2.95", "4.45", "4.91", "3.18", "5.32"]
    );

    let whole = desk
        .aid(&["compare", "--table", &paper, "--measure", "f1"])
        .out;
    assert!(
        whole.contains("Left out of the ranks for empty cells: iblr, rakel, ecc."),
        "{whole}"
    );
}

#[test]
fn past_twelve_methods_holm_stands_in_and_the_output_says_so() {
    let desk = Desk::default();
    for (methods, procedure) in [(12, "bergmann_hommel"), (13, "holm")] {
        desk.write("scores.csv", random_table(5, methods));
        let json = desk
            .aid(&words("compare scores.csv --measure f1 --json"))
            .json();
        assert_eq!(json["measures"]["f1"]["tests"]["procedure"], procedure);
        let text = desk.aid(&words("compare scores.csv --measure f1")).out;
        assert_eq!(text.contains("Holm's procedure stands in"), methods > 12);
    }
}

#[test]
fn every_form_of_a_table_gives_the_same_comparison() {
    let desk = Desk::default();
    let compare = |table: &str| {
        desk.write("scores", table);
        desk.aid(&words(
            "compare --table scores --measure hamming --format csv",
        ))
        .out
    };
    let by_hand = "measure,data,method,score,spread,rank,mean_rank\n\
                   hamming,p,a,1.5,,1,1.5\nhamming,p,b,2,,2,1.5\n\
                   hamming,q,a,refused,,2,1.5\nhamming,q,b,9,,1,1.5\n\
                   hamming,r,a,3,,,1.5\nhamming,r,b,,,,1.5\n";
    for table in [
        "measure\tdata\ta\tb\nhamming\tp\t1.5\t2\nhamming\tq\trefused\t9\nhamming\tr\t3\n",
        "\u{feff}Set;a;b;\r\np; 1,5 ;2;\r\n;;;\r\nq;Refused;9%;\r\nr;3;NA;\r\n",
        "data,method,f1,hamming\np,a,0,1.5\np,b,0,2\nq,a,0,refused\nq,b,0,9\nr,a,0,3\n",
        by_hand,
    ] {
        assert_eq!(compare(table), by_hand, "{table}");
    }
}

#[test]
fn an_unknown_measure_is_a_gain_with_a_warning_unless_it_is_named_a_loss() {
    let desk = Desk::default();
    desk.write("scores.csv", "measure,data,slow,fast\nseconds,p,9,1\n");
    let guessed = desk.aid(&words("compare scores.csv --json"));
    assert_eq!(
        guessed.json()["measures"]["seconds"]["mean_ranks"],
        json!({ "slow": 1.0, "fast": 2.0 })
    );
    assert!(guessed.err.contains("--lower-is-better"));
    let told = desk.aid(&words(
        "compare scores.csv --json --lower-is-better seconds",
    ));
    assert_eq!(
        told.json()["measures"]["seconds"]["mean_ranks"],
        json!({ "slow": 2.0, "fast": 1.0 })
    );
    assert_eq!(told.err, "");
}

#[test]
fn a_file_whose_labels_are_named_is_data_whatever_its_header() {
    let desk = Desk::default();
    desk.write(
        "a.csv",
        "data,method,on\n0.1,5,0\n0.9,2,1\n0.2,4,0\n0.8,7,1\n",
    );
    let printed = desk.aid(&words("compare a.csv --labels on --method br,cc --json"));
    assert_eq!(printed.json()["cross_validation"]["a"]["examples"], 4);
}

#[test]
fn a_bad_table_gets_a_message_with_its_line() {
    let desk = Desk::default();
    for (table, message) in [
        (
            "data,a,b\np,1,2\nq,1,high\n",
            "scores, line 3: the score of `b` is `high`",
        ),
        ("data,a,b\np,1,inf\n", "line 2: the score of `b` is `inf`"),
        (
            "data,a,b\np,1,2\np,3,4\n",
            "line 3: the score of `a` on `p` is given twice",
        ),
        ("data,a,b\np,1,2,3\n", "line 2: the row has 4 cells"),
        ("data,a,b\n,1,2\n", "line 2: the row does not name"),
        ("measure,a,b\nf1,1,2\n", "no column is headed `data`"),
        ("data,b\np,1\n", "there is no method `a`; choose from b"),
        ("", "there are no scores"),
    ] {
        desk.write("scores", table);
        let printed = desk.aid_exits(1, &words("compare --table scores --method a"));
        assert!(printed.err.contains(message), "{table}: {}", printed.err);
    }
}

#[test]
fn names_stay_text_on_a_terminal_in_markdown_and_in_csv() {
    let desk = Desk::default();
    desk.write(
        "scores.csv",
        "measure,data,=cmd(),a|<b>\nf1,\u{1b}[2J,1,2\nf1,q,1,2\n",
    );
    let output = |format| desk.aid(&["compare", "scores.csv", "--format", format]).out;
    let (text, markdown, csv) = (output("text"), output("markdown"), output("csv"));
    assert!(
        [&text, &markdown, &csv]
            .iter()
            .all(|output| !output.contains('\u{1b}'))
    );
    assert!(
        markdown.contains(r"| a\|&lt;b&gt; |") && !markdown.contains("<b>"),
        "{markdown}"
    );
    assert!(csv.contains(",'=cmd(),") && !csv.contains(",=cmd"), "{csv}");
}
