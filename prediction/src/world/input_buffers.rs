//! The waiting inputs of all identity types.

use std::any::{Any, type_name};

use super::context::Context;
use super::input_queue::{AnyInputs, InputSample, Inputs};
use super::rules::Rules;
use super::table::Table;
use crate::codec::{Input, Options};
use crate::error::Error;
use crate::ids::{IdentityId, Kind, Tick};

/// One buffer for each kind.
pub(crate) struct InputBuffers(Vec<Box<dyn AnyInputs>>);

impl InputBuffers {
    pub(super) fn new(rules: &Rules) -> Self {
        Self(
            rules
                .identities
                .iter()
                .map(|it| (it.new_inputs)())
                .collect(),
        )
    }

    pub fn of(&self, kind: Kind) -> &dyn AnyInputs {
        self.0[kind.index()].as_ref()
    }

    pub fn of_mut(&mut self, kind: Kind) -> &mut dyn AnyInputs {
        self.0[kind.index()].as_mut()
    }

    /// Sets the local player's input for every type that takes it.
    pub fn set<I: Input>(&mut self, input: &I, context: &Context) {
        if !is_within_limits(input, context) {
            return;
        }
        let mut taken = false;
        for inputs in self.0.iter_mut().filter_map(|it| typed::<I>(it.as_mut())) {
            inputs.set_pending(input);
            taken = true;
        }
        if !taken {
            context.fail(unused::<I>());
        }
    }

    /// Sets the local player's input for one identity.
    pub fn set_for<I: Input>(&mut self, id: IdentityId, input: &I, context: &Context) {
        if !is_within_limits(input, context) {
            return;
        }
        match self
            .0
            .get_mut(id.kind().index())
            .map(|it| typed::<I>(it.as_mut()))
        {
            Some(Some(inputs)) => inputs.set_pending_for(id, input),
            Some(None) => context.fail(unused::<I>()),
            None => {}
        }
    }

    /// Sets the server's own input. False if the identity takes another type.
    pub(super) fn set_from_server(&mut self, id: IdentityId, tick: Tick, input: &dyn Any) -> bool {
        let inputs = self.0.get_mut(id.kind().index());
        inputs.is_none_or(|it| it.set_from_server(id, tick, input))
    }

    /// Returns the local player to the default inputs.
    pub fn release(&mut self) {
        self.0.iter_mut().for_each(|inputs| inputs.release());
    }

    pub fn has_pending_edges(&self) -> bool {
        self.0.iter().any(|inputs| inputs.has_pending_edges())
    }

    /// Gives a tick the local player's pending inputs.
    pub(super) fn sample(&mut self, sample: InputSample, context: &Context, tables: &[Table]) {
        let kinds = self.0.iter_mut().zip(tables);
        for ((inputs, table), identity) in kinds.zip(&context.rules.identities) {
            if identity.has_input {
                let mut owned = table.roster.owned_by(sample.player);
                inputs.sample(sample, &mut owned);
            }
        }
    }

    /// Puts the coming tick's inputs, or stand-ins for them, into the rows.
    pub(super) fn apply(&self, context: &Context, tables: &mut [Table]) {
        let kinds = tables.iter_mut().zip(&self.0);
        for ((table, inputs), identity) in kinds.zip(&context.rules.identities) {
            if identity.has_input {
                let (roster, rows) = table.split();
                rows.take_inputs(roster, inputs.as_ref(), context);
            }
        }
    }

    pub(super) fn forget_before(&mut self, tick: Tick) {
        self.0.iter_mut().for_each(|it| it.forget_before(tick));
    }

    pub fn forget_after(&mut self, tick: Tick) {
        self.0.iter_mut().for_each(|it| it.forget_after(tick));
    }
}

fn is_within_limits<I: Input>(input: &I, context: &Context) -> bool {
    let report = |problem| context.fail(Error::limit(type_name::<I>(), problem));
    input.check(&Options::NONE).map_err(report).is_ok()
}

fn unused<I>() -> Error {
    let name = type_name::<I>();
    Error::UnusedInput { name }
}

fn typed<I: Input>(inputs: &mut dyn Any) -> Option<&mut Inputs<I>> {
    inputs.downcast_mut()
}
