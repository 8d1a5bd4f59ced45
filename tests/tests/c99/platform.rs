//! Builds `replay.c` around an export, and runs it on the host or in an emulator.

use std::process::Command;
use std::time::Duration;

use aid_tests::{Desk, checkout};
use aid_toolchain::{Elf, Memory, Qemu};
use aid_trainer::device::Board;
use aid_trainer::export::{ExportOptions, Language, export};
use aid_trainer::model::Model;
use bytemuck::cast_slice;

use super::oracle::{self, Answer};

pub const STRICT: &str = "-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wundef \
    -Wcast-qual -Wcast-align -Wdouble-promotion -Wfloat-equal -Wvla -Werror";

/// With no C library, which shows that none is needed.
const BARE: &str = "-ffreestanding -nostdlib -ffunction-sections -fdata-sections -Wl,--gc-sections";

#[derive(Clone, Copy, Debug)]
pub enum Platform {
    /// With this compiler and its flags, as are the next two.
    Host(&'static str),
    Board(Board, &'static str),
    /// QEMU's `virt`, with a core that has an FPU.
    RiscVWithFpu(&'static str),
    Xtensa,
    /// The Arduino Mega's ATmega2560, in simavr.
    Avr,
}

pub const SANITIZED: Platform = Platform::Host(
    "gcc -std=c99 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all",
);
pub const M0: Platform = Platform::Board(
    Board::Microbit,
    "arm-none-eabi-gcc -std=c99 -O2 -mthumb -mcpu=cortex-m0plus",
);
/// In its own dialect, GCC fuses every product with a sum that it can.
pub const M4F: Platform = Platform::Board(
    Board::Mps2An386,
    "arm-none-eabi-gcc -std=gnu99 -O2 -mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
);
pub const SOFTFP: Platform = Platform::Board(
    Board::Mps2An386,
    "arm-none-eabi-gcc -O3 -flto -mthumb -mcpu=cortex-m4 -mfloat-abi=softfp -mfpu=fpv4-sp-d16",
);

/// The micro:bit stands for any Cortex-M0, and so gets the RAM that a long window needs.
const M0_RAM: u32 = 256 << 10;

pub fn memory(board: Board) -> Memory {
    let mut memory = Memory::of(board);
    memory.ram.end = memory.ram.end.max(memory.ram.start + M0_RAM);
    memory
}

pub fn qemu<'a>(board: Board, firmware: &'a Elf, input: &'a [u32]) -> Qemu<'a> {
    let qemu = Qemu::new(board, firmware).input(cast_slice(input));
    let qemu = qemu.deadline(Duration::from_secs(900));
    match board {
        Board::Microbit => qemu.args(&["-global", &format!("nrf51-soc.sram-size={M0_RAM}")]),
        _ => qemu,
    }
}

/// A model, exported as `model` into a folder of its own, and an input for the replay.
pub struct Case {
    pub name: String,
    pub model: Model,
    pub input: Vec<u32>,
    pub desk: Desk,
    pub defines: String,
}

impl Case {
    pub fn new(name: &str, model: Model, input: Vec<u32>, self_test: Option<String>) -> Self {
        let (desk, mut options) = (Desk::default(), ExportOptions::default());
        let defines = [
            self_test.is_some().then_some("-DSELF_TEST "),
            oracle::file(&model).clusters().map(|_| "-DUNFAMILIAR "),
        ];
        options.language = Language::C99;
        options.self_test.extend(self_test.map(Into::into));
        export(&model, desk.path(""), &options, &()).unwrap_or_else(|it| panic!("{name}: {it}"));
        Self {
            name: name.to_owned(),
            model,
            input,
            desk,
            defines: defines.into_iter().flatten().collect(),
        }
    }

    /// Runs a line in the folder, which must succeed, and gives all that it printed.
    pub fn shell(&self, line: &str) -> Vec<u8> {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(self.desk.path(""));
        // The leak check needs a right that containers withhold, and nothing allocates.
        shell.env("ASAN_OPTIONS", "detect_leaks=0");
        let output = shell
            .env("TESTS", checkout().join("tests/c99"))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{}: {line}\n{said}", self.name);
        [output.stdout, output.stderr].concat()
    }

    /// Writes the program as `firmware`.
    pub fn build(&self, platform: Platform) {
        let bare = |compiler: &str, Memory { flash, ram }| {
            format!(
                "{compiler} {BARE} \"$TESTS/qemu.c\" -T \"$TESTS/qemu.ld\" -Wl,--defsym=flash={} \
                 -Wl,--defsym=ram={} -Wl,--defsym=stack_top={}",
                flash.start, ram.start, ram.end
            )
        };
        let start = match platform {
            Platform::Host(compiler) => format!("{compiler} \"$TESTS/host.c\""),
            Platform::Board(board, compiler) => bare(compiler, memory(board)),
            Platform::RiscVWithFpu(compiler) => bare(compiler, Memory::of(Board::Virt)),
            Platform::Xtensa => {
                let (flash, ram) = (0x5000_0000..0x5010_0000, 0x6000_0000..0x6010_0000);
                bare("xtensa-lx106-elf-gcc -std=c99 -Os", Memory { flash, ram })
            }
            Platform::Avr => {
                let words = self.input.iter().map(|word| format!("{word:#x},\n"));
                self.desk.write("input.inc", words.collect::<String>());
                "avr-gcc -std=c99 -Os -mmcu=atmega2560 \"$TESTS/avr.c\"".to_owned()
            }
        };
        let sources = "\"$TESTS/replay.c\" model.c -lgcc";
        // avr-libc has the AVR's floats, which must come before those of libgcc.
        let sources = match platform {
            Platform::Avr => sources.trim_end_matches("-lgcc"),
            _ => sources,
        };
        self.shell(&format!(
            "{start} {STRICT} {} -I. {sources} -o firmware",
            self.defines
        ));
    }

    pub fn firmware(&self) -> Elf {
        Elf::parse(self.desk.read("firmware")).unwrap()
    }

    /// What the program sends. In QEMU, the last word is the depth of its stack.
    pub fn run(&self, platform: Platform) -> Vec<u32> {
        self.desk.write("firmware.in", cast_slice(&self.input));
        let emulate = |board, args: &[&str]| {
            let firmware = self.firmware();
            let qemu = qemu(board, &firmware, &self.input);
            (qemu.args(args).run()).unwrap_or_else(|error| panic!("{}: {error}", self.name))
        };
        let bytes = match platform {
            Platform::Host(_) => self.shell("./firmware"),
            Platform::Board(board, _) => emulate(board, &[]),
            Platform::RiscVWithFpu(_) => emulate(Board::Virt, &["-cpu", "sifive-e34"]),
            Platform::Xtensa => self.shell(
                "timeout 120 qemu-system-xtensa -M sim -cpu lx106 -semihosting -display none \
                 -monitor none -kernel firmware",
            ),
            Platform::Avr => {
                let printed = self.shell("timeout 300 simavr -m atmega2560 -f 16000000 firmware");
                let printed = String::from_utf8_lossy(&printed);
                let word = |line: &str| u32::from_str_radix(line.get(..8)?, 16).ok();
                return printed.split('=').filter_map(word).collect();
            }
        };
        let words = bytes.as_chunks().0.iter();
        words.copied().map(u32::from_le_bytes).collect()
    }

    /// Holds what was sent to `answers`, and gives the words after them.
    pub fn compare<'s>(&self, answers: &[Answer], mut sent: &'s [u32]) -> &'s [u32] {
        assert!(!answers.is_empty(), "{} has no example", self.name);
        for (example, answer) in answers.iter().enumerate() {
            let expected = answer.words();
            let own = sent.split_off(..expected.len().min(sent.len())).unwrap();
            let name = &self.name;
            assert!(
                own == expected,
                "{name}, example {example}:\n{own:x?}\n{expected:x?}"
            );
        }
        sent
    }

    /// The program must give the runtime's bits, which are returned.
    pub fn check(&self, platform: Platform) -> Vec<Answer> {
        self.build(platform);
        let (answers, sent) = (
            oracle::answers(&self.model, &self.input),
            self.run(platform),
        );
        let tells_stack = !matches!(platform, Platform::Host(_) | Platform::Avr);
        let rest = self.compare(&answers, &sent);
        assert_eq!(rest.len(), usize::from(tells_stack), "{}", self.name);
        answers
    }
}
