//! The servers for browsers, against clients that speak as a browser does. `.ci/browser` drives a real one.

mod both;
mod certificates;
mod clients;
mod mixed;
mod net;
mod stalls;
mod strangers;
