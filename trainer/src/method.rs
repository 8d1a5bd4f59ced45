//! The fifteen methods of the paper, by name.

use std::fmt;
use std::str::FromStr;

/// A way to learn several labels at once.
///
/// ```
/// use aid_trainer::Method;
///
/// let method: Method = "aid-p".parse()?;
/// assert!(method.runs_on_device());
/// # Ok::<(), aid_trainer::UnknownMethod>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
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
    pub const ALL: &[Self] = &[
        Self::Br,
        Self::Aid,
        Self::AidP,
        Self::AidYp,
        Self::Sta,
        Self::StaY,
        Self::StaP,
        Self::Cc,
        Self::Ecc,
        Self::Pcc,
        Self::Epcc,
        Self::Lp,
        Self::Rakel,
        Self::Mlknn,
        Self::Iblr,
    ];

    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Br => "br",
            Self::Aid => "aid",
            Self::AidP => "aid-p",
            Self::AidYp => "aid-yp",
            Self::Sta => "sta",
            Self::StaY => "sta-y",
            Self::StaP => "sta-p",
            Self::Cc => "cc",
            Self::Ecc => "ecc",
            Self::Pcc => "pcc",
            Self::Epcc => "epcc",
            Self::Lp => "lp",
            Self::Rakel => "rakel",
            Self::Mlknn => "mlknn",
            Self::Iblr => "iblr",
        }
    }

    /// Whether the method gives a model file. The others are baselines to compare with.
    pub fn runs_on_device(self) -> bool {
        matches!(self, Self::Br | Self::Aid | Self::AidP)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no [`Method`]'s.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{0}` is not a method; choose from {names}", names = names())]
pub struct UnknownMethod(String);

fn names() -> String {
    let names: Vec<_> = Method::ALL.iter().map(|method| method.name()).collect();
    names.join(", ")
}

impl FromStr for Method {
    type Err = UnknownMethod;

    fn from_str(name: &str) -> Result<Self, UnknownMethod> {
        let found = Self::ALL.iter().find(|method| method.name() == name);
        found.copied().ok_or_else(|| UnknownMethod(name.into()))
    }
}
