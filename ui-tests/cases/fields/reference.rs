use prediction::prelude::*;

#[predicted]
struct Label<'a> {
    text: &'a str, // error
}

fn main() {}
