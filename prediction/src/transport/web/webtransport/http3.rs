//! As much of HTTP/3 as one WebTransport session needs: settings, a request and a response.
//!
//! wtransport-proto has these too, but lacks Safari's setting, and overflows on a long number in a header.

use quinn_proto::{VarInt, coding::Codec};

const HEADERS_FRAME: u64 = 1;
const SETTINGS_FRAME: u32 = 4;
const CONTROL_STREAM: u8 = 0;

/// Extended CONNECT, datagrams, and one session as each of three drafts says it. With no setting for
/// QPACK, a browser uses only its static table.
const SETTINGS: [u32; 5] = [0x08, 0x33, 0x2b60_3742, 0xc671_706a, 0x14e9_cd29];

/// A headers frame with `:status 200`, from the static table.
pub(super) const RESPONSE: &[u8] = &[HEADERS_FRAME as u8, 3, 0, 0, 0xc0 | 25];

/// Its place in QPACK's static table.
const ORIGIN: usize = 90;

pub(super) fn control_stream() -> Vec<u8> {
    let mut settings = Vec::new();
    for number in SETTINGS.into_iter().flat_map(|id| [id, 1]) {
        VarInt::from_u32(number).encode(&mut settings);
    }
    let mut bytes = vec![CONTROL_STREAM];
    for number in [SETTINGS_FRAME, settings.len() as u32] {
        VarInt::from_u32(number).encode(&mut bytes);
    }
    [bytes, settings].concat()
}

/// The contents of the first headers frame, once it is whole.
pub(super) fn find_headers(mut stream: &[u8]) -> Option<&[u8]> {
    loop {
        let kind = VarInt::decode(&mut stream).ok()?.into_inner();
        let len = VarInt::decode(&mut stream).ok()?.into_inner();
        let contents = stream.split_off(..usize::try_from(len).ok()?)?;
        if kind == HEADERS_FRAME {
            return Some(contents);
        }
    }
}

pub(super) struct SessionRequest {
    pub origin: Option<String>,
}

/// `None` if the headers are malformed, or ask for something else.
pub(super) fn read_request(headers: &[u8]) -> Option<SessionRequest> {
    let rest = &mut headers.strip_prefix(&[0, 0])?;
    let (mut origin, mut is_webtransport) = (None, false);
    while let Some(first) = rest.first() {
        match first >> 4 {
            // A whole field of the table.
            0b1100.. => _ = take_number(rest, 6)?,
            // A name of the table, and a value.
            0b0101 | 0b0111 => {
                let (name, value) = (take_number(rest, 4)?, take_text(rest, 7)?);
                if name == ORIGIN {
                    origin = Some(value);
                }
            }
            0b0010 | 0b0011 => match (&take_text(rest, 3)?[..], take_text(rest, 7)?) {
                (b"origin", value) => origin = Some(value),
                (b":protocol", value) => is_webtransport = value.starts_with(b"webtransport"),
                _ => {}
            },
            _ => return None,
        }
    }
    is_webtransport.then(|| SessionRequest {
        origin: origin.and_then(|it| String::from_utf8(it).ok()),
    })
}

/// A number that starts in the low `bits` of a byte. None that a request needs takes over three more.
fn take_number(bytes: &mut &[u8], bits: u32) -> Option<usize> {
    let mask = (1 << bits) - 1;
    let mut number = usize::from(*bytes.split_off_first()?) & mask;
    if number < mask {
        return Some(number);
    }
    for shift in [0, 7, 14] {
        let byte = *bytes.split_off_first()?;
        number += usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// The bit above its length says whether it is compressed.
fn take_text(bytes: &mut &[u8], bits: u32) -> Option<Vec<u8>> {
    let is_compressed = bytes.first()? >> bits & 1 == 1;
    let len = take_number(bytes, bits)?;
    let (text, mut plain) = (bytes.split_off(..len)?, Vec::new());
    match is_compressed {
        true => {
            httlib_huffman::decode(text, &mut plain, httlib_huffman::DecoderSpeed::OneBit).ok()?
        }
        false => plain.extend_from_slice(text),
    }
    Some(plain)
}
