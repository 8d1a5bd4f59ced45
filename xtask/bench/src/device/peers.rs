//! Gets and compiles the peers, and measures the product through CMSIS-DSP and m2cgen's C.

use std::path::PathBuf;

use aid_runtime::ModelFile;
use aid_runtime::internal::{PANEL, Packed, Sections};
use aid_toolchain::{Harness, Qemu, Toolchain};
use aid_trainer::device::Board;
use aid_trainer::model::Weights;
use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::task::{FEATURES, LABELS, Task};
use super::{Cost, words};

const CMSIS_VERSION: &str = "1.10.3";
const ROWS: usize = 2 * LABELS;

/// The flags that are tried. Fusing slows an M4F down, so it is tried both ways.
pub const FLAGS: [&str; 6] = [
    "-O2 -DARM_MATH_LOOPUNROLL",
    "-O3 -DARM_MATH_LOOPUNROLL",
    "-Os -DARM_MATH_LOOPUNROLL",
    "-Ofast -DARM_MATH_LOOPUNROLL",
    "-Ofast -ffp-contract=off -DARM_MATH_LOOPUNROLL",
    "-Ofast -funroll-loops",
];

/// A C function that works out the product.
#[derive(Clone, Copy)]
struct Route {
    peer: &'static str,
    function: &'static str,
    weights: Weights,
    /// The bytes in an input and in a sum.
    widths: (usize, usize),
}

const ROUTES: [Route; 7] = {
    const fn route(
        peer: &'static str,
        function: &'static str,
        weights: Weights,
        widths: (usize, usize),
    ) -> Route {
        Route {
            peer,
            function,
            weights,
            widths,
        }
    }
    [
        route("CMSIS-DSP", "matrix_f32", Weights::F32, (4, 4)),
        route("CMSIS-DSP", "rows_f32", Weights::F32, (4, 4)),
        route("CMSIS-DSP", "matrix_q15", Weights::I16, (2, 2)),
        route("CMSIS-DSP", "rows_q15", Weights::I16, (2, 8)),
        route("CMSIS-DSP", "matrix_q7", Weights::I8, (1, 1)),
        route("CMSIS-DSP", "rows_q7", Weights::I8, (1, 4)),
        route("m2cgen", "generated", Weights::F32, (8, 8)),
    ]
};

/// A peer's fastest way for one type of weights.
pub struct Measured {
    pub name: String,
    pub weights: Weights,
    pub cost: Cost,
}

pub struct Peers<'a> {
    toolchain: &'a Toolchain,
    task: &'a Task,
    shell: Shell,
    python: PathBuf,
}

impl<'a> Peers<'a> {
    /// Gets CMSIS-DSP's source and generates m2cgen's, under `target/`.
    pub fn fetch(toolchain: &'a Toolchain, task: &'a Task) -> Result<Self> {
        let shell = xtask::shell()?;
        let packages = [
            "emlearn==0.23.2",
            "m2cgen==0.10.0",
            "numpy",
            "scikit-learn",
            "setuptools",
            "wheel",
        ];
        let python = xtask::python(&shell, &packages)?;
        shell.change_dir(shell.create_dir(xtask::target().join("bench-device"))?);
        let source = format!("cmsisdsp-{CMSIS_VERSION}");
        if !shell.path_exists(&source) {
            let only_source = ["--no-deps", "--no-binary=cmsisdsp", "--no-build-isolation"];
            cmd!(
                shell,
                "{python} -m pip download -q {only_source...} cmsisdsp=={CMSIS_VERSION}"
            )
            .run()?;
            cmd!(shell, "tar xzf {source}.tar.gz").run()?;
        }
        let peers = Self {
            toolchain,
            task,
            shell,
            python,
        };
        peers.generate("m2cgen", &rows(task, Weights::F32)?.into())?;
        Ok(peers)
    }

    /// Has a peer write its C for a model, as `PEER.inc`.
    pub fn generate(&self, peer: &str, model: &serde_json::Value) -> Result<()> {
        let (python, script) = (&self.python, programs().join(format!("generate_{peer}.py")));
        let code = cmd!(self.shell, "{python} {script}").stdin(model.to_string());
        Ok(self.shell.write_file(format!("{peer}.inc"), code.read()?)?)
    }

    pub fn measure(&self, board: Board) -> Result<Vec<Measured>> {
        let mut best: Vec<(&str, Measured)> = Vec::new();
        for flags in FLAGS {
            for (route, cost) in ROUTES.iter().zip(self.measure_with(board, flags)?) {
                let flags = flags.replace(" -DARM_MATH_LOOPUNROLL", "");
                let name = format!("{} ({}, {flags})", route.peer, route.function);
                let measured = Measured {
                    name,
                    weights: route.weights,
                    cost,
                };
                let same = |(peer, old): &&mut (&str, Measured)| {
                    (*peer, old.weights) == (route.peer, route.weights)
                };
                match best.iter_mut().find(same) {
                    Some((_, old)) if old.cost.cycles <= cost.cycles => {}
                    Some((_, old)) => *old = measured,
                    None => best.push((route.peer, measured)),
                }
            }
        }
        Ok(best.into_iter().map(|(_, measured)| measured).collect())
    }

    /// The cost of each route. The code is that of its own functions, without those for floats.
    fn measure_with(&self, board: Board, flags: &str) -> Result<Vec<Cost>> {
        let names = ROUTES.map(|route| route.function);
        let declare = |name| format!("fn {name}(_: *const u32, _: *const u32, _: *mut u64);");
        let main = format!(
            "{}
             const ROWS: usize = {ROWS};
             const FEATURES: usize = {FEATURES};
             const PRODUCTS: &[Product] = &[{}];
             unsafe extern \"C\" {{ {} }}",
            include_str!("programs/peers.rs"),
            names.join(", "),
            names.map(declare).concat(),
        );
        let library = self.compile(
            board,
            flags,
            &["cmsis", "generated"],
            &[("FEATURES", FEATURES)],
        )?;
        let program = Harness::new(main).file("libpeers.a", library);
        let elf = program
            .rustc_flag("-Clink-arg=libpeers.a")
            .build(self.toolchain, board)?;

        let mut input = Vec::new();
        for route in ROUTES {
            let (rows, inputs) = (rows(self.task, route.weights)?, self.inputs(route));
            input.extend(encode(
                route,
                route.widths.0.min(4),
                &rows.concat(),
                4 * ROWS * FEATURES,
            ));
            input.extend(encode(route, route.widths.0, &inputs, 8 * FEATURES));
        }
        let (spans, sums) = Qemu::new(board, &elf)
            .input(&[&[0; 4], &input[..]].concat())
            .count()?;
        let stacks = words(
            &Qemu::new(board, &elf)
                .input(&[&[1; 4], &input[..]].concat())
                .run()?,
        );
        let costs = ROUTES.iter().enumerate().map(|(index, &route)| {
            self.check(route, &sums[8 * ROWS * index..][..8 * ROWS])?;
            let symbols = elf.symbols().into_iter();
            let own = symbols.filter(|symbol| symbol.name.starts_with(route.function));
            Ok(Cost {
                code_bytes: own.map(|symbol| u64::from(symbol.bytes)).sum(),
                stack_bytes: stacks[index].into(),
                ..Cost::of(&spans[2 * index..][..1])
            })
        });
        costs.collect()
    }

    /// The library of some of the C programs.
    pub fn compile(
        &self,
        board: Board,
        flags: &str,
        names: &[&str],
        sizes: &[(&str, usize)],
    ) -> Result<Vec<u8>> {
        let (shell, programs, flags) = (&self.shell, programs(), flags.split(' '));
        let core = match board {
            Board::Microbit => ["-mcpu=cortex-m0plus", "-mfloat-abi=soft"],
            _ => ["-mcpu=cortex-m4", "-mfloat-abi=hard"],
        };
        let sizes = sizes
            .iter()
            .chain(&[("ROWS", ROWS)])
            .map(|(name, size)| format!("-D{name}={size}"));
        let sources = names.iter().map(|name| programs.join(format!("{name}.c")));
        let objects = &Vec::from_iter(names.iter().map(|name| format!("{name}.o")));
        cmd!(
            shell,
            "arm-none-eabi-gcc -c -mthumb {core...} {flags...} {sizes...} -ffunction-sections -fdata-sections
             -I. -I{programs} -Icmsisdsp-{CMSIS_VERSION}/Include -Icmsisdsp-{CMSIS_VERSION}/Source
             -Icmsisdsp-{CMSIS_VERSION}/PrivateInclude
             {sources...}"
        )
        .quiet()
        .run()?;
        let code = cmd!(shell, "arm-none-eabi-objdump -d {objects...}").read()?;
        let has_integers = names
            .iter()
            .any(|name| ["cmsis", "cmsis_stream"].contains(name));
        ensure!(
            board == Board::Microbit
                || !has_integers
                || code.contains("smlad")
                || code.contains("smlald"),
            "CMSIS-DSP's SIMD path is off"
        );
        shell.remove_path("libpeers.a")?;
        cmd!(shell, "arm-none-eabi-ar rcs libpeers.a {objects...}")
            .quiet()
            .run()?;
        Ok(shell.read_binary_file("libpeers.a")?)
    }

    /// The first example, scaled to suit a route's type.
    fn inputs(&self, route: Route) -> Vec<f64> {
        let centred = self.task.inputs[0].iter().map(|&x| f64::from(x) - 2048.0);
        let scale = |x: f64| match route.weights {
            Weights::F32 => x / 1000.0,
            Weights::I16 => x,
            _ => (x / 512.0).round(),
        };
        centred.map(scale).collect()
    }

    /// A peer that gives the wrong sums has not been measured.
    fn check(&self, route: Route, sums: &[u8]) -> Result<()> {
        let (inputs, width) = (self.inputs(route), route.widths.1);
        for (row, sum) in rows(self.task, route.weights)?
            .iter()
            .zip(sums.chunks(width))
        {
            let exact: f64 = row.iter().zip(&inputs).map(|(w, x)| w * x).sum();
            let mut word = [0; 8];
            word[8 - width..].copy_from_slice(sum);
            let (got, expected) = match (route.weights, width) {
                (Weights::F32, 4) => (f32::from_le_bytes(sum.try_into()?).into(), exact),
                (Weights::F32, _) => (f64::from_le_bytes(word), exact),
                _ => {
                    let got = (i64::from_le_bytes(word) >> (64 - 8 * width)) as f64;
                    // The matrix functions give a saturated fraction as narrow as their inputs.
                    let one = 2_f64.powi(8 * width as i32 - 1);
                    let narrow = (exact / one).floor().clamp(-one, one - 1.0);
                    (
                        got,
                        if width == route.widths.0 {
                            narrow
                        } else {
                            exact
                        },
                    )
                }
            };
            ensure!(
                (got - expected).abs() < 1e-3,
                "{} gave {got} for {expected}",
                route.function
            );
        }
        Ok(())
    }
}

fn programs() -> PathBuf {
    xtask::root().join("xtask/bench/src/device/programs")
}

/// The weights of h¹ and h² as the model file holds them.
fn rows(task: &Task, weights: Weights) -> Result<Vec<Vec<f64>>> {
    let file = ModelFile::from_bytes(task.model(weights).bytes())?;
    let layout = Sections::parse(file, file.weights()).context("the model is malformed")?;
    let lanes = layout
        .panels
        .iter()
        .flat_map(|panel| (0..PANEL).map(move |lane| (panel, lane)));
    let row = |(panel, lane): (&[u32], usize)| {
        let weight = |input: usize| match weights {
            Weights::F32 => f64::from(f32::from_bits(panel[PANEL * (input + 1) + lane])),
            Weights::I16 => i16::weights(panel, input)[lane].into(),
            _ => i8::weights(panel, input)[lane].into(),
        };
        (0..FEATURES).map(weight).collect()
    };
    Ok(lanes.map(row).collect())
}

/// Numbers of this width as a route reads them, padded to the length of the program's buffer.
fn encode(route: Route, width: usize, values: &[f64], length: usize) -> Vec<u8> {
    let bytes = |&x: &f64| match (route.weights, width) {
        (Weights::F32, 4) => (x as f32).to_le_bytes().to_vec(),
        (Weights::F32, _) => x.to_le_bytes().to_vec(),
        _ => (x as i64).to_le_bytes()[..width].to_vec(),
    };
    let mut bytes: Vec<_> = values.iter().flat_map(bytes).collect();
    bytes.resize(length, 0);
    bytes
}
