//! The inner loops of the features, each through a tuned kernel where the core has one for the type.

use core::iter::zip;

use bytemuck::{Zeroable, try_cast, try_cast_slice, try_cast_slice_mut};

use super::Sample;
use super::fourier::{self, Circle, Complex, Frame};
use super::run::Run;
use crate::format::window::Band;
use crate::kernel::fourier::{BandPower, Cosines, Kernels};
use crate::kernel::{FLOAT_FOURIER, INTEGER_FOURIER, keep_rolled};

#[inline(always)]
pub(super) fn add_run<S: Sample>(run: Run<S>) -> Option<()> {
    #[cfg(kernels = "vfp")]
    if !S::INTEGER {
        use super::arithmetic::Arithmetic;
        let mut room = None;
        let shares = f32::steps(run.position, run.rows, &mut room)?;
        let (levels, sums) = (try_cast_slice_mut(run.levels), try_cast_slice_mut(run.sums));
        return crate::kernel::add_run(
            (try_cast_slice(run.values).ok()?, shares, run.position),
            levels.ok()?,
            sums.ok()?,
            run.counts,
            (try_cast_slice_mut(run.history.0).ok()?, run.history.1),
            crate::format::window::FLOAT_LIMIT,
        );
    }
    run.add()
}

const fn kernels<S: Sample>() -> Kernels {
    if S::INTEGER {
        INTEGER_FOURIER
    } else {
        FLOAT_FOURIER
    }
}

/// The transform of a frame under the Hann window, with each two values as one complex number.
#[inline(always)]
pub(super) fn transform<S: Sample>(
    frame: Frame<S>,
    circle: Circle,
    out: &mut [Complex<S>],
) -> Option<()> {
    let (
        pairs,
        Kernels {
            taper, transform, ..
        },
    ) = (out.len(), const { kernels::<S>() });
    let cosines = || Cosines::new(circle.cosines, circle.stride, pairs);
    match taper {
        Some(kernel) => {
            let [early, late] = frame.halves.map(|half| try_cast_slice(half).ok());
            let numbers = try_cast([frame.mean, S::taper_gain(2 * pairs)]).ok()?;
            cosines()?.taper(
                kernel,
                [early?, late?],
                numbers,
                try_cast_slice_mut(out).ok()?,
            )?;
        }
        None => fourier::taper(frame, circle, out)?,
    }
    match transform {
        Some(kernel) => cosines()?.transform(kernel, try_cast_slice_mut(out).ok()?),
        None => fourier::transform(out, circle),
    }
}

/// Adds the power of each band to every `stride`th of the totals.
#[inline(always)]
pub(super) fn add_powers<S: Sample>(
    packed: &[Complex<S>],
    circle: Circle,
    bands: &[Band],
    totals: (&mut [S::Wide], usize),
) -> Option<()> {
    match const { kernels::<S>().add_powers } {
        Some(kernel) => {
            let cosines = Cosines::new(circle.cosines, circle.stride, packed.len())?;
            cosines.add_powers(kernel, try_cast_slice(packed).ok()?, bands, totals)
        }
        None => add_each_band(packed, circle, bands, totals),
    }
}

#[inline(always)]
fn add_each_band<S: Sample>(
    packed: &[Complex<S>],
    circle: Circle,
    bands: &[Band],
    (totals, stride): (&mut [S::Wide], usize),
) -> Option<()> {
    for (band, &[first, end]) in bands.iter().enumerate() {
        keep_rolled();
        let bins = [
            u16::from_le_bytes(first).into(),
            u16::from_le_bytes(end).into(),
        ];
        let mut power = S::Wide::zeroed();
        match const { kernels::<S>().band_power } {
            Some(kernel) => power = band_power(kernel, packed, circle, bins)?,
            None => fourier::add_squares(packed, circle, bins, &mut power)?,
        }
        S::add_power(power, totals.get_mut(band * stride)?);
    }
    Some(())
}

/// Adds the power of each bin but the first to its total, rounded.
#[inline(always)]
pub(super) fn add_bins<S: Sample>(
    packed: &[Complex<S>],
    circle: Circle,
    totals: &mut [S::Wide],
) -> Option<()> {
    if let Some(kernel) = const { kernels::<S>().add_bins } {
        let cosines = Cosines::new(circle.cosines, circle.stride, packed.len())?;
        let (packed, totals) = (try_cast_slice(packed), try_cast_slice_mut(totals));
        return cosines.add_bins(kernel, packed.ok()?, totals.ok()?);
    }
    let mut totals = totals.get_mut(1..packed.len())?.iter_mut();
    let Some(kernel) = (const { kernels::<S>().band_power }) else {
        return fourier::bins(packed, 1..packed.len(), circle, |[re, im]| {
            let mut power = S::POWER_ROUNDING;
            re.add_square_to(&mut power);
            im.add_square_to(&mut power);
            if let Some(total) = totals.next() {
                S::add_power(power, total);
            }
        });
    };
    for (bin, total) in zip(1.., totals) {
        keep_rolled();
        let mut power = band_power(kernel, packed, circle, [bin, bin + 1])?;
        S::add_wide(S::POWER_ROUNDING, &mut power);
        S::add_power(power, total);
    }
    Some(())
}

#[inline(always)]
fn band_power<S: Sample>(
    kernel: BandPower,
    packed: &[Complex<S>],
    circle: Circle,
    bins: [usize; 2],
) -> Option<S::Wide> {
    let cosines = Cosines::new(circle.cosines, circle.stride, packed.len())?;
    try_cast(cosines.band_power(kernel, try_cast_slice(packed).ok()?, bins)?).ok()
}
