//! The list of keys, the keys for the link, and the plots.

use macroquad::prelude::*;
use prediction::math::Vec2;

use super::paint::{
    self, ACCENT, AMBER, CORAL, FAINT, INK, LILAC, MARGIN, MINT, Size, TextPainter, fade,
};
use crate::conditions::{LinkConditions, Step};
use crate::net_graph::{NetGraph, SAMPLES, Sample};

const WIDTH: f32 = 250.0;
const PADDING: f32 = 10.0;
const ROW: f32 = 18.0;
const PLOT_HEIGHT: f32 = 26.0;
/// A heading, a path of up to two lines, and two values.
const CAUSE_ROWS: f32 = 5.0;
/// As many as fit across a panel.
const COLUMNS: usize = 29;

/// One line of the list of keys.
pub struct KeyHint {
    keys: &'static str,
    action: &'static str,
    value: String,
}

impl KeyHint {
    /// Keys that do something.
    pub fn action(keys: &'static str, action: &'static str) -> Self {
        Self::setting(keys, action, "")
    }

    /// Keys that change a value.
    pub fn setting(keys: &'static str, action: &'static str, value: impl Into<String>) -> Self {
        let value = value.into();
        Self {
            keys,
            action,
            value,
        }
    }

    /// A key that turns something on and off.
    pub fn switch(keys: &'static str, action: &'static str, on: bool) -> Self {
        Self::setting(keys, action, if on { "on" } else { "off" })
    }
}

/// Takes the keys 1 to 4, and says whether one was pressed.
pub fn adjust_link(conditions: &mut LinkConditions) -> bool {
    let step = |down, up| {
        let down = is_key_pressed(down).then_some(Step::Down);
        down.or(is_key_pressed(up).then_some(Step::Up))
    };
    let round_trip = step(KeyCode::Key1, KeyCode::Key2);
    if let Some(step) = round_trip {
        conditions.step_round_trip(step);
    }
    let loss = step(KeyCode::Key3, KeyCode::Key4);
    if let Some(step) = loss {
        conditions.step_loss(step);
    }
    round_trip.or(loss).is_some()
}

/// The lines for those keys.
pub fn link_keys(conditions: &LinkConditions) -> [KeyHint; 2] {
    let latency = format!("{} ms", conditions.round_trip_ms());
    let loss = format!("{:.0}%", conditions.loss() * 100.0);
    [
        KeyHint::setting("1 2", "latency", latency),
        KeyHint::setting("3 4", "loss", loss),
    ]
}

/// Lists groups of keys in the bottom left corner.
pub fn draw_keys(painter: &TextPainter, groups: &[Vec<KeyHint>]) {
    let rows = groups.iter().map(Vec::len).sum::<usize>();
    let height = rows as f32 * ROW + (groups.len() + 1) as f32 * PADDING;
    let area = Rect::new(MARGIN, screen_height() - MARGIN - height, WIDTH, height);
    paint::panel(area);
    let (left, mut y) = (area.x + PADDING, area.y - 4.0);
    for group in groups {
        y += PADDING;
        for key in group {
            y += ROW;
            painter.left(key.keys, left, y, Size::Small, INK);
            painter.left(key.action, left + 66.0, y, Size::Small, FAINT);
            painter.right(&key.value, area.right() - PADDING, y, Size::Small, ACCENT);
        }
    }
}

struct Plot {
    name: &'static str,
    unit: &'static str,
    decimals: usize,
    /// The plot reaches at least this high, so that noise looks small.
    min_scale: f32,
    color: Color,
    value: fn(&Sample) -> f32,
}

#[rustfmt::skip]
const PLOTS: [Plot; 6] = [
    Plot { name: "round trip",   unit: "ms",    decimals: 0, min_scale: 200.0, color: ACCENT, value: |it| it.round_trip_ms },
    Plot { name: "lead",         unit: "ticks", decimals: 0, min_scale: 16.0,  color: MINT,   value: |it| it.lead },
    Plot { name: "replay depth", unit: "ticks", decimals: 0, min_scale: 16.0,  color: AMBER,  value: |it| it.replay_depth },
    Plot { name: "correction",   unit: "cm",    decimals: 1, min_scale: 10.0,  color: CORAL,  value: |it| it.correction_cm },
    Plot { name: "download",     unit: "kB/s",  decimals: 1, min_scale: 5.0,   color: LILAC,  value: |it| it.down },
    Plot { name: "upload",       unit: "kB/s",  decimals: 1, min_scale: 5.0,   color: LILAC,  value: |it| it.up },
];

impl Plot {
    /// The newest sample is on the right.
    fn draw(&self, net_graph: &NetGraph, area: Rect) {
        let values = || net_graph.samples().iter().rev().map(self.value);
        let top = values().fold(self.min_scale, f32::max) * 1.1;
        let points = Vec::from_iter(values().enumerate().map(|(age, value)| {
            let x = area.right() - area.w * age as f32 / (SAMPLES - 1) as f32;
            Vec2::new(x, area.bottom() - area.h * value / top)
        }));
        paint::rounded(area, 3.0, fade(INK, 0.05));
        for pair in points.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let corners = [
                from,
                to,
                to.with_y(area.bottom()),
                from.with_y(area.bottom()),
            ];
            paint::fan(corners.map(|corner| (corner, fade(self.color, 0.2))));
            paint::line(from, to, 1.5, self.color);
        }
    }
}

/// Plots the last ten seconds in the top right corner, above the field last mispredicted.
pub fn draw_plots(painter: &TextPainter, net_graph: &NetGraph) {
    let last = net_graph.last_misprediction();
    let cause = last.map_or_else(Vec::new, |it| {
        let (start, rest) = wrap(&it.field);
        let lines = [
            (start.into(), AMBER),
            (rest.into(), AMBER),
            (format!("guess  {}", it.first), FAINT),
            (format!("server {}", it.second), FAINT),
        ];
        Vec::from_iter(lines.into_iter().filter(|(text, _)| !text.is_empty()))
    });
    let plot_row = ROW + PLOT_HEIGHT + 4.0;
    let height = PLOTS.len() as f32 * plot_row + CAUSE_ROWS * ROW + 2.0 * PADDING;
    let area = Rect::new(screen_width() - MARGIN - WIDTH, MARGIN, WIDTH, height);
    paint::panel(area);

    let (left, right) = (area.x + PADDING, area.right() - PADDING);
    let mut y = area.y + PADDING + ROW - 6.0;
    let newest = net_graph.samples().back().copied().unwrap_or_default();
    for plot in &PLOTS {
        let value = format!("{:.*} {}", plot.decimals, (plot.value)(&newest), plot.unit);
        painter.left(plot.name, left, y, Size::Small, FAINT);
        painter.right(&value, right, y, Size::Small, plot.color);
        plot.draw(
            net_graph,
            Rect::new(left, y + 5.0, right - left, PLOT_HEIGHT),
        );
        y += plot_row;
    }
    painter.left("mispredicted", left, y, Size::Small, FAINT);
    let type_name = last.map_or("none", |it| it.type_name);
    painter.right(type_name, right, y, Size::Small, INK);
    for (text, color) in cause {
        y += ROW;
        painter.left(&shorten(text), left, y, Size::Small, color);
    }
}

/// Breaks a long path at a dot, so that its end, which says the most, stays in one line.
fn wrap(path: &str) -> (&str, &str) {
    let mut dots = path.match_indices('.').map(|(index, _)| index);
    let cut = dots.find(|cut| path.len() > COLUMNS && path.len() - cut <= COLUMNS);
    path.split_at(cut.unwrap_or(path.len()))
}

fn shorten(text: String) -> String {
    if text.chars().count() <= COLUMNS {
        return text;
    }
    text.chars().take(COLUMNS - 1).chain(['…']).collect()
}
