//! Hosts a match on 127.0.0.1:5000. With an address as its argument, it joins that one.

mod game;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use prediction::prelude::*;
use prediction_bevy::prelude::*;

use crate::game::{Ball, Controls, Crate, CrateFell, FLOOR_SIZE, game};

fn main() -> Result<AppExit, Box<dyn std::error::Error>> {
    let manager = match std::env::args().nth(1) {
        Some(address) => PredictionManager::client(game(), UdpClient::connect(address)?)?,
        None => PredictionManager::host(game(), UdpServer::bind("127.0.0.1:5000")?)?,
    };
    let exit = App::new()
        .add_plugins((DefaultPlugins, PredictionPlugin::default().event::<CrateFell>()))
        .insert_resource(PredictionPeer::new(manager))
        .insert_resource(ClearColor(Color::srgb(0.08, 0.11, 0.18)))
        .add_systems(Startup, set_up)
        .add_systems(Update, read_keys.in_set(PredictionSystems::Input))
        .add_systems(Update, write_text.in_set(PredictionSystems::Draw))
        .add_observer(add_mesh)
        .run();
    Ok(exit)
}

fn set_up(mut commands: Commands) {
    let looking_from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, looking_from(0.0, 13.0, 15.0)));
    let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, looking_from(4.0, 10.0, 5.0)));
    commands.spawn((Text::default(), Node { margin: UiRect::all(px(16)), ..default() }));
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut peer: ResMut<PredictionPeer>) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let push = Vec2::new(axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyS, KeyCode::KeyW));
    peer.set_input(Controls { push: push.to_prediction() });
}

fn add_mesh(
    new: On<IdentityAppeared>,
    own: Query<(), With<LocallyOwned>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let (mesh, hue) = if new.is::<Ball>() {
        (meshes.add(Sphere::new(0.6)), if own.contains(new.entity) { 200.0 } else { 350.0 })
    } else if new.is::<Crate>() {
        (meshes.add(Cuboid::from_length(1.0)), 35.0)
    } else {
        (meshes.add(Cuboid::from_size(FLOOR_SIZE.to_bevy())), 140.0)
    };
    let material = MeshMaterial3d(materials.add(Color::hsl(hue, 0.55, 0.55)));
    commands.entity(new.entity).insert((Mesh3d(mesh), material));
}

fn write_text(
    peer: Res<PredictionPeer>,
    mut falls: MessageReader<VerifiedEvent<CrateFell>>,
    mut score: Local<usize>,
    mut text: Single<&mut Text>,
) {
    *score += falls.read().count();
    text.set_if_neq(Text(match peer.connection() {
        Connection::Connected => format!("Roll the blue ball with W, A, S and D.\nCrates shoved off: {}", *score),
        Connection::Disconnected(reason) => format!("Disconnected: {reason}"),
        _ => "Connecting".into(),
    }));
}
