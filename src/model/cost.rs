//! The time of a gradient, shared out among the program's statements and `profile` blocks.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use super::{Error, Model};
use crate::graph::Origin;
use crate::syntax::Span;

/// Seconds per gradient, forward and reverse.
pub type Seconds = [f64; 2];

/// Work that several statements share is charged to the first of them.
pub struct Costs {
    /// The seconds of a whole gradient, as the sampler has it.
    pub total: f64,
    /// From the dearest down.
    pub lines: Vec<Line>,
    /// Every name of a `profile` block. A block's time includes that of the blocks inside it.
    pub profiles: Vec<(String, Seconds)>,
}

pub struct Line {
    /// The file and the line number, or nothing for the work that belongs to no statement.
    pub place: Option<(String, usize)>,
    pub text: String,
    pub seconds: f64,
}

impl Model {
    /// Measures the gradient at a point, which takes a fraction of a second.
    pub fn costs(&self, point: &[f64]) -> Result<Costs, Error> {
        let (mut density, mut gradient) = (self.density(true)?, point.to_vec());
        let mut total = f64::INFINITY;
        for _ in 0..5 {
            let (start, mut calls) = (Instant::now(), 0);
            while start.elapsed() < Duration::from_millis(10) {
                let batch = 1 + calls / 2;
                (0..batch).try_for_each(|_| density.evaluate(point, &mut gradient).map(drop))?;
                calls += batch;
            }
            total = total.min(start.elapsed().as_secs_f64() / f64::from(calls));
        }
        let times = density.runner.time_by_tag(point);
        let scale = total / times.values().flatten().sum::<f64>();

        let program = self.program();
        let mut profiles: Vec<_> =
            program.profiles.iter().map(|name| (name.clone(), [0.0; 2])).collect();
        let mut lines = BTreeMap::new();
        for (tag, seconds) in times {
            let (origin, seconds) = (Origin::from_tag(tag), seconds.map(|x| x * scale));
            for (_, (_, total)) in
                profiles.iter_mut().enumerate().filter(|&(number, _)| origin.is_in_profile(number))
            {
                *total = [total[0] + seconds[0], total[1] + seconds[1]];
            }
            let place =
                origin.offset().map(|start| program.sources.locate(Span { start, end: start }));
            *lines.entry(place.map(|(file, line, _)| (file, line))).or_insert(0.0) +=
                seconds[0] + seconds[1];
        }
        let line = |(place, seconds): (Option<(&str, usize)>, f64)| {
            let text = |(file, line): (&str, usize)| {
                program.sources.files().find(|named| named.0 == file)?.1.lines().nth(line - 1)
            };
            let text = place.and_then(text).unwrap_or("adding up the target").trim().to_owned();
            Line { place: place.map(|(file, line)| (file.to_owned(), line)), text, seconds }
        };
        let mut lines: Vec<Line> = lines.into_iter().map(line).collect();
        lines.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        Ok(Costs { total, lines, profiles })
    }
}

impl fmt::Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |seconds: f64| format!("{:.2?}", Duration::from_secs_f64(seconds));
        let share =
            |seconds: f64| format!("{:>5.1}% {:>9}", 100.0 * seconds / self.total, time(seconds));
        writeln!(f, "A gradient takes {}.\n", time(self.total))?;
        for Line { place, text, seconds } in
            self.lines.iter().take_while(|line| line.seconds >= 0.002 * self.total)
        {
            let place =
                place.as_ref().map(|(file, line)| format!("{file}:{line}  ")).unwrap_or_default();
            writeln!(f, "{}  {place}{text}", share(*seconds))?;
        }
        if !self.profiles.is_empty() {
            writeln!(f)?;
        }
        self.profiles.iter().try_for_each(|(name, [forward, reverse])| {
            writeln!(f, "{}  profile {name:?}", share(forward + reverse))
        })
    }
}
