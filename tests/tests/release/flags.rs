//! Every released command, flag and value is still accepted, and the defaults are the same.

use aid_tests::Desk;

use super::transcript::desk;

// Each item is flags that go together. `--flag a|b` is tried with each value.

const FORMAT: &[&str] = &[
    r"--separator ;|tab|\t|space|comma|semicolon --tag-separator +|tab|\t|space|comma|semicolon",
    "--decimal point|comma --blank-label unknown|no --header 2 --sheet first",
    "--no-header",
];

const DATA: &[&str] = &[
    "--labels a,b|first:2|last:2 --group g --time t",
    "--labels-xml absent.xml",
    "--tags t --ignore a,b --ignore c --numbers d,e --numbers f --categories g,h --categories i",
];

const WINDOW: &[&str] = &[
    "--window 64 --stride 8 --window-labels majority|last|any|all|steady --debounce 2|2,3",
    "--window 64 --features mean,deviation,min,max,rms,slope,crossings,segments,bands \
     --segments 4 --bands 4 --zero-level -1,2.5 --rate 800 --max-step 0.5",
    "--window 64 --rate 800 --band-edges 10,50,200",
];

const TRAINING: &[&str] = &[
    "--protocol tuned|paper --c 0.5 --fill-missing --weights f32|i16|i8 --seed 7 --threads 1",
    "--optimize f1|jaccard|hamming|zero_one|macro_f1 --aggregate or|and|h1|h2|blend",
    "--max-false-alarms 0.1 --max-false-alarms a=0.01 --basis 8 --repeat --prune 0.2",
];

const BASELINES: &[&str] = &[
    "--method br,aid,aid-p,aid-yp,sta,sta-y,sta-p,cc,ecc,pcc,epcc,lp,rakel,mlknn,iblr --folds 3",
    "--chain-order 1,0 --chains 3 --vote 0.4 --subset-size 2 --subsets 4 --smoothing 0.5",
    "--neighbours|--neighbors 3",
];

const BOARD: &[&str] = &["--board microbit|mps2-an385|mps2-an386|mps2-an505|virt"];

/// The lines that `flags` stands for: the first of each choice, then the second, and so on.
fn lines(flags: &str) -> Vec<String> {
    let words = flags.split_whitespace();
    let choices: Vec<Vec<_>> = words.map(|word| word.split('|').collect()).collect();
    let line = |turn: usize| {
        let words = choices.iter().map(|choice| choice[turn % choice.len()]);
        words.collect::<Vec<_>>().join(" ")
    };
    let turns = choices.iter().map(Vec::len).max().unwrap();
    (0..turns).map(line).collect()
}

/// `command` names a file that is absent. Bad usage ends with status 2 before any file is opened,
/// so status 1 and that file's name show that the flags were accepted.
#[track_caller]
fn accepts(command: &str, groups: &[&[&str]]) {
    let desk = Desk::default();
    let run = |status, flags: &str| {
        let args: Vec<_> = command.split(' ').chain(flags.split(' ')).collect();
        desk.aid_exits(status, &args).err
    };
    run(2, "--no-such-flag");
    for flags in groups.concat().into_iter().flat_map(lines) {
        let error = run(1, &flags);
        assert!(error.contains("absent."), "{command} {flags}: {error}");
    }
}

#[test]
fn inspect_accepts_its_flags() {
    let own = &["--json --all absent.tsv"];
    accepts("inspect absent.csv", &[own, FORMAT, DATA, WINDOW]);
}

#[test]
fn train_accepts_its_flags() {
    let own = &["--method br|aid|aid-p --report r.html --json"];
    accepts(
        "train absent.csv -o m.aid",
        &[own, FORMAT, DATA, WINDOW, TRAINING],
    );
    accepts("train absent.csv absent.tsv", &[&["--output m.aid"]]);
}

#[test]
fn evaluate_accepts_its_flags() {
    let own = &[
        "--optimize f1,hamming --report r.html --json absent.tsv",
        "--model absent.aid --json --group g --time t --separator ;",
    ];
    let groups = [own, FORMAT, DATA, WINDOW, TRAINING, BASELINES];
    accepts("evaluate absent.csv", &groups);
}

#[test]
fn compare_accepts_its_flags() {
    let own = &[
        "--measure precision,recall,f1,jaccard,hamming,zero_one,micro_f1,macro_f1,one_error,\
         coverage,ranking_loss,average_precision --json --no-cache absent.tsv",
        "--format text|json|csv|markdown --alpha 0.1 --report r.html --cache folds",
    ];
    let groups = [own, FORMAT, DATA, WINDOW, TRAINING, BASELINES];
    accepts("compare absent.csv", &groups);
    let of_a_table = &["--method a,b --measure c,d --lower-is-better c,d --alpha 0.1"];
    accepts("compare --table absent.csv", &[of_a_table]);
}

#[test]
fn predict_accepts_its_flags() {
    let own = &[
        "--scores --explain --format csv|json b.csv",
        "--events --group g --time t --rate 800",
    ];
    accepts("predict absent.aid a.csv", &[own, FORMAT]);
}

#[test]
fn emulate_and_run_accept_their_flags() {
    let own = &["--limit 9 --count 2 --elf f.elf --timeout 5 --json b.csv"];
    accepts("emulate absent.aid a.csv --board virt", &[own, FORMAT]);
    accepts("emulate absent.aid a.csv", &[BOARD]);
    accepts("run absent.elf --timeout 5", &[BOARD]);
}

#[test]
fn export_and_new_accept_their_flags() {
    let own = &[
        "--lang rust|c --out|-o out --name n --runtime r",
        "--lang c -o out --target thumbv6m-none-eabi --self-test a.csv --self-test b.csv --cases 2",
    ];
    accepts("export absent.aid", &[own]);
    accepts("export absent.aid --lang rust -o out", &[FORMAT]);
    accepts(
        "new out --model absent.aid --data a.csv --data b.csv",
        &[BOARD],
    );
    accepts("new out --model absent.aid --board virt", &[FORMAT]);
}

#[test]
fn help_the_version_and_completions_are_printed() {
    let commands = "inspect|train|evaluate|predict|emulate|compare|export|new|run|completions";
    let all = [
        "-h|--help|help|-V|--version",
        "completions bash|elvish|fish|powershell|zsh",
        &format!("{commands} -h|--help"),
        "help train",
    ];
    let desk = Desk::default();
    for line in all.into_iter().flat_map(lines) {
        assert!(desk.run(&line).out.contains("aid"), "{line}");
    }
}

#[test]
fn leaving_out_a_flag_is_the_same_as_giving_its_released_default() {
    let defaults = [
        (
            "train table.csv --labels last:3 -o written",
            "--method aid --protocol tuned --aggregate or --basis 0 --prune 0 --weights f32 \
             --seed 0",
        ),
        (
            "train log.csv --labels last:3 --ignore run,ms --window 64 --c 1 -o written",
            "--stride 64 --window-labels majority --segments 12 --bands 8 --debounce 1,1 \
             --features mean,deviation,min,max,rms,slope,segments,bands",
        ),
        (
            "train log.csv --labels last:3 --group run --time ms --window 32 --features crossings \
             --c 1 -o written",
            "--zero-level 0 --max-step 3",
        ),
        (
            "evaluate table.csv --labels last:3 --c 1 --json",
            "--method br,aid --folds 10 --seed 0",
        ),
        (
            "evaluate table.csv --labels last:3 --c 1 --folds 2 --method cc,ecc,rakel,mlknn --json",
            "--chain-order 0,1,2 --chains 10 --vote 0.5 --subset-size 3 --neighbours 10 \
             --smoothing 1",
        ),
        (
            "compare table.csv --labels last:3 --c 1 --method br,lp --no-cache",
            "--folds 10 --format text",
        ),
        ("compare --table scores.csv --json", "--alpha 0.05"),
        ("predict v1/table-f32.aid v1/table.csv", "--format csv"),
        (
            "export v1/table-f32.aid --lang rust -o . --self-test v1/table.csv",
            "--name table-f32 --cases 3",
        ),
    ];
    let desk = desk();
    let outcome = |line: &str| {
        let printed = desk.run(line).out;
        let files = ["written", "table_f32.rs"].map(|name| std::fs::read(desk.path(name)).ok());
        (printed, files)
    };
    for (line, flags) in defaults {
        let same = outcome(line) == outcome(&format!("{line} {flags}"));
        assert!(same, "`{line}` changes with `{flags}`");
    }
    assert!(desk.path("table_f32.rs").exists());

    desk.run("compare table.csv --labels last:3 --c 1 --method br,lp --folds 2");
    assert!(desk.path(".aid-cache").is_dir());
}

/// To see them at work, a test would have to wait that long.
#[test]
fn the_timeouts_have_their_released_defaults() {
    for (command, seconds) in [("emulate", 30), ("run", 60)] {
        let help = Desk::default().aid(&[command, "--help"]).out;
        let (_, after) = help.split_once("--timeout <").unwrap();
        let (_, default) = after.split_once("[default:").unwrap();
        let is_released = default.trim_start().starts_with(&format!("{seconds}]"));
        assert!(is_released, "{help}");
    }
}
