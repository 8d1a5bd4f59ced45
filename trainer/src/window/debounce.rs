//! Gives held-out windows the tags that a device would show.

use aid_runtime::stream::{Debouncer, Fault, Trigger};
use ndarray::Array2;

use super::clock::Seam;
use super::cut::{Windows, extract};

impl Windows {
    /// Replaces each of `answers`, the tags of these examples, which rise, by what a device would
    /// show had it been trained on all other examples: debounced, and held through a fault.
    /// Counts the examples that have one.
    pub fn debounce<'t>(
        &self,
        examples: &[usize],
        answers: impl IntoIterator<Item = &'t mut Array2<bool>>,
    ) -> usize {
        let others = (0..self.starts.len()).filter(|i| examples.binary_search(i).is_err());
        let section = self.section(&others.collect::<Vec<_>>(), Trigger::NotNeeded);
        let starts: Vec<_> = examples.iter().map(|&i| self.starts[i]).collect();
        let (_, faults) = extract(&self.log, &section, &starts);
        for tags in answers {
            self.follow(examples, &faults, tags);
        }
        faults.iter().flatten().count()
    }

    /// Takes one method's tags through a debouncer.
    fn follow(&self, examples: &[usize], faults: &[Option<Fault>], tags: &mut Array2<bool>) {
        let recordings = self.stretches.iter().filter(|s| s.seam == Seam::Recording);
        let recordings: Vec<_> = recordings.map(|stretch| stretch.rows.start).collect();
        let recording =
            |example: usize| recordings.partition_point(|&row| row <= self.starts[example]);
        let mut memory = vec![0; Debouncer::memory_words(tags.ncols())];
        let mut debouncer = Debouncer::new(&self.plan(), tags.ncols(), &mut memory)
            .expect("the memory is the debouncer's own size");
        for (i, mut tags) in tags.rows_mut().into_iter().enumerate() {
            let example = examples[i];
            let mut repeats = 1;
            if example == 0 || recording(example - 1) != recording(example) {
                debouncer.reset();
            } else if i == 0 || examples[i - 1] + 1 != example {
                // A block of time starts mid-recording, where a device would long have settled.
                debouncer.reset();
                repeats = self.plan().debounce().0;
            }
            (0..repeats).for_each(|_| debouncer.update(faults[i], |label| tags[label]));
            tags.indexed_iter_mut()
                .for_each(|(label, tag)| *tag = debouncer.is_on(label));
        }
    }
}
