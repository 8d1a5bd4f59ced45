//! Delimited text, in the forms that people save it in.

use super::{gzip, labels, read, refused, says};
use crate::read::{BlankLabel, Decimal, HeaderLine, ReadOptions};

const CLEAN: &str = "t °C,rpm,leak,hot\n-1.5,1200,1,0\n20.25,900,0,0\n0,3000,1,1\n";
const X: [[f32; 2]; 3] = [[-1.5, 1200.0], [20.25, 900.0], [0.0, 3000.0]];
const Y: [[u8; 2]; 3] = [[1, 0], [0, 0], [1, 1]];

/// Asserts that the file reads as `CLEAN` does, whether its labels are named or counted.
#[track_caller]
fn is_twin(contents: impl AsRef<[u8]>) {
    for columns in ["leak,hot", "last:2"] {
        let table = read(&contents, &labels(columns));
        assert_eq!(table.schema.inputs(), ["t °C", "rpm"]);
        assert_eq!(table.schema.labels, ["leak", "hot"]);
        assert_eq!(table.x(), X);
        assert_eq!(table.y(), Y);
    }
}

fn body() -> &'static str {
    CLEAN.split_once('\n').unwrap().1
}

#[test]
fn any_separator_is_found() {
    for separator in [",", ";", "\t", "|", ", ", " ; "] {
        is_twin(CLEAN.replace(',', separator));
    }
    let spaced = CLEAN.replace("t °C", "\"t °C\"");
    is_twin(spaced.replace(',', " "));
    is_twin(spaced.replace(',', "    ").replace('\n', "\n  "));
    is_twin(format!("sep=;\n{}", CLEAN.replace(',', ";")));
}

#[test]
fn decimal_commas_are_read_under_any_separator() {
    for separator in [";", "\t", " "] {
        let text = CLEAN.replace("t °C", "\"t °C\"").replace(',', separator);
        is_twin(text.replace('.', ","));
    }
    is_twin(
        CLEAN
            .replace("-1.5", "\"-1,5\"")
            .replace("20.25", "\"20,25\""),
    );
}

#[test]
fn thousands_are_read_where_the_file_leaves_no_doubt() {
    is_twin(CLEAN.replace("1200", "1\u{a0}200").replace("3000", "3'000"));
    is_twin(
        CLEAN
            .replace("1200", "\"1,200.0\"")
            .replace("3000", "\"3,000\""),
    );
    let german = CLEAN.replace(',', ";").replace('.', ",");
    is_twin(german.replace("1200", "1.200,0").replace("3000", "3.000"));
}

#[test]
fn a_mark_that_may_be_decimal_or_thousands_asks_for_the_flag() {
    let text = "x\tleak\n1,250\t1\n3,000\t0\n";
    refused(
        text,
        &labels("leak"),
        &["line 2, column `x`", "`1,250`", "[Decimal]"],
    );
    for (decimal, x) in [(Decimal::Comma, 1.25), (Decimal::Point, 1250.0)] {
        let options = ReadOptions {
            decimal: Some(decimal),
            ..labels("leak")
        };
        assert_eq!(read(text, &options).x()[0], [x]);
    }
    refused(
        "x;y;leak\n1,5;1.250;1\n",
        &labels("leak"),
        &["`1.250`", "[Decimal]"],
    );
}

#[test]
fn any_encoding_is_read() {
    is_twin(format!("\u{feff}{CLEAN}"));
    is_twin(encoding_rs::WINDOWS_1252.encode(CLEAN).0);
    for mark in ["\u{feff}", ""] {
        let text = format!("{mark}{CLEAN}");
        is_twin(
            text.encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>(),
        );
        is_twin(
            text.encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect::<Vec<_>>(),
        );
    }
    is_twin(CLEAN.replace("t °C", "t\u{a0}°C").replace("-1.5", "−1.5"));
    is_twin(gzip(CLEAN));
}

#[test]
fn an_accent_is_the_same_however_it_is_composed() {
    let table = read(
        "m,fuite\u{301}\ncafé,1\ncafe\u{301},0\nthé,0\n",
        &labels("fuité"),
    );
    assert_eq!(table.schema.inputs(), ["m=café", "m=thé"]);
}

#[test]
fn any_line_ending_is_read_and_counted() {
    for ending in ["\n", "\r\n", "\r"] {
        is_twin(CLEAN.replace('\n', ending));
        let bad = CLEAN
            .replace("900", "\n\n")
            .replace("\n\n", "oops")
            .replace("\n20", "\n\n20");
        refused(bad.replace('\n', ending), &labels("last:2"), &["line 4,"]);
    }
    is_twin(CLEAN.trim_end());
    is_twin(CLEAN.replace('\n', "\r\r\n") + "\x1a");
}

#[test]
fn quoted_cells_hold_separators_quotes_and_line_breaks() {
    is_twin(format!(
        "\"{}\"",
        CLEAN
            .trim_end()
            .replace(',', "\" , \"")
            .replace('\n', "\"\n\"")
    ));
    let text = "\"a,\"\"b\"\"\",\"two\nlines\",leak\n1,2,1\n3,4,0\n";
    assert_eq!(
        read(text, &labels("leak")).schema.inputs(),
        ["a,\"b\"", "two lines"]
    );
}

#[test]
fn stray_quotes_never_swallow_rows() {
    let parts = ["line 3:", "quote"];
    refused("m,leak\na,1\n\"b,0\nc,1\n", &labels("leak"), &parts);
    refused("m,leak\na,1\n\"b,0\nc,1\n\"d,1\n", &labels("leak"), &parts);
}

#[test]
fn titles_and_comments_above_the_header_are_skipped() {
    for preamble in [
        "Pump test\n\n",
        "Pump test,,,\n,,,\n",
        "# logged by rig 4, firmware 2\n# one, two, three, four\n",
        "Device,rig 4\nRate,100\n",
        "Rate,100,,\n",
        "Saved on Monday, by Kim, on rig four, in hall two\n\n",
        "Inputs,,Faults,\n",
        "% note\n// note\n-------\n",
        &",,,\n".repeat(300),
        &"# note\n".repeat(300),
    ] {
        is_twin(format!("{preamble}{CLEAN}"));
    }
}

#[test]
fn a_header_written_as_a_comment_is_still_the_header() {
    is_twin(format!("# {CLEAN}"));
    is_twin(format!("# rig 4\n#{CLEAN}"));
    let table = read("% load,leak\n1.5,1\n2,0\n", &labels("leak"));
    assert_eq!(table.schema.inputs(), ["% load"]);
}

#[test]
fn a_row_of_units_is_skipped_with_a_notice() {
    let text = CLEAN.replacen('\n', "\n[°C],[1/min],,\n", 1);
    is_twin(&text);
    says(read(text, &labels("last:2")).told(), &["line 2", "units"]);
}

#[test]
fn empty_rows_and_columns_and_trailing_separators_change_nothing() {
    is_twin(CLEAN.replace('\n', "\n\n,,,\n  \n# note\n"));
    is_twin(CLEAN.replace('\n', ",\n"));
    is_twin(CLEAN.replacen('\n', ",\n", 1));
    is_twin(format!(
        "t °C,rpm,leak,hot\n{}",
        body().replace('\n', ",,\n")
    ));
    is_twin(CLEAN.replace(',', ",,"));
}

#[test]
fn an_unnamed_index_column_is_left_out() {
    for (header, first) in [(",", 0), ("Unnamed: 0,", 0), ("", 1)] {
        let rows = body()
            .lines()
            .zip(first..)
            .map(|(row, k)| format!("{k},{row}\n"));
        is_twin(format!(
            "{header}t °C,rpm,leak,hot\n{}",
            rows.collect::<String>()
        ));
    }
}

#[test]
fn logs_joined_end_to_end_repeat_their_header() {
    is_twin(CLEAN.replace("\n0,", "\n\u{feff}t °C,rpm,leak,hot\n0,"));
}

#[test]
fn a_file_without_a_header_loses_no_row() {
    for text in [
        body().into(),
        format!("Pump test\n{}", body()),
        body().replace('\n', ",\n"),
    ] {
        let table = read(text, &labels("last:2"));
        assert_eq!(table.schema.inputs(), ["column1", "column2"]);
        assert_eq!(table.x(), X);
        says(table.told(), &["no header"]);
    }
    let table = read("idle,1.5,yes\nrun,2,no\nidle,3,no\n", &labels("last:1"));
    assert_eq!(table.y(), [[1], [0], [0]]);
    refused(body(), &labels("leak"), &["`leak`", "no header"]);
}

#[test]
fn a_bad_cell_in_the_first_row_does_not_make_it_a_header() {
    refused(
        "x,a\noops,1,\n2,0,\n3,1,\n",
        &labels("last:1"),
        &["line 2,", "`oops`"],
    );
    refused(
        body().replace("1200", "oops"),
        &labels("last:2"),
        &["line 1,", "`oops`"],
    );
    refused(
        CLEAN.replace("1200", "oops"),
        &labels("last:2"),
        &["line 2,", "`oops`"],
    );
}

#[test]
fn a_row_that_starts_with_a_hash_is_not_lost_as_a_comment() {
    let table = read(
        "colour,x,leak\n#f00,1,1\n#0f0,2,0\n#0f0,3,0\n",
        &labels("leak"),
    );
    assert_eq!(table.y(), [[1], [0], [0]]);
    refused(
        "x,leak\n1,1\n#DIV/0!,\n3,0\n",
        &labels("leak"),
        &["line 3", "#DIV/0!"],
    );
}

#[test]
fn numbers_may_be_hexadecimal() {
    is_twin(CLEAN.replace("1200", "0x04B0"));
}

#[test]
fn the_named_columns_show_the_header_below_a_row_of_numbers() {
    let table = read(format!("1,2,3,4\n{CLEAN}"), &labels("leak,hot"));
    assert_eq!(table.x(), X);
    says(table.told(), &["line 1", "above the header"]);
}

#[test]
fn names_may_be_numbers() {
    refused(
        format!("400,410,420,hot\n{}", body()),
        &labels("last:1"),
        &["line 1", "line 1 as the header"],
    );
    let table = read(format!("400,410,leak,hot\n{}", body()), &labels("last:2"));
    assert_eq!(table.schema.inputs(), ["400", "410"]);
    assert_eq!(read(format!("0,1,2,3\n{}", body()), &labels("2,3")).x(), X);
    let options = ReadOptions {
        header: Some(HeaderLine::At(2)),
        ..labels("last:2")
    };
    assert_eq!(
        read(format!("9,9,9,9\n5,6,7,8\n{}", body()), &options).x(),
        X
    );
}

#[test]
fn a_row_of_another_width_is_an_error() {
    refused(
        CLEAN.replace("900,", ""),
        &labels("last:2"),
        &["line 3:", "4 cells", "found 3"],
    );
    refused(
        CLEAN.replace("20.25", "20,25"),
        &labels("last:2"),
        &["line 3:", "found 5"],
    );
}

#[test]
fn labels_are_read_in_every_spelling_whichever_comes_first() {
    let spellings = [
        ("1", "0"),
        ("1.0", "0.0"),
        ("+1", "-1"),
        ("1", "−1"),
        ("TRUE", "false"),
        ("Yes", "NO"),
        ("y", "n"),
    ];
    for (on, off) in spellings {
        let table = read(
            format!("x,a,b\n1.5,{on},{off}\n2,{off},{on}\n"),
            &labels("a,b"),
        );
        assert_eq!(table.y(), [[1, 0], [0, 1]], "{on} and {off}");
    }
}

#[test]
fn a_label_with_a_third_value_is_an_error() {
    refused(
        "x,a\n1,0\n2,1\n3,2\n",
        &labels("a"),
        &["line 4, column `a`", "`2`"],
    );
    refused(
        "x,a\n1,0\n2,1\n3,-1\n",
        &labels("a"),
        &["line 4, column `a`", "0 and -1"],
    );
}

#[test]
fn rows_with_an_unknown_label_are_marked() {
    let table = read("x,a,b\n1,1,?\n2,0,1\n3,,0\n4,1,0\n", &labels("a,b"));
    assert_eq!(table.labelled(), [false, true, false, true]);
    refused(
        "x,a\n1,?\n2,NA\n",
        &labels("a"),
        &["every row has an unknown label"],
    );
}

#[test]
fn a_label_that_is_on_or_blank_asks_what_blank_means() {
    let text = "x,a\n1.5,1\n2,\n3,1\n";
    refused(text, &labels("a"), &["line 3, column `a`", "[BlankLabel]"]);
    let options = ReadOptions {
        blank_label: Some(BlankLabel::No),
        ..labels("a")
    };
    assert_eq!(read(text, &options).labelled(), [true; 3]);
}

#[test]
fn a_file_without_rows_says_so() {
    for text in ["", "\n\n", "x,leak\n"] {
        refused(text, &labels("leak"), &["no rows"]);
    }
}

#[test]
fn two_stray_quotes_cannot_swallow_rows_but_a_note_may_span_lines() {
    let mut options = labels("y");
    options.ignore = vec!["note".into()];
    for rows in [
        "1,0,\"loose\n2,1,\n3,0,pipe 2\"\n",
        "1,0,\"loose\n2,1,pipe 2\"\n",
    ] {
        let text = format!("x,y,note\n5,1,\n{rows}4,1,\n");
        refused(text, &options, &["line 3", "a quote opens here"]);
    }
    let first = "note,x,y\n,5,1\n\"loose,1,0\npipe 2\",2,1\n";
    refused(first, &options, &["line 3", "a quote opens here"]);

    for text in [
        "x,y,note\n1,0,\"loose\nbolt, nut, washer\"\n2,1,\n",
        "x,note,y\n1,\"size\n12\",0\n2,,1\n",
    ] {
        assert_eq!(read(text, &options).labelled().len(), 2, "{text}");
    }
}
