//! How much the server sends, and when.

mod budget;
mod causes;
mod contacts;
mod game;
mod packet_size;
mod refresh;
mod send_rate;
mod slow_links;
