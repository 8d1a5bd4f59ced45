//! `aid inspect` on a model.

use std::io::{self, Write};

use aid_trainer::data::Encoding;
use aid_trainer::model::Model;
use aid_trainer::window::WindowInfo;
use serde_json::json;

use super::data::{encoding_name, some_of};
use super::grid::{self, Interest, Length};

fn parts(model: &Model) -> Vec<String> {
    let parts = model.parts().into_iter();
    parts.map(|part| format!("{part:?}")).collect()
}

/// What `inspect` and `train` say of a model under `--json`.
pub fn model_json(model: &Model) -> serde_json::Value {
    json!({
        "features": model.features(),
        "labels": model.schema().labels,
        "method": model.method().name(),
        "weights": model.weights().to_string(),
        "bytes": model.bytes().len(),
        "inputs": model.schema().inputs(),
        "prototypes": model.prototypes(),
        "parts": parts(model),
        "schema_hash": model.schema_hash(),
        "window": WindowInfo::of(model),
    })
}

/// The few lines that `inspect` and `train` say of a model.
pub fn write_model(out: &mut impl Write, model: &Model) -> io::Result<()> {
    let mut facts = vec![
        ("method", model.method().to_string()),
        ("weights", model.weights().to_string()),
        ("features", model.features().to_string()),
        ("labels", model.schema().labels.len().to_string()),
    ];
    if model.prototypes() > 0 {
        facts.push(("prototypes", model.prototypes().to_string()));
    }
    facts.extend(WindowInfo::of(model).iter().flat_map(WindowInfo::lines));
    facts.push(("size", format!("{} bytes", model.bytes().len())));
    facts.push(("runtime parts", parts(model).join(", ")));
    facts.push(("schema hash", format!("{:#010x}", model.schema_hash())));
    grid::write_facts(out, &facts)
}

/// The inputs and the labels, by the indices that firmware knows them by.
pub fn write_schema(out: &mut impl Write, model: &Model, length: Length) -> io::Result<()> {
    let (schema, mut next) = (model.schema(), 0);
    // The fills of a model for a log belong to the features of its windows.
    let fills = WindowInfo::of(model).map_or_else(|| model.fills(), |_| Vec::new());
    let columns = schema.columns.iter().map(|column| {
        let first = next;
        let mut read_as = encoding_name(&column.encoding).to_owned();
        let (mut interest, mut indices) = (Interest::Routine, first.to_string());
        next += 1;
        if let Encoding::Categories(all) = &column.encoding {
            next = first + all.len();
            interest = Interest::Notable;
            indices += &format!("-{}", next.saturating_sub(1));
            read_as += &format!(": {}", some_of(all));
        }
        if fills.get(first) == Some(&true) {
            read_as += "; filled if missing";
        }
        (interest, [indices, column.name.clone(), read_as])
    });
    grid::write_list(out, ["input", "column", "read as"], columns, length)?;

    let labels = schema.labels.iter().enumerate();
    let labels = labels.map(|(k, name)| (Interest::Routine, [k.to_string(), name.clone()]));
    grid::write_list(out, ["label", "name"], labels, length)
}
