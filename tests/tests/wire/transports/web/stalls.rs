//! A WebSocket that stalls drops packets, and is fresh again at once.

use prediction_tests::support::net::TICK;

use super::net::{Kind, Net};

#[test]
fn five_stalled_seconds_leave_a_quarter_of_a_second_queued() {
    for kind in [Kind::Ws, Kind::Wss] {
        let mut net = Net::keyed(kind);
        let mut client = net.join();
        for tick in 0..420_u32 {
            if !(60..360).contains(&tick) {
                client.update(TICK);
                client.send(b"input");
            }
            net.server.update(TICK);
            net.server.send(&tick.to_le_bytes());
        }
        client.update(TICK);
        let ticks: Vec<_> = client
            .packets
            .iter()
            .map(|it| u32::from_le_bytes(it[..].try_into().unwrap()))
            .collect();
        let stale = ticks.iter().filter(|it| (60..360).contains(*it)).count();
        assert!((10..=18).contains(&stale), "{kind:?}: {stale}");
        assert!(
            (0..60).chain(363..419).all(|it| ticks.contains(&it)),
            "{ticks:?}"
        );
    }
}

#[test]
fn a_long_round_trip_is_no_stall() {
    let mut net = Net::keyed(Kind::Ws);
    let mut client = net.join();
    let mut arrived = Vec::new();
    // The route gets longer, so that each count comes 0.6 s after the oldest packet that it covers.
    for _ in 0..30 {
        for _ in 0..36 {
            net.server.update(TICK);
            net.server.send(b"frame");
        }
        client.packets.clear();
        client.update(TICK);
        client.send(b"input");
        arrived.push(client.packets.len());
    }
    assert!(
        arrived[0] < 30 && arrived[25..].iter().all(|it| *it == 36),
        "{arrived:?}"
    );
}
