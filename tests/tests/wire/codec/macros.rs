//! The data macros take every shape of type, whatever is in scope and however strict the lints.

#![deny(
    warnings,
    unused_qualifications,
    unused_results,
    trivial_numeric_casts,
    clippy::pedantic
)]

use prediction::__private::{Data, Hooks, Options, Schema, Search, State, Visit, VisitSplit};
use prediction::{PredictedModule, Sim, module, predicted};

use super::fixtures::round_trip;

#[allow(dead_code, non_camel_case_types, unused_macros)]
mod hostile_scope {
    #![no_implicit_prelude]

    struct Option;
    struct Some;
    struct None;
    struct Result;
    struct Ok;
    struct Err;
    struct Box;
    struct bool;
    struct usize;
    struct f64;
    struct str;
    trait Send {}
    mod core {}
    mod prediction {}
    macro_rules! matches {
        () => {};
    }
    macro_rules! panic {
        () => {};
    }

    const LIMIT: u8 = 9;

    #[derive(::prediction::Predicted)]
    pub struct Unit;

    #[derive(::prediction::Predicted)]
    pub struct Pair(#[predicted(range = 0..=LIMIT)] pub u8, pub Unit);

    #[::prediction::predicted]
    pub enum Shape<T, const N: ::core::primitive::usize> {
        Empty,
        Pair(Pair),
        Many {
            #[predicted(precision = 0.5, range = -1..=5_000_000_000)]
            r#type: [T; N],
            #[predicted(max_len = N)]
            name: ::std::string::String,
            #[cfg(any())]
            absent: ::std::rc::Rc<T>,
        },
    }
}

#[test]
fn expansions_ignore_what_is_in_scope() {
    use hostile_scope::{Pair, Shape, Unit};
    let many = |x: f32| Shape::Many {
        r#type: [x, 2.0],
        name: "ab".to_owned(),
    };
    assert!(round_trip(&many(0.6)).same(&many(0.5)));
    let pair = Shape::<f32, 2>::Pair(Pair(7, Unit));
    assert!(round_trip(&pair).same(&pair));
    assert_eq!(
        Schema::of::<Shape<f32, 2>>(),
        [
            "Empty: variant 0",
            "Pair: variant 1",
            "Pair.0.0: u8 range=0..=9",
            "Many: variant 2",
            "Many.type: array of 2",
            "Many.type[]: f32 range=-1..=5000000000 precision=0.5",
            "Many.name: String max_len=2",
        ]
    );
}

#[derive(prediction::Predicted)]
enum Expression {
    Sum(Operands),
    Number(i32),
}

#[derive(prediction::Predicted)]
struct Operands(Box<Expression>, Box<Expression>);

#[test]
fn a_recursive_type_has_a_blank_and_a_schema() {
    assert!(Expression::blank().same(&Expression::Number(0)));
    let number = |value| Box::new(Expression::Number(value));
    let sum = Expression::Sum(Operands(number(1), number(2)));
    assert!(round_trip(&sum).same(&sum));
    assert!(Schema::of::<Expression>().contains(&"Sum.0.1: recursive, 2 up".to_owned()));
}

#[predicted]
struct Gauge<T> {
    level: f32,
    tag: T,
}

#[module]
impl<T: prediction::Predicted> PredictedModule for Gauge<T> {
    fn simulate(&mut self, _sim: &mut Sim) {}

    fn interpolate(&self, _next: &Self, _t: f32) -> Self {
        Self {
            level: -1.0,
            tag: self.tag.duplicate(),
        }
    }
}

#[predicted]
struct Panel<T> {
    #[module]
    main: Gauge<T>,
    plain: f32,
    #[module]
    spares: [Gauge<T>; 2],
}

#[test]
fn module_fields_blend_through_their_hook() {
    let next = Panel::<u8> {
        plain: 2.0,
        ..Data::blank()
    };
    let blended = Panel::blank().blend(&next, 0.5, &Options::NONE);
    assert!([blended.main.level, blended.spares[1].level, blended.plain].same(&[-1.0, -1.0, 1.0]));
}

#[derive(Default)]
struct Walk(Vec<String>);

impl<'a> Visit<'a> for Walk {
    fn module<M: PredictedModule>(&mut self, _: &'a M) {
        self.0.push(M::NAME.to_owned());
    }

    fn enter(&mut self, name: &'static str) {
        self.0.push(name.to_owned());
    }
}

impl VisitSplit for Walk {
    fn module<M: PredictedModule>(&mut self, _: &mut M, siblings: &mut dyn Search) {
        let mut count = 0;
        siblings.find(std::any::TypeId::of::<M>(), &mut |_| count += 1);
        self.0.push(count.to_string());
    }
}

#[test]
fn a_state_walks_its_modules_in_field_order() {
    assert!(Panel::<u8>::FIELD_HOOKS.has(Hooks::SIMULATE));
    let (mut panel, mut walk) = (Panel::<u8>::blank(), Walk::default());
    panel.visit(&mut walk);
    panel.visit_split(&mut walk);
    assert_eq!(
        walk.0,
        ["main", "Gauge", "spares", "Gauge", "Gauge", "2", "2", "2"]
    );
}

#[test]
fn a_predicted_bound_leaves_plain_method_names_to_the_game() {
    trait Slot {
        fn layout() -> u8;
        fn store(&self) -> u8;
        fn load(&mut self) -> u8;
    }
    impl Slot for u8 {
        fn layout() -> u8 {
            1
        }
        fn store(&self) -> u8 {
            *self
        }
        fn load(&mut self) -> u8 {
            *self
        }
    }
    fn sum<T: prediction::Predicted + Slot>(mut slot: T) -> u8 {
        T::layout() + slot.store() + slot.load()
    }
    assert_eq!(sum(3), 7);
}
