//! Two axes and marks in the data's units in, an SVG element out.
//!
//! Coordinates are whole quarters of a pixel, and paths are relative, which keeps them short.
//! `style.css` gives each class its look.

use std::fmt::Write;

use super::axis::Axis;
use super::html::escaped;

const UNITS_PER_PIXEL: f64 = 4.0;

/// The width of a digit in a label, in pixels.
pub const LETTER: f64 = 6.6;

/// The colours of the chains that are drawn.
pub const CHAIN_CLASSES: [&str; 8] = ["c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8"];

pub type Point = (f64, f64);

/// A plot's size in pixels, and the titles of its axes.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub width: f64,
    pub height: f64,
    pub x_title: &'a str,
    pub y_title: &'a str,
    /// The least room for labels on the left.
    pub margin: f64,
}

impl Frame<'_> {
    /// A third of a wide page, or all of a phone's.
    pub const PANEL: Self =
        Self { width: 350.0, height: 170.0, x_title: "", y_title: "", margin: 12.0 };
}

pub struct Plot {
    x: Axis,
    y: Axis,
    size: Point,
    /// The edges of the area that holds the marks, in pixels.
    left: f64,
    right: f64,
    bottom: f64,
    body: String,
}

const TOP: f64 = 6.0;

fn units(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PIXEL).round() as i32
}

impl Plot {
    pub fn new(frame: Frame, x: Axis, y: Axis) -> Self {
        let Frame { width, height, x_title, y_title, margin } = frame;
        let room = |title: &str| if title.is_empty() { 0.0 } else { 16.0 };
        let widest = |ticks: &[(f64, String)]| {
            LETTER * ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0) as f64
        };
        let bottom = height - 20.0 - room(x_title);
        let y_ticks = y.ticks((bottom / 26.0) as usize);
        let left = (widest(&y_ticks) + 8.0 + room(y_title)).max(margin).min(0.6 * width);
        let right = width - 12.0;
        let x_ticks = x.ticks(((right - left) / (widest(&x.ticks(6)) + 16.0)).min(7.0) as usize);
        let mut plot =
            Self { x, y, size: (width, height), left, right, bottom, body: String::new() };

        let mut grid = String::new();
        for (value, label) in &x_ticks {
            let (at, half) =
                (plot.place((*value, 0.0)).0, LETTER * label.chars().count() as f64 / 2.0);
            let _ = write!(grid, "M{} {}V{}", units(at), units(TOP), units(bottom + 3.0));
            plot.write((at.max(half).min(width - half), bottom + 15.0), "", label);
        }
        for (value, label) in &y_ticks {
            let at = plot.place((0.0, *value)).1;
            let _ = write!(grid, "M{} {}H{}", units(left - 3.0), units(at), units(right));
            plot.label_left(*value, label);
        }
        plot.path("grid", &grid);
        plot.path("axis", &format!("M{} {}H{}", units(left), units(bottom), units(right)));
        plot.write(
            ((left + right) / 2.0, height - 5.0),
            "title",
            &shortened(x_title, right - left),
        );
        if !y_title.is_empty() {
            plot.body += "<g transform=\"rotate(-90)\">";
            plot.write((-(TOP + bottom) / 2.0, 11.0), "title", &shortened(y_title, bottom));
            plot.body += "</g>";
        }
        plot
    }

    fn place(&self, (x, y): Point) -> Point {
        let across = self.left + self.x.share(x) * (self.right - self.left);
        (across, self.bottom - self.y.share(y) * (self.bottom - TOP))
    }

    fn write(&mut self, (x, y): Point, class: &'static str, text: &str) {
        if !text.is_empty() {
            let class = if class.is_empty() { String::new() } else { format!(" class={class}") };
            let (x, y, text) = (units(x), units(y), escaped(text));
            let _ = write!(self.body, "<text x={x} y={y}{class}>{text}</text>");
        }
    }

    fn path(&mut self, classes: &str, path: &str) {
        if !path.is_empty() {
            let _ = write!(self.body, "<path class=\"{}\" d=\"{path}\"/>", escaped(classes));
        }
    }

    /// Writes in the left margin, level with `y`.
    pub fn label_left(&mut self, y: f64, text: &str) {
        let at = (self.left - 6.0, self.place((0.0, y)).1 + 4.0);
        self.write(at, "end", &shortened(text, self.left - 6.0));
    }

    /// Draws each stroke through its points. One of a single point is a dot.
    pub fn strokes<S>(&mut self, classes: &str, strokes: impl IntoIterator<Item = S>)
    where
        S: IntoIterator<Item = Point>,
    {
        let (mut path, mut pen) = (String::new(), (0, 0));
        for stroke in strokes {
            let mut count = 0;
            for point in stroke.into_iter().filter(|(x, y)| !x.is_nan() && !y.is_nan()) {
                let (x, y) = self.place(point);
                let (x, y) = (units(x), units(y));
                // After a move, further pairs are lines. A minus sign separates by itself.
                let before = if count == 0 {
                    "m"
                } else if x < pen.0 {
                    ""
                } else {
                    " "
                };
                let between = if y < pen.1 { "" } else { " " };
                let _ = write!(path, "{before}{}{between}{}", x - pen.0, y - pen.1);
                (pen, count) = ((x, y), count + 1);
            }
            if count == 1 {
                path += "h0";
            }
        }
        self.path(classes, &path);
    }

    pub fn line(&mut self, classes: &str, points: impl IntoIterator<Item = Point>) {
        self.strokes(classes, [points]);
    }

    pub fn dots(&mut self, classes: &str, points: impl IntoIterator<Item = Point>) {
        self.strokes(classes, points.into_iter().map(|point| [point]));
    }

    /// Bars that stand on `base`, each with its centre and height.
    pub fn bars(
        &mut self,
        classes: &str,
        base: f64,
        width: f64,
        bars: impl Iterator<Item = Point>,
    ) {
        let outline = |(x, height): Point| {
            let (left, right, top) = (x - 0.45 * width, x + 0.45 * width, base + height);
            [(left, base), (left, top), (right, top), (right, base)]
        };
        self.strokes(classes, bars.filter(|&(_, height)| height > 0.0).map(outline));
    }

    /// A line across the plot.
    pub fn horizontal(&mut self, classes: &str, y: f64) {
        self.line(classes, self.x.ends().map(|x| (x, y)));
    }

    /// A line up the plot, if `x` is within it.
    pub fn vertical(&mut self, classes: &str, x: f64) {
        if self.x.share(x) > 0.0 && self.x.share(x) < 1.0 {
            self.line(classes, self.y.ends().map(|y| (x, y)));
        }
    }

    pub fn finish(self, description: &str) -> String {
        let (width, height) = (units(self.size.0), units(self.size.1));
        format!(
            "<svg viewBox=\"0 0 {width} {height}\" role=img aria-label=\"{}\">{}</svg>",
            escaped(description),
            self.body
        )
    }
}

/// Without its middle if it is wider than `pixels`, since a name's indices are at its end.
fn shortened(text: &str, pixels: f64) -> String {
    let (letters, room): (Vec<char>, _) =
        (text.chars().collect(), (pixels / LETTER).max(3.0) as usize);
    if letters.len() <= room {
        return text.into();
    }
    let (start, end) = (&letters[..(room - 1) / 2], &letters[letters.len() - room / 2..]);
    start.iter().chain(&['\u{2026}']).chain(end).collect()
}
