//! Replacing a model in flash: on a simulated NOR flash that loses power, and on QEMU's micro:bit.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;

use aid_runtime::update::{Slots, UpdateError};
use aid_runtime::{LoadError, ModelFile, WeightType};
use aid_tests::board::toolchain;
use aid_tests::flash::{Async, EccFault, Flash, Tear};
use aid_tests::golden;
use aid_toolchain::{Harness, Qemu};
use aid_trainer::device::Board;
use embassy_futures::{block_on, poll_once};
use embedded_storage::nor_flash::{NorFlash, NorFlashErrorKind};

const REGION: Range<u32> = 1024..5120;
const CAPACITY: usize = 6144;

type Outcome = Result<(), UpdateError<NorFlashErrorKind>>;
/// Words of four bytes in pages of 256.
type Usual = Flash<4, 256>;

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(golden::file(name)).unwrap()
}

static BUILT_IN: aid_runtime::Model<5, 3> =
    aid_runtime::include_model!("../golden/v1/table-f32.aid");

fn start<F: NorFlash>(flash: F) -> Slots<F> {
    Slots::open(flash, REGION, BUILT_IN.file()).unwrap()
}

fn start_async<F: NorFlash>(flash: F) -> Slots<Async<F>> {
    block_on(Slots::open_async(Async(flash), REGION, BUILT_IN.file())).unwrap()
}

fn upload<F>(slots: &mut Slots<F>, model: &[u8], chunk: usize) -> Outcome
where
    F: NorFlash<Error = NorFlashErrorKind>,
{
    slots.begin();
    model.chunks(chunk).try_for_each(|part| slots.write(part))?;
    slots.finish(|_, _| true)
}

async fn upload_async<F>(slots: &mut Slots<Async<F>>, model: &[u8]) -> Outcome
where
    F: NorFlash<Error = NorFlashErrorKind>,
{
    slots.begin();
    for part in model.chunks(20) {
        slots.write_async(part).await?;
    }
    slots.finish_async(async |_, _| true).await
}

/// The offset of the ECC fault that `work` raises, or else its result.
fn until_fault<T>(work: impl FnOnce() -> T) -> Result<T, u32> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|it| {
        it.downcast::<EccFault>()
            .unwrap_or_else(|it| resume_unwind(it))
            .0
    })
}

#[derive(Clone, Copy)]
enum Driver {
    Blocking,
    Async,
}

impl Driver {
    /// Uploads a model, or rolls one back.
    fn act(
        self,
        flash: impl NorFlash<Error = NorFlashErrorKind>,
        sent: Option<&Vec<u8>>,
    ) -> Outcome {
        match (self, sent) {
            (Self::Blocking, Some(model)) => upload(&mut start(flash), model, 20),
            (Self::Blocking, None) => start(flash).roll_back(),
            (Self::Async, Some(model)) => block_on(upload_async(&mut start_async(flash), model)),
            (Self::Async, None) => block_on(start_async(flash).roll_back_async()),
        }
    }

    /// The bytes of the model that a device starts with; `None` for the built-in one. After an ECC
    /// fault it does as the manual says, and one reset must be enough.
    fn boot<const WORD: usize, const PAGE: usize>(
        self,
        flash: &mut Flash<WORD, PAGE>,
    ) -> Option<Vec<u8>> {
        let active = |flash: &mut Flash<WORD, PAGE>| match self {
            Self::Blocking => start(flash).active(),
            Self::Async => start_async(flash).active(),
        };
        let place = until_fault(|| active(flash)).unwrap_or_else(|offset| {
            let discarded = match self {
                Self::Blocking => Slots::discard(flash, REGION, offset),
                Self::Async => block_on(Slots::discard_async(
                    &mut Async(&mut *flash),
                    REGION,
                    offset,
                )),
            };
            discarded.unwrap();
            active(flash)
        });
        Some(flash.contents(place?).to_vec())
    }
}

fn boot(flash: &mut Usual) -> Option<Vec<u8>> {
    let place = start(&mut *flash).active()?;
    Some(flash.contents(place).to_vec())
}

/// A flash that has had two updates, and the models of them.
fn updated_twice() -> (Usual, Vec<u8>, Vec<u8>) {
    let (mut flash, old, new) = (
        Usual::new(CAPACITY),
        bytes("table-br"),
        bytes("table-basis"),
    );
    let mut slots = start(&mut flash);
    upload(&mut slots, &old, 20).unwrap();
    upload(&mut slots, &new, 20).unwrap();
    (flash, old, new)
}

/// Cuts the power in every way at every write and erase of a device's life, and counts the cuts.
fn cut_everywhere<const WORD: usize, const PAGE: usize>(driver: Driver) -> usize {
    let [a, b, c] = ["table-br", "table-basis", "table-f32"].map(bytes);
    // What is uploaded, or `None` to roll back, and what is active afterwards.
    let life = [
        (Some(&a), Some(&a)),
        (Some(&b), Some(&b)),
        (Some(&c), Some(&c)),
        (None, Some(&b)),
        (Some(&a), Some(&a)),
        (None, Some(&b)),
        (None, None),
    ];
    let (mut flash, mut before, mut cuts) = (Flash::<WORD, PAGE>::new(CAPACITY), None, 0);
    for (sent, after) in life {
        let act = |flash: &mut Flash<WORD, PAGE>| driver.act(flash, sent);
        let (earlier, done) = (flash.clone(), flash.operations());
        act(&mut flash).unwrap();
        assert_eq!(driver.boot(&mut flash).as_ref(), after);
        for operation in done..flash.operations() {
            for tear in Tear::all() {
                let mut torn = earlier.clone();
                torn.cut_at(operation, tear);
                assert!(matches!(act(&mut torn), Err(UpdateError::Flash(_))));
                torn.restore_power();
                let found = driver.boot(&mut torn);
                let place = format!("operation {operation}, {tear:?}");
                assert!([before, after].contains(&found.as_ref()), "{place}");
                // The device must also be able to try again.
                if found.as_ref() != after {
                    act(&mut torn).expect(&place);
                    assert_eq!(driver.boot(&mut torn).as_ref(), after, "{place}");
                }
                cuts += 1;
            }
        }
        before = after;
    }
    for outside in [0..REGION.start, REGION.end..CAPACITY as u32] {
        assert_eq!(
            flash.contents(outside.clone()),
            Usual::new(CAPACITY).contents(outside)
        );
    }
    cuts
}

#[test]
fn a_power_cut_anywhere_leaves_the_old_model_or_the_new_one_whole() {
    for driver in [Driver::Blocking, Driver::Async] {
        let cuts = [
            cut_everywhere::<1, 1024>(driver),
            cut_everywhere::<4, 256>(driver),
            cut_everywhere::<32, 128>(driver),
            cut_everywhere::<256, 256>(driver),
        ];
        println!("power cuts: {cuts:?}");
        assert!(cuts.iter().all(|&cuts| cuts > 100));
    }
}

#[test]
fn a_torn_ecc_word_faults_at_every_start_until_its_slot_is_discarded() {
    let (mut flash, old, _) = updated_twice();
    let place = start(&mut flash).active().unwrap();
    // This erase spares the record, and tears the model.
    flash.cut_at(flash.operations(), Tear::Faulting(8));
    assert!(start(&mut flash).roll_back().is_err());
    for tear in Tear::all() {
        let mut flash = flash.clone();
        let offset = until_fault(|| boot(&mut flash)).unwrap_err();
        assert!(place.contains(&offset));
        assert_eq!(until_fault(|| boot(&mut flash)), Err(offset));
        // The power may fail again during the recovery.
        flash.cut_at(flash.operations(), tear);
        assert!(Slots::discard(&mut flash, REGION, offset).is_err());
        flash.restore_power();
        assert_eq!(Driver::Blocking.boot(&mut flash).as_ref(), Some(&old));
    }
    for offset in [REGION.start - 1, REGION.end] {
        assert_eq!(
            Slots::discard(&mut flash, REGION, offset),
            Err(UpdateError::Outside)
        );
    }
}

#[test]
fn an_upload_that_is_dropped_at_any_await_can_be_sent_again() {
    let ((earlier, _, active), model) = (updated_twice(), bytes("table-f32"));
    for polls in 0.. {
        let mut flash = earlier.clone();
        let mut slots = start_async(&mut flash);
        let is_done = {
            let mut upload = pin!(upload_async(&mut slots, &model));
            (0..=polls).any(|_| poll_once(&mut upload).is_ready())
        };
        if is_done {
            return assert!(polls > 50);
        }
        assert_eq!(
            block_on(slots.write_async(&[0])),
            Err(UpdateError::NotBegun)
        );
        let found = boot(&mut slots.flash().0.clone()).unwrap();
        assert!(found == active || found == model, "{polls}");
        block_on(upload_async(&mut slots, &model)).unwrap();
        assert_eq!(boot(&mut flash).as_ref(), Some(&model));
    }
}

#[test]
fn an_upload_outranks_a_model_whose_rollback_has_failed() {
    let ((mut flash, ..), model) = (updated_twice(), bytes("table-f32"));
    flash.flip(REGION.start);
    flash.cut_at(flash.operations(), Tear::Head(0));
    let mut slots = start(&mut flash);
    assert!(slots.roll_back().is_err());
    slots.flash().restore_power();
    upload(&mut slots, &model, 20).unwrap();
    assert_eq!(boot(&mut flash), Some(model));
}

#[test]
fn chunks_may_have_any_size() {
    let model = bytes("table-basis");
    for chunk in [1, 3, 24, 31, 32, 33, 244, 10_000] {
        let mut flash = Usual::new(CAPACITY);
        upload(&mut start(&mut flash), &model, chunk).unwrap();
        assert_eq!(boot(&mut flash).as_ref(), Some(&model));
    }
}

#[test]
fn a_model_that_its_header_rules_out_is_refused_before_anything_is_erased() {
    let changed = |at: usize, byte| {
        let mut model = bytes("table-f32");
        model[at] = byte;
        model
    };
    let sizes = LoadError::Sizes {
        features: 6,
        labels: 3,
    };
    let refusals = [
        (bytes("log-f32"), UpdateError::Schema),
        (
            bytes("table-i16"),
            LoadError::Weights(WeightType::I16).into(),
        ),
        (changed(4, 3), LoadError::Version(3).into()),
        (changed(10, 1), UpdateError::TooLarge),
        (changed(12, 6), sizes.into()),
        (vec![b'x'; 100], LoadError::NotAModel.into()),
    ];
    let (mut flash, ..) = updated_twice();
    let done = flash.operations();
    for (model, refusal) in refusals {
        let mut slots = start(&mut flash);
        assert_eq!(upload(&mut slots, &model, 7), Err(refusal));
        assert_eq!(slots.write(&[0]), Err(UpdateError::NotBegun));
        assert!(slots.previous().is_some());
    }
    assert_eq!(flash.operations(), done);
}

#[test]
fn a_cut_damaged_or_overlong_upload_changes_nothing_at_the_next_start() {
    let ((mut flash, _, active), model) = (updated_twice(), bytes("table-f32"));
    for at in 0..model.len() {
        let cut = upload(&mut start(&mut flash), &model[..at], 50);
        assert_eq!(cut, Err(LoadError::Truncated.into()));
        let mut damaged = model.clone();
        damaged[at] ^= 1 << (at % 8);
        assert!(upload(&mut start(&mut flash), &damaged, 50).is_err());
        assert_eq!(boot(&mut flash).as_ref(), Some(&active));
    }
    let overlong = upload(&mut start(&mut flash), &[&model[..], &[0]].concat(), 50);
    assert_eq!(overlong, Err(LoadError::TrailingBytes.into()));
}

#[test]
fn the_callers_check_sees_the_whole_model_and_can_refuse_it() {
    let ((mut flash, _, active), model) = (updated_twice(), bytes("table-f32"));
    let mut slots = start(&mut flash);
    slots.begin();
    slots.write(&model).unwrap();
    assert_eq!(slots.received(), model.len());
    let refused = slots.finish(|flash, place| flash.contents(place) != model);
    assert_eq!(refused, Err(UpdateError::NotApproved));
    assert_eq!(slots.previous(), None);
    assert_eq!(boot(&mut flash), Some(active));
}

#[test]
fn a_model_that_decays_in_flash_gives_way_to_the_one_before_and_then_to_the_built_in_one() {
    let (mut flash, old, _) = updated_twice();
    for fallback in [Some(old), None] {
        let place = start(&mut flash).active().unwrap();
        flash.flip(place.start + 100);
        assert_eq!(boot(&mut flash), fallback);
    }
    assert_eq!(start(&mut flash).roll_back(), Err(UpdateError::NoUpdate));
}

#[test]
fn a_worn_cell_under_the_model_or_its_record_is_an_error() {
    for (cell, error) in [
        (4, UpdateError::NotWritten),
        (101, LoadError::Damaged.into()),
    ] {
        let mut flash = Usual::new(CAPACITY);
        flash.wear_out(REGION.start + cell);
        assert_eq!(
            upload(&mut start(&mut flash), &bytes("table-br"), 20),
            Err(error)
        );
        assert_eq!(boot(&mut flash), None);
    }
}

#[test]
fn a_region_that_is_not_an_even_number_of_pages_is_refused() {
    let model = golden::open("table-f32");
    let file = ModelFile::from_bytes(model.bytes()).unwrap();
    for (start, end) in [(0, 0), (0, 768), (128, 640), (1024, 512), (5632, 6656)] {
        let opened = Slots::open(Usual::new(CAPACITY), start..end, file);
        assert_eq!(opened.err(), Some(UpdateError::Region));
    }
}

#[test]
fn the_emulated_microbit_swaps_models_through_its_flash_controller_and_rolls_back() {
    let firmware = Harness::new(include_str!("../firmware/swap.rs"))
        .runtime_feature("update")
        .file("src/model.aid", bytes("table-f32"))
        .build(&toolchain(), Board::Microbit)
        .unwrap();
    let mut input = Vec::new();
    for model in ["table-br", "table-basis"].map(bytes) {
        input.extend((model.len() as u32).to_le_bytes());
        input.extend(model);
    }
    let said = Qemu::new(Board::Microbit, &firmware).input(&input).run();

    let mut expected = Vec::new();
    for name in [
        "table-f32",
        "table-br",
        "table-basis",
        "table-br",
        "table-f32",
    ] {
        let model = golden::open(name);
        let mut predictor = model.predictor();
        let bits = predictor.predict(&[1.0; 5]).unwrap().sum_bits();
        expected.extend(bits.iter().flat_map(|word| word.to_le_bytes()));
    }
    assert_eq!(said.unwrap(), expected);
    let has = |text: &[u8]| firmware.bytes().windows(text.len()).any(|it| it == text);
    assert!(has(b"the update failed") && !has(b"the firmware panicked"));
}
