//! Sockets that a test binds for itself.

use std::net::{SocketAddr, UdpSocket};
use std::thread;
use std::time::Duration;

pub fn plain_socket() -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

/// Not every system delivers on loopback at once, so this gives it real time.
#[track_caller]
pub fn until(mut done: impl FnMut() -> bool) {
    for attempt in 0..2000 {
        if done() {
            return;
        }
        if attempt > 4 {
            thread::sleep(Duration::from_millis(1));
        }
    }
    panic!("it never happened");
}
