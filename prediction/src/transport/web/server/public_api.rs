//! The methods that both servers have.

/// For a struct whose one field is a `WebConnections<$listener>`.
macro_rules! web_server_api {
    ($server:ident, $listener:ty) => {
        const _: () = {
            use std::{collections::BTreeMap, fmt, net::SocketAddr, time::Duration};

            use $crate::transport::{
                ConnectionId, Refusal, Transport, TransportError, TransportEvent, TransportKind,
                web::server::Listener,
            };

            impl $server {
                /// Takes connections only from pages of these origins, such as `https://example.com`. By
                /// default any page may connect. A program that is no browser can claim any origin.
                ///
                /// # Errors
                ///
                /// If there are none, or one is not a scheme and a host, with or without a port.
                pub fn origins(mut self, origins: &[&str]) -> Result<Self, TransportError> {
                    self.0.set_origins(origins).map(|()| self)
                }

                /// The most connections at one time, 512 by default. Further clients are refused.
                ///
                /// # Errors
                ///
                /// If it is not from 1 to 8,192.
                pub fn max_connections(
                    mut self,
                    connections: usize,
                ) -> Result<Self, TransportError> {
                    self.0.set_max_connections(connections).map(|()| self)
                }

                /// The address that the server listens on.
                pub fn local_addr(&self) -> SocketAddr {
                    self.0.listener.address()
                }
            }

            impl Transport for $server {
                fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
                    self.0.advance(elapsed)
                }

                fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
                    self.0.poll(packet)
                }

                fn send(&mut self, to: ConnectionId, packet: &[u8]) {
                    self.0.send(to, packet);
                }

                fn disconnect(&mut self, connection: ConnectionId) {
                    self.0.disconnect(connection);
                }

                fn account(&self, connection: ConnectionId) -> Option<u64> {
                    self.0.account(connection)
                }

                fn max_packet_bytes(&self, connection: ConnectionId) -> usize {
                    self.0.listener.max_packet_bytes(connection)
                }

                fn transport_kind(&self, _: ConnectionId) -> TransportKind {
                    <$listener>::KIND
                }

                fn count_refusals(&self, counts: &mut BTreeMap<Refusal, u64>) {
                    self.0.count_refusals(counts);
                }

                fn reserve_packets(&mut self, connections: usize, packets: usize) {
                    self.0.reserve_packets(connections, packets);
                }
            }

            impl fmt::Debug for $server {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    f.debug_struct(stringify!($server))
                        .field("local_addr", &self.local_addr())
                        .field("connections", &self.0.len())
                        .finish_non_exhaustive()
                }
            }
        };
    };
}

pub(in crate::transport::web) use web_server_api;
