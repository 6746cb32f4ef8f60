//! Carries out what a tick has asked of the server, outside the world.

use std::time::Duration;

use super::kill_cam::KillCams;
use super::peers::Peers;
use super::players::Players;
use super::replication::Replicator;
use crate::error::Error;
use crate::ids::Tick;
use crate::world::{Request, World};

/// A pause begins, and ends, within this time of its call.
const MAX_NOTICE: Duration = Duration::from_millis(500);
/// Beyond the longest lead, for the copies of a lost announcement.
const NOTICE_MARGIN: Duration = Duration::from_millis(150);

pub(super) fn carry_out_requests(
    world: &mut World,
    replicator: &mut Replicator,
    peers: &mut Peers,
    players: &mut Players,
    kill_cams: &mut Option<KillCams>,
) {
    let deterministic = world.rules().is_deterministic();
    let (visibility, mut paused) = (&mut replicator.visibility, None);
    for request in world.output.requests.drain(..) {
        match request {
            Request::SetVisible(_, _, Some(false)) if deterministic => {
                world.context.fail(Error::no_hiding("hide_from"));
            }
            Request::SetVisibleToGroup(_, _, Some(false)) if deterministic => {
                world.context.fail(Error::no_hiding("hide_from_group"));
            }
            Request::HideByDefault(_) if deterministic => {
                world.context.fail(Error::no_hiding("hidden"));
            }
            Request::HideByDefault(id) => visibility.hide_by_default(id),
            Request::SetVisible(id, player, visible) => visibility.set(id, player, visible),
            Request::SetVisibleToGroup(id, group, visible) => {
                visibility.set_for_group(id, group, visible)
            }
            Request::SetViewpoint(player, viewpoint) => visibility.set_viewpoint(player, viewpoint),
            Request::SetPaused(wanted) => paused = Some(wanted),
            Request::SetPriority(id, factor) => _ = replicator.priorities.insert(id, factor),
            Request::SetBandwidth(player, bytes) => {
                let theirs = peers.sessions_mut().filter(|it| it.player == player);
                theirs.for_each(|it| it.frames.credit.own_budget = bytes);
            }
            Request::SendKillCam(request) => match kill_cams {
                Some(kill_cams) => kill_cams.request(request),
                None => {
                    let problem = "needs a past to show: add `.kill_cam(..)` to the `Game`";
                    world.context.fail(Error::setting("send_kill_cam", problem));
                }
            },
            Request::Kick(player, reason) => peers.kick(player, reason, players),
        }
    }
    if let Some(paused) = paused {
        let earliest = first_unpredicted_tick(world, peers);
        replicator.status.pauses_changed |= world
            .context
            .change_pauses(|it| it.schedule(paused, earliest));
    }
}

/// The first tick that no client will have reached when it hears of what this one sends.
fn first_unpredicted_tick(world: &World, peers: &Peers) -> Tick {
    let settings = &world.rules().settings;
    let margin = settings.fractional_ticks(NOTICE_MARGIN) + settings.sends().interval() as f64;
    let needed = peers
        .sessions()
        .map(|it| it.latency() + margin)
        .fold(0.0, f64::max);
    let most = settings.fractional_ticks(MAX_NOTICE) as u64;
    world.head() + (needed as u64).min(most.saturating_sub(1)).max(1)
}
