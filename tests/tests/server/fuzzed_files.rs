//! Opens a save or a recording that a string of bytes has changed, with its checksums made right again,
//! so that the change reaches the readers. The fuzzer and the tests share it.

use std::io::Cursor;
use std::time::Duration;

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::transport::{Link, LinkServer};
use prediction::{Error, Migration};
use prediction_physics::prelude::*;

// It is frozen.
#[allow(warnings, clippy::all)]
#[rustfmt::skip]
#[path = "../released/files_1/game.rs"]
mod museum;

use museum::{Hero, Item, Prop, Shelf};

const SAVE: &[u8] = include_bytes!("../released/files_1/match.save");
const RECORDING: &[u8] = include_bytes!("../released/files_1/match.recording");
const START_BYTES: usize = 16;

#[predicted]
struct Newcomer;

#[identity]
impl PredictedIdentity for Newcomer {}

fn blocks(file: &[u8]) -> Vec<Vec<u8>> {
    let (mut rest, mut blocks) = (&file[START_BYTES..], Vec::new());
    while let Some(length) = rest.first_chunk() {
        let end = 8 + u32::from_le_bytes(*length) as usize;
        blocks.push(rest[8..end].to_vec());
        rest = &rest[end + 5..];
    }
    blocks
}

fn sealed(start: &[u8], blocks: &[Vec<u8>]) -> Vec<u8> {
    let sum = |bytes: &[u8]| crc32fast::hash(bytes).to_le_bytes();
    let blocks = blocks.iter().flat_map(|block| {
        let length = (block.len() as u32).to_le_bytes();
        [&length[..], &sum(&length), block, &sum(block), &[0xff]].concat()
    });
    start.iter().copied().chain(blocks).collect()
}

/// Each five bytes are one edit: a block, a place in it, what to do, and a value.
fn edited(file: &[u8], script: &[u8], editable: usize) -> Vec<u8> {
    let mut blocks = blocks(file);
    for &[block, low, high, action, value] in script.as_chunks().0 {
        let count = blocks.len().min(editable);
        let block = &mut blocks[usize::from(block) % count];
        let at = usize::from(u16::from_le_bytes([low, high])) % block.len().max(1);
        let rest = block.len() - at;
        match action % 8 {
            0 => block.insert(at, value),
            _ if rest == 0 => {}
            1 => _ = block.remove(at),
            2 => block.truncate(at),
            3 => block[at..at + rest.min(4)].fill(value | 0x7f),
            4 => block[at] = value % 8,
            5 => block[at] = value,
            _ => block[at] ^= 1 << (value % 8),
        }
    }
    sealed(&file[..START_BYTES], &blocks)
}

/// Says whether the file opened. Errors are in order: only a panic, a hang or a huge allocation is a
/// finding.
pub fn run(script: &[u8]) -> bool {
    let (mode, script) = script.split_first().unwrap_or((&0, &[]));
    let mut game = Game::new("museum");
    if mode & 2 != 0 {
        // So that every value is rewritten.
        game = game
            .identity::<Newcomer>()
            .migrate(Migration::<Item>::new().drop("Gem"));
    }
    // A forged state of rapier's is beyond what a check can catch, so a game ignores it this way.
    let game = museum::register(game).plugin(Physics3d::default().rebuild_on_restore(true));
    let game = game.plugin(Physics2d::default().rebuild_on_restore(true));
    match mode & 1 {
        0 => restore(game, &edited(SAVE, script, 2)).is_ok(),
        _ => play(game, edited(RECORDING, script, usize::MAX)).is_ok(),
    }
}

fn restore(game: Game, save: &[u8]) -> Result<(), Error> {
    let mut host = PredictionManager::restore_host(game, LinkServer::new(Link::default())?, save)?;
    _ = host.add_asset("die", museum::die());
    _ = host.record(std::io::sink());
    for _ in 0..3 {
        _ = host.update(host.tick_duration());
        look_at(&host);
    }
    _ = host.save();
    Ok(())
}

fn play(game: Game, recording: Vec<u8>) -> Result<(), Error> {
    let mut player = PredictionManager::play_recording(game, Cursor::new(recording))?;
    for seek in [None, None, Some(12_500), None, Some(900)] {
        if let Some((controls, millis)) = player.playback_mut().zip(seek) {
            controls.seek(Duration::from_millis(millis));
            controls.set_point_of_view(None);
        }
        _ = player.update(Duration::from_millis(730));
        look_at(&player);
    }
    Ok(())
}

fn look_at(manager: &PredictionManager) {
    let counts = [
        manager.view::<Hero>().count(),
        manager.view::<Prop>().count(),
        manager.view::<Shelf>().count(),
        manager.view_modules::<PredictedTransform>().count(),
    ];
    let ray = Ray::new(Vec3::Y * 9.0, Vec3::NEG_Y);
    let hit = manager
        .drawn_physics()
        .raycast(ray, 99.0, QueryFilter::default());
    std::hint::black_box((
        counts,
        hit,
        manager.local_tick(),
        manager.view_tick(),
        manager.stats(),
    ));
}
