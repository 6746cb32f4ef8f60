//! The HTTP request that opens a WebSocket.

use tungstenite::handshake::derive_accept_key;

use crate::transport::web::server::{Ending, MAX_REQUEST_BYTES};

const MAX_HEADERS: usize = 64;

/// For someone who opens the address as a page.
pub(super) const REFUSAL: &[u8] = b"HTTP/1.1 426 Upgrade Required\r\nUpgrade: websocket\r\n\
    Sec-WebSocket-Version: 13\r\nConnection: close\r\n\r\nThis is a game server, for WebSockets only.\n";

pub(super) struct Upgrade {
    pub request_bytes: usize,
    pub origin: Option<String>,
    pub response: String,
}

/// `None` until the request is whole.
pub(super) fn read(bytes: &[u8]) -> Result<Option<Upgrade>, Ending> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    let request_bytes = match request.parse(&bytes[..bytes.len().min(MAX_REQUEST_BYTES)]) {
        Ok(httparse::Status::Complete(len)) => len,
        Ok(httparse::Status::Partial) if bytes.len() < MAX_REQUEST_BYTES => return Ok(None),
        _ => return Err(Ending::Malformed),
    };
    let header = |name: &str| {
        let found = request
            .headers
            .iter()
            .find(|it| it.name.eq_ignore_ascii_case(name));
        str::from_utf8(found?.value).ok()
    };
    let is_upgrade = request.method == Some("GET")
        && header("upgrade").is_some_and(|it| it.eq_ignore_ascii_case("websocket"))
        && header("sec-websocket-version") == Some("13");
    let key = header("sec-websocket-key")
        .filter(|_| is_upgrade)
        .ok_or(Ending::Malformed)?;
    Ok(Some(Upgrade {
        request_bytes,
        origin: header("origin").map(str::to_owned),
        response: format!(
            "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
             Sec-WebSocket-Accept: {}\r\n\r\n",
            derive_accept_key(key.as_bytes())
        ),
    }))
}
