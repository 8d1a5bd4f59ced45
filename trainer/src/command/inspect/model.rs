//! `aid inspect` on a model.

use std::io::{self, Write};

use serde_json::json;

use super::data::{encoding_name, some_of};
use super::grid::{self, Interest, Length};
use crate::data::Encoding;
use crate::model::Model;
use crate::window::WindowInfo;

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
        "hidden_units": model.hidden_units(),
        "trees": model.trees(),
        "flags_unfamiliar": model.flags_unfamiliar(),
        "parts": parts(model),
        "schema_hash": model.schema_hash(),
        "window": WindowInfo::of(model),
    })
}

/// What the model holds to among its labels.
fn exclusions(model: &Model) -> Vec<(&'static str, String)> {
    let Some(exclusions) = model.exclusions() else {
        return Vec::new();
    };
    let labels = &model.schema().labels;
    let names =
        |group: &[usize]| some_of(&Vec::from_iter(group.iter().map(|&k| labels[k].clone())));
    let conflicts = exclusions.conflicts.iter().enumerate();
    let pairs = conflicts
        .flat_map(|(j, others)| others.iter().filter(move |&&k| j < k).map(move |&k| (j, k)));
    let pairs = Vec::from_iter(pairs.map(|(j, k)| format!("{} + {}", labels[j], labels[k])));
    let never = match pairs.len() == labels.len() * (labels.len() - 1) / 2 {
        true => "any two labels".into(),
        false => some_of(&pairs),
    };
    let required = exclusions
        .required
        .iter()
        .map(|group| ("always one of", names(group)));
    [("never together", never)]
        .into_iter()
        .chain(required)
        .collect()
}

/// The few lines that `inspect` and `train` say of a model.
pub fn write_model(out: &mut impl Write, model: &Model) -> io::Result<()> {
    let mut facts = vec![
        ("method", model.method().to_string()),
        ("weights", model.weights().to_string()),
        ("features", model.features().to_string()),
        ("labels", model.schema().labels.len().to_string()),
    ];
    let expansions = [
        ("prototypes", model.prototypes()),
        ("hidden units", model.hidden_units()),
        ("trees", model.trees()),
    ];
    let present = expansions.into_iter().filter(|&(_, count)| count > 0);
    facts.extend(present.map(|(name, count)| (name, count.to_string())));
    facts.extend(exclusions(model));
    facts.extend(
        model
            .flags_unfamiliar()
            .then(|| ("also flags", "unfamiliar examples".into())),
    );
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

    let limits = WindowInfo::of(model)
        .into_iter()
        .flat_map(|window| window.limits);
    let limits = limits.map(|it| {
        let range = it
            .range
            .map_or("any value".into(), |[low, high]| format!("{low} to {high}"));
        let stuck = if it.stuck_if_constant {
            "if constant"
        } else {
            "never"
        };
        (Interest::Routine, [it.channel, range, stuck.into()])
    });
    grid::write_list(out, ["channel", "in range", "stuck"], limits, length)?;

    if let Some(window) = WindowInfo::of(model).filter(|window| window.statistics.is_empty()) {
        let features = window.features.into_iter().enumerate();
        let features = features.map(|(k, name)| (Interest::Routine, [k.to_string(), name]));
        grid::write_list(out, ["feature", "name"], features, length)?;
    }

    let labels = schema.labels.iter().enumerate();
    let labels = labels.map(|(k, name)| (Interest::Routine, [k.to_string(), name.clone()]));
    grid::write_list(out, ["label", "name"], labels, length)
}
