//! The radial basis.

use aid_runtime::internal::radial;
use ndarray::{Array1, Array2, Axis};

/// A radial basis. It has one input for each centre c: φ = exp(−gamma · ‖z − c‖²).
#[derive(Clone, Debug)]
pub(crate) struct Prototypes {
    /// k × d.
    pub centres: Array2<f32>,
    pub gamma: f32,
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
    pub(super) fn changes(&self, scaled: &Array1<f32>) -> Array2<f32> {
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

    /// Inputs × features: ∂φ/∂z = 2γ φ (c − z).
    pub(super) fn slopes(&self, scaled: &Array1<f32>) -> Array2<f32> {
        let towards = &self.centres - scaled;
        let nearness = (towards.pow2().sum_axis(Axis(1)) * -self.gamma).exp();
        towards * (2.0 * self.gamma * nearness).insert_axis(Axis(1))
    }
}

#[test]
fn the_slope_of_a_prototype_points_towards_it() {
    use ndarray::array;

    // exp(−(z − 3)² / 4) has the slope 1/e at z = 1.
    let (centres, gamma) = (array![[3.0]], 0.25);
    let slopes = Prototypes { centres, gamma }.slopes(&array![1.0]);
    assert!((slopes[[0, 0]] - (-1.0f32).exp()).abs() < 1e-6);
}
