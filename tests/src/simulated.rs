//! A simulated log of episodes, for the tests of alarms.

use std::fmt::Write;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// The flags that read [`episodes`].
pub const EPISODES: &str = "--labels a,b --time t --window 10 --features mean,deviation";

/// A row a second of two 12-bit channels. Each of the labels `a` and `b` comes about every ten
/// minutes, and lifts its channel by 0.8 deviations of the noise.
pub fn episodes(seed: u64, hours: usize) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut log, mut labels) = (String::from("t,x,y,a,b\n"), [(true, 0); 2]);
    for t in 0..hours * 3600 {
        let [x, y] = labels.each_mut().map(|(is_on, until)| {
            if t == *until {
                *is_on = !*is_on;
                *until += random.random_range(if *is_on { 60..150 } else { 200..800 });
            }
            let noise: f64 = (0..3).map(|_| random.random_range(-100.0..100.0)).sum();
            2000 + noise as i32 + 80 * i32::from(*is_on)
        });
        let [a, b] = labels.map(|(is_on, _)| u8::from(is_on));
        writeln!(log, "{t},{x},{y},{a},{b}").expect("a string takes any text");
    }
    log
}
