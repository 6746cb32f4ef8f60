//! Flat drawing, in pixels from the top left corner.

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use macroquad::prelude::*;
use prediction::math::Vec2;

/// Text that matters.
pub const INK: Color = Color::from_hex(0xf2f5fa);
/// Text that explains.
pub const FAINT: Color = Color::from_hex(0x9fabc2);
/// The local player, and settings.
pub const ACCENT: Color = Color::from_hex(0x4fd8ff);
/// Scores and warnings.
pub const AMBER: Color = Color::from_hex(0xffcc4d);
/// Good news.
pub const MINT: Color = Color::from_hex(0x6fe8a0);
/// Damage and corrections.
pub const CORAL: Color = Color::from_hex(0xff6b6b);
/// What comes from the server.
pub const LILAC: Color = Color::from_hex(0xd6a2ff);
/// Behind text.
pub const SHADE: Color = Color::new(0.04, 0.055, 0.1, 0.86);
/// Between a panel and the edge of the window.
pub const MARGIN: f32 = 12.0;

/// The sizes of text.
#[derive(Clone, Copy)]
pub enum Size {
    /// Most of it.
    Small = 13,
    /// Headings.
    Medium = 17,
    /// Banners.
    Large = 30,
}

/// Draws text.
pub struct TextPainter(Font);

impl TextPainter {
    /// Needs an open window.
    pub fn load() -> Result<Self> {
        let font = load_ttf_font_from_bytes(epaint_default_fonts::HACK_REGULAR)?;
        // A new glyph may move the atlas under text that is already queued in that render frame.
        let glyphs = Vec::from_iter((' '..='~').chain(['…']));
        for size in [Size::Small, Size::Medium, Size::Large] {
            let pixels = (f32::from(size as u16) * screen_dpi_scale()).ceil();
            font.populate_font_cache(&glyphs, pixels as u16);
        }
        Ok(Self(font))
    }

    /// How wide a text would be.
    pub fn width(&self, text: &str, size: Size) -> f32 {
        measure_text(text, Some(&self.0), size as u16, 1.0).width
    }

    /// Text that starts at `x`, on a baseline at `y`.
    pub fn left(&self, text: &str, x: f32, y: f32, size: Size, color: Color) {
        let style = TextParams {
            font: Some(&self.0),
            font_size: size as u16,
            color,
            ..TextParams::default()
        };
        draw_text_ex(text, x.round(), y.round(), style);
    }

    /// Text that ends at `x`.
    pub fn right(&self, text: &str, x: f32, y: f32, size: Size, color: Color) {
        self.left(text, x - self.width(text, size), y, size, color);
    }

    /// Text around `x`, with a shadow that sets it off from the scene.
    pub fn centred(&self, text: &str, x: f32, y: f32, size: Size, color: Color) {
        let x = x - self.width(text, size) / 2.0;
        self.left(text, x + 1.0, y + 1.0, size, fade(SHADE, color.a));
        self.left(text, x, y, size, color);
    }

    /// Small text around `x`, on a dark ground that makes it legible on any scene.
    pub fn tag(&self, text: &str, x: f32, y: f32, color: Color) {
        let width = self.width(text, Size::Small) + 10.0;
        rounded(
            Rect::new(x - width / 2.0, y - 13.0, width, 18.0),
            5.0,
            fade(SHADE, 0.7),
        );
        self.centred(text, x, y, Size::Small, color);
    }

    /// A headline on a panel in the middle of the window, with an optional line under it.
    pub fn banner(&self, title: &str, line: &str, y: f32, color: Color) {
        let width = self
            .width(title, Size::Large)
            .max(self.width(line, Size::Small))
            + 40.0;
        let (middle, height) = (
            screen_width() / 2.0,
            if line.is_empty() { 54.0 } else { 78.0 },
        );
        panel(Rect::new(middle - width / 2.0, y - 37.0, width, height));
        self.centred(title, middle, y, Size::Large, color);
        self.centred(line, middle, y + 26.0, Size::Small, INK);
    }
}

/// The colour with a fraction of its opacity.
pub fn fade(color: Color, fraction: f32) -> Color {
    color.with_alpha(color.a * fraction.clamp(0.0, 1.0))
}

/// A blend from `from` at 0 to `to` at 1.
pub fn mix(from: Color, to: Color, fraction: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), fraction.clamp(0.0, 1.0)))
}

/// A straight line.
pub fn line(from: Vec2, to: Vec2, thickness: f32, color: Color) {
    draw_line(from.x, from.y, to.x, to.y, thickness, color);
}

/// A polygon, all of which can be seen from its first corner. Colours blend between the corners.
pub fn fan(corners: impl IntoIterator<Item = (Vec2, Color)>) {
    let vertex = |(at, color): (Vec2, Color)| Vertex::new(at.x, at.y, 0.0, 0.0, 0.0, color);
    let vertices = Vec::from_iter(corners.into_iter().map(vertex));
    let indices = (2..vertices.len() as u16).flat_map(|n| [0, n - 1, n]);
    draw_mesh(&Mesh {
        indices: indices.collect(),
        vertices,
        texture: None,
    });
}

/// A rectangle with round corners.
pub fn rounded(area: Rect, radius: f32, color: Color) {
    let radius = radius.min(area.w / 2.0).min(area.h / 2.0);
    let (left, right) = (area.left() + radius, area.right() - radius);
    let (top, bottom) = (area.top() + radius, area.bottom() - radius);
    let centres = [(right, bottom), (left, bottom), (left, top), (right, top)];
    fan(centres
        .into_iter()
        .zip(0u8..)
        .flat_map(|(centre, quarter)| {
            (0..=5u8).map(move |step| {
                let angle = (f32::from(quarter) + f32::from(step) / 5.0) * FRAC_PI_2;
                (Vec2::from(centre) + Vec2::from_angle(angle) * radius, color)
            })
        }));
}

/// The background of some text.
pub fn panel(area: Rect) {
    rounded(area, 8.0, SHADE);
}

/// A gauge that is filled by a fraction from 0 to 1.
pub fn bar(area: Rect, fraction: f32, color: Color) {
    rounded(area, area.h, Color::new(0.0, 0.0, 0.0, 0.5));
    let w = area.w * fraction.clamp(0.0, 1.0);
    rounded(Rect { w, ..area }, area.h, color);
}

/// A disc whose colour blends from its centre to its edge.
pub fn disc(centre: Vec2, radius: f32, inner: Color, outer: Color) {
    let sides = (radius as u8).clamp(10, 48);
    let edge = (0..=sides).map(|n| {
        let angle = f32::from(n) / f32::from(sides) * 4.0 * FRAC_PI_2;
        (centre + Vec2::from_angle(angle) * radius, outer)
    });
    fan([(centre, inner)].into_iter().chain(edge));
}

/// A disc that fades toward its edge.
pub fn glow(centre: Vec2, radius: f32, color: Color) {
    disc(centre, radius, color, fade(color, 0.0));
}

/// Clears the window and its depth, and blends from top to bottom.
pub fn sky(top: Color, bottom: Color) {
    clear_background(bottom);
    let (w, h) = (screen_width(), screen_height());
    let corners = [(0.0, 0.0), (w, 0.0), (w, h), (0.0, h)].map(Vec2::from);
    fan(corners.into_iter().zip([top, top, bottom, bottom]));
}
