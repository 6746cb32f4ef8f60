//! A kill-cam shows a shot as its shooter saw it, and nothing that its receiver may not know.

use std::time::Duration;

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction_physics::prelude::*;
use prediction_tests::support::files::{play, run, steer};
use prediction_tests::support::modes;
use prediction_tests::support::net::{TICK, assert_names, converges, ms, own, server};

#[derive(Input, Default)]
struct Trigger {
    #[predicted(edge)]
    aim: Option<Vec3>,
}

#[derive(Predicted, Clone, Copy, Debug)]
struct Hit {
    target: IdentityId,
    rewound_to: Vec3,
}

#[derive(Predicted, Clone, Copy)]
struct Footstep(u64);

#[predicted]
struct Runner {
    #[module]
    transform: PredictedTransform,
    #[module]
    hitbox: PredictedHitbox,
    #[module]
    hittable: ColliderRollback,
    lane: f32,
}

const MUZZLE: Vec3 = Vec3::new(0.0, 50.0, 0.0);

#[identity]
impl PredictedIdentity for Runner {
    type Input = Trigger;

    fn simulate(&mut self, trigger: &Trigger, sim: &mut Sim) {
        // Up to 15 m/s, which is its own width in a tick and a half.
        let x = (sim.tick() % 80).abs_diff(40) as f32 / 4.0;
        self.transform.set_position(Vec3::new(x, 0.0, self.lane));
        if self.lane == 10.0 && sim.tick().is_multiple_of(20) {
            sim.emit(Footstep(sim.tick()));
        }
        let Some(aim) = trigger.aim else {
            return;
        };
        let (seen, past) = (sim.lag_compensation_tick(), sim.lag_compensation());
        if let Some(hit) = past.raycast(
            seen,
            Ray::new(MUZZLE, aim - MUZZLE),
            99.0,
            QueryFilter::default(),
        ) {
            let pose = past
                .try_resolve(seen)
                .and_then(|it| it.pose_of(hit.identity));
            sim.emit(Hit {
                target: hit.identity,
                rewound_to: pose.unwrap().position,
            });
        }
    }
}

#[predicted]
struct Pocket(#[predicted(owner_only)] u32);

#[identity]
impl PredictedIdentity for Pocket {}

fn game_of(policy: PredictionPolicy) -> Game {
    let game = modes::game("duel")
        .plugin(Physics3d::default())
        .kill_cam(ms(2000));
    let game = game.identity::<Runner>().event::<Hit>().event::<Footstep>();
    game.on_join(move |world, join| {
        let runner = Runner {
            transform: PredictedTransform::default(),
            hitbox: PredictedHitbox::ball(0.2),
            hittable: ColliderRollback::new(),
            lane: 5.0 * join.player().number() as f32,
        };
        world.spawn(runner).owner(join.player()).policy(policy);
    })
}

fn game() -> Game {
    game_of(PredictionPolicy::PredictedIfOwned)
}

struct Duel {
    net: TestNet,
    /// The shooter and the victim. None for a host.
    peers: [Option<ClientId>; 2],
    players: [PlayerId; 2],
    runners: [IdentityId; 2],
}

impl Duel {
    fn new(game: impl Fn() -> Game + Send + Sync + 'static, link: Link) -> Self {
        let mut net = TestNet::new(game, link).unwrap();
        let peers = [(); 2].map(|()| Some(net.connect().unwrap()));
        Self::of(net, peers)
    }

    fn of(mut net: TestNet, peers: [Option<ClientId>; 2]) -> Self {
        net.run_ticks(200).unwrap();
        let managers = peers.map(|it| it.map_or(net.server(), |it| net.client(it)));
        Self {
            players: managers.map(|it| it.local_player().unwrap()),
            runners: managers.map(own::<Runner>),
            net,
            peers,
        }
    }

    fn peer(&mut self, index: usize) -> &mut PredictionManager {
        match self.peers[index] {
            Some(client) => self.net.client_mut(client),
            None => self.net.server_mut(),
        }
    }

    /// Shoots at the victim where that is drawn, between render frames of uneven length.
    fn shoot(&mut self) -> Hit {
        (0..130).for_each(|it| self.net.run_frame(ms([5, 9, 23][it % 3])).unwrap());
        let victim = self.runners[1];
        let aim = Some(
            self.peer(0)
                .view_of::<Runner>(victim)
                .unwrap()
                .transform
                .position(),
        );
        self.peer(0).set_input(Trigger { aim });
        for _ in 0..60 {
            self.net.run_ticks(1).unwrap();
            if let Some(hit) = self.net.server().verified_events::<Hit>().next() {
                return *hit;
            }
        }
        panic!("the shot has missed");
    }

    fn send(&mut self, reveal: &[IdentityId]) {
        let [shooter, victim] = self.players;
        server(&mut self.net, |world| {
            world.send_kill_cam(victim, shooter, reveal.to_vec())
        });
    }

    /// Gives the kill-cam, and how many ticks it took.
    fn receive(&mut self) -> (Vec<u8>, u64) {
        for ticks in 1..2000 {
            self.net.run_ticks(1).unwrap();
            if let Some(clip) = self.peer(1).take_kill_cam() {
                return (clip, ticks);
            }
        }
        panic!("no kill-cam has come");
    }

    fn assert_shot_is_seen_to_hit(&mut self) {
        let hit = self.shoot();
        self.send(&[]);
        let mut player = play(game(), &self.receive().0).unwrap();
        assert_eq!(player.local_player(), Some(self.players[0]));
        let length = player.playback().unwrap().length();
        assert!((ms(2000)..ms(2700)).contains(&length), "{length:?}");
        let (mut seen, mut places) = (Vec::new(), Vec::new());
        while !player.playback().unwrap().is_finished() {
            run(&mut player, 1);
            let drawn = player
                .view_of::<Runner>(hit.target)
                .unwrap()
                .transform
                .position();
            seen.extend(player.events::<Hit>().map(|_| drawn));
            places.push(drawn.x);
        }
        assert!(
            seen.len() == 1 && seen[0].distance(hit.rewound_to) < 1e-3,
            "{seen:?} {hit:?}"
        );
        // The viewer's uneven frames don't make it judder.
        let steps = places.windows(2).map(|it| (it[1] - it[0]).abs());
        let uneven = steps.filter(|it| (it - 0.25).abs() > 0.03).count();
        assert!(uneven <= 16, "{uneven}");
        assert_eq!(self.peer(1).take_kill_cam(), None);
    }
}

fn link() -> Link {
    Link::default().rtt(ms(160))
}

#[test]
fn the_target_stands_where_the_server_rewound_it_under_every_policy() {
    use PredictionPolicy::*;
    for policy in [
        FullPrediction,
        ServerRelay,
        SoftCorrection,
        PredictedIfOwned,
        PredictedIfOwnedWithSoftFallback,
    ] {
        Duel::new(move || game_of(policy), link()).assert_shot_is_seen_to_hit();
    }
}

#[test]
fn the_same_holds_on_a_bad_link_at_a_low_send_rate_and_with_an_input_delay() {
    let mut duel = Duel::new(
        || game().send_rate(20).input_delay(3),
        link().jitter(ms(20)).loss(0.05),
    );
    duel.assert_shot_is_seen_to_hit();
    duel.assert_shot_is_seen_to_hit();
    converges(&mut duel.net);
}

#[test]
fn a_host_can_be_the_shooter_or_the_receiver() {
    for host in [0, 1] {
        let mut net = TestNet::hosted(game, link()).unwrap();
        let mut peers = [Some(net.connect().unwrap()); 2];
        peers[host] = None;
        Duel::of(net, peers).assert_shot_is_seen_to_hit();
    }
}

#[test]
fn the_events_of_a_relayed_identity_come_when_it_is_drawn_making_them() {
    let mut duel = Duel::new(game, link());
    duel.send(&[]);
    let (mut player, mut steps) = (play(game(), &duel.receive().0).unwrap(), 0);
    steer(&mut player, |it| it.step(0));
    while !player.playback().unwrap().is_finished() {
        steer(&mut player, |it| it.step(1));
        for Footstep(tick) in player.events() {
            let drawn = player.view_of::<Runner>(duel.runners[1]).unwrap();
            let error = drawn.transform.position().x - (tick % 80).abs_diff(40) as f32 / 4.0;
            assert!(
                error.abs() <= 0.25 && player.local_tick() > tick + 8,
                "{error}"
            );
            steps += 1;
        }
    }
    assert!((6..=7).contains(&steps), "{steps}");
}

#[test]
fn secrets_stay_out_of_a_kill_cam_but_for_what_is_revealed() {
    let game = || game().identity::<Pocket>();
    let mut duel = Duel::new(game, link());
    let ([shooter, victim], killer) = (duel.players, duel.runners[0]);
    let pockets = server(&mut duel.net, |world| {
        world.hide_from(killer, victim);
        let pocket = |owner| world.spawn(Pocket(7)).owner(owner);
        let shown = [
            pocket(shooter),
            pocket(victim),
            pocket(shooter).hidden(),
            pocket(victim).hidden(),
        ];
        shown.map(|it| it.id())
    });
    duel.net.run_ticks(150).unwrap();
    for (reveal, runners, hits) in [(&[][..], 1, 0), (&[killer, pockets[3]], 2, 1)] {
        duel.shoot();
        server(&mut duel.net, |world| world.emit_to(shooter, Footstep(1)));
        duel.send(reveal);
        let mut player = play(game(), &duel.receive().0).unwrap();
        // With no filter, so that this is all that its bytes hold.
        player.playback_mut().unwrap().set_point_of_view(None);
        let mut seen_hits = 0;
        while !player.playback().unwrap().is_finished() {
            run(&mut player, 1);
            assert_eq!(player.view::<Runner>().count(), runners);
            let seen: Vec<_> = player.view::<Pocket>().map(|it| (it.id(), it.0)).collect();
            assert_eq!(seen, [(pockets[0], 0), (pockets[1], 0)]);
            assert!(player.events::<Footstep>().all(|it| it.0 != 1));
            seen_hits += player.events::<Hit>().count();
        }
        assert_eq!(seen_hits, hits);
    }
}

#[test]
fn it_keeps_to_the_budget_and_leaves_the_live_match_on_time() {
    let mut duel = Duel::new(|| game().bandwidth(4000), link());
    let client = duel.peers[1].unwrap();
    let (lead, mut worst_lead) = (duel.net.client(client).lead(), 0);
    duel.send(&[]);
    let (mut clip, mut seconds) = (None, 0);
    while clip.is_none() && seconds < 9 {
        let before = duel.net.traffic(client).down_bytes;
        for _ in 0..60 {
            duel.net.run_ticks(1).unwrap();
            worst_lead = worst_lead.max(duel.net.client(client).lead());
        }
        let bytes = duel.net.traffic(client).down_bytes - before;
        assert!(bytes <= 4000, "{bytes}");
        (clip, seconds) = (duel.peer(1).take_kill_cam(), seconds + 1);
    }
    assert!(clip.unwrap().len() > 1500 && seconds > 1);
    assert!(worst_lead <= lead + 3, "{worst_lead} from {lead}");
}

#[test]
fn a_newer_one_replaces_one_that_is_on_its_way() {
    let mut duel = Duel::new(|| game().bandwidth(4000), link());
    duel.send(&[]);
    duel.net.run_ticks(60).unwrap();
    let now = duel.net.server().local_tick();
    duel.send(&[]);
    let mut player = play(game(), &duel.receive().0).unwrap();
    player.update(Duration::from_secs(9)).unwrap();
    assert!(player.local_tick() > now);
    assert_eq!(duel.peer(1).stats().bad_packets, 0);
}

#[test]
fn it_starts_no_sooner_than_the_level_and_its_receiver() {
    let mut duel = Duel::new(game, link());
    let runners = duel.runners;
    server(&mut duel.net, |world| world.change_level("next", runners));
    duel.net.run_ticks(30).unwrap();
    duel.send(&[]);
    let player = play(game(), &duel.receive().0).unwrap();
    assert!(player.playback().unwrap().length() < ms(900));
    assert_eq!(player.level(), Some("next"));

    duel.net.run_ticks(200).unwrap();
    duel.peers[1] = Some(duel.net.connect().unwrap());
    duel.players[1] = duel.peer(1).local_player().unwrap();
    duel.send(&[]);
    let player = play(game(), &duel.receive().0).unwrap();
    assert!(player.playback().unwrap().length() < ms(900));
}

#[test]
fn nothing_is_sent_for_a_player_who_has_left() {
    let mut duel = Duel::new(game, link());
    duel.net.disconnect(duel.peers[0].unwrap());
    duel.net.run_ticks(30).unwrap();
    duel.send(&[]);
    duel.net.run_ticks(200).unwrap();
    assert_eq!(duel.peer(1).take_kill_cam(), None);
}

#[test]
fn a_game_must_ask_for_kill_cams() {
    let mut net = TestNet::hosted(|| modes::game("duel"), link()).unwrap();
    server(&mut net, |world| {
        world.send_kill_cam(world.players()[0], world.players()[0], [])
    });
    assert_names(
        net.run_frame(TICK).unwrap_err(),
        &["send_kill_cam", ".kill_cam("],
    );
    let error = TestNet::new(|| game().kill_cam(Duration::from_secs(31)), link());
    assert_names(error.unwrap_err(), &["kill_cam"]);
}

#[predicted]
struct Stone;

#[identity]
impl PredictedIdentity for Stone {}

#[test]
fn the_kill_that_ends_a_level_is_shown_whole() {
    for ticks_until_change in [0, 1, 5] {
        // So many that it takes a second to make.
        let crowd = |world: &mut ServerWorld| (0..1500).for_each(|_| _ = world.spawn(Stone));
        let mut duel = Duel::new(move || game().identity::<Stone>().on_start(crowd), link());
        duel.shoot();
        duel.send(&[]);
        duel.net.run_ticks(ticks_until_change).unwrap();
        server(&mut duel.net, |world| world.change_level("next", []));
        let (mut player, mut hits) = (
            play(game().identity::<Stone>(), &duel.receive().0).unwrap(),
            0,
        );
        while !player.playback().unwrap().is_finished() {
            run(&mut player, 1);
            assert_eq!((player.level(), player.view::<Runner>().count()), (None, 2));
            hits += player.events::<Hit>().count();
        }
        assert_eq!(hits, 1);
    }
}
