//! The types of the public functions that are not generic, which `cargo-semver-checks` does not compare.
//! This only has to compile.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use prediction::math::{Quat, Vec3};
use prediction::testing::*;
use prediction::transport::*;
use prediction::*;
use prediction_physics::ColliderRollback;

fn access() {
    let _: fn(PrivateKey) -> Access = Access::new;
    let _: fn(Access, &[SocketAddr]) -> Access = Access::public_addresses;
    let _: fn(Access, Duration) -> Access = Access::earlier_tokens;
}

fn client_limits() {
    let _: fn(ClientLimits, usize) -> ClientLimits = ClientLimits::packets_per_tick;
    let _: fn(ClientLimits, usize) -> ClientLimits = ClientLimits::messages_per_tick;
    let _: fn(ClientLimits, usize) -> ClientLimits = ClientLimits::message_bytes;
    let _: fn(ClientLimits, usize) -> ClientLimits = ClientLimits::input_bytes;
    let _: fn(ClientLimits, usize) -> ClientLimits = ClientLimits::controlled_identities;
}

fn collider_rollback() {
    let _: fn() -> ColliderRollback = ColliderRollback::new;
}

fn connect_token() {
    let _: fn(&PrivateKey, u64, &[SocketAddr], Duration) -> Result<ConnectToken, TransportError> = ConnectToken::issue;
    let _: fn(&PrivateKey, u64, &[SocketAddr], Duration, SystemTime) -> Result<ConnectToken, TransportError> = ConnectToken::issue_at;
    let _: fn(&ConnectToken) -> SystemTime = ConnectToken::expires_at;
    let _: fn(&ConnectToken) -> bool = ConnectToken::is_expired;
    let _: fn(&ConnectToken) -> Vec<u8> = ConnectToken::to_bytes;
    let _: fn(&[u8]) -> Result<ConnectToken, TransportError> = ConnectToken::from_bytes;
    let _: Duration = ConnectToken::MAX_LIFETIME;
}

fn connection_id() {
    let _: fn(u64) -> ConnectionId = ConnectionId::new;
    let _: fn(ConnectionId) -> u64 = ConnectionId::get;
}

fn game() {
    let _: fn(Game, u32) -> Game = Game::tick_rate;
    let _: fn(Game, u64) -> Game = Game::seed;
    let _: fn(Game, Replication) -> Game = Game::replication;
    let _: fn(Game, Replay) -> Game = Game::replay;
    let _: fn(Game, Duration) -> Game = Game::max_prediction;
    let _: fn(Game, Duration) -> Game = Game::input_repeat;
    let _: fn(Game, Duration) -> Game = Game::timeout;
    let _: fn(Game, usize) -> Game = Game::max_players;
    let _: fn(Game, usize) -> Game = Game::max_identities;
    let _: fn(Game, usize) -> Game = Game::max_packets_per_tick;
    let _: fn(Game, ClientLimits) -> Game = Game::client_limits;
    let _: fn(Game, Duration) -> Game = Game::max_lag_compensation;
    let _: fn(Game, Duration) -> Game = Game::max_relayed_lag_compensation;
    let _: fn(Game, bool) -> Game = Game::forward_view_offsets;
    let _: fn(Game, Smoothing) -> Game = Game::smoothing;
    let _: fn(Game, SoftCorrection) -> Game = Game::soft_correction;
}

fn join() {
    let _: fn(&Join) -> PlayerId = Join::player;
    let _: fn(&Join) -> Option<u64> = Join::account;
    let _: fn(&Join) -> &[u8] = Join::payload;
    let _: fn(&Join) -> bool = Join::is_returning;
}

fn join_request() {
    let _: fn(JoinRequest, Ticket) -> JoinRequest = JoinRequest::returning;
}

fn leave() {
    let _: fn(&Leave) -> PlayerId = Leave::player;
    let _: fn(&Leave) -> &DisconnectReason = Leave::reason;
    let _: fn(&mut Leave) = Leave::keep_owned;
}

fn link() {
    let _: fn(Link, Duration) -> Link = Link::rtt;
    let _: fn(Link, Duration) -> Link = Link::jitter;
    let _: fn(Link, f64) -> Link = Link::loss;
    let _: fn(Link, f64) -> Link = Link::loss_up;
    let _: fn(Link, f64) -> Link = Link::loss_down;
    let _: fn(Link, f64) -> Link = Link::duplication;
    let _: fn(Link, f64) -> Link = Link::reordering;
    let _: fn(Link, Duration) -> Link = Link::burst;
    let _: fn(Link, Trace) -> Link = Link::trace_down;
    let _: fn(Link, Trace) -> Link = Link::trace_up;
    let _: fn(Link, usize) -> Link = Link::trace_queue;
    let _: fn(Link, u64) -> Link = Link::seed;
}

fn link_client() {
    let _: fn(&LinkClient) -> ConnectionId = LinkClient::connection;
}

fn link_network() {
    let _: fn(&LinkNetwork) -> LinkClient = LinkNetwork::connect;
    let _: fn(&LinkNetwork, u64) -> LinkClient = LinkNetwork::connect_as;
    let _: fn(&LinkNetwork, ConnectionId, Link) -> Result<(), TransportError> = LinkNetwork::set_link;
    let _: fn(&LinkNetwork, Link) -> Result<(), TransportError> = LinkNetwork::set_default_link;
    let _: fn(&LinkNetwork, ConnectionId) -> Traffic = LinkNetwork::traffic;
}

fn link_server() {
    let _: fn(Link) -> Result<LinkServer, TransportError> = LinkServer::new;
    let _: fn(&LinkServer) -> LinkNetwork = LinkServer::network;
}

fn player_id() {
    let _: fn(PlayerId) -> u32 = PlayerId::number;
}

fn pose() {
    let _: fn(Vec3, Quat) -> Pose = Pose::new;
    let _: fn(Pose) -> Pose = Pose::inverse;
    let _: fn(Pose, Vec3) -> Vec3 = Pose::transform_point;
    let _: Pose = Pose::IDENTITY;
}

fn predicted_transform() {
    let _: fn(Vec3) -> PredictedTransform = PredictedTransform::at;
    let _: fn(PredictedTransform, Quat) -> PredictedTransform = PredictedTransform::with_rotation;
    let _: fn(PredictedTransform, FloatAccuracy) -> PredictedTransform = PredictedTransform::with_accuracy;
    let _: fn(PredictedTransform) -> PredictedTransform = PredictedTransform::relative;
    let _: fn(&PredictedTransform) -> Vec3 = PredictedTransform::position;
    let _: fn(&PredictedTransform) -> Quat = PredictedTransform::rotation;
    let _: fn(&PredictedTransform) -> Pose = PredictedTransform::pose;
    let _: fn(&PredictedTransform) -> FloatAccuracy = PredictedTransform::accuracy;
    let _: fn(&PredictedTransform) -> bool = PredictedTransform::is_relative;
    let _: fn(&mut PredictedTransform, Vec3) = PredictedTransform::set_position;
    let _: fn(&mut PredictedTransform, Quat) = PredictedTransform::set_rotation;
    let _: fn(&mut PredictedTransform, Pose) = PredictedTransform::set_pose;
    let _: fn(&mut PredictedTransform, bool) = PredictedTransform::set_relative;
}

fn prediction_manager() {
    let _: fn(&PredictionManager) -> Option<PlayerId> = PredictionManager::local_player;
    let _: fn(&PredictionManager) -> Connection = PredictionManager::connection;
    let _: fn(&PredictionManager) -> Option<Ticket> = PredictionManager::ticket;
    let _: fn(&PredictionManager) -> u64 = PredictionManager::local_tick;
    let _: fn(&PredictionManager) -> f64 = PredictionManager::view_tick;
    let _: fn(&PredictionManager) -> f64 = PredictionManager::max_lag_compensation_ticks;
    let _: fn(&PredictionManager, PlayerId, u64) -> Option<ViewTick> = PredictionManager::lag_compensation_tick_of;
    let _: fn(&PredictionManager) -> u64 = PredictionManager::verified_server_tick;
    let _: fn(&PredictionManager) -> Option<u64> = PredictionManager::delivered_tick;
    let _: fn(&PredictionManager, PlayerId) -> Option<Duration> = PredictionManager::round_trip_of;
    let _: fn(&PredictionManager) -> Duration = PredictionManager::tick_duration;
    let _: fn(&PredictionManager) -> u64 = PredictionManager::lead;
    let _: fn(&PredictionManager) -> Stats = PredictionManager::stats;
    let _: fn(&mut PredictionManager, Duration) -> Result<(), Error> = PredictionManager::update;
    let _: fn(&mut PredictionManager) = PredictionManager::disconnect;
    let _: fn(&mut PredictionManager, IdentityId, bool) = PredictionManager::hold_view;
    let _: fn(&PredictionManager) -> Vec<PlayerId> = PredictionManager::players;
    let _: fn(&PredictionManager, IdentityId) -> Option<PlayerId> = PredictionManager::owner_of;
    let _: fn(&PredictionManager, IdentityId) -> Option<IdentityId> = PredictionManager::parent_of;
    let _: fn(&PredictionManager, IdentityId) -> Option<PredictionPolicy> = PredictionManager::policy_of;
    let _: fn(&PredictionManager, IdentityId) -> Option<u64> = PredictionManager::verified_tick_of;
}

fn private_key() {
    let _: fn() -> PrivateKey = PrivateKey::generate;
    let _: fn(&PrivateKey) -> [u8; 32] = PrivateKey::to_bytes;
    let _: fn(&[u8]) -> Result<PrivateKey, TransportError> = PrivateKey::from_bytes;
}

fn random() {
    let _: fn(u64) -> Random = Random::from_seed;
    let _: fn(&mut Random) -> u64 = Random::u64;
    let _: fn(&mut Random) -> f32 = Random::f32;
    let _: fn(&mut Random, f32) -> bool = Random::chance;
}

fn sim<'w>() {
    let _: fn(&Sim<'w>) -> ViewTick = Sim::lag_compensation_tick;
    let _: fn(&Sim<'w>) -> IdentityId = Sim::id;
    let _: fn(&Sim<'w>) -> Option<PlayerId> = Sim::owner;
    let _: fn(&Sim<'w>) -> Option<IdentityId> = Sim::parent;
    let _: fn(&Sim<'w>) = Sim::reset_interpolation;
    let _: fn(&Sim<'w>) -> Vec<ModuleInfo> = Sim::module_list;
    let _: fn(&mut Sim<'w>, ModuleId) -> bool = Sim::dispose;
    let _: fn(&mut Sim<'w>) = Sim::dispose_this_module;
}

fn sim_world<'w>() {
    let _: fn(&SimWorld<'w>, PlayerId, u64) -> Option<ViewTick> = SimWorld::lag_compensation_tick_of;
    let _: fn(&SimWorld<'w>) -> u64 = SimWorld::tick;
    let _: fn(&SimWorld<'w>) -> f32 = SimWorld::delta;
    let _: fn(&SimWorld<'w>) -> f64 = SimWorld::time;
    let _: fn(&SimWorld<'w>) -> bool = SimWorld::is_replaying;
    let _: fn(&SimWorld<'w>) -> Random = SimWorld::random;
    let _: fn(&SimWorld<'w>) -> Vec<PlayerId> = SimWorld::players;
    let _: fn(&SimWorld<'w>, IdentityId) -> bool = SimWorld::exists;
    let _: fn(&SimWorld<'w>, IdentityId) -> Option<PlayerId> = SimWorld::owner_of;
    let _: fn(&SimWorld<'w>, IdentityId) -> Option<IdentityId> = SimWorld::parent_of;
    let _: fn(&SimWorld<'w>, IdentityId) -> Result<Pose, AccessError> = SimWorld::world_pose;
    let _: fn(&SimWorld<'w>, IdentityId) = SimWorld::despawn;
    let _: fn(&SimWorld<'w>, IdentityId) = SimWorld::reset_interpolation_of;
}

fn smoothing() {
    let _: fn() -> Smoothing = Smoothing::off;
    let _: fn(Smoothing, RangeInclusive<f32>) -> Smoothing = Smoothing::position_rate;
    let _: fn(Smoothing, RangeInclusive<f32>) -> Smoothing = Smoothing::position_blend;
    let _: fn(Smoothing, RangeInclusive<f32>) -> Smoothing = Smoothing::position_thresholds;
    let _: fn(Smoothing, RangeInclusive<f32>) -> Smoothing = Smoothing::rotation_rate;
    let _: fn(Smoothing, RangeInclusive<f32>) -> Smoothing = Smoothing::rotation_blend;
    let _: fn(Smoothing, RangeInclusive<f32>) -> Smoothing = Smoothing::rotation_thresholds;
}

fn soft_correction() {
    let _: fn(SoftCorrection, f32) -> SoftCorrection = SoftCorrection::rate;
    let _: fn(SoftCorrection, f32) -> SoftCorrection = SoftCorrection::velocity_rate;
    let _: fn(SoftCorrection, f32) -> SoftCorrection = SoftCorrection::snap_distance;
    let _: fn(SoftCorrection, f32) -> SoftCorrection = SoftCorrection::snap_angle;
}

fn spawn<'w>() {
    let _: fn(Spawn<'w>, PredictionPolicy) -> Spawn<'w> = Spawn::policy;
    let _: fn(Spawn<'w>, IdentityId) -> Spawn<'w> = Spawn::parent;
    let _: fn(Spawn<'w>) -> Spawn<'w> = Spawn::hidden;
    let _: fn(&Spawn<'w>) -> IdentityId = Spawn::id;
}

fn sync_test() {
    let _: fn(SyncTest, usize) -> SyncTest = SyncTest::rollback_depth;
    let _: fn(SyncTest, usize) -> SyncTest = SyncTest::players;
    let _: fn(SyncTest, u64) -> SyncTest = SyncTest::seed;
    let _: fn(SyncTest, u64) -> Result<(), Error> = SyncTest::run_ticks;
}

fn test_net() {
    let _: fn(&mut TestNet) -> Result<ClientId, Error> = TestNet::connect;
    let _: fn(&mut TestNet, Game, JoinRequest) -> Result<ClientId, Error> = TestNet::connect_with;
    let _: fn(&mut TestNet, Game, JoinRequest) -> Result<ClientId, Error> = TestNet::start_connecting;
    let _: fn(&mut TestNet, ClientId) = TestNet::disconnect;
    let _: fn(&TestNet) -> &PredictionManager = TestNet::server;
    let _: fn(&mut TestNet) -> &mut PredictionManager = TestNet::server_mut;
    let _: fn(&TestNet, ClientId) -> &PredictionManager = TestNet::client;
    let _: fn(&mut TestNet, ClientId) -> &mut PredictionManager = TestNet::client_mut;
    let _: fn(&mut TestNet, ClientId, Link) -> Result<(), Error> = TestNet::set_link;
    let _: fn(&mut TestNet, ClientId, f64) = TestNet::set_clock_speed;
    let _: fn(&TestNet, ClientId) -> Traffic = TestNet::traffic;
    let _: fn(&mut TestNet, Duration) -> Result<(), Error> = TestNet::run_frame;
    let _: fn(&mut TestNet, u64) -> Result<(), Error> = TestNet::run_ticks;
    let _: fn(&mut TestNet) -> Result<(), Error> = TestNet::settle;
    let _: fn(&mut TestNet) -> Result<(), Error> = TestNet::check_converged;
    let _: fn(&mut TestNet) = TestNet::assert_converged;
}

fn ticket() {
    let _: fn(Ticket) -> [u8; 16] = Ticket::to_bytes;
    let _: fn([u8; 16]) -> Ticket = Ticket::from_bytes;
}

fn timer_module() {
    let _: fn() -> TimerModule = TimerModule::new;
    let _: fn(f32) -> TimerModule = TimerModule::started;
    let _: fn(TimerModule) -> TimerModule = TimerModule::manual;
    let _: fn(&mut TimerModule, f32) = TimerModule::start;
    let _: fn(&mut TimerModule) = TimerModule::stop;
    let _: fn(&mut TimerModule) = TimerModule::stop_silently;
    let _: fn(&mut TimerModule, f32) = TimerModule::advance;
    let _: fn(&TimerModule) -> f32 = TimerModule::remaining;
    let _: fn(&TimerModule) -> bool = TimerModule::is_running;
    let _: fn(&TimerModule) -> bool = TimerModule::just_ended;
}

fn trace() {
    let _: fn(&[u8]) -> Result<Trace, TraceError> = Trace::from_bytes;
    let _: fn(&Trace) -> Duration = Trace::period;
    let _: usize = Trace::MAX_BYTES;
}

fn trace_error() {
    let _: fn(&TraceError) -> Option<usize> = TraceError::line;
}

fn udp_client() {
    let _: fn(ConnectToken) -> Result<UdpClient, TransportError> = UdpClient::connect_keyed;
}

fn udp_server() {
    let _: fn(&UdpServer) -> SocketAddr = UdpServer::local_addr;
    let _: usize = UdpServer::MAX_CONNECTIONS;
}

fn view<'w>() {
    let _: fn(&View<'w>) -> IdentityId = View::id;
    let _: fn(&View<'w>) -> Option<ModuleId> = View::module_id;
    let _: fn(&View<'w>) -> Option<PlayerId> = View::owner;
    let _: fn(&View<'w>) -> bool = View::is_owner;
    let _: fn(&View<'w>) -> Reason = View::reason;
    let _: fn(&View<'w>) -> f32 = View::delta;
}

fn view_change() {
    let _: fn(&ViewChange) -> IdentityId = ViewChange::id;
    let _: fn(&ViewChange) -> Reason = ViewChange::reason;
}

fn view_tick() {
    let _: fn(ViewTick) -> f64 = ViewTick::predicted;
    let _: fn(ViewTick) -> f64 = ViewTick::relayed;
}
