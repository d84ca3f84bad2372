//! A program and some of its variables in; the statements of the output blocks that they need out.
//!
//! A statement stays if it sets a variable that is needed, or may print, reject or end the run. All
//! that it names is then needed too. The random stream counts as one variable, which every draw
//! sets: it runs on from row to row, so that leaving out any draw would shift all the others.

use crate::ir::{
    Call, Callee, Expression, ExpressionKind, Part, Program, Slot, Statement, StatementKind, Target,
};

pub(super) struct Slice {
    /// What is left of `transformed parameters` and of `generated quantities`.
    pub blocks: [Vec<Statement>; 2],
    /// For each slot of the program's frame, whether it is kept or those statements name it.
    pub needed: Vec<bool>,
}

/// `kept` has an entry for each slot of the program's frame.
pub(super) fn slice(program: &Program, kept: Vec<bool>) -> Slice {
    let mut slicer = Slicer {
        functions: function_effects(program),
        needed: kept,
        effects: SPEAKS,
        has_grown: true,
    };
    let mut blocks = Default::default();
    while std::mem::take(&mut slicer.has_grown) {
        let generated = slicer.block(&program.generated_quantities);
        blocks = [slicer.block(&program.transformed_parameters), generated];
    }
    Slice { blocks, needed: slicer.needed }
}

/// A set of the things besides variables that code can touch.
type Effects = u8;
/// `print`, `reject` or `fatal_error`.
const SPEAKS: Effects = 1;
const DRAWS: Effects = 2;
/// Reads or adds to the target.
const TARGET: Effects = 4;

/// The effects of a part itself, without those of the parts inside it.
fn effects(part: Part, functions: &[Effects]) -> Effects {
    let of_call = |call: &Call| match call.callee {
        Callee::User(index) => functions[index],
        Callee::Library(row) if row.name.ends_with("_rng") => DRAWS,
        Callee::Library(row) if row.name.ends_with("_jacobian") => TARGET,
        Callee::Library(_) => 0,
    };
    match part {
        Part::Statement(statement) => match &statement.kind {
            StatementKind::Print(_) | StatementKind::Reject(_) | StatementKind::FatalError(_) => {
                SPEAKS
            }
            StatementKind::IncrementTarget(_)
            | StatementKind::IncrementJacobian(_)
            | StatementKind::Tilde { .. } => TARGET,
            StatementKind::Call(call) => of_call(call),
            _ => 0,
        },
        Part::Expression(expression) => match &expression.kind {
            ExpressionKind::Call(call) => of_call(call),
            ExpressionKind::Function { index, .. } => functions[*index],
            ExpressionKind::Target => TARGET,
            _ => 0,
        },
    }
}

/// The effects of each of the user's functions, with those of the functions that it calls.
fn function_effects(program: &Program) -> Vec<Effects> {
    let mut all = vec![0; program.functions.len()];
    loop {
        let before = all.clone();
        for (index, function) in program.functions.iter().enumerate() {
            for statement in &function.body {
                statement.walk(&mut |part| all[index] |= effects(part, &all));
            }
        }
        if all == before {
            return all;
        }
    }
}

/// What a statement, or the head of a loop or a branch, touches.
#[derive(Default)]
struct Footprint {
    sets: Vec<Slot>,
    reads: Vec<Slot>,
    effects: Effects,
}

impl Footprint {
    fn add(&mut self, part: Part, functions: &[Effects]) {
        self.effects |= effects(part, functions);
        match part {
            Part::Expression(Expression { kind: ExpressionKind::Variable(slot), .. }) => {
                self.reads.push(*slot);
            }
            Part::Statement(statement) => match &statement.kind {
                StatementKind::Declare(declaration) => self.sets.push(declaration.slot),
                StatementKind::Assign { target, .. } => self.add_target(target),
                StatementKind::Compound { place, .. } => self.sets.push(place.slot),
                _ => {}
            },
            Part::Expression(_) => {}
        }
    }

    fn add_target(&mut self, target: &Target) {
        match target {
            Target::Place(place) => self.sets.push(place.slot),
            Target::Unpack(targets) => targets.iter().for_each(|target| self.add_target(target)),
        }
    }
}

struct Slicer {
    functions: Vec<Effects>,
    needed: Vec<bool>,
    /// The effects that are needed.
    effects: Effects,
    has_grown: bool,
}

impl Slicer {
    /// Goes backwards, so that one pass finds nearly all that is needed.
    fn block(&mut self, block: &[Statement]) -> Vec<Statement> {
        let mut left: Vec<_> = block.iter().rev().filter_map(|each| self.statement(each)).collect();
        left.reverse();
        left
    }

    fn statement(&mut self, statement: &Statement) -> Option<Statement> {
        use StatementKind::*;
        let kind = match &statement.kind {
            // These stay as long as their loop does, as does a branch that holds one.
            Break | Continue => statement.kind.clone(),
            Block(body) | Profile { body, .. } => {
                Block(Some(self.block(body)).filter(|body| !body.is_empty())?)
            }
            If { condition, then, otherwise } => {
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                self.head(&[condition], !then.is_empty() || !otherwise.is_empty())?;
                If { condition: condition.clone(), then, otherwise }
            }
            While { condition, body } => {
                let body = self.loop_body(statement, &[condition], body)?;
                While { condition: condition.clone(), body }
            }
            For { slot, first, last, body } => {
                let body = self.loop_body(statement, &[first, last], body)?;
                For { slot: *slot, first: first.clone(), last: last.clone(), body }
            }
            ForEach { slot, container, body } => {
                let body = self.loop_body(statement, &[container], body)?;
                ForEach { slot: *slot, container: container.clone(), body }
            }
            _ => {
                let footprint = self.footprint(statement);
                self.matters(&footprint).then(|| self.need(footprint))?;
                statement.kind.clone()
            }
        };
        Some(Statement { kind, span: statement.span })
    }

    /// What is left of a loop's body, unless nothing in the `whole` loop matters.
    fn loop_body(
        &mut self,
        whole: &Statement,
        head: &[&Expression],
        body: &[Statement],
    ) -> Option<Vec<Statement>> {
        self.head(head, self.matters(&self.footprint(whole)))?;
        Some(self.block(body))
    }

    /// Takes in the head of a loop or a branch, unless neither it nor the body is needed.
    fn head(&mut self, head: &[&Expression], has_body: bool) -> Option<()> {
        let mut footprint = Footprint::default();
        head.iter().for_each(|each| each.walk(&mut |part| footprint.add(part, &self.functions)));
        (has_body || self.matters(&footprint)).then(|| self.need(footprint))
    }

    fn footprint(&self, statement: &Statement) -> Footprint {
        let mut footprint = Footprint::default();
        statement.walk(&mut |part| footprint.add(part, &self.functions));
        footprint
    }

    fn matters(&self, footprint: &Footprint) -> bool {
        footprint.effects & self.effects != 0
            || footprint.sets.iter().any(|&slot| self.needed[slot])
    }

    fn need(&mut self, Footprint { sets, reads, effects }: Footprint) {
        self.has_grown |= effects & !self.effects != 0;
        self.effects |= effects;
        for slot in sets.into_iter().chain(reads) {
            self.has_grown |= !std::mem::replace(&mut self.needed[slot], true);
        }
    }
}
