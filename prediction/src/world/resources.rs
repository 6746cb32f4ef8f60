//! Values that hooks look up by their type.

use std::any::Any;

/// One value of each type.
#[derive(Default)]
pub(crate) struct Resources(Vec<Box<dyn Any + Send + Sync>>);

impl Resources {
    pub fn insert<R: Send + Sync + 'static>(&mut self, resource: R) {
        self.0.retain(|old| !old.is::<R>());
        self.0.push(Box::new(resource));
    }

    #[track_caller]
    pub fn get<R: 'static>(&self, method: &str) -> &R {
        match self.0.iter().find_map(|resource| resource.downcast_ref()) {
            Some(resource) => resource,
            None => missing::<R>(method),
        }
    }

    #[track_caller]
    pub fn get_mut<R: 'static>(&mut self, method: &str) -> &mut R {
        match self.0.iter_mut().find_map(|item| item.downcast_mut()) {
            Some(resource) => resource,
            None => missing::<R>(method),
        }
    }
}

#[track_caller]
fn missing<R>(method: &str) -> ! {
    let name = std::any::type_name::<R>();
    panic!("there is no `{name}`: give one to the `Game` with `.{method}(..)`")
}
