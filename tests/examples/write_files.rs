//! Writes a save and a recording of the game that the frozen files are of, for a new format's folder.
//!
//! ```sh
//! cargo run -p prediction-tests --example write_files -- FOLDER
//! ```

// It is frozen.
#[allow(warnings, clippy::all)]
#[rustfmt::skip]
#[path = "../tests/released/files_1/game.rs"]
mod game;

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result};
use prediction::testing::{Link, TestNet};
use prediction::{PlayerGroup, Viewpoint};

use self::game::{Controls, Item, Prop, Shelf, build, die, game};

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("name a folder")?);
    let mut net = TestNet::hosted(game, Link::default())?;
    let [stays, leaves] = [net.connect()?, net.connect()?];
    let tickets = [stays, leaves].map(|it| net.client(it).ticket().map(|it| it.to_bytes()));
    fs::write(
        folder.join("tickets"),
        tickets.map(Option::unwrap_or_default).concat(),
    )?;
    net.disconnect(leaves);
    net.client_mut(stays).add_asset("die", die())?;
    net.server_mut().add_asset("die", die())?;
    net.server_mut().with_world(build)?;
    net.run_ticks(1)?;

    net.server_mut()
        .record(File::create(folder.join("match.recording"))?)?;
    for tick in 0..260_u32 {
        let (walk, shoot) = ([1.0, -1.0][tick as usize / 30 % 2], tick % 50 == 5);
        net.server_mut().set_input(Controls { walk, shoot });
        net.client_mut(stays)
            .set_input(Controls { walk, shoot: false });
        net.server_mut().with_world(|world| {
            let (guest, red) = (world.players()[1], PlayerGroup::new(3));
            match tick {
                20 => world.add_to_group(guest, red),
                30 => world.show_to_group(world.ids::<Shelf>()[0], red),
                40 => world.hide_from(world.ids::<Prop>()[1], guest),
                50 => world.set_viewpoint(guest, Viewpoint::Identity(world.ids::<Prop>()[0])),
                60 => world.set_priority(world.ids::<Prop>()[0], 2.0),
                70 => world.pause(),
                90 => world.resume(),
                _ => {}
            }
        })?;
        net.run_ticks(1)?;
    }
    net.server_mut().stop_recording()?;
    net.server_mut().with_world(|world| {
        world.emit(Item::Coins(9));
        world.spawn(game::shelf(world.ids::<Prop>()[0])).hidden();
    })?;
    Ok(fs::write(folder.join("match.save"), net.server().save()?)?)
}
