//! A simulated client can stand for one that has shown a token.

use std::time::Duration;

use prediction::transport::{Link, LinkServer, Transport};

#[test]
fn the_server_knows_the_account_of_an_open_connection() {
    let server = LinkServer::new(Link::default()).unwrap();
    let network = server.network();
    let mut server: Box<dyn Transport> = Box::new(server);
    let clients = [
        network.connect_as(7),
        network.connect(),
        network.connect_as(7),
    ];
    let ids = clients.each_ref().map(|client| client.connection());
    server.advance(Duration::from_secs(1)).unwrap();
    while server.poll(&mut Vec::new()).is_some() {}
    assert_eq!(ids.map(|id| server.account(id)), [Some(7), None, Some(7)]);
    assert_eq!(clients[0].account(ids[0]), None);
    server.disconnect(ids[0]);
    assert_eq!(ids.map(|id| server.account(id)), [None, None, Some(7)]);
}
