//! A progress bar for each chain, if standard error is a terminal.

use std::io::stderr;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::chains::Observer;
use super::console;
use crate::io::interrupt;
use crate::model::fit::{Phase, State};

pub struct Bars {
    bars: MultiProgress,
    iterations: usize,
}

/// One chain's bar. It moves only when the clock ticks, as moving it takes longer than some draws.
pub struct Bar {
    bar: Option<ProgressBar>,
    tick: Option<usize>,
}

impl Bars {
    pub fn new(iterations: usize) -> Self {
        Self { bars: MultiProgress::new(), iterations }
    }

    pub fn add(&self, id: u32) -> Bar {
        let bar = (!self.bars.is_hidden()).then(|| {
            let style = ProgressStyle::with_template(match console::has_colour(&stderr()) {
                true => "chain {prefix} {bar:40.cyan} {pos}/{len} {msg}",
                false => "chain {prefix} {bar:40} {pos}/{len} {msg}",
            });
            let bar = ProgressBar::new(self.iterations as u64).with_prefix(id.to_string());
            self.bars.add(bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
        });
        Bar { bar, tick: None }
    }
}

impl Observer for Bar {
    #[inline]
    fn progress(&mut self, done: usize, phase: Phase) {
        if let Some(bar) = &self.bar
            && self.tick.replace(interrupt::ticks()) != self.tick
        {
            bar.set_position(done as u64);
            bar.set_message(if phase == Phase::Warmup { "warmup" } else { "sampling" });
        }
    }

    fn finish(&mut self, _: &State, _: Option<&str>) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
