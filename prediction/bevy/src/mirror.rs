//! Keeps an entity for each identity in the view.
//!
//! It compares the whole view with its own list in each render frame. The manager's lists of changes would not
//! do: a peer can be inserted in the middle of a match, and removed without notice.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;
use prediction::__private::InView;
use prediction::{Connection, IdentityId, PlayerId, Pose, PredictionManager, Reason, ViewChange};

use crate::convert::ToBevy;
use crate::entities::{
    IdentityAppeared, IdentityDisappeared, IdentityEntities, LocallyOwned, OwnedBy, PredictedEntity,
};
use crate::peer::PredictionPeer;

#[derive(Resource, Default)]
pub(crate) struct Mirror {
    serial: Option<u64>,
    /// In order of id.
    rows: Vec<MirrorRow>,
    spare: Vec<MirrorRow>,
    view: Vec<InView>,
    appeared: Vec<IdentityAppeared>,
}

struct MirrorRow {
    identity: PredictedEntity,
    entity: Entity,
    owner: Option<PlayerId>,
    is_local: bool,
    pose: Option<Pose>,
    /// Until it has left the plane, its z is the game's, to layer sprites by.
    has_depth: bool,
}

impl MirrorRow {
    fn spawn(drawn: &InView, commands: &mut Commands) -> Self {
        let InView { id, type_id, .. } = *drawn;
        let identity = PredictedEntity { id, type_id };
        Self {
            identity,
            entity: commands.spawn(identity).id(),
            owner: None,
            is_local: false,
            pose: None,
            has_depth: false,
        }
    }

    /// The game may have despawned the entity, so none of these commands may fail.
    fn follow(&mut self, drawn: &InView, player: Option<PlayerId>, commands: &mut Commands) {
        let is_local = player.is_some() && drawn.owner == player;
        let new_pose = drawn.pose.filter(|_| self.pose.is_none());
        if (self.owner, self.is_local) != (drawn.owner, is_local) || new_pose.is_some() {
            let mut entity = commands.entity(self.entity);
            if let Some(pose) = new_pose {
                entity.try_insert_if_new(pose.to_bevy());
            }
            match drawn.owner {
                owner if owner == self.owner => &mut entity,
                Some(owner) => entity.try_insert(OwnedBy(owner)),
                None => entity.try_remove::<OwnedBy>(),
            };
            match is_local {
                true => entity.try_insert_if_new(LocallyOwned),
                false => entity.try_remove::<LocallyOwned>(),
            };
        }
        self.has_depth |= drawn.pose.is_some_and(|it| it.position.z != 0.0);
        (self.owner, self.is_local, self.pose) = (drawn.owner, is_local, drawn.pose);
    }

    fn despawn(&self, reason: Reason, commands: &mut Commands) {
        let event = IdentityDisappeared::new(self.entity, self.identity, reason);
        commands.queue(move |world: &mut World| {
            if world.get_entity(event.entity).is_ok() {
                world.trigger(event);
                // The observers' commands may be for this entity.
                world.flush();
                _ = world.try_despawn(event.entity);
            }
        });
    }
}

fn reasons(changes: impl Iterator<Item = ViewChange>) -> HashMap<IdentityId, Reason> {
    changes.map(|it| (it.id(), it.reason())).collect()
}

pub(crate) fn spawn_and_despawn(
    peer: Option<Res<PredictionPeer>>,
    mut mirror: ResMut<Mirror>,
    mut entities: ResMut<IdentityEntities>,
    mut commands: Commands,
) {
    let serial = peer.as_ref().map(|it| it.serial);
    if std::mem::replace(&mut mirror.serial, serial) != serial {
        for row in mirror.rows.drain(..) {
            row.despawn(Reason::Disconnected, &mut commands);
        }
    }
    if let Some(peer) = peer {
        merge(&peer, &mut mirror, entities.reborrow(), &mut commands);
    }
}

fn merge(
    manager: &PredictionManager,
    Mirror {
        rows,
        spare,
        view,
        appeared,
        ..
    }: &mut Mirror,
    mut entities: Mut<IdentityEntities>,
    commands: &mut Commands,
) {
    let (came, went) = (reasons(manager.appeared()), reasons(manager.disappeared()));
    let unlisted = match manager.connection() {
        Connection::Disconnected(_) => Reason::Disconnected,
        _ => Reason::Hidden,
    };
    let despawn = |row: MirrorRow, commands: &mut Commands| {
        row.despawn(
            went.get(&row.identity.id).copied().unwrap_or(unlisted),
            commands,
        );
    };
    let player = manager.local_player();
    std::mem::swap(rows, spare);
    let mut before = spare.drain(..).peekable();
    manager.__each_in_view(|drawn| view.push(drawn));
    // It is in order already, but for those that linger after their despawn.
    view.sort_by_key(|it| it.id);
    for drawn in view.drain(..) {
        while let Some(row) = before.next_if(|it| it.identity.id < drawn.id) {
            despawn(row, commands);
        }
        let mut row = before
            .next_if(|it| it.identity.id == drawn.id)
            .unwrap_or_else(|| {
                let row = MirrorRow::spawn(&drawn, commands);
                let reason = came.get(&drawn.id).copied().unwrap_or(Reason::Shown);
                appeared.push(IdentityAppeared::new(row.entity, row.identity, reason));
                entities.0.insert(drawn.id, row.entity);
                row
            });
        row.follow(&drawn, player, commands);
        rows.push(row);
    }
    before.for_each(|row| despawn(row, commands));
}

/// Once every new entity is whole, so that an observer can look at others.
pub(crate) fn announce(mut mirror: ResMut<Mirror>, mut commands: Commands) {
    for event in mirror.appeared.drain(..) {
        commands.queue(move |world: &mut World| {
            if world.get_entity(event.entity).is_ok() {
                world.trigger(event);
            }
        });
    }
}

/// After the observers, which may have inserted a `Transform` for its scale.
pub(crate) fn place(mirror: Res<Mirror>, mut transforms: Query<&mut Transform, Allow<Disabled>>) {
    for row in &mirror.rows {
        if let Some(pose) = row.pose
            && let Ok(mut transform) = transforms.get_mut(row.entity)
        {
            let mut placed = pose.to_bevy().with_scale(transform.scale);
            if !row.has_depth {
                placed.translation.z = transform.translation.z;
            }
            transform.set_if_neq(placed);
        }
    }
}
