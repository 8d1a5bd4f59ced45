//! Builds and counts the runtime's product and its whole prediction.

use aid_toolchain::{Elf, Harness, Qemu, Span, Toolchain};
use aid_trainer::device::Board;
use aid_trainer::model::Weights;
use anyhow::{Context, Result, ensure};

use super::task::{FEATURES, LABELS, Task};
use super::{Cost, words};

/// How the firmware comes by its model.
#[derive(Clone, Copy)]
pub enum Loading {
    BuiltIn,
    /// At run time, linking the parts that this model needs.
    ItsOwnParts,
    /// At run time, ready for any model with these sizes and weights.
    AllParts,
}

impl Loading {
    pub const ALL: [Self; 3] = [Self::BuiltIn, Self::ItsOwnParts, Self::AllParts];

    pub fn name(self) -> &'static str {
        match self {
            Self::BuiltIn => "built in",
            Self::ItsOwnParts => "loaded, its own parts",
            Self::AllParts => "loaded, all parts",
        }
    }
}

pub struct Ours<'a> {
    toolchain: &'a Toolchain,
    task: &'a Task,
}

impl<'a> Ours<'a> {
    pub fn new(toolchain: &'a Toolchain, task: &'a Task) -> Self {
        Self { toolchain, task }
    }

    /// The biases and dot products of h¹ and h², from scaled features.
    pub fn product(&self, board: Board, weights: Weights) -> Result<Cost> {
        let (input, length) = match weights {
            Weights::F32 => ("f32", FEATURES),
            _ => ("u32", FEATURES / 2),
        };
        let subject = format!(
            "use aid_runtime::internal::{{Sections, Panels, product_{weights} as product}};
             type Example = [{input}; {length}];
             const PANELS: Panels = Sections::parse(FILE, FILE.weights()).unwrap().panels;
             fn open() -> Panels<'static> {{ *black_box(&PANELS) }}
             fn answer(panels: &Panels, example: &Example, sums: &mut Sums) {{
                 product(*panels, example, sums);
             }}"
        );
        // Only a core without an FPU cares what the values are, and these are much like scaled
        // ones.
        let scaled = self.task.inputs[0][..length]
            .iter()
            .map(|x| (x - 2048.0) / 1000.0);
        let input: Vec<_> = scaled.flat_map(f32::to_le_bytes).collect();
        Ok(self.measure(board, weights, &subject, &input)?.0)
    }

    /// From features to tags; from integers if the weights are. The code includes the loader.
    pub fn prediction(&self, board: Board, weights: Weights, loading: Loading) -> Result<Cost> {
        let model = self.task.model(weights);
        let parts = match loading {
            Loading::AllParts => "Parts::ALL".to_owned(),
            _ => (model.parts().iter()).fold("Parts::NONE".to_owned(), |parts, part| {
                format!("{parts}.with(Part::{part:?})")
            }),
        };
        let (open, opened) = match loading {
            Loading::BuiltIn => ("fn open() {}".to_owned(), "_: &()"),
            _ => (
                format!(
                    "const PARTS: Parts<{weights}> = {parts};
                     fn open() -> Result<Tagger, LoadError> {{
                         Tagger::with_parts(black_box(FILE.bytes()), &PARTS)
                     }}"
                ),
                "loaded: &Result<Tagger, LoadError>",
            ),
        };
        let tagger = match loading {
            Loading::BuiltIn => "let model = &MODEL;",
            _ => "let Ok(model) = loaded else { return };",
        };
        let (input, predict) = match weights {
            Weights::F32 => (
                "f32",
                "let Ok(said) = &model.predict(example) else { return };",
            ),
            _ => ("i32", "let said = &model.predict_integers(example);"),
        };
        let subject = format!(
            "type Example = [{input}; {FEATURES}];
             {open}
             fn answer({opened}, example: &Example, sums: &mut Sums) {{
                 {tagger}
                 {predict}
                 keep(said, sums);
             }}"
        );
        let values = self.task.inputs.as_flattened().iter();
        let bytes = |&x: &f32| match weights {
            Weights::F32 => x.to_le_bytes(),
            _ => (x as i32).to_le_bytes(),
        };
        let (cost, sums) = self.measure(
            board,
            weights,
            &subject,
            &values.flat_map(bytes).collect::<Vec<_>>(),
        )?;

        let mut predictor = model.predictor();
        for (example, sums) in self.task.inputs.iter().zip(sums.chunks(2 * LABELS)) {
            let expected = predictor.predict(example)?.sum_bits();
            ensure!(
                sums.last() == expected.last(),
                "{board} differs from the host"
            );
        }
        Ok(cost)
    }

    /// The cost of `subject`'s `answer`, and the sums that it gave. The code is what the program
    /// has more than one that does nothing; the stack is that of `open` or `answer`, if deeper.
    pub fn measure(
        &self,
        board: Board,
        weights: Weights,
        subject: &str,
        input: &[u8],
    ) -> Result<(Cost, Vec<u32>)> {
        const NOTHING: &str = "type Example = [u32; 1];
             fn open() {}
             fn answer(_: &(), _: &Example, _: &mut Sums) {}";
        let elf = self.build(board, weights, subject)?;
        let (spans, output) = Qemu::new(board, &elf)
            .input(&[&[0; 4], input].concat())
            .count()?;
        // The spans between are those of reading and writing.
        let answers: Vec<Span> = spans.into_iter().step_by(2).collect();
        let painted = Qemu::new(board, &elf)
            .input(&[&[1; 4], input].concat())
            .run()?;
        let cost = Cost {
            code_bytes: elf.code_bytes() - self.build(board, weights, NOTHING)?.code_bytes(),
            stack_bytes: words(&painted)
                .into_iter()
                .max()
                .context("no stack was measured")?
                .into(),
            ..Cost::of(&answers)
        };
        Ok((cost, words(&output)))
    }

    pub fn build(&self, board: Board, weights: Weights, subject: &str) -> Result<Elf> {
        let model = format!(
            "type Tagger = Model<'static, {FEATURES}, {LABELS}, {weights}>;
             type Sums = [u32; 2 * {LABELS}];"
        );
        let program = Harness::new([include_str!("programs/ours.rs"), &model, subject].join("\n"));
        let program = program.file("src/model.aid", self.task.model(weights).bytes());
        Ok(program.build(self.toolchain, board)?)
    }
}
