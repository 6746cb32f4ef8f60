//! The system's socket, which knows on which of the machine's addresses a datagram came.

use std::{
    io::{self, IoSliceMut},
    net::{SocketAddr, UdpSocket},
    ops::Range,
    slice,
};

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};
use socket2::SockRef;

use super::Path;

pub(super) struct SystemSocket {
    socket: UdpSocket,
    state: UdpSocketState,
    /// The system may hand over several datagrams of one sender at once.
    batch: Box<[u8]>,
    meta: RecvMeta,
    unread: Range<usize>,
}

impl SystemSocket {
    pub fn bind(address: SocketAddr) -> io::Result<(Self, SocketAddr)> {
        let socket = UdpSocket::bind(address)?;
        let address = socket.local_addr()?;
        let system = Self {
            state: UdpSocketState::new((&socket).into())?,
            socket,
            batch: vec![0; 1 << 16].into(),
            meta: RecvMeta::default(),
            unread: 0..0,
        };
        Ok((system, address))
    }

    pub fn grow_buffers(&self, bytes: usize) -> usize {
        let socket = SockRef::from(&self.socket);
        let size = || socket.recv_buffer_size().unwrap_or(0);
        // Linux gives what it can. macOS refuses, and leaves the size as it was.
        let mut asked = bytes;
        while asked > size() && socket.set_recv_buffer_size(asked).is_err() {
            asked /= 2;
        }
        if socket.send_buffer_size().is_ok_and(|it| it < asked) {
            _ = socket.set_send_buffer_size(asked);
        }
        size()
    }

    pub fn receive(&mut self) -> io::Result<(&[u8], Path)> {
        if self.unread.is_empty() {
            let buffers = &mut [IoSliceMut::new(&mut self.batch)];
            (self.state).recv(
                (&self.socket).into(),
                buffers,
                slice::from_mut(&mut self.meta),
            )?;
            self.unread = 0..self.meta.len;
        }
        let start = self.unread.start;
        self.unread.start = self.unread.end.min(start + self.meta.stride.max(1));
        let path = Path {
            remote: self.meta.addr,
            local: self.meta.dst_ip,
        };
        Ok((&self.batch[start..self.unread.start], path))
    }

    pub fn send(&self, datagram: &[u8], path: Path) -> io::Result<()> {
        let transmit = Transmit {
            destination: path.remote,
            ecn: None,
            contents: datagram,
            segment_size: None,
            src_ip: path.local,
        };
        self.state.try_send((&self.socket).into(), &transmit)
    }
}
