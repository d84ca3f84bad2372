//! One chain's hold on a tape: the order in which the stages run, and on which threads.

use std::sync::{Arc, Mutex, PoisonError};

use fearless_simd::Level;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::buffers::Buffers;
use super::timing::{Times, time_by_tag};
use super::{Code, FLAGS, Instruction, Slot, Tape};

/// After this many runs a tape's scalar parts are compiled, which a single run would not repay.
const RUNS_BEFORE_COMPILING: u32 = 1000;

/// What a run gives besides its outputs or gradient.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub target: f64,
    pub flags: [bool; FLAGS],
}

pub struct Workspace {
    tape: Arc<Tape>,
    buffers: Buffers,
    /// For each group of tiles, if there are several.
    groups: Vec<(Buffers, Outcome)>,
    /// The threads that help the caller's with those groups.
    helpers: Option<ThreadPool>,
    runs_until_compiling: u32,
}

impl Workspace {
    /// A workspace that uses the best instruction set of this machine.
    pub fn new(tape: Arc<Tape>) -> Workspace {
        Workspace::with_level(tape, Level::new())
    }

    pub fn with_level(tape: Arc<Tape>, level: Level) -> Workspace {
        let mut buffers = Buffers::new(&tape, level);
        buffers.values.slots()[tape.inputs] = 1.0;
        for stage in &tape.shared {
            buffers.run(stage, &stage.setup);
            for instruction in &stage.forward {
                if let Instruction::Block(call) = instruction {
                    buffers.states[call.state] = call.block.state();
                }
            }
        }
        let groups = (0..tape.groups)
            .filter(|_| tape.groups > 1)
            .map(|_| (Buffers::new(&tape, level), Outcome::default()))
            .collect();
        Workspace {
            tape,
            buffers,
            groups,
            helpers: None,
            runs_until_compiling: RUNS_BEFORE_COMPILING,
        }
    }

    /// Lets a large tape use this many threads. The results stay the same to the last bit.
    pub fn set_threads(&mut self, threads: usize) {
        let helpers = threads.min(self.groups.len()).saturating_sub(1);
        self.helpers = (helpers > 0)
            .then(|| ThreadPoolBuilder::new().num_threads(helpers).build().ok())
            .flatten();
    }

    /// Compiles the scalar parts now, and says whether there is compiled code.
    #[cold]
    pub fn compile(&mut self) -> bool {
        let tape = &self.tape;
        tape.code
            .get_or_init(|| Code::compile(&tape.shared, tape.inputs as Slot, tape.extent.slots))
            .is_some()
    }

    /// Where the time of the gradient at this point goes.
    pub fn time_by_tag(mut self, point: &[f64]) -> Times {
        self.run(point, true);
        time_by_tag(&self.tape, &mut self.buffers)
    }

    /// Runs forward only.
    #[inline]
    pub fn evaluate(&mut self, point: &[f64], outputs: &mut [f64]) -> Outcome {
        let outcome = self.run(point, false);
        let values = self.buffers.values.slots();
        outputs
            .iter_mut()
            .zip(&self.tape.outputs)
            .for_each(|(output, &slot)| *output = values[slot as usize]);
        outcome
    }

    #[inline]
    pub fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Outcome {
        let outcome = self.run(point, true);
        copy(gradient, &self.buffers.adjoints.slots()[..self.tape.inputs]);
        outcome
    }

    #[inline(always)]
    fn run(&mut self, point: &[f64], reverse: bool) -> Outcome {
        self.runs_until_compiling = self.runs_until_compiling.wrapping_sub(1);
        if self.runs_until_compiling == 0 {
            self.compile();
        }
        let Workspace { tape, buffers, groups, helpers, .. } = self;
        let code = tape.code.get().and_then(Option::as_ref);
        let mut outcome = Outcome::default();
        copy(&mut buffers.values.slots()[..tape.inputs], point);
        for (number, stage) in tape.shared.iter().enumerate() {
            if reverse {
                buffers.seed(stage);
            }
            buffers.run(stage, code.map_or(&stage.forward, |code| &code.passes[number][0]));
            buffers.collect(stage, &mut outcome);
        }
        if !groups.is_empty() {
            run_groups(tape, buffers, groups, helpers.as_ref(), reverse, &mut outcome);
        } else if !tape.tiles.is_empty() {
            buffers.run_tiles(&tape.tiles, reverse, &mut outcome);
        }
        if reverse {
            for (number, stage) in tape.shared.iter().enumerate().rev() {
                buffers.run(stage, code.map_or(&stage.reverse, |code| &code.passes[number][1]));
            }
        }
        outcome
    }
}

/// A few numbers go one by one: a wide load would stall on the scalar stores just before it.
#[inline(always)]
fn copy(to: &mut [f64], from: &[f64]) {
    const FEW: usize = 8;
    if from.len() > FEW || to.len() != from.len() {
        return to.copy_from_slice(from);
    }
    for i in 0..FEW {
        if i < from.len() {
            to[i] = from[i];
        }
    }
}

/// Each group runs on a copy of the shared values, and the groups' adjoints are added in order.
fn run_groups(
    tape: &Tape,
    main: &mut Buffers,
    groups: &mut [(Buffers, Outcome)],
    helpers: Option<&ThreadPool>,
    reverse: bool,
    outcome: &mut Outcome,
) {
    let shared = &main.values.slots()[..tape.shared_slots];
    let queue = Mutex::new(groups.iter_mut().enumerate());
    let work = || {
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        while let Some((number, (buffers, outcome))) = next() {
            buffers.values.slots()[..shared.len()].copy_from_slice(shared);
            buffers.adjoints.slots()[..shared.len()].fill(0.0);
            *outcome = Outcome::default();
            let start = |number: usize| number * tape.tiles.len() / tape.groups;
            buffers.run_tiles(&tape.tiles[start(number)..start(number + 1)], reverse, outcome);
        }
    };
    match helpers {
        Some(helpers) => helpers.in_place_scope(|scope| {
            (0..helpers.current_num_threads()).for_each(|_| scope.spawn(|_| work()));
            work();
        }),
        None => work(),
    }
    for (buffers, part) in groups {
        let adjoints = &buffers.adjoints.slots()[..tape.shared_slots];
        main.adjoints
            .slots()
            .iter_mut()
            .zip(adjoints)
            .for_each(|(total, adjoint)| *total += adjoint);
        outcome.target += part.target;
        outcome.flags.iter_mut().zip(part.flags).for_each(|(raised, in_part)| *raised |= in_part);
    }
}
