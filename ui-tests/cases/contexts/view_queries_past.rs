use prediction::prelude::*;

#[predicted]
struct Player(i32);

#[identity]
impl PredictedIdentity for Player {
    fn update_view(&self, _verified: Option<&Self>, view: &mut View) {
        let _hit = view.lag_compensation().raycast(100.0); // error
    }
}

fn main() {}
