//! Rewrites the view delay that a client claims in its input packets, as a cheat would.
//!
//! It reads the packets by itself, so a change of their layout must be repeated here.

use prediction::__private::{
    Baselines, BitReader, BitWriter, Data, DecodeError, Options, decode_flagged, encode_flagged,
};
use prediction::Input;

const INPUT_PACKET: u64 = 3;
/// The identity type of the players' own records, whose input is the view delay.
const PLAYER_RECORDS: u64 = 0;
const CHANNELS: usize = 2;

/// The view delay as it is sent.
#[derive(Input, Default)]
struct Claim {
    predicted_16ths: i16,
    /// How much further back the relayed timeline is.
    further_32nds: i16,
}

/// Gives `packet` with every claim replaced by these delays, in ticks. All of the game's own inputs
/// must be of type `I`.
pub fn forge<I: Data>(packet: &[u8], [predicted, relayed]: [f64; 2]) -> Vec<u8> {
    let claim = Claim {
        predicted_16ths: (predicted * 16.0).round() as i16,
        further_32nds: ((relayed - predicted) * 32.0).round() as i16,
    };
    rewrite::<I>(packet, &claim).expect("the layout of input packets is as it was")
}

fn rewrite<I: Data>(packet: &[u8], claim: &Claim) -> Result<Vec<u8>, DecodeError> {
    let reader = &mut BitReader::new(packet);
    if reader.bits(2)? != INPUT_PACKET {
        return Ok(packet.to_vec());
    }
    let _sequence = reader.bits(16)?;
    skip_acks(reader)?;
    skip_channels(reader)?;
    if !reader.bit()? {
        return Ok(packet.to_vec());
    }
    let (_newest_tick, all_ticks) = (reader.bits(16)?, reader.varint()? + 1);

    let (mut original, mut out) = (BitWriter::default(), BitWriter::default());
    original.bytes(packet);
    let position = |reader: &BitReader<'_>| original.len() - reader.remaining();
    let mut copied = 0;
    while reader.bit()? {
        let (identity_type, _handle) = (reader.varint()?, reader.bits(32)?);
        let ticks = if reader.bit()? {
            all_ticks
        } else {
            reader.varint().map(|_age| 1)?
        };
        if identity_type == PLAYER_RECORDS {
            out.append(&original, copied..position(reader));
            write_claims(claim, &skip_inputs::<Claim>(ticks, reader)?, &mut out);
            copied = position(reader);
        } else {
            skip_inputs::<I>(ticks, reader)?;
        }
    }
    if reader.remaining() >= 8 {
        return Err(DecodeError::Invalid);
    }
    out.append(&original, copied..position(reader));
    let mut forged = Vec::new();
    out.to_bytes(&mut forged);
    Ok(forged)
}

fn skip_acks(reader: &mut BitReader<'_>) -> Result<(), DecodeError> {
    if reader.bit()? {
        let _has_drifted = reader.bit()?;
        let (_newest, _first_run) = (reader.bits(16)?, reader.varint()?);
        while reader.bit()? {
            let _run = reader.varint()?;
        }
    }
    Ok(())
}

fn skip_channels(reader: &mut BitReader<'_>) -> Result<(), DecodeError> {
    for _ in 0..CHANNELS {
        if reader.bit()? {
            let _first_missing = reader.bits(16)?;
            for _ in 0..reader.varint()? {
                let _arrived = reader.bit()?;
            }
        }
    }
    for _ in 0..CHANNELS {
        while reader.bit()? {
            let (_sequence, _ends_or_bundles) = (reader.bits(16)?, reader.bit()? || reader.bit()?);
            let len = reader.varint()?;
            reader.bytes(len as usize, &mut Vec::new())?;
        }
    }
    Ok(())
}

/// Tells for each tick whether it has an input. Each is a delta against the one before.
fn skip_inputs<I: Data>(ticks: u64, reader: &mut BitReader<'_>) -> Result<Vec<bool>, DecodeError> {
    let (mut previous, mut input, mut present) = (I::blank(), I::blank(), Vec::new());
    for _ in 0..ticks {
        let has_input = reader.bit()?;
        if has_input {
            let baseline = Baselines::single(&previous);
            decode_flagged(&mut input, baseline, &Options::NONE, reader)?;
            std::mem::swap(&mut previous, &mut input);
        }
        present.push(has_input);
    }
    Ok(present)
}

fn write_claims(claim: &Claim, present: &[bool], out: &mut BitWriter) {
    let mut previous = &Claim::blank();
    for &has_input in present {
        out.bit(has_input);
        if has_input {
            encode_flagged(claim, Baselines::single(previous), &Options::NONE, out);
            previous = claim;
        }
    }
}
