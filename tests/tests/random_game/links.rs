//! The conditions between the server and one client.

use prediction::Random;
use prediction::testing::Link;
use prediction_tests::support::net::ms;

use crate::random::Draw;

pub fn faulty(random: &mut Random) -> Link {
    let mut link = Link::default()
        .seed(random.u64())
        .rtt(ms(random.one_of([0, 20, 60, 100, 100, 200, 400])))
        .jitter(ms(random.one_of([0, 0, 10, 40, 100])))
        .loss(random.one_of([0.0, 0.0, 0.02, 0.1, 0.3]));
    if random.chance(0.3) {
        link = link.duplication(0.1).reordering(0.1);
    }
    if random.chance(0.1) {
        link = link.burst(ms(120));
    }
    if random.chance(0.1) {
        // One packet in 30 ms.
        link = link.trace_down("30\n".parse().unwrap());
    }
    link.max_packet_bytes(random.one_of([1200, 1200, 1024, 300]))
}

pub fn clean(random: &mut Random) -> Link {
    Link::default().rtt(ms(random.one_of([0, 0, 40, 100])))
}

pub fn dead() -> Link {
    Link::default().loss(1.0)
}
