//! The manual's queue between a sensor's interrupt and the main loop.

use aid_runtime::stream::Tagger;
use aid_runtime::{Model, include_model, memory_for};
use aid_tests::golden;
use aid_tests::product::documented;
use heapless::spsc::Queue;

static MODEL: Model<60, 3> = include_model!("../golden/v1/log-f32.aid");
const WINDOW: usize = 64;

type Sample = [f32; 3];

fn sums_of(mut window: &[Sample]) -> Vec<u32> {
    let mut memory = memory_for!(MODEL);
    let mut tagger = Tagger::new(&MODEL, &mut memory).unwrap();
    let tagged = tagger.push_block(&mut window).unwrap().unwrap();
    tagged.prediction.sum_bits().to_vec()
}

#[test]
fn no_window_spans_samples_that_a_full_queue_has_lost() {
    let page = documented("rust-firmware.md", "enqueue");
    let steps = page.lines().filter(|line| line.contains("queue(("));
    let steps = steps.chain(page.lines().filter(|line| line.contains("follows_gap")));
    let is_here = |line: &&str| include_str!("queue.rs").contains(line.trim());
    assert_eq!(steps.filter(is_here).count(), 3, "{page}");

    let rows = golden::rows("log-f32").into_iter();
    let log: Vec<Sample> = rows.map(|row| row.try_into().unwrap()).collect();
    let mut queue = Queue::<(Sample, bool), 13>::new();
    let (mut producer, mut consumer) = queue.split();
    let (mut sensor, mut lost) = (log.iter(), false);
    let mut interrupts = |count| {
        for &sample in sensor.by_ref().take(count) {
            lost = producer.enqueue((sample, lost)).is_err();
        }
    };

    let mut memory = memory_for!(MODEL);
    let mut tagger = Tagger::new(&MODEL, &mut memory).unwrap();
    let (mut windows, mut gaps) = (0, 0);
    interrupts(1);
    while let Some((sample, follows_gap)) = consumer.dequeue() {
        if follows_gap {
            tagger.restart();
            gaps += 1;
        }
        if let Some(window) = tagger.push(&sample).unwrap() {
            let end = 1 + log.iter().position(|&it| it == sample).unwrap();
            let unbroken = sums_of(&log[end - WINDOW..end]);
            assert_eq!(window.prediction.sum_bits(), unbroken);
            windows += 1;
            interrupts(20);
        }
        interrupts(1);
    }
    assert!(windows >= 5 && gaps >= 5, "{windows} windows, {gaps} gaps");
}
