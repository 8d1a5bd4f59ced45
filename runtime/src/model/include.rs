//! Builds a model into firmware. Everything here runs in the compiler, where a panic is a compile
//! error.

use super::{Model, Parts, Weight};
use crate::format::{ModelFile, Streaming, WeightType};

/// Builds a model file into the program, as a [`Model`].
///
/// The path is relative to the file that calls the macro. The compiler checks the model, so
/// loading costs no code, and only the [`Part`](crate::Part)s that this model needs are linked.
///
/// ```
/// use aid_runtime::{Model, include_model};
///
/// static MODEL: Model<3, 2> = include_model!("../../tests/models/pump.aid");
/// ```
///
/// The sizes and the type of weights come from the file, so wrong ones do not compile:
///
/// ```compile_fail,E0308
/// # use aid_runtime::{Model, include_model};
/// static MODEL: Model<4, 2> = include_model!("../../tests/models/pump.aid");
/// ```
///
/// ```compile_fail,E0308
/// # use aid_runtime::{Model, include_model};
/// static MODEL: Model<3, 2, i8> = include_model!("../../tests/models/pump.aid");
/// ```
///
/// Nor does a file that is damaged, or no model:
///
/// ```compile_fail,E0080
/// let model = aid_runtime::include_model!("../../Cargo.toml");
/// ```
#[macro_export]
macro_rules! include_model {
    ($path:expr $(,)?) => {{
        const __BYTES: &[u8] = ::core::include_bytes!($path);
        #[allow(long_running_const_eval)]
        static __WORDS: [u32; __BYTES.len() / 4] = $crate::internal::words(__BYTES);
        #[allow(long_running_const_eval)]
        const __FILE: $crate::ModelFile<'static> = $crate::internal::file(__BYTES, &__WORDS);
        #[allow(long_running_const_eval)]
        const __STREAMING: ::core::option::Option<$crate::internal::Streaming<'static>> =
            $crate::internal::Streaming::of(__FILE);
        #[allow(long_running_const_eval)]
        const __MODEL: $crate::Model<
            'static,
            { __FILE.features() },
            { __FILE.labels() },
            <() as $crate::internal::Named<{ __FILE.weights() as u8 }>>::Weight,
        > = $crate::internal::model(__FILE, &__STREAMING);
        __MODEL
    }};
}

/// Names the type of weights that has this code.
pub trait Named<const CODE: u8> {
    /// That type.
    type Weight: Weight;
}

impl Named<{ WeightType::F32 as u8 }> for () {
    type Weight = f32;
}

impl Named<{ WeightType::I16 as u8 }> for () {
    type Weight = i16;
}

impl Named<{ WeightType::I8 as u8 }> for () {
    type Weight = i8;
}

/// Copies bytes into words, which gives them the alignment that the kernels need.
pub const fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    let (mut words, mut index) = ([0; N], 0);
    let (chunks, _) = bytes.as_chunks();
    while index < N {
        let [a, b, c, d] = chunks[index];
        words[index] = a as u32 | (b as u32) << 8 | (c as u32) << 16 | (d as u32) << 24;
        index += 1;
    }
    words
}

/// Checks the envelope.
pub const fn file<'a>(bytes: &[u8], words: &'a [u32]) -> ModelFile<'a> {
    match ModelFile::built_in(bytes, words) {
        Ok(file) => file,
        Err(error) => panic!("{}", error.summary()),
    }
}

/// Checks the contents, and picks the parts to link.
pub const fn model<'a, const D: usize, const M: usize, W: Weight>(
    file: ModelFile<'a>,
    streaming: &'a Option<Streaming<'a>>,
) -> Model<'a, D, M, W> {
    match Model::<D, M, W>::new(file, &Parts::ALL) {
        Ok(model) => Model(model.0, streaming.as_ref()),
        Err(error) => panic!("{}", error.summary()),
    }
}
