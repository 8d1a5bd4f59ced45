use super::{Folder, gzip, labels, read, refused, says};
use crate::read::Contents;

const HEADER: &str = "@relation 'r: -C -1'\n@attribute x numeric\n@attribute m {b,a}\n@attribute leak {0,1}\n@data\n";

#[test]
fn quoting_escapes_comments_and_any_case_are_read() {
    let text = r#"% a comment
@RELATION "rig: -C 1" % another
@Attribute 'Swainson\'s 100%' { 1 , 0 } % and here
@attribute	"a\\b" REAL
@ATTRIBUTE m{'x, y',"z}", two words}
@attribute when date "yyyy-MM-dd"

@Data % here too
1, 2.5, 'x, y', "2024-03-01" % row one
% between rows
0,?,two words,?
'0' 3 "z}" ?
"#;
    let table = read(text, &labels(""));
    assert_eq!(table.schema.labels, ["Swainson's 100%"]);
    assert_eq!(
        table.schema.inputs(),
        [r"a\b", "m=two words", "m=x, y", "m=z}"]
    );
    assert_eq!(table.y(), [[1], [0], [0]]);
    assert_eq!(
        [&table.x()[0], &table.x()[2]],
        [&[2.5, 0.0, 1.0, 0.0], &[3.0, 0.0, 0.0, 1.0]]
    );
    assert!(table.x()[1][0].is_nan());
}

#[test]
fn a_sparse_row_leaves_out_zeros_and_first_values() {
    let table = read(
        format!("{HEADER}{{2 1, 0 1.5, 1 a}}\n{{}}\n{{ }} % none\n4,b,1\n"),
        &labels(""),
    );
    assert_eq!(
        table.x(),
        [
            [1.5, 1.0, 0.0],
            [0.0, 0.0, 1.0],
            [0.0, 0.0, 1.0],
            [4.0, 0.0, 1.0]
        ]
    );
    assert_eq!(table.y(), [[1], [0], [0], [1]]);

    let one_first = HEADER.replace("{0,1}", "{1,0}");
    assert_eq!(
        read(one_first + "{0 1}\n{0 2,2 0}\n", &labels("")).y(),
        [[1], [0]]
    );
}

#[test]
fn a_declared_value_is_a_category_whatever_it_looks_like() {
    let table = read(
        HEADER.replace("{b,a}", "{NA,1,no}") + "1,NA,1\n2,1,0\n3,no,0\n",
        &labels(""),
    );
    assert_eq!(table.schema.inputs(), ["x", "m=1", "m=NA", "m=no"]);
}

#[test]
fn bad_rows_are_named_by_line() {
    for (row, cause) in [
        ("1,a,1,{2}", "instance weights are not supported"),
        ("{0 1}, {2}", "instance weights are not supported"),
        ("1,a", "expected 3 values"),
        ("1,a,1,1", "found 4"),
        ("1,c,1", "column `m`: `c` is not among"),
        ("1,a,2", "column `leak`: `2` is not among"),
        ("one,a,1", "column `x`: `one` is not a number"),
        ("1,'a,1", "closing quote"),
        ("{3 1}", "index 3 is past"),
        ("{0 1,0 2}", "twice"),
        ("{0 1", "`}`"),
        ("{0}", "a value after the index"),
    ] {
        refused(
            format!("{HEADER}1,a,0\n{row}\n"),
            &labels(""),
            &["line 7", cause],
        );
    }
}

#[test]
fn bad_headers_are_named_by_line() {
    refused(
        HEADER.replace("numeric", "relational"),
        &labels(""),
        &["line 2", "`relational`"],
    );
    refused(
        HEADER.replace("{b,a}", "{b,a"),
        &labels(""),
        &["line 3", "`}`"],
    );
    refused(HEADER.replace("@data", ""), &labels(""), &["`@data`"]);
    refused(
        HEADER.replace("{0,1}", "{0,1,2}"),
        &labels(""),
        &["column `leak`", "yes or no"],
    );
}

const TWO_LABELS: &str = "@relation 'r: -C 1'\n@attribute x {0,1}\n@attribute a&b {0,1}\n@attribute c {0,1}\n@data\n1,0,1\n";
const XML: &str = "<?xml version=\"1.0\"?>\n<labels xmlns=\"urn:labels\">\n<!-- <label name=\"x\"/> -->\n\
                   <label name='c'><label name=\"a&amp;b\"/></label></labels>";

#[test]
fn the_xml_beside_a_file_wins_over_its_relation_and_loses_to_the_options() {
    let folder = Folder::new();
    folder.save("set.xml", XML);
    for path in [
        folder.save("set.arff", TWO_LABELS),
        folder.save("set-test.arff.gz", gzip(TWO_LABELS)),
    ] {
        let paths = [path];
        assert_eq!(
            Contents::read(&paths, &labels(""), &())
                .unwrap()
                .schema
                .labels,
            ["a&b", "c"]
        );
        assert_eq!(
            Contents::read(&paths, &labels("c"), &())
                .unwrap()
                .schema
                .labels,
            ["c"]
        );
    }
}

#[test]
fn a_bad_xml_is_named() {
    let folder = Folder::new();
    let paths = [folder.save("set.arff", TWO_LABELS)];
    for (xml, parts) in [
        (XML.replace("'c'", "'d'"), ["no column `d`", "label XML"]),
        (
            XML.replace("</labels>", ""),
            ["set.xml, line 4", "cut short"],
        ),
        (XML.replace("name='c'", ""), ["set.xml, line 4", "no name"]),
        (
            "<label name='c'>".repeat(100_000),
            ["set.xml", "nesting than the limit of 64"],
        ),
    ] {
        folder.save("set.xml", xml);
        says(
            Contents::read(&paths, &labels(""), &()).unwrap_err(),
            &parts,
        );
    }
}
