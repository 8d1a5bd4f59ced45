//! The numbers that take a model from features to tags.

use aid_runtime::WeightType;
use aid_runtime::internal::{
    Aggregation, Axis, Feed, Hidden, Lists, Prototypes, Rule, Sections, Split, Trees,
};

use super::given::{Given, braced};
use crate::export::ExportError;
use crate::model::Model;

pub(super) fn describe(model: &Model, given: &mut Given) -> Result<(), ExportError> {
    let (file, weights) = (model.file(), model.file().weights());
    let sections = Sections::parse(file, weights).expect("the model was checked when it was made");
    ExportError::unless(sections.features > 0, "it has no features")?;
    given.value("FEATURES", sections.features);
    given.value("LABELS", sections.labels);
    given.word("SCHEMA_HASH", model.schema_hash());
    given.uses("FLOAT_WEIGHTS", weights == WeightType::F32);
    given.uses("FLOAT_ARITHMETIC", weights == WeightType::F32);
    given.uses("BYTE_WEIGHTS", weights == WeightType::I8);
    let is_table = model.plan().is_none();
    given.uses("INTEGER_FEATURES", is_table && weights != WeightType::F32);

    given.words("scaler", sections.scaler);
    given.uses("FILLS", !sections.fills.is_empty());
    given.words("fills", sections.fills);
    given.uses("EXPONENTS", !sections.exponents.is_empty());
    given.numbers("exponents", sections.exponents);
    given.words(
        "weights",
        &Vec::from_iter(sections.panels.iter().flatten().copied()),
    );
    given.word("UNIT", sections.unit.to_bits());
    expansions(&sections, weights, given)?;
    dependent(&sections, given)?;
    decision(&sections, given)?;

    if let Some(clusters) = file.clusters() {
        let fits = clusters.axes.len() == sections.features;
        ExportError::unless(fits, "its clusters have other features")?;
        given.uses("CLUSTERS", true);
        given.word("FAMILIAR_LIMIT", clusters.limit);
        let fields = |axis: Axis| {
            let (origin, centres) = (axis.origin, braced(&axis.centres));
            format!("{origin}, {}, {}, {centres}", axis.gain, axis.exponent)
        };
        given.records("axes", clusters.axes.iter().map(Axis::parse).map(fields));
    }
    Ok(())
}

fn expansions(
    sections: &Sections<'_>,
    weights: WeightType,
    given: &mut Given,
) -> Result<(), ExportError> {
    if let Some(basis) = Prototypes::parse(sections.prototypes) {
        ExportError::unless(basis.count > 0, "its basis is empty")?;
        given.uses("BASIS", true);
        given.value("PROTOTYPES", basis.count);
        given.words("basis", &sections.prototypes[1..]);
    }
    if let Some(layer) = Hidden::parse(sections, weights) {
        given.uses("HIDDEN", true);
        given.value("UNITS", layer.units);
        for (name, panels) in [("into_units", layer.first), ("from_units", layer.second)] {
            given.words(name, &Vec::from_iter(panels.iter().flatten().copied()));
        }
    }
    if let Some(mut rest) = Trees::parse(sections) {
        given.word("LEAF_STEP", rest.step);
        let trees = Vec::from_iter(std::iter::from_fn(|| rest.pop()));
        given.uses("TREES", !trees.is_empty());
        given.numbers("tree_sizes", trees.iter().map(|tree| tree.splits.len()));
        let fields = |split: Split| {
            let children = braced(&split.children);
            format!("{:#010x}, {}, {children}", split.threshold, split.feature)
        };
        let splits = trees.iter().flat_map(|tree| tree.splits);
        given.records("splits", splits.map(Split::parse).map(fields));
        let leaves = trees.iter();
        let leaves = leaves.flat_map(|it| &it.weights[..(it.splits.len() + 1) * sections.rows()]);
        given.numbers("leaves", leaves);
    }
    Ok(())
}

fn dependent(sections: &Sections<'_>, given: &mut Given) -> Result<(), ExportError> {
    given.uses("DEPENDENT", sections.feed.is_some());
    given.uses("PROBABILITIES", sections.feed == Some(Feed::Probabilities));
    given.uses("REPEATED", sections.feed == Some(Feed::Repeated));
    given.uses("PRUNED", sections.pruned);
    if !sections.pruned {
        given.words("label_weights", sections.label_weights);
        return Ok(());
    }
    let lists = Lists::parse(sections.label_weights);
    let seen_by = Vec::from_iter(lists.clone().take(sections.labels));
    let is_whole = seen_by.len() == sections.labels && seen_by.concat().len() == lists.values.len();
    ExportError::unless(is_whole, "its label weights are cut short")?;
    given.words("label_weights", lists.values);
    label_lists("seen_by", &seen_by, sections, given)
}

fn decision(sections: &Sections<'_>, given: &mut Given) -> Result<(), ExportError> {
    given.words("thresholds", sections.thresholds.as_flattened());
    let aggregation = match sections.aggregation {
        Aggregation::Or => "OR",
        Aggregation::And => "AND",
        Aggregation::Independent => "H1_ALONE",
        Aggregation::Dependent => "H2_ALONE",
        Aggregation::Blend(share) => {
            given.word("SHARE", share);
            "BLEND"
        }
    };
    given.uses(aggregation, true);
    given.uses("AT_LEAST_ONE", sections.rule == Rule::AtLeastOne);
    given.uses("BEST_KNOWN", sections.rule == Rule::BestKnown);
    given.uses("EXCLUSIVE", sections.rule == Rule::Exclusive);
    let lists = Lists::parse(sections.known_sets);
    let sets = Vec::from_iter(lists.clone());
    let is_whole = match sections.rule {
        Rule::BestKnown => (1..=sets.len()).contains(&lists.values.len()),
        Rule::Exclusive => sets.len() >= sections.labels,
        Rule::Each | Rule::AtLeastOne => return Ok(()),
    };
    ExportError::unless(is_whole, "its label sets are cut short")?;
    given.words("priors", lists.values);
    label_lists("label_sets", &sets, sections, given)
}

/// The runtime checks each label as it reads it, and the C takes them on trust.
fn label_lists(
    name: &str,
    lists: &[&[u16]],
    sections: &Sections<'_>,
    given: &mut Given,
) -> Result<(), ExportError> {
    let is_label = |&label: &u16| usize::from(label) < sections.labels;
    let is_sound = |list: &&[u16]| list.is_sorted_by(|a, b| a < b) && list.iter().all(is_label);
    ExportError::unless(
        lists.iter().all(is_sound),
        "a list of its labels is unsound",
    )?;
    let counted = |list: &&[u16]| [&[list.len() as u16], *list].concat();
    given.numbers(name, lists.iter().flat_map(counted));
    Ok(())
}
