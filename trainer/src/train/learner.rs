//! Fits members of the AID family on the features as they are given.

use super::family::{Family, TrainedOn};
use super::{Fitted, Fold, Lesson, Member, Training, Untuned, prune};
use crate::model::ModelError;

/// The fitted binary models of some members, from which each member's parameters follow.
pub(crate) struct Learner<'a> {
    training: &'a Training<'a>,
    family: Family<'a>,
}

impl<'a> Learner<'a> {
    pub(crate) fn fit(
        training: &'a Training<'a>,
        fold: &Fold,
        members: &[Member],
    ) -> Result<Self, ModelError> {
        let sees = match Lesson::Truth.is_for_any(members) {
            true => prune::related(fold.labels, training.options.prune),
            false => Vec::new(),
        };
        let mut family = Family::fit(fold, &training.preparation, &sees);
        if Lesson::Answers.is_for_any(members) {
            let br = Fitted::on_all(family.parameters(Member::BR, TrainedOn::Everything));
            let own = br.predict(training.schema, &training.features)?;
            family.learn_from(fold, own.tags.view());
        }
        Ok(Self { training, family })
    }

    /// One of the members that were fitted.
    pub(crate) fn member(&self, member: Member) -> Result<Untuned<'_>, ModelError> {
        let models = move |trained_on| Fitted::on_all(self.family.parameters(member, trained_on));
        Untuned::new(self.training, member, Box::new(models), None)
    }
}
