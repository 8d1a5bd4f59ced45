//! The fifteen methods of the paper, by name.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// A way to learn several labels at once.
///
/// ```
/// use aid_trainer::Method;
///
/// let method: Method = "aid-p".parse()?;
/// assert!(method.runs_on_device());
/// # Ok::<(), aid_trainer::UnknownMethod>(())
/// ```
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    IntoStaticStr,
    VariantArray,
    Display,
    EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = UnknownMethod, parse_err_fn = UnknownMethod::new)]
#[non_exhaustive]
pub enum Method {
    /// Binary relevance: h¹ alone.
    Br,
    /// h¹ or h², with h² given h¹'s answers.
    #[default]
    Aid,
    /// h¹ or h², with h² given h¹'s probabilities.
    AidP,
    /// h¹ or h², with h² trained on h¹'s answers and not on the true labels.
    AidYp,
    /// Stacking: h² alone, trained on h¹'s answers.
    Sta,
    /// h² alone, trained on the true labels.
    StaY,
    /// Stacking, with h² given h¹'s probabilities.
    StaP,
    /// A classifier chain.
    Cc,
    /// An ensemble of classifier chains.
    Ecc,
    /// A probabilistic classifier chain.
    Pcc,
    /// An ensemble of probabilistic classifier chains.
    Epcc,
    /// Label powerset.
    Lp,
    /// Label powersets of random sets of labels.
    Rakel,
    /// Multi-label k nearest neighbours.
    Mlknn,
    /// Logistic regression on the labels of the nearest neighbours.
    Iblr,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the method gives a model file. The others are baselines to compare with.
    pub fn runs_on_device(self) -> bool {
        matches!(self, Self::Br | Self::Aid | Self::AidP)
    }
}

/// A name that is no [`Method`]'s.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{0}` is not a method; choose from {names}", names = names())]
pub struct UnknownMethod(String);

impl UnknownMethod {
    fn new(name: &str) -> Self {
        Self(name.into())
    }
}

fn names() -> String {
    let names: Vec<_> = Method::ALL.iter().map(|method| method.name()).collect();
    names.join(", ")
}
