//! Measures a stream over one window of sound, in blocks. The benchmark appends the sizes.
//!
//! The input is the plan, and then the samples.

#![no_std]
#![no_main]

use aid_runtime::stream::{Plan, Stream};
use harness::host::{Input, Output};
use harness::{entry, exit, fail, mark};

#[entry]
fn main() -> ! {
    let (mut input, mut output) = (Input::open(), Output::open());
    let (mut section, mut memory) = ([0_u32; PLAN], [0_u64; MEMORY]);
    let mut samples = [0.0_f32; FRAMES * FRAME];
    input.read(&mut section);
    input.read(&mut samples);
    let plan = Plan::from_bytes(bytemuck::cast_slice(&section));
    let Ok(mut stream) = plan.and_then(|plan| Stream::new(plan, &mut memory)) else {
        fail(c"it refused the plan\n")
    };
    mark();
    for mut block in samples.chunks(BLOCK) {
        if let Ok(Some(window)) = stream.push_block(&mut block) {
            mark();
            output.write(window.features);
        }
    }
    exit(0)
}
