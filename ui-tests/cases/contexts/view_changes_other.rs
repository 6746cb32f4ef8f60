use prediction::prelude::*;

#[predicted]
struct Player(i32);

#[identity]
impl PredictedIdentity for Player {
    fn update_view(&self, _verified: Option<&Self>, view: &mut View) {
        if let Ok(other) = view.get_mut::<Player>(view.id()) { // error
            other.0 += 1;
        }
    }
}

fn main() {}
