//! What a user can choose about a cross-validation.

use heck::AsSnakeCase;

use super::baselines::BaselineOptions;
use crate::model::{Method, Weights};
use crate::train::{Member, Rounds, TrainOptions};
use crate::{Notice, NoticeKind, Setting};

/// What to cross-validate. The default is AID beside BR, in ten folds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EvaluateOptions {
    /// The methods, which share their folds and their binary models.
    pub methods: Vec<Method>,
    /// The number of outer folds. There are fewer where there are fewer groups or examples.
    pub folds: usize,
    /// How each fold is trained.
    pub training: TrainOptions,
    /// The parameters of the methods outside the AID family.
    pub rivals: BaselineOptions,
}

impl Default for EvaluateOptions {
    fn default() -> Self {
        Self {
            methods: vec![Method::Br, Method::Aid],
            folds: 10,
            training: TrainOptions::default(),
            rivals: BaselineOptions::default(),
        }
    }
}

impl EvaluateOptions {
    /// The methods whose inputs are searched for, and the others.
    pub(super) fn by_search(&self, methods: &[Method]) -> (Vec<Member>, Vec<Method>) {
        let is_searched = |method: &Method| self.training.auto && method.runs_on_device();
        let (searched, plain): (Vec<_>, _) = methods.iter().copied().partition(is_searched);
        (searched.into_iter().filter_map(Member::of).collect(), plain)
    }

    /// Names the settings that some of the methods, or all, will pass over.
    pub(super) fn unheeded(&self) -> Vec<Notice> {
        let names = |methods: &[Method], joint| {
            Vec::from_iter(methods.iter().map(|m| m.name())).join(joint)
        };
        let field = |setting: &Setting| format!("`{}`", AsSnakeCase(format!("{setting:?}")));
        let training = &self.training;
        let for_the_family = [
            training.aggregate.map(|_| Setting::Aggregate),
            (!training.false_alarm_caps.is_empty()).then_some(Setting::FalseAlarmCaps),
            (training.rounds != Rounds::Once).then_some(Setting::Rounds),
            (training.prune > 0.0).then_some(Setting::Prune),
            (training.weights != Weights::F32).then_some(Setting::Weights),
        ];
        let given: Vec<_> = for_the_family.into_iter().flatten().collect();
        let ((family, others), mut notices) = (by_family(&self.methods), Vec::new());
        if !given.is_empty() && !others.is_empty() {
            let others = names(&others, ", ");
            let fields = Vec::from_iter(given.iter().map(field)).join(", ");
            let message = format!("only the AID family heeds {fields}, and not {others}");
            notices.push(Notice::new(NoticeKind::NoEffect, message).see(&given));
        }
        let mut about_dependent = given;
        about_dependent
            .retain(|it| matches!(it, Setting::Aggregate | Setting::Rounds | Setting::Prune));
        if !about_dependent.is_empty() && matches!(&family[..], [sole] if sole.lesson.is_none()) {
            let fields = Vec::from_iter(about_dependent.iter().map(field)).join(", ");
            let message = format!("br has no h², so there is no effect of {fields}");
            notices.push(Notice::new(NoticeKind::NoEffect, message).see(&about_dependent));
        }
        if training.c.is_some() && self.methods == [Method::Mlknn] {
            let message = "`c` has no effect on mlknn";
            notices.push(Notice::new(NoticeKind::NoEffect, message).see(&[Setting::C]));
        }
        let (_, plain) = self.by_search(&self.methods);
        if training.auto && !plain.is_empty() {
            let message = format!(
                "only br, aid and aid-p heed `auto`, and not {}",
                names(&plain, ", ")
            );
            notices.push(Notice::new(NoticeKind::NoEffect, message).see(&[Setting::Auto]));
        }
        for (setting, methods) in self.rivals.changed() {
            if !methods.iter().any(|method| self.methods.contains(method)) {
                let (field, methods) = (field(&setting), names(methods, " or "));
                let message = format!("{field} has no effect without the method {methods}");
                notices.push(Notice::new(NoticeKind::NoEffect, message).see(&[setting]));
            }
        }
        notices
    }
}

/// The members of the AID family among `methods`, and the baselines.
pub(super) fn by_family(methods: &[Method]) -> (Vec<Member>, Vec<Method>) {
    let baselines = methods
        .iter()
        .filter(|&&method| Member::of(method).is_none());
    let members = methods.iter().copied().filter_map(Member::of);
    (members.collect(), baselines.copied().collect())
}
