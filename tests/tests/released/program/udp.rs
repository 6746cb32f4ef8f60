//! The UDP transport on loopback, with and without a key.

use std::thread::sleep;
use std::time::SystemTime;

use prediction::prelude::*;
use prediction::transport::{Access, ConnectToken, PrivateKey, TransportError};

use super::support::{Outcome, ms, play_race_between, race};

#[test]
fn a_keyless_host_takes_anyone() -> Outcome {
    let socket = UdpServer::bind("127.0.0.1:0")?;
    let address = socket.local_addr();
    let mut host = PredictionManager::host(race(), socket)?;
    let mut client = PredictionManager::client(race(), UdpClient::connect(address)?)?;
    play_race_between(&mut host, &mut client, || sleep(ms(2)))?;
    assert_eq!(host.players().len(), 2);

    assert!(matches!(UdpServer::bind(address), Err(TransportError::Bind { .. })));
    assert!(matches!(UdpClient::connect("127.0.0.1:0"), Err(TransportError::MissingPort { .. })));
    Ok(())
}

#[test]
fn a_keyed_server_takes_its_tokens_while_they_last() -> Outcome {
    let key = PrivateKey::generate();
    let access = Access::new(PrivateKey::from_bytes(&key.to_bytes())?)
        .public_addresses(&["127.0.0.1:0".parse()?])
        .earlier_tokens(ms(600_000));
    let socket = UdpServer::bind_keyed("127.0.0.1:0", access)?;
    let addresses = [socket.local_addr()];
    let game = race().on_join(|_, join| assert_eq!(join.account(), Some(42)));
    let mut server = PredictionManager::server(game, socket)?;
    let connect = |token: ConnectToken| -> Outcome<PredictionManager> {
        let socket = UdpClient::connect_keyed(ConnectToken::from_bytes(&token.to_bytes())?)?;
        Ok(PredictionManager::client(race(), socket)?)
    };

    let before_start = SystemTime::now() - ms(60_000);
    let fresh = ConnectToken::issue(&key, 42, &addresses, ms(600_000))?;
    let early = ConnectToken::issue_at(&key, 42, &addresses, ConnectToken::MAX_LIFETIME, before_start)?;
    for token in [fresh, early] {
        assert!(!token.is_expired() && token.expires_at() > SystemTime::now());
        let mut client = connect(token)?;
        play_race_between(&mut server, &mut client, || sleep(ms(2)))?;
        assert_eq!(client.local_player().unwrap().number(), 1);
    }

    let mut late = connect(ConnectToken::issue_at(&key, 42, &addresses, ms(1000), before_start)?)?;
    for _ in 0..20_000 {
        if late.connection() != Connection::Connecting {
            break;
        }
        sleep(ms(2));
        server.update(ms(2))?;
        late.update(ms(2))?;
    }
    assert_eq!(late.connection(), Connection::Disconnected(DisconnectReason::Refused));
    Ok(())
}

#[test]
fn what_is_no_key_or_token_is_an_error() {
    assert!(matches!(PrivateKey::from_bytes(&[0; 32]), Err(TransportError::InvalidKey { .. })));
    assert!(matches!(ConnectToken::from_bytes(b"none"), Err(TransportError::DamagedToken { .. })));
    let key = PrivateKey::generate();
    assert!(matches!(ConnectToken::issue(&key, 1, &[], ms(1000)), Err(TransportError::Issue { .. })));
    let nowhere = Access::new(key).public_addresses(&[]);
    assert!(matches!(UdpServer::bind_keyed("127.0.0.1:0", nowhere), Err(TransportError::PublicAddresses { .. })));
}
