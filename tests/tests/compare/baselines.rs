//! The eight baselines, through `aid compare`.

use aid_tests::Desk;

use super::{oracle, simulated, words};

const BASELINES: &str = "cc,ecc,pcc,epcc,lp,rakel,mlknn,iblr";

#[test]
fn every_baseline_and_every_measure_agrees_with_scikit_learn() {
    let desk = Desk::default();
    desk.write("a.csv", simulated(180, 4, 1));
    let chains = "pcc,epcc";
    let runs = [
        ("f1", BASELINES),
        ("jaccard", chains),
        ("hamming", chains),
        ("zero_one", chains),
    ];
    let mut args = vec!["a.csv".to_owned()];
    for (target, methods) in runs {
        let command = format!(
            "compare a.csv --labels y0,y1,y2,y3 --group group --folds 3 --c 1 --chains 2 \
             --method {methods} --optimize {target} --json"
        );
        desk.write(target, desk.aid(&words(&command)).out);
        args.push(format!("{target}={target}"));
    }
    if let Some(printed) = oracle(&desk, "baselines.py", &words(&args.join(" "))) {
        assert_eq!(printed.matches("agrees").count(), 8 + 3 * 2);
    }
}

#[test]
fn a_methods_scores_depend_neither_on_its_company_nor_on_the_threads() {
    let desk = Desk::default();
    desk.write("a.csv", simulated(90, 5, 2));
    let scores = |flags: &str| {
        let command =
            format!("compare a.csv --labels y0,y1,y2,y3,y4 --folds 2 --no-cache --json {flags}");
        desk.aid(&words(&command)).json()["measures"]["average_precision"]["scores"]["a"].take()
    };
    let together = scores("--threads 3");
    for method in BASELINES.split(',').chain(["aid"]) {
        let alone = scores(&format!("--threads 1 --method {method}"));
        assert!(alone[method].is_f64());
        assert_eq!(alone[method], together[method], "{method}");
    }
}

#[test]
fn each_parameter_changes_its_methods_answers() {
    let desk = Desk::default();
    desk.write("a.csv", simulated(120, 5, 3));
    let scores = |method: &str, flags: &str| {
        let command = format!(
            "compare a.csv --labels y0,y1,y2,y3,y4 --folds 2 --c 1 --format csv --method {method} {flags}"
        );
        desk.aid(&words(&command)).out
    };
    for (method, flags) in [
        ("cc", "--chain-order 4,2"),
        ("pcc", "--chain-order 4,2"),
        ("ecc", "--chains 3"),
        ("ecc", "--vote 0.9"),
        ("rakel", "--subset-size 2"),
        ("rakel", "--subsets 3"),
        ("iblr", "--neighbours 3"),
        ("mlknn", "--smoothing 20"),
    ] {
        assert_ne!(
            scores(method, flags),
            scores(method, ""),
            "{method} {flags}"
        );
    }
}

#[test]
fn every_method_scores_tiny_data_with_constant_labels_and_features() {
    let desk = Desk::default();
    desk.write(
        "two.csv",
        "never,always,once,x,flat\n0,1,1,0.5,7\n0,1,0,0.1,7\n",
    );
    desk.write(
        "four.csv",
        "never,always,once,x,flat\n0,1,1,1e30,7\n0,1,0,-1e30,7\n0,1,0,0,7\n0,1,0,0,7\n",
    );
    for flags in [
        "--labels first:3",
        "--labels first:3 --protocol paper",
        "--labels once",
    ] {
        let printed = desk.aid(&words(&format!(
            "compare two.csv four.csv --format csv {flags}"
        )));
        let scores = printed
            .out
            .lines()
            .skip(1)
            .map(|row| row.split(',').nth(3).unwrap());
        let finite = scores.filter(|score| score.parse().is_ok_and(f64::is_finite));
        assert_eq!(finite.count(), 12 * 2 * 15, "{}", printed.out);
    }
}

#[test]
fn past_fifteen_labels_pcc_is_refused_and_ranks_last() {
    let desk = Desk::default();
    for labels in [15, 16] {
        let csv = simulated(24, labels, 4);
        let rows = csv.lines().map(|row| row.split_once(',').unwrap().1);
        let (header, rows) = (
            rows.clone().next().unwrap(),
            rows.skip(1).collect::<Vec<_>>(),
        );
        let attribute = |name: &str| {
            format!(
                "@attribute {name} {}\n",
                if name.starts_with('y') {
                    "{0,1}"
                } else {
                    "numeric"
                }
            )
        };
        let attributes: String = header.split(',').map(attribute).collect();
        let arff = format!(
            "@relation 'simulated: -C {labels}'\n{attributes}@data\n{}\n",
            rows.join("\n")
        );
        desk.write(&format!("m{labels}.arff"), arff);
    }
    let compare = "compare m15.arff m16.arff --method pcc,br,cc --c 1 --folds 2 --measure f1";
    let printed = desk.aid(&words(compare));
    assert!(printed.out.contains("refused (3)"), "{}", printed.out);
    assert!(
        printed
            .out
            .contains("A method that refused a data set ranks last on it.")
    );
    assert!(
        printed
            .err
            .contains("m16: pcc weighs every label set, so it takes at most 15 labels, not 16")
    );

    let f1 = &desk.aid(&words(&format!("{compare} --json"))).json()["measures"]["f1"];
    assert_eq!(
        f1["refused"],
        serde_json::json!({ "m15": [], "m16": ["pcc"] })
    );
    assert!(f1["scores"]["m15"]["pcc"].is_f64() && f1["scores"]["m16"]["pcc"].is_null());

    let refused = desk.aid_exits(1, &words("evaluate m16.arff --method epcc"));
    assert!(refused.err.contains("at most 15 labels"), "{}", refused.err);
}

#[test]
fn senseless_flags_are_refused_before_any_work() {
    let desk = Desk::default();
    desk.write("a.csv", simulated(30, 2, 5));
    for (status, flags, advice) in [
        (2, "--method svm", "choose from br, aid"),
        (2, "--measure auc", "precision, recall"),
        (2, "--vote 0", "above 0"),
        (2, "--smoothing nan", "above 0"),
        (2, "--neighbours 0", "--neighbours"),
        (2, "--alpha 5", "between 0 and 1"),
        (2, "./a.csv", "given twice"),
        (1, "--chain-order 2", "from 0 to 1"),
        (1, "--chain-order 1,1", "at most once"),
    ] {
        let printed = desk.aid_exits(
            status,
            &words(&format!("compare a.csv {flags} --labels y0,y1")),
        );
        assert!(printed.err.contains(advice), "{flags}: {}", printed.err);
    }
    assert!(!desk.path(".aid-cache").exists());
}
