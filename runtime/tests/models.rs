//! The stored models, read as firmware and as any other serde program would.
//!
//! With z = ((temperature − 60) / 10, pressure − 2, (vibration − 0.3) · 10), they hold:
//!
//! | Label | h¹ | h² |
//! |---|---|---|
//! | hot | 2 z₀ | 1.5 z₀ + 0.5 worn |
//! | worn | z₂ − z₁ / 4 − 2 | z₂ − z₁ / 4 − 2 + hot |

use aid_runtime::{
    LoadError, Model, ModelFile, ModelView, PredictError, PredictionView, Source, WeightType,
    include_model,
};
use serde::{Deserialize, Serialize};

static PUMP: Model<3, 2> = include_model!("models/pump.aid");
static PUMP_I16: Model<3, 2, i16> = include_model!("models/pump-i16.aid");
static PUMP_I8: Model<3, 2, i8> = include_model!("models/pump-i8.aid");

/// The file as `docs/model-format.md` declares it.
#[derive(Serialize, Deserialize)]
struct File<'a> {
    magic: [u8; 4],
    version: [u8; 2],
    weights: [u8; 2],
    length: [u8; 4],
    features: [u8; 4],
    labels: [u8; 4],
    schema_hash: [u8; 4],
    #[serde(borrow)]
    sections: Vec<(u8, &'a [u8], &'a [u8])>,
    padding: &'a [u8],
    checksum: [u8; 4],
}

#[test]
fn each_type_of_weights_gives_the_sums_and_sources_of_a_hand_calculation() {
    let check = |said: PredictionView<'_>, tolerance: f32| {
        let sums = [0, 1].map(|label| said.sums(label).unwrap());
        for (sum, expected) in sums.as_flattened().iter().zip([6.0, 4.5, -0.5, 0.5]) {
            assert!((sum - expected).abs() < tolerance, "{sums:?}");
        }
        assert_eq!(said.source(0), Some(Source::Both));
        assert_eq!(said.source(1), Some(Source::Dependent));
        assert!((said.probability(1) - 0.622_459).abs() < tolerance);
        assert_eq!(
            (said.source(2), said.sums(2), said.probability(2)),
            (None, None, 0.0)
        );
    };
    let example = [90.0, 2.0, 0.45];
    check(PUMP.predict(&example).unwrap().view(), 1e-5);
    check(PUMP_I16.predict(&example).unwrap().view(), 1e-3);
    check(PUMP_I8.predict(&example).unwrap().view(), 0.03);
}

#[test]
fn postcard_reads_a_model_to_its_last_byte_and_writes_the_same_bytes() {
    let bytes = PUMP.file().bytes();
    let (file, rest): (File<'_>, _) = postcard::take_from_bytes(bytes).unwrap();
    assert!(rest.is_empty());
    assert_eq!((&file.magic, file.version), (b"\xA1AID", [1, 0]));
    assert_eq!((file.features, file.labels), ([3, 0, 0, 0], [2, 0, 0, 0]));
    assert_eq!(u32::from_le_bytes(file.length) as usize, bytes.len());
    assert_eq!(postcard::to_slice(&file, &mut [0; 512]).unwrap(), bytes);
}

/// Opens a changed copy of the model, with its checksum made right.
fn open_changed(change: impl FnOnce(&mut File<'_>)) -> Result<(), LoadError> {
    let mut file = postcard::from_bytes(PUMP.file().bytes()).unwrap();
    change(&mut file);
    let mut words = [0_u32; 128];
    let bytes = postcard::to_slice(&file, bytemuck::cast_slice_mut(&mut words)).unwrap();
    let (covered, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC)
        .checksum(covered)
        .to_le_bytes();
    Model::<3, 2>::from_bytes(bytes).map(drop)
}

#[test]
fn a_foreign_or_newer_file_is_refused_as_such() {
    assert_eq!(
        open_changed(|file| file.magic = *b"PK\x03\x04"),
        Err(LoadError::NotAModel)
    );
    assert_eq!(
        open_changed(|file| file.version = [3, 0]),
        Err(LoadError::Version(3))
    );
}

#[test]
fn an_unknown_section_is_refused_unless_its_id_marks_it_as_optional() {
    let with_last_id = |id| open_changed(|file| file.sections.last_mut().unwrap().0 = id);
    assert_eq!(with_last_id(100), Err(LoadError::UnknownSection(100)));
    assert_eq!(with_last_id(200), Ok(()));
}

#[test]
fn a_model_of_other_sizes_or_weights_is_refused_with_its_own() {
    let bytes = PUMP.file().bytes();
    let sizes = LoadError::Sizes {
        features: 3,
        labels: 2,
    };
    assert_eq!(Model::<3, 3>::from_bytes(bytes).unwrap_err(), sizes);
    assert_eq!(Model::<2, 2>::from_bytes(bytes).unwrap_err(), sizes);
    let weights = LoadError::Weights(WeightType::F32);
    assert_eq!(Model::<3, 2, i8>::from_bytes(bytes).unwrap_err(), weights);
}

#[test]
fn a_model_in_a_larger_slot_opens_once_cut_to_its_length() {
    let (bytes, mut words) = (PUMP.file().bytes(), [u32::MAX; 128]);
    let slot: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
    slot[..bytes.len()].copy_from_slice(bytes);
    assert_eq!(
        ModelFile::from_bytes(slot).unwrap_err(),
        LoadError::TrailingBytes
    );
    assert!(ModelFile::from_bytes(&slot[..ModelFile::length(slot).unwrap()]).is_ok());
}

#[test]
fn a_wrong_length_buffer_or_index_is_an_error() {
    let view: &ModelView = PUMP.view();
    let mut work = vec![0; view.work_words()];
    assert_eq!(
        view.predict(&[0.0; 4], &mut work),
        Err(PredictError::InputLength)
    );
    assert_eq!(
        view.predict(&[0.0; 3], &mut work[1..]),
        Err(PredictError::ShortBuffer)
    );
    for (pairs, index) in [
        ([0, 3], 3),
        ([1, 1], 1),
        ([2, 0], 0),
        ([0, usize::MAX], usize::MAX),
    ] {
        let error = Err(PredictError::SparseIndex(index));
        assert_eq!(PUMP.predict_sparse(pairs.map(|index| (index, 1.0))), error);
        assert_eq!(
            PUMP_I8.predict_sparse_integers(pairs.map(|index| (index, 1))),
            error
        );
    }
}
