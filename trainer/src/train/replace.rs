//! Holds a new model to what the firmware of an old one accepts.

use aid_runtime::internal::version;
use aid_runtime::stream::Plan;
use aid_runtime::stream::internal::words_with_room;

use super::{Aggregate, Replacement, Rounds, TrainError, TrainOptions};
use crate::data::{Dataset, FeaturePlan, pace};
use crate::model::{Model, Part};
use crate::output::escape::listed;

const AGGREGATES: [(Part, Aggregate); 5] = [
    (Part::Or, Aggregate::Or),
    (Part::And, Aggregate::And),
    (Part::Independent, Aggregate::Independent),
    (Part::Dependent, Aggregate::Dependent),
    (Part::Blend, Aggregate::Blend),
];

impl Replacement {
    /// Sets the options that the old model settles.
    pub(super) fn settle(&self, options: &mut TrainOptions) {
        let (old, parts) = (&self.model, self.model.parts());
        options.weights = old.weights();
        options.auto |= self.room.is_some();
        if self.room.is_some() {
            return;
        }
        let of_a_search = [Part::Hidden, Part::Trees, Part::Exclusive];
        options.auto |= parts.iter().any(|part| of_a_search.contains(part));
        options.basis = old.prototypes();
        let own = AGGREGATES.iter().find(|(part, _)| parts.contains(part));
        options.aggregate = options.aggregate.or(own.map(|&(_, aggregate)| aggregate));
        if parts.contains(&Part::Repeated) {
            options.rounds = Rounds::UntilStable;
        }
    }

    /// The examples with the old model's features, if they are of its inputs, labels and windows.
    pub(super) fn adapt(&self, dataset: &Dataset) -> Result<Dataset, TrainError> {
        let refuse = |why: String| Err(TrainError::NoUpdate(why));
        let (old, own) = (self.model.schema(), &dataset.schema);
        let names = [
            ("inputs", old.inputs(), own.inputs()),
            ("labels", old.labels.clone(), own.labels.clone()),
        ];
        if let Some((what, old, own)) = names.iter().find(|(_, old, own)| old != own) {
            return refuse(format!(
                "its {what} are {}, and not {}",
                listed(old),
                listed(own)
            ));
        }
        let (old, own) = match (self.model.plan(), &dataset.windows) {
            (None, _) if self.room.is_some() => {
                return refuse("only a log's features can change in number".into());
            }
            (None, None) => return Ok(dataset.clone()),
            (Some(old), Some(own))
                if (old.window, old.stride) == (own.plan.window, own.plan.stride) =>
            {
                (old, &own.plan)
            }
            _ => return refuse("the data is not cut into its windows".into()),
        };
        if let Some((old, own)) = old.rate().zip(own.rate())
            && !pace::agree(own.into(), old.into())
        {
            return refuse(format!("its rate is {old} Hz, and not {own} Hz"));
        }
        let plan = FeaturePlan {
            kept_hash: Some(self.model.schema_hash()),
            ..old.clone()
        };
        let too_large = "the values are too large for its integer samples";
        dataset
            .afresh(plan)
            .map_or_else(|| refuse(too_large.into()), Ok)
    }

    /// Why the firmware would refuse a model of the [adapted](Self::adapt) examples, if it would.
    pub(super) fn refusal(&self, new: &Model) -> Option<String> {
        let old = &self.model;
        if let Some((room, plan)) = self.room.zip(Plan::of(old.file()).ok()) {
            let bytes = words_with_room(&plan, old.schema().labels.len(), room) * size_of::<u64>();
            let fits = new.features() <= room && new.stream_bytes() <= bytes;
            return (!fits).then(|| format!("it has room for {room} features in {bytes} bytes"));
        }
        let parts = old.parts();
        let remedy = match new.parts().into_iter().find(|part| !parts.contains(part)) {
            None if version(new.file()) <= version(old.file()) => return None,
            None => "each label's own alarm, which a cap on false alarms an hour needs".into(),
            Some(Part::Fills) => {
                "the part that fills missing values, of which the data has some".into()
            }
            Some(Part::Fractions) => {
                "the part for features with fractions, which the data has".into()
            }
            Some(part) => format!("the part {part:?}, which these options need"),
        };
        Some(format!("it may lack {remedy}"))
    }
}
