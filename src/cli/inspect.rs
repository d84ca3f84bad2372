//! `stannic check` and `stannic explain`: a program in; its faults, or one of its forms, out.

use super::data::Data;
use super::load::{Build, Program};
use super::{Result, console};
use crate::check::{Compiled, lint};
use crate::infer::{Purpose, stream};
use crate::syntax;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    program: Program,
}

impl Check {
    pub fn run(&self) -> Result {
        let Compiled { program, notes } = self.program.compile()?;
        let lints = lint::in_full(&lint(&program), &program.sources);
        if !notes.is_empty() || !lints.is_empty() {
            console::note(&[notes, lints].concat().join("\n\n"));
        }
        console::status(&format!("{} is a valid program", self.program.path.display()));
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Explain {
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    data: Data,
    /// The stage to print
    #[arg(long, value_enum, default_value = "tape")]
    stage: Stage,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Stage {
    /// The syntax tree
    Ast,
    /// The typed program
    Ir,
    /// The arithmetic of the log density that depends on parameters
    Graph,
    /// The instructions that compute the log density and its gradient
    Tape,
    /// The source lines and `profile` blocks that the time of a gradient goes to
    Cost,
}

impl Explain {
    pub fn run(&self) -> Result {
        let load = || self.build.load(&self.data, 0);
        let text = match self.stage {
            Stage::Ast => {
                let mut sources = self.build.program.sources()?;
                syntax::parse(&mut sources).map_err(|fault| sources.render(&fault))?.to_string()
            }
            Stage::Ir => self.build.program.compile()?.program.to_string(),
            Stage::Graph => load()?.model.explain_graph().map_err(|error| error.to_string())?,
            Stage::Tape => load()?.model.explain_tape().map_err(|error| error.to_string())?,
            Stage::Cost => {
                let model = load()?.model;
                let mut rng = stream(0, 1, Purpose::Inits);
                let point = model
                    .density(true)
                    .and_then(|mut density| model.initial_point(None, 2.0, &mut density, &mut rng));
                point
                    .and_then(|point| model.costs(&point))
                    .map_err(|error| error.to_string())?
                    .to_string()
            }
        };
        console::result(&format!("{}\n", text.trim_end()))
    }
}
