use prediction::prelude::*;

#[predicted]
struct Gun {
    #[module]
    #[predicted(derived)]
    reload: TimerModule, // error
}

fn main() {}
