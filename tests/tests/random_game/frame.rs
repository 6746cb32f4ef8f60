//! One round of the game's loop, in which the server and some of the clients update.

use prediction::Random;

use crate::checks::edges::EdgeCheck;
use crate::checks::messages::MessageCheck;
use crate::failures::Failures;
use crate::game::pawn::Controls;
use crate::random::Draw;
use crate::setup::{Phase, Setup};

pub struct Frame<'a> {
    pub setup: Setup,
    /// By the server's tick.
    pub phase: Phase,
    /// When it ends, in seconds.
    pub now: f64,
    pub seconds: f64,
    pub random: &'a mut Random,
    pub edges: &'a mut EdgeCheck,
    pub messages: &'a mut MessageCheck,
    pub failures: &'a mut Failures,
}

impl Frame<'_> {
    /// Whether something that happens so many times a second in a phase does now.
    pub fn happens(&mut self, phase: Phase, per_second: f64) -> bool {
        self.phase == phase && self.random.happens(per_second, self.seconds)
    }

    /// What a player does in a render frame of some seconds.
    pub fn controls(&mut self, seconds: f64) -> Controls {
        match self.phase {
            Phase::Chaos => Controls::random(self.random, self.now, seconds),
            _ => Controls::default(),
        }
    }
}
