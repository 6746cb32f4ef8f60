//! Making recordings, and playing them.

use std::io::{Read, Seek, Write};

use super::{PredictionManager, Role};
use crate::error::Error;
use crate::game::Game;
use crate::local::LocalPeer;
use crate::playback::{Playback, RecordingPlayer};

impl PredictionManager {
    /// Records the match from now on, until [`stop_recording`](Self::stop_recording) or the end of this
    /// manager. An update writes and flushes once for each second of the match.
    ///
    /// A server's or a host's recording holds every private field and hidden identity. A client's holds
    /// what the server has sent it. If a write fails, the recording ends and the match goes on.
    ///
    /// # Errors
    /// If the first write fails, a recording is being made already, or this manager plays one.
    pub fn record(&mut self, out: impl Write + Send + 'static) -> Result<(), Error> {
        if self.is_recording() || matches!(self.role, Role::Playback(_)) {
            return Err(Error::setting(
                "record",
                "needs a live match that is not being recorded yet",
            ));
        }
        // An earlier one may have ended by a failure.
        _ = self.stop_recording();
        let local = &mut self.local;
        local.recording.start(local.world.rules(), Box::new(out))?;
        if let Role::Server(server) = &self.role {
            server.record_head(local);
        }
        Ok(())
    }

    /// Whether a recording is being made. One that a failure has ended is not.
    #[must_use]
    pub fn is_recording(&self) -> bool {
        self.local.recording.is_open()
    }

    /// Writes the rest of the recording, if there is one, and drops its writer.
    ///
    /// # Errors
    /// [`Error::File`] with what has ended the recording early, such as a full disk. It plays up to there.
    pub fn stop_recording(&mut self) -> Result<(), Error> {
        if let Role::Client(client) = &mut self.role {
            client.finish_recording(&mut self.local);
        }
        Ok(self.local.recording.stop()?)
    }

    /// A manager that plays a recording, such as a `File`, or a `Cursor` over a
    /// [kill-cam](Self::take_kill_cam). Update and draw it like any other, and steer it with
    /// [`playback_mut`](Self::playback_mut). It runs no simulation hook.
    ///
    /// # Errors
    /// [`Error::File`] if it is no recording of this game, is damaged, or holds data that the game has no
    /// place for. One that is only cut short plays up to its last whole second.
    pub fn play_recording(
        game: Game,
        source: impl Read + Seek + Send + 'static,
    ) -> Result<Self, Error> {
        let game = game.check()?;
        let mut local = LocalPeer::new(game.world, game.view_resources);
        let player = RecordingPlayer::open(Box::new(source), &mut local.world)?;
        local.presenter.play_for(player.controls.point_of_view());
        Ok(Self::new(local, Role::Playback(Box::new(player))))
    }

    /// The controls, if this manager plays a recording.
    #[must_use]
    pub fn playback(&self) -> Option<&Playback> {
        match &self.role {
            Role::Playback(player) => Some(&player.controls),
            _ => None,
        }
    }

    /// [`playback`](Self::playback), to change.
    #[must_use]
    pub fn playback_mut(&mut self) -> Option<&mut Playback> {
        match &mut self.role {
            Role::Playback(player) => Some(&mut player.controls),
            _ => None,
        }
    }

    /// The newest kill-cam that the server has [sent](crate::ServerWorld::send_kill_cam) the local
    /// player, once. It is a whole recording, for [`play_recording`](Self::play_recording).
    #[must_use]
    pub fn take_kill_cam(&mut self) -> Option<Vec<u8>> {
        self.local.kill_cam.take()
    }
}
