use prediction::prelude::*;

#[derive(Predicted)]
struct Name {
    text: std::rc::Rc<str>, // error
}

fn main() {}
