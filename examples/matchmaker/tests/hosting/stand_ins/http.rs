//! Just enough HTTP to answer rightly, and wrongly.

use std::io::{self, BufRead, BufReader, Read, Write};

pub struct Request {
    /// Such as `GET /gameserver`.
    pub route: String,
    pub authorization: String,
    pub body: Vec<u8>,
}

pub fn read(stream: impl Read) -> io::Result<Request> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut request = httparse::Request::new(&mut headers);
    if !request
        .parse(head.as_bytes())
        .is_ok_and(|it| it.is_complete())
    {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let header = |name| {
        let found = request
            .headers
            .iter()
            .find(|it| it.name.eq_ignore_ascii_case(name));
        String::from_utf8_lossy(found.map_or(&[], |it| it.value)).into_owned()
    };
    let mut body = vec![0; header("content-length").parse().unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok(Request {
        route: format!("{} {}", request.method.unwrap(), request.path.unwrap()),
        authorization: header("authorization"),
        body,
    })
}

pub fn write(mut stream: impl Write, status: u16, body: &str) -> io::Result<()> {
    let length = body.len();
    let text = format!(
        "HTTP/1.1 {status} X\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
    );
    stream.write_all(text.as_bytes())?;
    stream.flush()
}
