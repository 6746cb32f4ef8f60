//! What a client is told of the match beside its states: when it joins, and whenever that changes.
//!
//! ```text
//! 0:2  count  (start  skipped before  (0 | 1 length))*
//! 1:2  player:32  count  group*
//! 2:2  version  number  since  name  count  (key  (0 | 1 hash:64))*
//! ```

use super::packet::{read_bytes, write_bytes};
use crate::codec::{BitReader, BitWriter, DecodeError, read_count};
use crate::ids::{PlayerGroup, PlayerId, Tick};
use crate::world::{
    AssetChange, LevelInfo, MAX_ASSET_KEY_BYTES, MAX_ASSETS, MAX_GROUPS, MAX_LEVEL_NAME_BYTES,
    MAX_PAUSES, Pause,
};

pub(crate) enum MatchStatus {
    /// The latest, and those to come.
    Pauses(Vec<Pause>),
    /// All that the client's player is in.
    Groups(PlayerId, Vec<PlayerGroup>),
    Level(LevelInfo, Vec<AssetChange>),
}

impl MatchStatus {
    pub(super) fn write(&self, out: &mut BitWriter) {
        match self {
            Self::Pauses(pauses) => {
                out.bits(0, 2);
                out.varint(pauses.len() as u64);
                for pause in pauses {
                    out.varint(pause.start.0);
                    out.varint(pause.skipped_before);
                    out.bit(pause.end.is_some());
                    pause.end.inspect(|end| out.varint(end.since(pause.start)));
                }
            }
            Self::Groups(player, groups) => {
                out.bits(1, 2);
                out.bits(player.0.into(), 32);
                out.varint(groups.len() as u64);
                groups.iter().for_each(|it| out.bits(it.0.into(), 32));
            }
            Self::Level(info, changes) => {
                out.bits(2, 2);
                for number in [info.version, info.number, info.since.0] {
                    out.varint(number);
                }
                write_bytes(info.name.as_bytes(), out);
                out.varint(changes.len() as u64);
                for (key, hash) in changes {
                    write_bytes(key.as_bytes(), out);
                    out.bit(hash.is_some());
                    hash.inspect(|hash| out.bits(*hash, 64));
                }
            }
        }
    }

    pub(super) fn read(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Ok(match reader.bits(2)? {
            0 => Self::Pauses(read_list(reader, MAX_PAUSES, read_pause)?),
            1 => {
                let player = PlayerId(reader.bits(32)? as u32);
                let group = |reader: &mut BitReader<'_>| Ok(PlayerGroup(reader.bits(32)? as u32));
                Self::Groups(player, read_list(reader, MAX_GROUPS, group)?)
            }
            2 => {
                let info = LevelInfo {
                    version: reader.varint()?,
                    number: reader.varint()?,
                    since: Tick(reader.varint()?),
                    name: read_text(reader, MAX_LEVEL_NAME_BYTES)?,
                };
                // All may have gone, and as many others have come.
                Self::Level(info, read_list(reader, 2 * MAX_ASSETS, read_change)?)
            }
            _ => return Err(DecodeError::Invalid),
        })
    }
}

fn read_list<T>(
    reader: &mut BitReader<'_>,
    limit: usize,
    read_item: impl Fn(&mut BitReader<'_>) -> Result<T, DecodeError>,
) -> Result<Vec<T>, DecodeError> {
    (0..read_count(reader, limit)?)
        .map(|_| read_item(reader))
        .collect()
}

fn read_pause(reader: &mut BitReader<'_>) -> Result<Pause, DecodeError> {
    let (start, skipped_before) = (Tick(reader.varint()?), reader.varint()?);
    let length = reader.bit()?.then(|| reader.varint()).transpose()?;
    Ok(Pause {
        start,
        end: length.map(|it| start + it),
        skipped_before,
    })
}

fn read_change(reader: &mut BitReader<'_>) -> Result<AssetChange, DecodeError> {
    let key = read_text(reader, MAX_ASSET_KEY_BYTES)?;
    Ok((key, reader.bit()?.then(|| reader.bits(64)).transpose()?))
}

fn read_text(reader: &mut BitReader<'_>, limit: usize) -> Result<String, DecodeError> {
    String::from_utf8(read_bytes(reader, limit)?).map_err(|_| DecodeError::Invalid)
}
