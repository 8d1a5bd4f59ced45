//! The sections that say what a model reads and gives, and how it was trained.

use aid_runtime::ModelFile;
use aid_runtime::internal::{Section, checksum, section};
use aid_runtime::stream::{Plan, StreamError};
use serde::{Deserialize, Serialize};

use super::Method;
use crate::data::{Column, Encoding, FeaturePlan, Provenance, Schema};

/// What only the host needs. Its fields and their order are part of the format.
#[derive(Serialize, Deserialize)]
struct HostSection<'a> {
    method: &'a str,
    columns: Vec<Stored<'a>>,
    tags: Option<&'a str>,
    group: Option<&'a str>,
    time: Option<&'a str>,
}

/// A column, less what the names of its inputs already say.
#[derive(Serialize, Deserialize)]
enum Stored<'a> {
    Number,
    Flag,
    Categories { name: &'a str, count: usize },
}

/// The names, the window plan and the host's section, and the hash of the schema.
pub(super) fn emit(
    schema: &Schema,
    method: Method,
    plan: Option<&FeaturePlan>,
) -> (Vec<(Section, Vec<u8>)>, u32) {
    let columns = schema
        .columns
        .iter()
        .map(|Column { name, encoding }| match encoding {
            Encoding::Number => Stored::Number,
            Encoding::Flag => Stored::Flag,
            Encoding::Categories(all) => Stored::Categories {
                name,
                count: all.len(),
            },
        });
    let training = HostSection {
        method: method.name(),
        columns: columns.collect(),
        tags: schema.tags.as_deref(),
        group: schema.group.as_deref(),
        time: schema.time.as_deref(),
    };
    let (labels, inputs) = (serialise(&schema.labels), serialise(&schema.inputs()));
    let rate = plan.map(|plan| plan.timing.hashed_rate.unwrap_or(plan.timing.rate));
    let rate = rate.map_or(Vec::new(), |rate| rate.to_le_bytes().into());
    let scales: &[u8] = bytemuck::cast_slice(plan.map_or(&[][..], |plan| &plan.decimals));
    let hash = checksum(&[&labels[..], &inputs, &rate, scales].concat());
    let mut sections = vec![
        (Section::LabelNames, labels),
        (Section::InputNames, inputs),
        (Section::Training, serialise(&training)),
    ];
    sections.extend(plan.map(|plan| (Section::Window, plan.encode())));
    sections.extend((!scales.is_empty()).then(|| (Section::Scales, scales.into())));
    let recording = schema.recording.iter();
    sections.extend(recording.map(|name| (Section::Recording, serialise(name))));
    if schema.provenance != Provenance::default() {
        sections.push((Section::Provenance, serialise(&schema.provenance)));
    }
    (
        sections,
        plan.and_then(|plan| plan.kept_hash).unwrap_or(hash),
    )
}

fn serialise(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every length is known, and a Vec takes any")
}

/// The schema, method and plan, if the sections are well formed and agree with the header.
pub(super) fn parse(file: ModelFile<'_>) -> Option<(Schema, Method, Option<FeaturePlan>)> {
    let training: HostSection = postcard::from_bytes(section(file, Section::Training)?).ok()?;
    let mut inputs = file.input_names();
    let columns = training.columns.iter().map(|stored| {
        let (name, encoding) = match *stored {
            Stored::Number => (inputs.next()?, Encoding::Number),
            Stored::Flag => (inputs.next()?, Encoding::Flag),
            Stored::Categories { name, count } => {
                let category =
                    |_| Some(inputs.next()?.strip_prefix(name)?.strip_prefix('=')?.into());
                let all = (0..count).map(category).collect::<Option<_>>()?;
                (name, Encoding::Categories(all))
            }
        };
        Some(Column {
            name: name.into(),
            encoding,
        })
    });
    let recording = section(file, Section::Recording).map(postcard::from_bytes);
    let provenance = section(file, Section::Provenance).map(postcard::from_bytes);
    let schema = Schema {
        columns: columns.collect::<Option<_>>()?,
        labels: file.label_names().map(String::from).collect(),
        tags: training.tags.map(String::from),
        group: training.group.map(String::from),
        recording: recording.transpose().ok()?,
        time: training.time.map(String::from),
        provenance: provenance.transpose().ok()?.unwrap_or_default(),
    };
    let (plan, width) = match Plan::of(file) {
        Ok(plan) => {
            let scales = section(file, Section::Scales).map(|it| it.get(..plan.channels()));
            let decimals = bytemuck::cast_slice(scales.unwrap_or(Some(&[]))?).into();
            (
                Some(FeaturePlan::decode(plan)?.unscaled(decimals)),
                plan.channels(),
            )
        }
        Err(StreamError::NoWindow) => (None, file.features()),
        Err(_) => return None,
    };
    let agrees = [0, file.labels()].contains(&file.alarms().len())
        && inputs.next().is_none()
        && schema.labels.len() == file.labels()
        && schema.width() == width;
    agrees.then_some((schema, training.method.parse().ok()?, plan))
}

/// How a level of an integer model's feature stands to the scaled feature.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spread {
    /// The level at which the scaled feature is zero.
    pub zero: u16,
    /// How much it grows with a level.
    pub step: f32,
}

impl Spread {
    /// The high half of a float is precise enough to compare features by.
    pub fn emit(self) -> u32 {
        u32::from(self.zero) | self.step.to_bits() & 0xFFFF_0000
    }

    /// One for each feature. Without the section, a level stands for the scaled feature.
    pub fn parse_all(file: ModelFile<'_>) -> Vec<Self> {
        let (stored, _) = section(file, Section::Spreads)
            .unwrap_or_default()
            .as_chunks();
        let spread = |&[a, b, c, d]: &[u8; 4]| Self {
            zero: u16::from_le_bytes([a, b]),
            step: f32::from_le_bytes([0, 0, c, d]),
        };
        let mut spreads: Vec<_> = stored.iter().map(spread).collect();
        spreads.resize(file.features(), Self { zero: 0, step: 1.0 });
        spreads
    }
}
