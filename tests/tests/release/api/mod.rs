//! Every documented item of the released libraries, stated so that the compiler checks it.
//!
//! `runtime` and `trainer` are never run: a break is a compile error at the item's line.

#![allow(dead_code, clippy::type_complexity)]

/// `implements!([A + B] for X, Y)` holds if `X` and `Y` both implement `A` and `B`.
macro_rules! implements {
    ([$($bounds:tt)+] for $($type:ty),+ $(,)?) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

/// Holds a type to the members that are listed, which may use `Self` and the generics in brackets.
///
/// | Member | What must be there |
/// |---|---|
/// | `fn name(A, B) -> R;`, `const fn …;`, `const NAME: T;` | The associated item |
/// | `pub name: T;` | The field |
/// | `enum A, B, C;` | Variants without fields, which cast to 0, 1, 2 |
/// | `case A;`, `case A(T);`, `case A { a: T };` | The variant, which can be built |
/// | `case A { a: T, .. };` | The variant, which may have more fields |
/// | `match A \| B;` | These variants and no other |
macro_rules! released {
    ($(impl $([$($generics:tt)*])? for $type:ty { $($members:tt)* })+) => {$(
        const _: () = {
            trait Released {
                fn check();
            }
            impl<$($($generics)*)?> Released for $type {
                fn check() {
                    members!($($members)*);
                }
            }
        };
    )+};
}

macro_rules! members {
    () => {};
    (fn $name:ident $(<$life:lifetime>)?($($input:ty),*) $(-> $output:ty)?; $($rest:tt)*) => {
        let _: $(for<$life>)? fn($($input),*) $(-> $output)? = Self::$name;
        members!($($rest)*);
    };
    (const fn $name:ident($($input:ty),*) -> $output:ty; $($rest:tt)*) => {
        const {
            if false {
                let _ = Self::$name($(any::<$input>()),*);
            }
        }
        members!(fn $name($($input),*) -> $output; $($rest)*);
    };
    (const $name:ident: $type:ty; $($rest:tt)*) => {
        let _: $type = const { Self::$name };
        members!($($rest)*);
    };
    (pub $name:ident: $type:ty; $($rest:tt)*) => {
        let _ = |it: Self| -> *const $type { &raw const it.$name };
        members!($($rest)*);
    };
    (enum $($variant:ident),+; $($rest:tt)*) => {
        // A length, because a `const` block in code that is never used is not evaluated.
        let _: [(); 1] = [(); counts_up(&[$(Self::$variant as usize),+]) as usize];
        members!($($rest)*);
    };
    (case $variant:ident; $($rest:tt)*) => {
        let _: Self = Self::$variant;
        members!($($rest)*);
    };
    (case $variant:ident($($type:ty),+); $($rest:tt)*) => {
        let _: fn($($type),+) -> Self = Self::$variant;
        members!($($rest)*);
    };
    (case $variant:ident { $($field:ident: $type:ty),+ }; $($rest:tt)*) => {
        let _ = Self::$variant { $($field: any::<$type>()),+ };
        members!($($rest)*);
    };
    (case $variant:ident { $($field:ident: $type:ty,)* .. }; $($rest:tt)*) => {
        if let Self::$variant { $($field,)* .. } = any() {
            $(let _: $type = $field;)*
        }
        members!($($rest)*);
    };
    (match $($variant:ident)|+; $($rest:tt)*) => {
        let ($(Self::$variant { .. })|+) = any();
        members!($($rest)*);
    };
}

mod runtime;
mod trainer;
mod values;

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

/// The auto traits that a type keeps even if it holds an `io::Error`.
trait Threads: Send + Sync + Unpin {}
impl<T: Send + Sync + Unpin> Threads for T {}

/// Every auto trait.
trait Auto: Threads + UnwindSafe + RefUnwindSafe {}
impl<T: Threads + UnwindSafe + RefUnwindSafe> Auto for T {}

/// What most enums implement.
trait Plain: Auto + Copy + Debug + Eq {}
impl<T: Auto + Copy + Debug + Eq> Plain for T {}

/// A value of any type, for code that is never run.
const fn any<T>() -> T {
    panic!("this is only for the type checker")
}

const fn counts_up(numbers: &[usize]) -> bool {
    match numbers {
        [] => true,
        [rest @ .., last] => *last == rest.len() && counts_up(rest),
    }
}
