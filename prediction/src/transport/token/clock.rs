//! The time of day.

use std::time::SystemTime;

#[cfg(not(all(feature = "browser", target_family = "wasm")))]
pub(super) fn system_time() -> SystemTime {
    SystemTime::now()
}

/// `SystemTime::now` panics in a browser.
#[cfg(all(feature = "browser", target_family = "wasm"))]
pub(super) fn system_time() -> SystemTime {
    #[wasm_bindgen::prelude::wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = Date)]
        fn now() -> f64;
    }
    SystemTime::UNIX_EPOCH + std::time::Duration::from_millis(now() as u64)
}
