//! Reading for a model that exists.

use super::{Folder, labels, read, says};
use crate::read::{Contents, HeaderLine, Purpose, ReadError, ReadOptions, Rows};

const TRAINING: &str = "x,m,door,leak\n1.5,idle,yes,1\n2,run,no,0\n3,run,no,0\n";

/// The inputs of each row, and the notices.
fn stream(
    training: (&str, &str),
    text: &str,
    options: &ReadOptions,
    fills: &[bool],
) -> Result<(Vec<Vec<f32>>, String), ReadError> {
    let (schema, folder) = (read(training.0, &labels(training.1)).schema, Folder::new());
    let mut rows = Rows::open(
        &[folder.save("new", text)],
        &schema,
        Purpose::Tagging,
        options,
        Some(fills.into()),
    )?;
    let mut all = Vec::new();
    while let Some(record) = rows.next()? {
        all.push(vec![0.0; schema.width()]);
        record.row.write_to(all.last_mut().unwrap());
    }
    Ok((
        all,
        rows.notices().iter().map(ToString::to_string).collect(),
    ))
}

fn inputs(text: &str) -> Result<(Vec<Vec<f32>>, String), ReadError> {
    stream(
        (TRAINING, "leak"),
        text,
        &labels(""),
        &[false, true, true, false],
    )
}

#[test]
fn columns_are_matched_by_name_in_any_order_and_format() {
    for text in [
        "door;extra;m;x\nTRUE;anything;run;7,5\n",
        "Title\nx,m,door,leak\n7.5,RUN,1,to be decided\n",
        "@relation r\n@attribute m {run,idle}\n@attribute door {no,yes}\n@attribute x real\n@data\n{1 yes,2 7.5}\n",
    ] {
        assert_eq!(inputs(text).unwrap().0, [[7.5, 0.0, 1.0, 1.0]], "{text}");
    }
}

#[test]
fn a_missing_column_is_named() {
    says(inputs("x,m\n1,run\n").unwrap_err(), &["no column `door`"]);
    says(
        inputs("x [mV],m,door\n1,run,no\n").unwrap_err(),
        &["no column `x`", "has `x [mV]`"],
    );
}

#[test]
fn an_unseen_category_sets_none_of_its_inputs_and_is_reported() {
    let (rows, notices) = inputs("x,m,door\n1,run,no\n2,boost,no\n").unwrap();
    assert_eq!(rows[1], [2.0, 0.0, 0.0, 0.0]);
    says(notices, &["never saw", "`m=boost`"]);
}

#[test]
fn a_missing_value_is_an_error_only_where_the_model_has_no_fill() {
    assert!(inputs("x,m,door\n1,,no\n").unwrap().0[0][1].is_nan());
    let error = inputs("x,m,door\n1,run,no\nNA,run,no\n").unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(3), Some("x")));
    assert_eq!(error.settings(), [crate::Setting::Fill]);
}

#[test]
fn a_word_in_a_number_column_is_an_error() {
    says(
        inputs("x,m,door\n1,run,no\nhigh,run,no\n").unwrap_err(),
        &["line 3, column `x`"],
    );
    says(
        inputs("x,m,door\nhigh,run,no\n").unwrap_err(),
        &["line 2, column `x`"],
    );
    says(
        inputs("x,m,door\n1,run,ajar\n").unwrap_err(),
        &["`ajar` is neither"],
    );
}

#[test]
fn columns_are_taken_by_position_only_on_request() {
    says(
        inputs("1,run,no\n2,run,no\n").unwrap_err(),
        &["no header was found"],
    );
    let options = ReadOptions {
        header: Some(HeaderLine::Absent),
        ..ReadOptions::default()
    };
    let (rows, _) = stream((TRAINING, "leak"), "1,run,no\n", &options, &[]).unwrap();
    assert_eq!(rows, [[1.0, 0.0, 1.0, 0.0]]);
}

#[test]
fn a_libsvm_file_may_use_fewer_or_more_indices_than_training_did() {
    let (rows, notices) = stream(("0 1:1 3:1\n", ""), "1:5\n2:6 9:1\n", &labels(""), &[]).unwrap();
    assert_eq!(rows, [[5.0, 0.0, 0.0], [0.0, 6.0, 0.0]]);
    says(notices, &["such as 9"]);
}

#[test]
fn scoring_needs_sound_labels() {
    let (trained, folder) = (read(TRAINING, &labels("leak")), Folder::new());
    let held_out = |text| {
        Contents::read_for(
            &[folder.save("new", text)],
            &trained.schema,
            &labels(""),
            None,
        )
    };
    assert_eq!(
        held_out(TRAINING).unwrap().table.features,
        trained.table.features
    );
    says(
        held_out("x,m,door\n1,run,no\n").unwrap_err(),
        &["no column `leak`"],
    );
    says(
        held_out("x,m,door,leak\n1,run,no,7\n").unwrap_err(),
        &["`7` is not a label"],
    );
}
