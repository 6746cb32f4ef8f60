use prediction::prelude::*;

#[predicted]
struct Player(i32);

#[identity]
impl PredictedIdentity for Player {
    fn update_view(&self, _verified: Option<&Self>, view: &mut View) {
        view.spawn(Player(0)).owner(view.owner()); // error
    }
}

fn main() {}
