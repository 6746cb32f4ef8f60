//! The simulated link, driven as a bare transport.

use prediction::prelude::*;
use prediction::transport::*;

use super::support::{Outcome, ms, play_race_between, race};

/// A packet's number, and the millisecond in which it arrived.
type Arrivals = Vec<(u8, u64)>;

fn drain(end: &mut impl Transport, now: u64, arrivals: &mut Arrivals) -> Outcome {
    let mut packet = Vec::new();
    end.advance(ms(1))?;
    while let Some(event) = end.poll(&mut packet) {
        if let TransportEvent::Packet(_) = event {
            arrivals.push((packet[0], now));
        }
    }
    Ok(())
}

/// Sends 100 packets of 1,000 bytes each way, one a millisecond from millisecond 0. Gives what came up, and down.
fn exchange(link: Link) -> Outcome<[Arrivals; 2]> {
    let mut server = LinkServer::new(link)?;
    let mut client: LinkClient = server.network().connect();
    let id = client.connection();
    let [mut up, mut down] = [Vec::new(), Vec::new()];
    for _ in 0..1000 {
        drain(&mut server, 0, &mut up)?;
        drain(&mut client, 0, &mut down)?;
    }
    for now in 0..3000 {
        if now < 100 {
            server.send(id, &[now as u8; 1000]);
            client.send(id, &[now as u8; 1000]);
        }
        drain(&mut server, now + 1, &mut up)?;
        drain(&mut client, now + 1, &mut down)?;
    }
    let traffic: Traffic = server.network().traffic(id);
    assert_eq!([traffic.up_packets, traffic.down_packets, traffic.largest_packet], [100, 100, 1000_u64]);
    assert_eq!([traffic.up_bytes, traffic.down_bytes], [100_000_u64; 2]);
    Ok([up, down])
}

fn counts(link: Link) -> Outcome<[usize; 2]> {
    Ok(exchange(link)?.map(|arrivals| arrivals.len()))
}

fn delays(link: Link) -> Outcome<Vec<u64>> {
    Ok(exchange(link)?.concat().iter().map(|&(number, at)| at - u64::from(number)).collect())
}

#[test]
fn delays_are_as_set() -> Outcome {
    assert_eq!(delays(Link::default())?, [50; 200]);
    assert_eq!(delays(Link::default().rtt(ms(40)))?, [20; 200]);
    let jittered = delays(Link::default().jitter(ms(30)))?;
    assert!(jittered.iter().all(|delay| (50..=80).contains(delay)) && jittered.iter().any(|delay| *delay > 60));
    assert!(!exchange(Link::default().reordering(0.3))?[0].is_sorted());
    let [_, down] = exchange(Link::default().burst(ms(50)))?;
    assert!(down.len() == 100 && down.windows(2).all(|pair| (pair[1].1 - pair[0].1) % 50 == 0));
    Ok(())
}

#[test]
fn faults_are_as_set() -> Outcome {
    assert_eq!(counts(Link::default().loss(1.0))?, [0, 0]);
    assert_eq!(counts(Link::default().loss_up(1.0))?, [0, 100]);
    assert_eq!(counts(Link::default().loss_down(1.0))?, [100, 0]);
    assert_eq!(counts(Link::default().duplication(1.0))?, [200, 200]);
    let lossy = |seed| exchange(Link::default().loss(0.5).seed(seed));
    assert!(lossy(1)? == lossy(1)? && lossy(1)? != lossy(2)?);

    let error = |link| LinkServer::new(link).unwrap_err();
    assert!(matches!(error(Link::default().loss(2.0)), TransportError::InvalidShare { value: 2.0, .. }));
    assert!(matches!(error(Link::default().rtt(std::time::Duration::MAX)), TransportError::DelayTooLong { .. }));
    assert!(matches!(error(Link::default().trace_queue(0)), TransportError::InvalidQueue { packets: 0, .. }));
    Ok(())
}

#[test]
fn a_trace_limits_the_capacity() -> Outcome {
    let trace: Trace = "10\n20\n".parse()?;
    assert!(trace.period() == ms(20) && trace == Trace::from_bytes(b"10\r\n20\r\n")?);
    let [up, down] = exchange(Link::default().trace_up(trace.clone()))?;
    assert!(up.len() == 100 && up[99].1 > 600 && down[99].1 < 200);
    let [up, down] = counts(Link::default().trace_down(trace).trace_queue(10))?;
    assert!(up == 100 && (10..40).contains(&down));

    let error: TraceError = "10\nten\n".parse::<Trace>().unwrap_err();
    assert_eq!(error.line(), Some(2));
    assert_eq!(Trace::from_file("no such trace").unwrap_err().line(), None);
    Ok(())
}

#[test]
fn managers_play_over_a_link_network() -> Outcome {
    let transport = LinkServer::new(Link::default().loss(1.0))?;
    let network: LinkNetwork = transport.network();
    let game = race().on_join(|_, join| assert_eq!(join.account(), Some(42)));
    let mut server = PredictionManager::server(game, transport)?;

    let first = network.connect_as(42);
    network.set_link(first.connection(), Link::default())?;
    let mut first = PredictionManager::client(race(), first)?;
    play_race_between(&mut server, &mut first, || ())?;

    network.set_default_link(Link::default())?;
    let mut second = PredictionManager::client_with(race(), network.connect_as(42), JoinRequest::default())?;
    play_race_between(&mut server, &mut second, || ())?;
    assert_eq!(second.local_player(), first.local_player());

    let unknown = network.set_link(ConnectionId::new(u64::MAX), Link::default());
    assert!(matches!(unknown, Err(TransportError::UnknownConnection { .. })));
    Ok(())
}
