//! The macros' output compiles where the prelude is absent and its names mean something else.

#![no_implicit_prelude]
#![allow(dead_code, non_camel_case_types, unused_macros)]

use ::prediction as library;

macro_rules! shadow {
    ($($ty:ident)*; $($module:ident)*) => {
        $(struct $ty;)*
        $(mod $module {})*
    };
}

shadow! {
    Option Some None Result Ok Err Box Vec String Default Clone Copy Send Sync Sized Into From
    Iterator PhantomData Any TypeId bool str usize u64 i128 f64 Sim Data State Options Hooks A B S V;
    core std alloc prediction diagnostic
}

macro_rules! panic {
    () => {};
}
macro_rules! unreachable {
    () => {};
}

::core::include!("sample/game.rs");
