use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::{labels, read, try_read};

/// Three features and two labels.
type Example = ([f32; 3], [bool; 2]);

fn examples() -> impl Strategy<Value = Vec<Example>> {
    let value = prop_oneof![
        Just(0.0),
        (-99_999..99_999).prop_map(|thousandths| thousandths as f32 / 1000.0),
        proptest::num::f32::NORMAL | proptest::num::f32::POSITIVE | proptest::num::f32::NEGATIVE,
    ];
    vec(
        ([value.clone(), value.clone(), value], any::<[bool; 2]>()),
        1..12,
    )
}

#[derive(Clone, Debug)]
struct Dialect {
    /// With the decimal mark.
    separator: (&'static str, &'static str),
    quote: &'static str,
    ending: &'static str,
    preamble: &'static str,
    /// No, then yes.
    spellings: [&'static str; 2],
}

fn dialects() -> impl Strategy<Value = Dialect> {
    let separators = [
        (",", "."),
        (", ", "."),
        (";", "."),
        (";", ","),
        ("\t", "."),
        (" ", "."),
        ("|", "."),
    ];
    let parts = (
        select(separators.to_vec()),
        select(vec!["", "\""]),
        select(vec!["\n", "\r\n", "\r", "\n\n"]),
        select(vec![
            "",
            "\u{feff}",
            "Title\n",
            "# note, with a comma; and more\n",
        ]),
        select(vec![
            ["0", "1"],
            ["-1", "1"],
            ["No", "Yes"],
            ["false", "TRUE"],
        ]),
    );
    parts.prop_map(|(separator, quote, ending, preamble, spellings)| Dialect {
        separator,
        quote,
        ending,
        preamble,
        spellings,
    })
}

fn delimited(examples: &[Example], dialect: &Dialect) -> String {
    let (separator, mark) = dialect.separator;
    let line = |cells: Vec<String>| {
        let quoted: Vec<_> = cells
            .iter()
            .map(|cell| format!("{0}{cell}{0}", dialect.quote))
            .collect();
        quoted.join(separator) + dialect.ending
    };
    let mut text =
        dialect.preamble.to_owned() + &line(["u", "v", "w", "a", "b"].map(String::from).into());
    for (x, y) in examples {
        let numbers = x
            .iter()
            .map(|value| format!("{value:?}").replace('.', mark));
        text += &line(
            numbers
                .chain(y.map(|on| dialect.spellings[usize::from(on)].into()))
                .collect(),
        );
    }
    text
}

fn sparse_arff(examples: &[Example]) -> String {
    let mut text = "@relation 'r: -C -2'\n".to_owned();
    for (name, kind) in [
        ("u", "real"),
        ("v", "real"),
        ("w", "real"),
        ("a", "{0,1}"),
        ("b", "{0,1}"),
    ] {
        text += &format!("@attribute {name} {kind}\n");
    }
    text += "@data\n";
    for (x, y) in examples {
        let values = x.iter().copied().chain(y.map(f32::from)).enumerate();
        let pairs: Vec<_> = values
            .filter(|pair| pair.1 != 0.0)
            .map(|(k, value)| format!("{k} {value}"))
            .collect();
        text += &format!("{{{}}}\n", pairs.join(","));
    }
    text
}

fn libsvm(examples: &[Example]) -> String {
    let row = |([u, v, w], [a, b]): &Example| {
        format!(
            "{},{} 1:{u:e} 2:{v:e} 3:{w:e}\n",
            u8::from(*a),
            2 + u8::from(*b)
        )
    };
    examples.iter().map(row).collect()
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_form_gives_back_the_values_that_were_written(examples in examples(), dialect in dialects()) {
        let x: Vec<_> = examples.iter().map(|example| example.0).collect();
        let y: Vec<_> = examples.iter().map(|example| example.1.map(u8::from)).collect();
        let text = read(delimited(&examples, &dialect), &labels("last:2"));
        prop_assert_eq!(text.x(), x);
        prop_assert_eq!(text.y(), y);

        let arff = read(sparse_arff(&examples), &labels(""));
        prop_assert_eq!((&arff.schema, &arff.table.features, &arff.table.labels), (&text.schema, &text.table.features, &text.table.labels));
        prop_assert_eq!(read(libsvm(&examples), &labels("")).table.features, text.table.features);
    }

    #[test]
    fn a_damaged_file_is_read_whole_or_refused_in_plain_text(
        examples in examples(),
        dialect in dialects(),
        damage in vec((any::<Index>(), select(b"\0\n\r\x1b\xff\xc3 \"'%,:;?{}\\#-.9e".to_vec())), 1..5),
    ) {
        let files = [(delimited(&examples, &dialect), "last:2"), (sparse_arff(&examples), ""), (libsvm(&examples), "")];
        for (text, columns) in files {
            let mut bytes = text.into_bytes();
            damage.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
            match try_read(bytes, &labels(columns)) {
                Ok(table) => {
                    prop_assert_eq!(table.table.features.columns(), table.schema.inputs().len());
                    prop_assert_eq!(table.table.labels.to_matrix().dim(), (table.table.features.rows(), table.schema.labels.len()));
                    prop_assert!(!table.x().concat().iter().any(|x| x.is_infinite()));
                }
                Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
            }
        }
    }
}
