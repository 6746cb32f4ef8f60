//! One of the browser's two ways to a server, carrying messages.

use std::time::Duration;

use wasm_bindgen::prelude::wasm_bindgen;

use crate::transport::{
    MAX_PACKET_BYTES, TransportKind,
    web::{message::WebMessage, stall_guard::StallGuard},
};

#[wasm_bindgen(module = "/src/transport/web/browser/channel.js")]
extern "C" {
    #[wasm_bindgen(js_name = Channel)]
    type JsChannel;

    #[wasm_bindgen(static_method_of = JsChannel, js_class = Channel)]
    fn webtransport(url: &str, hash: Option<&[u8]>) -> JsChannel;
    #[wasm_bindgen(static_method_of = JsChannel, js_class = Channel)]
    fn websocket(url: &str) -> JsChannel;
    #[wasm_bindgen(method, js_class = Channel, js_name = maxBytes)]
    fn max_bytes(this: &JsChannel) -> usize;
    #[wasm_bindgen(method, js_class = Channel)]
    fn send(this: &JsChannel, bytes: &[u8]);
    #[wasm_bindgen(method, js_class = Channel)]
    fn receive(this: &JsChannel) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, js_class = Channel)]
    fn failure(this: &JsChannel) -> Option<String>;
    #[wasm_bindgen(method, js_class = Channel)]
    fn close(this: &JsChannel);
}

pub(super) struct WebChannel {
    js: JsChannel,
    /// A WebSocket has one.
    guard: Option<StallGuard>,
    out: Vec<u8>,
}

impl WebChannel {
    pub fn webtransport(url: &str, hash: Option<&[u8; 32]>) -> Self {
        let js = JsChannel::webtransport(url, hash.map(|it| &it[..]));
        Self {
            js,
            guard: None,
            out: Vec::new(),
        }
    }

    pub fn websocket(url: &str) -> Self {
        let guard = Some(StallGuard::default());
        Self {
            js: JsChannel::websocket(url),
            guard,
            out: Vec::new(),
        }
    }

    pub fn kind(&self) -> TransportKind {
        match self.guard {
            Some(_) => TransportKind::WebSocket,
            None => TransportKind::WebTransport,
        }
    }

    pub fn max_packet_bytes(&self) -> usize {
        self.js.max_bytes().saturating_sub(1).min(MAX_PACKET_BYTES)
    }

    pub fn advance(&mut self, elapsed: Duration) {
        if let Some(guard) = &mut self.guard {
            guard.advance(elapsed);
            if guard.write_due_count(&mut self.out) {
                self.js.send(&self.out);
            }
        }
    }

    pub fn send(&mut self, message: WebMessage<'_>) {
        if let Some(guard) = &mut self.guard {
            if !guard.write(message, &mut self.out) {
                return;
            }
        } else {
            self.out.clear();
            message.write(&mut self.out);
        }
        self.js.send(&self.out);
    }

    /// Replaces `message`, and says whether there was one. The error says why the channel has ended.
    pub fn receive(&mut self, message: &mut Vec<u8>) -> Result<bool, String> {
        while let Some(bytes) = self.js.receive() {
            *message = bytes;
            let has_message = self.guard.as_mut().map_or(Ok(true), |it| it.read(message));
            if has_message.map_err(|_| "the other end is no game server")? {
                return Ok(true);
            }
        }
        match &self.guard {
            Some(guard) if guard.has_timed_out() => Err("it timed out".into()),
            _ => self.js.failure().map_or(Ok(false), Err),
        }
    }
}

impl Drop for WebChannel {
    fn drop(&mut self) {
        self.js.close();
    }
}
