use prediction::prelude::*;

#[derive(Predicted)]
struct Fuse {
    #[module] // error
    timer: TimerModule,
}

fn main() {}
