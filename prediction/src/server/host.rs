//! A host's own player, who is shown only what a client in their place would get.

use std::sync::Arc;

use super::client_view::{ClientView, VisibleRows};
use super::visibility::Visibility;
use crate::error::Error;
use crate::ids::PlayerId;
use crate::local::LocalPeer;
use crate::view::Streams;
use crate::world::{AnyValue, History, RowRef, World, redact_for};

/// The most that may wait for the next update, as in a channel.
const MAX_MAIL_BYTES: usize = 1 << 20;

pub(super) struct Host {
    pub player: PlayerId,
    /// What they saw at the last tick.
    pub rows: Option<Arc<VisibleRows>>,
    /// The last two ticks without the private fields of others, if the game has such fields.
    redacted: History,
    /// The messages that the next update hands over.
    to_player: Vec<Arc<dyn AnyValue>>,
    to_server: Vec<Box<dyn AnyValue>>,
    mail_bytes: usize,
}

impl Host {
    pub fn new(player: PlayerId) -> Self {
        Self {
            player,
            rows: None,
            redacted: History::default(),
            to_player: Vec::new(),
            to_server: Vec::new(),
            mail_bytes: 0,
        }
    }

    /// The ticks that they draw between, given the server's own.
    pub fn shown<'a>(&'a self, history: &'a History) -> &'a History {
        if self.redacted.is_empty() {
            history
        } else {
            &self.redacted
        }
    }

    /// Works out what they see of the tick that has just ended.
    pub fn look(&mut self, world: &World, history: &History, visibility: &mut Visibility) {
        let old = self.rows.take();
        let previous = history
            .before(world.head())
            .map(|tables| ClientView::new(tables, &old));
        self.rows = visibility.visible_rows(world, self.player, previous);
    }

    /// Then takes the rest out of that tick, before the view is told of it.
    pub fn hide_and_redact(
        &mut self,
        local: &mut LocalPeer,
        history: &History,
        visibility: &Visibility,
    ) {
        let (player, tick, world) = (self.player, local.world.head(), &mut local.world);
        if world.rules().has_private_fields {
            self.redacted.forget_before(tick - 1);
            self.redacted.save(tick, &world.tables, world.rules());
            redact_for(
                player,
                world.rules(),
                self.redacted.get_mut(tick).unwrap_or_default(),
            );
            let owner_of = |id| RowRef::find(&world.tables, id)?.meta().owner;
            world.output.despawns.redact_for(player, owner_of);
        }
        let mut events = std::mem::take(&mut world.output.events);
        events.retain(|it| visibility.is_sent(it, player, world));
        world.output.events = events;

        let hidden: Vec<_> = ClientView::new(&world.tables, &self.rows)
            .hidden()
            .collect();
        let shown = self.shown(history);
        let ticks = [shown.before(tick), shown.get(tick)].map(Option::unwrap_or_default);
        local
            .presenter
            .hide_from_host(&hidden, &world.context, ticks);
    }

    fn make_room(&mut self, bits: usize) -> Result<(), Error> {
        let total = self.mail_bytes + bits.div_ceil(8);
        if total > MAX_MAIL_BYTES {
            return Err(Error::full_backlog());
        }
        self.mail_bytes = total;
        Ok(())
    }

    /// `bits` is what the message would take on the wire.
    pub fn send_to_player(&mut self, message: Arc<dyn AnyValue>, bits: usize) -> Result<(), Error> {
        self.make_room(bits).map(|()| self.to_player.push(message))
    }

    pub fn send_to_server(&mut self, message: Box<dyn AnyValue>, bits: usize) -> Result<(), Error> {
        self.make_room(bits).map(|()| self.to_server.push(message))
    }

    pub fn has_mail(&self) -> bool {
        self.mail_bytes > 0
    }

    pub fn deliver_mail(&mut self, streams: &mut Streams) {
        self.mail_bytes = 0;
        streams.server_messages.append(&mut self.to_player);
        let from_player = self.to_server.drain(..).map(|it| (self.player, it));
        streams.client_messages.extend(from_player);
    }
}
