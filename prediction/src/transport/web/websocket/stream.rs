//! A TCP stream, with or without TLS, that never blocks and holds little.

use std::{
    io::{self, ErrorKind, Read, Write},
    net::{Shutdown, TcpStream},
    sync::Arc,
};

use rustls::{ServerConfig, ServerConnection};

use crate::transport::web::server::Ending;

const READ_BYTES: usize = 4096;
/// Further bytes wait for the next update.
const MAX_READS_PER_UPDATE: usize = 16;
/// What the system has not taken, beyond which nothing is written.
const MAX_UNSENT_BYTES: usize = 16 << 10;

pub(super) struct Stream {
    tcp: TcpStream,
    tls: Option<Box<ServerConnection>>,
    unsent: Vec<u8>,
    reads_left: usize,
}

impl Stream {
    pub fn new(tcp: TcpStream, tls: Option<Arc<ServerConfig>>) -> io::Result<Self> {
        tcp.set_nonblocking(true)?;
        tcp.set_nodelay(true)?;
        let tls = tls
            .map(ServerConnection::new)
            .transpose()
            .map_err(io::Error::other)?;
        Ok(Self {
            tcp,
            tls: tls.map(Box::new),
            unsent: Vec::new(),
            reads_left: MAX_READS_PER_UPDATE,
        })
    }

    pub fn begin_update(&mut self) {
        self.reads_left = MAX_READS_PER_UPDATE;
        self.flush();
    }

    /// Appends to `out`, and says whether anything came.
    pub fn read(&mut self, out: &mut Vec<u8>) -> Result<bool, Ending> {
        if self.reads_left == 0 {
            return Ok(false);
        }
        let mut buffer = [0; READ_BYTES];
        let mut bytes = match self.tcp.read(&mut buffer) {
            Ok(len @ 1..) => &buffer[..len],
            Err(error) if is_transient(&error) => return Ok(false),
            _ => return Err(Ending::Closed),
        };
        // After a short read, another would only find nothing.
        self.reads_left = if bytes.len() < READ_BYTES {
            0
        } else {
            self.reads_left - 1
        };
        let Some(tls) = &mut self.tls else {
            out.extend_from_slice(bytes);
            return Ok(true);
        };
        while !bytes.is_empty() && tls.read_tls(&mut bytes).map_err(|_| Ending::Malformed)? > 0 {
            tls.process_new_packets().map_err(|error| match error {
                rustls::Error::AlertReceived(alert) => Ending::of_alert(alert),
                _ => Ending::Malformed,
            })?;
            // It fails once it has given all that it has.
            _ = tls.reader().read_to_end(out);
        }
        self.flush();
        // Only a peer that asks for answers and reads none gets here.
        (self.unsent.len() <= 8 * MAX_UNSENT_BYTES)
            .then_some(true)
            .ok_or(Ending::Malformed)
    }

    /// Whether the system has taken all so far.
    pub fn is_flushed(&self) -> bool {
        self.unsent.is_empty()
    }

    pub fn has_room(&self) -> bool {
        self.unsent.len() < MAX_UNSENT_BYTES
    }

    /// The caller checks for room.
    pub fn write(&mut self, bytes: &[u8]) {
        match &mut self.tls {
            Some(tls) => _ = tls.writer().write_all(bytes),
            None => self.unsent.extend_from_slice(bytes),
        }
        self.flush();
    }

    /// A broken stream shows in the next read.
    fn flush(&mut self) {
        if let Some(tls) = &mut self.tls {
            while tls.wants_write() && tls.write_tls(&mut self.unsent).is_ok() {}
        }
        if !self.unsent.is_empty()
            && let Ok(len) = self.tcp.write(&self.unsent)
        {
            self.unsent.drain(..len);
        }
    }

    pub fn close(mut self) {
        if let Some(tls) = &mut self.tls {
            tls.send_close_notify();
        }
        self.flush();
        _ = self.tcp.shutdown(Shutdown::Write);
        // Closing with unread bytes resets the stream, and the browser may then lose the last message.
        _ = self.tcp.read(&mut [0; MAX_READS_PER_UPDATE * READ_BYTES]);
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
