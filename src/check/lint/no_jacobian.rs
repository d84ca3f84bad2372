//! `no-jacobian`: a `~` on a nonlinear function of parameters, in a program that does not adjust
//! the target for them.
//!
//! A linear map has a constant Jacobian, and so has a residual such as `y - f(theta)`. What a
//! user's function does to its arguments is not looked into.

use super::facts::{Flow, library_call, variable};
use super::{Kind, Lint, warning};
use crate::check::types;
use crate::ir::{Expression, ExpressionKind, Level, Part, Slot, Statement, StatementKind};
use crate::syntax::Span;
use crate::value::Type;

pub fn find(flow: &Flow) -> Vec<Lint> {
    let program = flow.program;
    let mut is_parameter = vec![false; program.frame.len()];
    program.parameters.iter().for_each(|parameter| is_parameter[parameter.slot] = true);
    let reader = Reader { flow, varying: flow.varying(), is_parameter };

    let (bends, is_bent) = reader.nonlinear_variables();
    let weighed = flow.inputs_of(flow.read_by(flow.terms.iter().copied()));
    let adjusted =
        flow.results_of(slots(|slot| weighed[slot] && reader.is_parameter[slot], bends.len()));

    let examine = |variate: &Expression| {
        let mut shape = Shape::default();
        reader.read(variate, &mut shape);
        let inherited = shape.inputs.iter().find(|&&slot| is_bent[slot]);
        if (shape.bends.is_empty() && inherited.is_none())
            || flow.read_by([variate]).into_iter().any(|slot| adjusted[slot])
        {
            return None;
        }
        let name = variable(variate).map_or("", |slot| &program.frame[slot].name);
        let subject = if name.is_empty() { "the variate".into() } else { format!("`{name}`") };
        let message = format!(
            "{subject} is a nonlinear function of parameters, but has no Jacobian adjustment"
        );
        let found = warning(variate.span, message).hint(
            "put the prior on the parameter itself, or add the log of the transform's absolute \
             derivative with `target +=`",
        );
        let found = match inherited.and_then(|&slot| bends[slot]) {
            Some(span) => found.label(span, "transformed here"),
            None => found,
        };
        Some(Lint::new(Kind::NoJacobian, name, found))
    };
    variates(flow).into_iter().filter_map(examine).collect()
}

fn slots(test: impl Fn(Slot) -> bool, count: usize) -> Vec<Slot> {
    (0..count).filter(|&slot| test(slot)).collect()
}

/// What stands before each `~`, or before the `|` of `target += d_lpdf(... | ...)`.
fn variates<'a>(flow: &Flow<'a>) -> Vec<&'a Expression> {
    let mut variates = Vec::new();
    let mut visit = |part| {
        if let Part::Statement(Statement { kind, .. }) = part
            && let StatementKind::Tilde { density, .. } | StatementKind::IncrementTarget(density) =
                kind
            && let ExpressionKind::Call(call) = &density.kind
            && matches!(flow.program.name_of(call.callee).rsplit_once('_'), Some((_, "lpdf")))
        {
            variates.extend(call.arguments.first());
        }
    };
    flow.program.model.iter().for_each(|statement| statement.walk(&mut visit));
    variates
}

/// How an expression depends on parameters.
#[derive(Default)]
struct Shape {
    /// Its own nonlinear steps.
    bends: Vec<Span>,
    /// The variables that make it nonlinear if they are.
    inputs: Vec<Slot>,
    /// The last sum that was found to be a residual.
    residual: Option<Span>,
}

struct Reader<'f, 'a> {
    flow: &'f Flow<'a>,
    varying: Vec<bool>,
    is_parameter: Vec<bool>,
}

impl Reader<'_, '_> {
    /// For each slot: the nonlinear step in its own value, and whether it has or inherits one.
    fn nonlinear_variables(&self) -> (Vec<Option<Span>>, Vec<bool>) {
        let count = self.varying.len();
        let (mut bends, mut varies_so_far, mut links) =
            (vec![None; count], vec![false; count], Vec::new());
        for assignment in self.flow.assignments.iter().filter(|to| !self.is_parameter[to.slots[0]])
        {
            let mut shape = Shape::default();
            let varies = self.read(assignment.value, &mut shape);
            for &slot in &assignment.slots {
                let is_nonlinear = match assignment.operator {
                    Some(name) if is_quotient(name) => varies,
                    Some(name) if is_product(name) => varies && varies_so_far[slot],
                    _ => {
                        varies_so_far[slot] |= varies;
                        false
                    }
                };
                let own = is_nonlinear.then_some(assignment.value.span);
                bends[slot] = bends[slot].or(own).or(shape.bends.last().copied());
            }
            links.push((shape.inputs, assignment.slots.clone()));
        }
        let is_bent =
            self.flow.spread(slots(|slot| bends[slot].is_some(), count), links.into_iter());
        (bends, is_bent)
    }

    /// Adds to `shape`, and says whether the expression depends on parameters.
    fn read(&self, expression: &Expression, shape: &mut Shape) -> bool {
        if expression.level == Level::DATA || types::is_discrete(&expression.type_) {
            return false;
        }
        match &expression.kind {
            &ExpressionKind::Variable(slot) => {
                shape.inputs.push(slot);
                return self.varying[slot];
            }
            // It is trusted to make its own adjustment.
            ExpressionKind::Call(call) if self.flow.adds_terms(call) => return false,
            _ => {}
        }
        let before = (shape.bends.len(), shape.inputs.len());
        let (mut count, mut last_varies) = (0, false);
        let mut has_residual = false;
        expression.for_each_operand(|operand| {
            last_varies = self.read(operand, shape);
            has_residual |= shape.residual == Some(operand.span);
            count += usize::from(last_varies);
        });
        let is_linear = match library_call(expression) {
            None => true,
            Some((name @ ("add" | "subtract"), terms)) => {
                if has_residual || terms.iter().any(|term| self.anchors(term, name == "subtract")) {
                    shape.residual = Some(expression.span);
                    shape.bends.truncate(before.0);
                    shape.inputs.truncate(before.1);
                }
                true
            }
            Some((name, _)) if is_quotient(name) => !last_varies,
            Some((name, _)) if is_product(name) => count < 2,
            Some((name, _)) => count == 0 || is_linear(name),
        };
        if !is_linear {
            shape.bends.push(expression.span);
        }
        count > 0
    }

    /// Whether a sum moves one for one with this term: an observation or a parameter, which the
    /// other term only shifts. A lone scalar that is added is more likely to be the shift.
    fn anchors(&self, term: &Expression, is_difference: bool) -> bool {
        let term = match library_call(term) {
            Some(("log" | "logit", [inner])) if inner.level == Level::DATA => inner,
            Some(("to_vector" | "transpose" | "head" | "tail" | "segment", [inner, ..])) => inner,
            _ => term,
        };
        variable(term).is_some_and(|slot| {
            let is_scalar = [Type::INT, Type::REAL].contains(&self.flow.program.frame[slot].type_);
            (self.is_parameter[slot] || !self.varying[slot]) && (is_difference || !is_scalar)
        })
    }
}

fn is_quotient(name: &str) -> bool {
    matches!(name, "divide" | "elt_divide" | "mdivide_right")
}

/// Whether a function is linear in each argument, with the others fixed.
fn is_product(name: &str) -> bool {
    name.ends_with("multiply")
        || name.ends_with("dot_product")
        || name.starts_with("mdivide_")
        || name == "csr_matrix_times_vector"
}

/// Whether a function is linear in all its arguments together.
fn is_linear(name: &str) -> bool {
    const NAMES: [&str; 23] = [
        "minus",
        "plus",
        "transpose",
        "sum",
        "mean",
        "cumulative_sum",
        "head",
        "tail",
        "segment",
        "col",
        "row",
        "block",
        "sub_col",
        "sub_row",
        "diagonal",
        "diag_matrix",
        "add_diag",
        "trace",
        "reverse",
        "sort_asc",
        "sort_desc",
        "get_real",
        "get_imag",
    ];
    NAMES.contains(&name) || ["to_", "rep_", "append_"].iter().any(|stem| name.starts_with(stem))
}
