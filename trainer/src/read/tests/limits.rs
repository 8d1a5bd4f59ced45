use super::{gzip, labels, refused};
use crate::read::{ReadOptions, limits};

#[test]
fn a_sparse_index_of_four_billion_is_refused() {
    refused(
        "0 4000000000:1\n",
        &labels(""),
        &["line 1", "4000000000", "limit"],
    );
    refused(
        format!("0 {}:1\n", "9".repeat(40)),
        &labels(""),
        &["line 1", "limit"],
    );
    let arff = "@relation r\n@attribute x real\n@attribute a {0,1}\n@data\n{4000000000 1}\n";
    refused(arff, &labels("a"), &["line 5", "4000000000"]);
}

#[test]
fn a_line_past_the_limit_is_refused() {
    let text = format!("x,leak\n{}", "1".repeat(limits::LINE_BYTES + 1));
    refused(text, &labels("leak"), &["line 2", "limit of 16 MiB"]);
}

#[test]
fn too_many_columns_are_refused() {
    refused(
        "1,".repeat(limits::FEATURES + 1),
        &labels("last:1"),
        &["more columns"],
    );
}

#[test]
fn too_many_labels_are_refused() {
    refused(
        "1,".repeat(10_002),
        &labels("last:10001"),
        &["more labels than the limit of 10000"],
    );
    let options = ReadOptions {
        tags: Some("tags".into()),
        ..ReadOptions::default()
    };
    let rows: String = (0..=limits::LABELS)
        .map(|k| format!("1,tag{k}\n"))
        .collect();
    refused(
        format!("x,tags\n{rows}"),
        &options,
        &["line 10002", "more labels"],
    );
}

#[test]
fn a_file_that_unpacks_out_of_all_proportion_is_refused() {
    let member = gzip(format!("{}\n", " ".repeat(1 << 20)));
    let bomb = [gzip("x,leak\n1,0\n"), member.repeat(1000)].concat();
    refused(bomb, &labels("leak"), &["unpacks to more than"]);
}
