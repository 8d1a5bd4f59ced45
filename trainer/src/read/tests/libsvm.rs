use super::{labels, read, refused};

#[test]
fn labels_are_listed_before_the_pairs() {
    let table = read(
        "# note\n10,2 3:1.5 1:-2\n 2:4 # no label\n2\n2, 10 qid:7 1:1\n",
        &labels(""),
    );
    assert_eq!(table.schema.labels, ["2", "10"]);
    assert_eq!(table.schema.inputs(), ["feature1", "feature2", "feature3"]);
    assert_eq!(
        table.x(),
        [[-2.0, 0.0, 1.5], [0.0, 4.0, 0.0], [0.0; 3], [1.0, 0.0, 0.0]]
    );
    assert_eq!(table.y(), [[1, 1], [0, 0], [1, 0], [1, 1]]);
}

#[test]
fn indices_may_count_from_zero_after_a_line_of_sizes() {
    let table = read("2 2 2\n0 0:1\n1 1:2\n", &labels(""));
    assert_eq!(table.schema.inputs(), ["feature0", "feature1"]);
    assert_eq!(table.y(), [[1, 0], [0, 1]]);
}

#[test]
fn bad_rows_are_named_by_line() {
    for (row, cause) in [
        ("1 1:x", "column `feature1`: `x` is not a number"),
        ("1 1:1 2", "`index:value`"),
        ("one 1:1", "a label's number"),
        ("1 2:1 2:3", "twice"),
    ] {
        refused(
            format!("0 1:1\n1 2:1\n{row}\n"),
            &labels(""),
            &["line 3", cause],
        );
    }
}
