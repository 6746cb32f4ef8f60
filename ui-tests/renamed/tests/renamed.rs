//! The macros find the library under the name that this package's manifest gives it.

use net_code as library;

include!("../../tests/sample/game.rs");
