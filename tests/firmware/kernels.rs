//! Compares each tuned kernel with its plain twin on random words, at every size remainder, and
//! opens a model at each byte offset.

#![no_std]
#![no_main]

use aid_runtime::internal::{self as tuned, KERNELS, Panels, Scratch, plain};
use aid_runtime::{LoadError, Model, include_model};
use harness::host::Output;
use harness::{entry, exit, fail};

/// Three of the longest unrolled turn, which takes twelve words.
const MOST_INPUTS: usize = 36;
const UNTOUCHED: u32 = 0x5EED_5EED;

/// Marsaglia's xorshift.
struct Random(u32);

impl Random {
    fn word(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    /// Often one whose bytes or halves are at their extremes.
    fn integer(&mut self) -> u32 {
        const EDGES: [u32; 7] = [
            0,
            !0,
            0x8000_8000,
            0x7FFF_7FFF,
            0x8080_8080,
            1 << 31,
            !0 >> 1,
        ];
        let choice = self.word() as usize % 16;
        let small = self.word() >> (self.word() % 32);
        EDGES
            .get(choice)
            .copied()
            .unwrap_or(if choice < 12 { small } else { self.word() })
    }

    /// The bits of a float that is not so large that a sum could overflow. Some are subnormal.
    fn float(&mut self) -> u32 {
        let exponent = [0, 60, 120, 125, 126, 127, 128, 140][self.word() as usize % 8];
        self.word() & 0x807F_FFFF | exponent << 23
    }
}

type Product<X> = fn(Panels<'_>, &[X], &mut [u32]);

/// Compares two products whose panels have `each` words for an input and `more` besides.
fn products<X: bytemuck::Pod>(
    twins: [Product<X>; 2],
    (each, more): (usize, usize),
    mut word: impl FnMut() -> u32,
) -> u32 {
    let mut cases = 0;
    for (inputs, count) in (0..=MOST_INPUTS).flat_map(|n| (1..=3).map(move |count| (n, count))) {
        let weights: [u32; 3 * (4 * MOST_INPUTS + 8)] = core::array::from_fn(|_| word());
        let x: [u32; MOST_INPUTS] = core::array::from_fn(|_| word());
        let length = each * inputs + more;
        let panels = Panels::new(&weights[..count * length], count, length).unwrap();
        let [ours, theirs] = twins.map(|product| {
            let mut sums = [UNTOUCHED; 16];
            product(panels, bytemuck::cast_slice(&x[..inputs]), &mut sums);
            sums
        });
        if ours != theirs || ours[4 * count - 1] == UNTOUCHED {
            fail(c"a product differs from its twin\n");
        }
        cases += 1;
    }
    cases
}

type Scaler<X> = fn(&[u32], &[X], Scratch<'_>) -> usize;

/// Compares two ways to scale features, each of which tells how many words it wrote.
fn scalers<X: bytemuck::Pod>(twins: [Scaler<X>; 2], mut word: impl FnMut() -> u32) -> u32 {
    let mut cases = 0;
    for features in 0..=MOST_INPUTS {
        let scaler: [u32; 3 * MOST_INPUTS] = core::array::from_fn(|_| word());
        let x: [u32; MOST_INPUTS] = core::array::from_fn(|_| word());
        let [ours, theirs] = twins.map(|scale| {
            let mut room = [UNTOUCHED; MOST_INPUTS + 1];
            let x = bytemuck::cast_slice(&x[..features]);
            (scale(&scaler, x, Scratch::reusing(&mut room)), room)
        });
        if ours != theirs || ours.0 < features / 2 {
            fail(c"a scaler differs from its twin\n");
        }
        cases += 1;
    }
    cases
}

/// Compares the division with the language's own, and the sums of a run with their twin.
fn scalars(random: &mut Random) -> u32 {
    for length in 0..16 {
        let dividend = u64::from(random.integer()) << 32 | u64::from(random.integer());
        let (dividend, bit) = (dividend >> (random.word() % 64), 1 << (random.word() % 32));
        for divisor in [random.integer(), random.integer() % 100, bit] {
            if tuned::quotient(dividend, divisor)
                != dividend.checked_div(divisor.into()).unwrap_or(0)
            {
                fail(c"a quotient is wrong\n");
            }
        }
        let values: [i32; 15] = core::array::from_fn(|_| random.integer() as i32 % (1 << 24));
        if tuned::run_sums(&values[..length]) != plain::run_sums(&values[..length]) {
            fail(c"the sums of a run differ from their twin's\n");
        }
    }
    16
}

fn only_an_aligned_model_opens() {
    static MODEL: Model<3, 2, i16> = include_model!("model.aid");
    let bytes = MODEL.file().bytes();
    let mut words = [0_u32; 128];
    for offset in 0..4 {
        let moved = &mut bytemuck::cast_slice_mut(&mut words)[offset..][..bytes.len()];
        moved.copy_from_slice(bytes);
        match Model::<3, 2, i16>::from_bytes(core::hint::black_box(moved)) {
            Ok(model) if offset == 0 && model.predict_integers(&[90, 2, 0]).has(0) => {}
            Err(LoadError::Misaligned) if offset > 0 => {}
            _ => fail(c"alignment was misjudged\n"),
        }
    }
}

#[entry]
fn main() -> ! {
    let (mut random, mut cases) = (Random(1), 0);
    for _ in 0..20 {
        let twins: [Product<f32>; 2] = [tuned::product_f32, plain::product_f32];
        cases += products(twins, (4, 4), || random.float());
        cases += products([tuned::product_i16, plain::product_i16], (4, 8), || {
            random.integer()
        });
        cases += products([tuned::product_i8, plain::product_i8], (2, 8), || {
            random.integer()
        });
        let twins: [Scaler<f32>; 2] = [
            |scaler, x, room| tuned::scale_all(scaler, x, room).len(),
            |scaler, x, room| plain::scale_all(scaler, x, room).len(),
        ];
        cases += scalers(twins, || random.float());
        let twins: [Scaler<i32>; 2] = [
            |scaler, x, room| tuned::levels(scaler, x, room).len(),
            |scaler, x, room| plain::levels(scaler, x, room).len(),
        ];
        cases += scalers(twins, || random.integer());
        cases += (0..37).map(|_| scalars(&mut random)).sum::<u32>();
    }
    only_an_aligned_model_opens();
    let mut output = Output::open();
    output.write(&KERNELS);
    output.write(&[cases]);
    exit(0)
}
