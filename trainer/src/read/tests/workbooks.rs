use std::io::{Cursor, Write};

use super::{labels, read, refused, says};
use crate::read::{Decimal, ReadOptions};

/// A workbook of these sheets, each a name and its rows as XML. Style 1 is a date.
fn workbook(sheets: &[(&str, &str)], strings: &str) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let link = |id, kind, target: &str| {
        format!("<Relationship Id='r{id}' Type='{OFFICE}/{kind}' Target='{target}'/>")
    };
    let (mut list, mut links) = (String::new(), String::new());
    for (k, (name, rows)) in sheets.iter().enumerate() {
        list += &format!("<sheet name='{name}' sheetId='{k}' r:id='r{k}'/>");
        links += &link(k, "worksheet", &format!("worksheets/{k}.xml"));
        add(
            &format!("xl/worksheets/{k}.xml"),
            &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
    }
    add("[Content_Types].xml", "<Types/>");
    add(
        "_rels/.rels",
        &format!(
            "<Relationships>{}</Relationships>",
            link(0, "officeDocument", "xl/workbook.xml")
        ),
    );
    add(
        "xl/workbook.xml",
        &format!("<workbook xmlns:r='{OFFICE}'><sheets>{list}</sheets></workbook>"),
    );
    add(
        "xl/_rels/workbook.xml.rels",
        &format!("<Relationships>{links}</Relationships>"),
    );
    add(
        "xl/styles.xml",
        "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='22'/></cellXfs></styleSheet>",
    );
    add("xl/sharedStrings.xml", strings);
    archive.finish().unwrap().into_inner()
}

const STRINGS: &str =
    "<sst><si><t>t</t></si><si><t>x, mm</t></si><si><t>leak</t></si><si><t>y</t></si></sst>";
const NOTES: &str = "<row r='1'><c r='A1' t='inlineStr'><is><t>About</t></is></c></row>";
const DATA: &str = "<row r='1'><c r='A1' t='inlineStr'><is><t>Pump test</t></is></c></row>\
    <row r='3'><c r='B3' t='s'><v>0</v></c><c r='C3' t='s'><v>1</v></c><c r='D3' t='s'><v>2</v></c><c r='E3' t='s'><v>3</v></c></row>\
    <row r='4'><c r='B4' s='1'><v>45352.5</v></c><c r='C4'><f>3/2</f><v>1.5</v></c><c r='D4' t='b'><v>1</v></c><c r='E4'><v>7</v></c></row>\
    <row r='6'><c r='B6' s='1'><v>45353</v></c><c r='C6' t='str'><v>2.25</v></c><c r='D6'><v>0</v></c></row>";

#[test]
fn a_sheet_is_read_as_its_cells_show() {
    let options = ReadOptions {
        time: Some("t".into()),
        ..labels("leak")
    };
    let table = read(workbook(&[("Log", DATA)], STRINGS), &options);
    assert_eq!(table.schema.inputs(), ["x, mm", "y"]);
    assert_eq!(
        [table.x()[0][0], table.x()[0][1], table.x()[1][0]],
        [1.5, 7.0, 2.25]
    );
    assert!(table.x()[1][1].is_nan());
    assert_eq!(table.y(), [[1], [0]]);
    // Noon on 1 March 2024, and the midnight after it.
    assert_eq!(table.times(), [1_709_294_400.0, 1_709_337_600.0]);
}

#[test]
fn the_sheet_with_the_data_is_found_or_can_be_named() {
    let book = workbook(&[("Notes", NOTES), ("Log", DATA)], STRINGS);
    says(
        read(&book, &labels("leak")).told(),
        &["sheet `Log` is read", "[Sheet]"],
    );
    let mut options = labels("leak");
    options.sheet = Some("Log".into());
    assert!(!read(&book, &options).told().contains("sheet"));
    options.sheet = Some("Other".into());
    refused(&book, &options, &["no sheet `Other`", "`Notes`, `Log`"]);
}

#[test]
fn numbers_typed_as_text_show_their_notation() {
    let rows = DATA.replace("<v>2.25", "<v>2,25");
    let table = read(workbook(&[("Log", &rows)], STRINGS), &labels("leak"));
    assert_eq!([table.x()[0][0], table.x()[1][0]], [1.5, 2.25]);

    let rows = rows.replace("'E4'><v>7", "'E4' t='str'><v>7.000");
    let (book, mut options) = (workbook(&[("Log", &rows)], STRINGS), labels("leak"));
    refused(&book, &options, &["`7.000`", "[Decimal]"]);
    options.decimal = Some(Decimal::Comma);
    assert_eq!(read(&book, &options).x()[0], [1.5, 7000.0]);
}

#[test]
fn an_error_cell_is_named_by_its_row() {
    let rows = DATA.replace("t='str'><v>2.25", "t='e'><v>#DIV/0!");
    refused(
        workbook(&[("Log", &rows)], STRINGS),
        &labels("leak"),
        &["line 6, column `x, mm`", "#DIV/0!"],
    );
}

#[test]
fn a_workbook_allocates_nothing_for_sizes_that_it_only_claims() {
    let rows = format!("{DATA}<row r='1048576'><c r='XFD1048576'><v>1</v></c></row>");
    let table = read(workbook(&[("Log", &rows)], STRINGS), &labels("leak"));
    says(table.told(), &["unnamed: `column16384`"]);
    let strings = STRINGS.replace("<sst>", "<sst uniqueCount='4000000000000'>");
    assert_eq!(
        read(workbook(&[("Log", DATA)], &strings), &labels("leak"))
            .y()
            .len(),
        2
    );
}

#[test]
fn a_damaged_or_inflated_workbook_is_refused() {
    let book = workbook(&[("Log", DATA)], STRINGS);
    refused(
        &book[..book.len() / 2],
        &labels("leak"),
        &["workbook cannot be read"],
    );
    let bomb = workbook(&[("Log", &" ".repeat(9 << 20))], STRINGS);
    refused(bomb, &labels("leak"), &["unpacks to more than"]);
}
