//! The stage that turns d scaled features into the k inputs of h¹ and h².

use aid_runtime::internal::radial;
use ndarray::{Array1, Array2, ArrayView1, Axis};

#[derive(Clone, Debug)]
pub(crate) enum Expansion {
    /// The inputs are the scaled features.
    None,
    Prototypes(Prototypes),
}

/// A radial basis. It has one input for each centre c: φ = exp(−gamma · ‖z − c‖²).
#[derive(Clone, Debug)]
pub(crate) struct Prototypes {
    /// k × d.
    pub centres: Array2<f32>,
    pub gamma: f32,
}

impl Expansion {
    /// For one example, a way from a row of weights to what each feature contributes to its logit.
    pub(super) fn contributions<'z>(
        &self,
        scaled: &'z Array1<f32>,
    ) -> impl Fn(ArrayView1<f32>) -> Array1<f32> + use<'z> {
        let changes = match self {
            Self::None => None,
            Self::Prototypes(prototypes) => Some(prototypes.changes(scaled)),
        };
        move |weights| match &changes {
            None => &weights * scaled,
            Some(changes) => weights.dot(changes),
        }
    }

    /// Rows × features: the mean slope of each row's logit over some scaled examples.
    pub fn slopes(
        &self,
        weights: &Array2<f32>,
        scaled: impl ExactSizeIterator<Item = Array1<f32>>,
    ) -> Array2<f32> {
        let Self::Prototypes(Prototypes { centres, gamma }) = self else {
            return weights.clone();
        };
        // ∂φ/∂z = 2γ φ (c − z).
        let (share, mut slopes) = (
            2.0 * gamma / scaled.len() as f32,
            Array2::zeros(centres.dim()),
        );
        for z in scaled {
            let towards = centres - &z;
            let nearness = (towards.pow2().sum_axis(Axis(1)) * -gamma).exp();
            slopes.scaled_add(share, &(towards * nearness.insert_axis(Axis(1))));
        }
        weights.dot(&slopes)
    }
}

impl Prototypes {
    /// Writes each input, with the bits that the runtime gives it.
    pub fn apply(&self, z: &[f32], out: &mut [f32]) {
        for (value, centre) in out.iter_mut().zip(self.centres.rows()) {
            let centre = centre.as_standard_layout();
            *value = radial(z, centre.as_slice().expect("it is standard"), self.gamma);
        }
    }

    /// Inputs × features: how much of each input goes if a feature goes to zero.
    fn changes(&self, scaled: &Array1<f32>) -> Array2<f32> {
        let mut changes = self.centres.clone();
        for mut row in changes.rows_mut() {
            let distance = (scaled - &row).pow2().sum();
            let kernel = |distance: f32| (-self.gamma * distance.max(0.0)).exp();
            row.zip_mut_with(scaled, |c, z| {
                *c = kernel(distance) - kernel(distance - (z - *c).powi(2) + c.powi(2));
            });
        }
        changes
    }
}

#[test]
fn the_slope_of_a_prototype_points_towards_it() {
    use ndarray::array;

    // exp(−(z − 3)² / 4) has the slope 1/e at z = 1.
    let (centres, gamma) = (array![[3.0]], 0.25);
    let expansion = Expansion::Prototypes(Prototypes { centres, gamma });
    let slopes = expansion.slopes(&array![[1.0]], [array![1.0], array![1.0]].into_iter());
    assert!((slopes[[0, 0]] - (-1.0f32).exp()).abs() < 1e-6);
}
