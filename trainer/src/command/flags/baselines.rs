//! The parameters of the baselines.

use std::num::NonZeroUsize;

use super::parse::{count, number};
use crate::baselines::BaselineOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Baselines")]
pub struct BaselineFlags {
    /// cc, pcc: the labels that come first in the chain, by their places from 0 [default: the
    /// order of the columns]
    #[arg(long, value_name = "I,J,...", value_delimiter = ',')]
    chain_order: Vec<usize>,

    /// ecc, epcc: how many chains, each in a random order; up to 1000
    #[arg(long, value_name = "N", default_value_t = BaselineOptions::default().chains)]
    #[arg(value_parser = count(1..=1000))]
    chains: NonZeroUsize,

    /// ecc, rakel: the share of the votes from which the answer is yes
    #[arg(long, value_name = "SHARE", value_parser = number(|v: f32| v > 0.0 && v <= 1.0, "above 0 and at most 1"))]
    #[arg(default_value_t = BaselineOptions::default().vote)]
    vote: f32,

    /// rakel: how many labels each model has
    #[arg(long, value_name = "K", default_value_t = BaselineOptions::default().subset_size)]
    subset_size: NonZeroUsize,

    /// rakel: how many models, up to 20000 [default: twice the labels]
    #[arg(long, value_name = "N", value_parser = count(1..=20_000))]
    subsets: Option<NonZeroUsize>,

    /// mlknn, iblr: how many neighbours, up to 1000
    #[arg(long, value_name = "K", visible_alias = "neighbors", value_parser = count(1..=1000))]
    #[arg(default_value_t = BaselineOptions::default().neighbours)]
    neighbours: NonZeroUsize,

    /// mlknn: what is added to each count
    #[arg(long, value_name = "S", value_parser = number(|v: f64| v > 0.0 && v.is_finite(), "above 0"))]
    #[arg(default_value_t = BaselineOptions::default().smoothing)]
    smoothing: f64,
}

impl BaselineFlags {
    pub fn options(&self) -> BaselineOptions {
        let mut options = BaselineOptions::default();
        options.chain_order.clone_from(&self.chain_order);
        options.chains = self.chains;
        options.vote = self.vote;
        options.subset_size = self.subset_size;
        options.subsets = self.subsets;
        options.neighbours = self.neighbours;
        options.smoothing = self.smoothing;
        options
    }
}
