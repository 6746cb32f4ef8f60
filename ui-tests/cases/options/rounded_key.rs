use prediction::prelude::*;

#[derive(Predicted, PartialEq, PartialOrd)]
struct Spot {
    #[predicted(half)]
    x: f32,
}

impl Eq for Spot {}
impl Ord for Spot {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.x.total_cmp(&other.x)
    }
}

#[predicted]
struct Map {
    visited: std::collections::BTreeSet<Spot>, // error
}

fn main() {}
