use prediction::prelude::*;

#[predicted]
struct Health(i32);

struct Damage(i32);
impl Signal for Damage {}

#[module]
impl PredictedModule for Health {
    fn update_view(&self, _verified: Option<&Self>, view: &mut View) {
        view.despawn(view.id()); // error
        view.signal(view.id(), Damage(1)); // error
        view.add_module(Health(1)); // error
        view.emit(1_u8); // error
        let _seen = view.lag_compensation_tick(); // error
        let _past = view.lag_compensation_2d(); // error
        let _roll: f32 = view.random().unit(); // error
        for _body in view.physics().bodies() {} // error
    }
}

fn main() {}
