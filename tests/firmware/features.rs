//! Streams samples through plans that the host sends, by single pushes and by blocks, and sends
//! back every feature.
//!
//! Each case is the bytes of a plan, the number of samples and the samples of a block; the plan;
//! and the samples.

#![no_std]
#![no_main]

use aid_runtime::stream::{Plan, Stream};
use harness::host::{Input, Output};
use harness::{Value, entry, exit, fail};

#[entry]
fn main() -> ! {
    let (mut input, mut output) = (Input::open(), Output::open());
    let (mut section, mut memory, mut block) =
        ([0_u32; 400], [0_u64; 1100], [Value::default(); 256]);
    let mut sizes = [0_u32; 3];
    while input.read(&mut sizes) {
        let [bytes, mut left, rows] = sizes.map(|size| size as usize);
        input.read_slice(&mut section[..bytes / 4]);
        let plan = Plan::from_bytes(bytemuck::cast_slice(&section[..bytes / 4]));
        let Ok((plan, mut stream)) = plan.and_then(|it| Ok((it, Stream::new(it, &mut memory)?)))
        else {
            fail(c"it refused a plan\n")
        };
        while left > 0 {
            let count = rows.min(left);
            let block = &mut block[..count * plan.channels()];
            input.read_slice(block);
            left -= count;
            if count == 1 {
                if let Ok(Some(window)) = stream.push(block) {
                    output.write(window.features);
                }
                continue;
            }
            let mut rest = &*block;
            while let Ok(Some(window)) = stream.push_block(&mut rest) {
                output.write(window.features);
            }
        }
    }
    exit(0)
}
