//! The local player's inputs, from the frames that set them to the ticks that take them.

use std::any::{Any, type_name};

use super::inputs::Inputs;
use super::step::World;
use crate::codec::Options;
use crate::ids::Tick;
use crate::{Error, IdentityId, Input, PlayerId};

impl World {
    pub fn set_input<I: Input>(&mut self, input: &I) {
        if !self.is_within_limits(input) {
            return;
        }
        let mut taken = false;
        for inputs in self
            .inputs
            .iter_mut()
            .filter_map(|it| typed::<I>(it.as_mut()))
        {
            inputs.set_pending(input);
            taken = true;
        }
        if !taken {
            self.context.fail(Error::UnusedInput {
                name: type_name::<I>(),
            });
        }
    }

    pub fn set_input_for<I: Input>(&mut self, id: IdentityId, input: &I) {
        if !self.is_within_limits(input) {
            return;
        }
        match self
            .inputs
            .get_mut(id.kind().index())
            .map(|it| typed::<I>(it.as_mut()))
        {
            Some(Some(inputs)) => inputs.set_pending_for(id, input),
            Some(None) => self.context.fail(Error::UnusedInput {
                name: type_name::<I>(),
            }),
            None => {}
        }
    }

    pub fn release_inputs(&mut self) {
        self.inputs.iter_mut().for_each(|inputs| inputs.release());
    }

    /// Gives the coming tick the local player's pending inputs.
    pub fn sample_inputs(&mut self, player: PlayerId) {
        self.claim_view();
        let kinds = self.inputs.iter_mut().zip(&self.tables);
        for ((inputs, table), identity) in kinds.zip(&self.context.rules.identities) {
            if identity.has_input {
                let mut owned = table.roster.owned_by(player);
                inputs.sample(player, &mut owned, self.context.tick);
            }
        }
    }

    pub fn forget_inputs_before(&mut self, tick: Tick) {
        self.forget_past_before(tick);
        for inputs in &mut self.inputs {
            inputs.forget_before(tick);
        }
    }

    fn is_within_limits<I: Input>(&self, input: &I) -> bool {
        let report = |problem| self.context.fail(Error::limit(type_name::<I>(), problem));
        input.check(&Options::NONE).map_err(report).is_ok()
    }
}

fn typed<I: Input>(inputs: &mut dyn Any) -> Option<&mut Inputs<I>> {
    inputs.downcast_mut()
}
