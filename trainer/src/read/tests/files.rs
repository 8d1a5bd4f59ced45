//! Several files, groups and clocks.

use super::{Folder, gzip, labels, read, refused, says};
use crate::read::{Contents, ReadOptions};

#[test]
fn a_folder_is_read_in_the_order_of_its_names_with_a_group_for_each_file() {
    let folder = Folder::new();
    folder.save("b.csv.gz", gzip("leak;m;x;note\n0;run;2,5;hello\n"));
    folder.save("a.csv", "x,m,leak,\n1.5,idle,1,\n\n3,idle,0,\n");
    folder.save("README.txt", "Two recordings");
    folder.save(".hidden", "\0");
    let table = Contents::read(&[folder.0.path().into()], &labels("leak"), &()).unwrap();
    assert_eq!(
        table.x(),
        [[1.5, 1.0, 0.0], [3.0, 1.0, 0.0], [2.5, 0.0, 1.0]]
    );
    assert_eq!(table.table.row_groups().unwrap(), [0, 0, 1]);
    says(table.table.place(1), &["a.csv, line 4"]);
    says(table.table.place(2), &["b.csv.gz, line 2"]);
    says(table.told(), &["`README.txt`", "`note`"]);
}

#[test]
fn a_later_file_that_lacks_a_column_is_named() {
    let folder = Folder::new();
    let paths = [
        folder.save("a.csv", "x,y,leak\n1,2,1\n"),
        folder.save("b.csv", "x,leak\n1,0\n"),
    ];
    says(
        Contents::read(&paths, &labels("leak"), &()).unwrap_err(),
        &["b.csv", "no column `y`"],
    );
}

#[test]
fn a_group_that_spans_files_stays_one_group() {
    let folder = Folder::new();
    let paths = [
        folder.save("a.csv", "run,x,leak\nq,1,1\np,2,0\n"),
        folder.save("b.csv", "run,x,leak\np,3,1\n"),
    ];
    let options = ReadOptions {
        group: Some("run".into()),
        ..labels("leak")
    };
    let table = Contents::read(&paths, &options, &()).unwrap();
    assert_eq!(table.table.row_groups().unwrap(), [0, 1, 1]);
    assert_eq!(table.table.starts, [0, 1, 2]);
    refused(
        "run,x,leak\n,1,1\n",
        &options,
        &["line 2, column `run`", "no group"],
    );
}

#[test]
fn times_are_numbers_or_dates_that_leave_no_doubt() {
    // `date -u -d 2024-03-01T12:00:00 +%s`
    const NOON: f64 = 1_709_294_400.0;
    let options = ReadOptions {
        time: Some("t".into()),
        ..labels("leak")
    };
    let file = |time| format!("t,x,leak\n{time},1,1\n");
    for (time, seconds) in [
        ("1709294400.125", NOON + 0.125),
        ("2024-03-01T12:00:00Z", NOON),
        ("2024-03-01 12:00:00.25", NOON + 0.25),
        ("2024-03-01T13:30:00+01:30", NOON),
        ("2024-03-01 13:00:00 +0100", NOON),
        ("2024-03-01 12:00:00 UTC", NOON),
        ("2024/3/1 12:00", NOON),
        ("01.03.2024 12:00:00", NOON),
        ("1 Mar 2024 12:00:00", NOON),
        ("2024-03-01", NOON - 43_200.0),
        ("12:00:01.5", 43_201.5),
    ] {
        assert_eq!(read(file(time), &options).times(), [seconds], "{time}");
    }
    for time in ["01/03/2024 12:00", "2024-02-30", "noon"] {
        refused(file(time), &options, &["line 2, column `t`", "ISO"]);
    }
}

#[test]
fn files_that_are_no_data_say_what_they_are() {
    let packed = gzip("x,leak\n1,0\n".repeat(100));
    refused(&packed[..packed.len() - 9], &labels("leak"), &["cut short"]);
    refused(
        b"\xd0\xcf\x11\xe0\xa1\xb1",
        &labels("leak"),
        &["Excel", ".xlsx"],
    );
    refused(b"\x7fELF\x02\x01\x01\0", &labels("leak"), &["not text"]);
    refused("[{\"x\": 1}]", &labels("leak"), &["JSON"]);
    let empty = Folder::new();
    says(
        Contents::read(&[empty.0.path().into()], &labels("leak"), &()).unwrap_err(),
        &["no data file"],
    );
}

#[test]
fn neither_a_file_named_twice_nor_a_respelled_number_makes_another_group() {
    let folder = Folder::new();
    let first = folder.save("a.csv", "run,x,y\n3,1,0\n4,2,1\n");
    folder.save("b.csv", "run,x,y\n3.0,3,0\n3.5,4,1\n");
    let mut options = labels("y");
    options.group = Some("run".into());
    let table = Contents::read(&[folder.0.path().into(), first], &options, &()).unwrap();
    assert_eq!(table.table.row_groups().unwrap(), [0, 1, 0, 2]);
    says(&table.notices[0], &["read once", "a.csv"]);
}
