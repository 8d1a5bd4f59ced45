//! The DSP instructions, by their encodings in the Armv7-M Architecture Reference Manual.
//!
//! For a Cortex-M33 the assembler takes their names only after a directive that chooses a core.
//! Nothing can undo that, and it would reach the rest of the firmware's assembly.

/// A register's number.
#[rustfmt::skip]
macro_rules! number {
    ("r0") => { 0 };
    ("r1") => { 1 };
    ("r2") => { 2 };
    ("r3") => { 3 };
    ("r4") => { 4 };
    ("r5") => { 5 };
    ("r6") => { 6 };
    ("r7") => { 7 };
    ("r8") => { 8 };
    ("r9") => { 9 };
    ("r10") => { 10 };
    ("r11") => { 11 };
    ("r12") => { 12 };
    ("lr") => { 14 };
    ("pc") => { 15 };
}

/// One instruction, with its registers in the usual order.
#[rustfmt::skip]
macro_rules! dsp {
    (smlad $d:tt $n:tt $m:tt $a:tt) => { dsp!("0xFB200000" $d $n $m $a) };
    (smlawb $d:tt $n:tt $m:tt $a:tt) => { dsp!("0xFB300000" $d $n $m $a) };
    (smmla $d:tt $n:tt $m:tt $a:tt) => { dsp!("0xFB500000" $d $n $m $a) };
    (smmul $d:tt $n:tt $m:tt) => { dsp!(smmla $d $n $m "pc") };
    (sxtab16 $d:tt $n:tt $m:tt) => { dsp!("0xFA200080" $d $n $m "pc") };
    (sxtab16 $d:tt $n:tt $m:tt ror 8) => { dsp!("0xFA200090" $d $n $m "pc") };
    (sxtb16 $d:tt $m:tt $($rotation:tt)*) => { dsp!(sxtab16 $d "pc" $m $($rotation)*) };
    (pkhtb $d:tt $n:tt $m:tt asr 16) => { dsp!("0xEAC04020" $d $n $m "r0") };
    ($code:literal $d:tt $n:tt $m:tt $a:tt) => {
        concat!(
            ".inst.w ", $code, " | (", number!($n), " << 16) | (", number!($a), " << 12) | (",
            number!($d), " << 8) | ", number!($m), "\n",
        )
    };
}
