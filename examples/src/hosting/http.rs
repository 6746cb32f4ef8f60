//! Answers HTTP requests that have no body, within limits that make it safe beside a match.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

const MAX_CONNECTIONS: usize = 64;
const MAX_REQUEST_BYTES: usize = 8192;
const MAX_HEADERS: usize = 64;
const TIMEOUT: Duration = Duration::from_secs(2);

/// What to answer.
pub struct Response {
    /// Such as `200 OK`.
    pub status: &'static str,
    /// The media type of the body.
    pub content_type: &'static str,
    /// The body.
    pub body: String,
}

impl Response {
    /// A failure, in plain text.
    pub fn error(status: &'static str, cause: &str) -> Self {
        Self {
            status,
            content_type: "text/plain; charset=utf-8",
            body: format!("{cause}\n"),
        }
    }
}

/// Serves one method and path, such as `GET /metrics`, on threads of its own until the process ends.
pub fn serve(
    address: &str,
    route: &'static str,
    answer: impl Fn() -> Response + Send + Sync + 'static,
) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind(address)?;
    let (address, answer) = (listener.local_addr()?, Arc::new(answer));
    thread::Builder::new().spawn(move || {
        for stream in listener.incoming().flatten() {
            // Each connection holds a clone.
            if Arc::strong_count(&answer) <= MAX_CONNECTIONS {
                let answer = Arc::clone(&answer);
                _ = thread::Builder::new().spawn(move || respond(stream, route, &*answer));
            }
        }
    })?;
    Ok(address)
}

fn respond(mut stream: TcpStream, route: &str, answer: &impl Fn() -> Response) -> io::Result<()> {
    let response = match read_route(&mut stream)? {
        Some(asked) if asked == route => answer(),
        Some(_) => Response::error("404 Not Found", &format!("there is only {route}")),
        None => Response::error("400 Bad Request", "this is no HTTP request of up to 8 KiB"),
    };
    let text = format!(
        "HTTP/1.1 {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n\
         Cache-Control: no-store\r\nConnection: close\r\n\r\n{}",
        response.status,
        response.content_type,
        response.body.len(),
        response.body
    );
    stream.set_write_timeout(Some(TIMEOUT))?;
    stream.write_all(text.as_bytes())
}

fn read_route(stream: &mut TcpStream) -> io::Result<Option<String>> {
    let (start, mut bytes, mut length) = (Instant::now(), [0; MAX_REQUEST_BYTES], 0);
    loop {
        // Zero is refused, which ends a request that trickles.
        stream.set_read_timeout(Some(TIMEOUT.saturating_sub(start.elapsed())))?;
        let count = stream.read(&mut bytes[length..])?;
        length += count;
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes[..length]) {
            Ok(httparse::Status::Complete(_)) => {
                let path = request.path.and_then(|it| it.split('?').next());
                let parts = request.method.zip(path);
                return Ok(parts.map(|(method, path)| format!("{method} {path}")));
            }
            Ok(httparse::Status::Partial) if count > 0 && length < bytes.len() => {}
            _ => return Ok(None),
        }
    }
}
