//! `unbounded-scale`: a parameter that may be negative, where only a positive value will do.

use rustc_hash::FxHashSet;

use super::facts::{Flow, library_call, literal};
use super::{Kind, Lint, warning};
use crate::ir::{
    Call, Callee, Constraint, Declaration, Element, Expression, ExpressionKind, Level, Part,
    Program, Slot, Statement, StatementKind,
};
use crate::library::constraints::Structure;

pub fn find(flow: &Flow) -> Vec<Lint> {
    let program = flow.program;
    let parameters = signed_parameters(flow);
    let mut search = Search { program, by_function: Vec::new() };
    for function in &program.functions {
        let uses = search.positive_uses(&function.body);
        let mut positions: Vec<Slot> = uses.into_iter().filter_map(sign_source).collect();
        positions.retain(|&slot| slot < function.arity);
        positions.sort_unstable();
        positions.dedup();
        search.by_function.push(positions);
    }
    let multipliers =
        program.parameters.iter().filter_map(|parameter| match constraint(parameter)? {
            Constraint::Affine { multiplier, .. } => multiplier.as_ref(),
            _ => None,
        });
    let blocks = [&program.transformed_parameters, &program.model];
    let uses = blocks.into_iter().flat_map(|block| search.positive_uses(block));
    let mut reported = FxHashSet::default();
    let examine = |used: &Expression| {
        let Declaration { name, slot, name_span, .. } = parameters[sign_source(used)?]?;
        let message = format!(
            "the parameter `{name}` must be positive, but its declaration lets it be negative"
        );
        let found = || {
            warning(*name_span, message)
                .label(used.span, "only a positive value will do here")
                .hint("declare it with `<lower=0>`; otherwise the sampler keeps hitting a wall at zero")
        };
        reported.insert(*slot).then(|| Lint::new(Kind::UnboundedScale, name, found()))
    };
    multipliers.chain(uses).filter_map(examine).collect()
}

/// For each slot, the parameter that may be negative and whose sign it has.
fn signed_parameters<'a>(flow: &Flow<'a>) -> Vec<Option<&'a Declaration>> {
    let mut parameters = vec![None; flow.program.frame.len()];
    let mut assignments = vec![0; parameters.len()];
    flow.assignments.iter().flat_map(|to| &to.slots).for_each(|&slot| assignments[slot] += 1);
    for parameter in &flow.program.parameters {
        parameters[parameter.slot] = may_be_negative(parameter).then_some(parameter);
        // Its bounds count as assignments, but do not give it their sign.
        assignments[parameter.slot] = 0;
    }
    for assignment in &flow.assignments {
        if let (&[slot], None) = (&assignment.slots[..], assignment.operator)
            && assignments[slot] == 1
        {
            parameters[slot] = sign_source(assignment.value).and_then(|source| parameters[source]);
        }
    }
    parameters
}

fn constraint(declaration: &Declaration) -> Option<&Constraint> {
    match &declaration.sized.element {
        Element::Numeric { constraint, .. } => Some(constraint),
        Element::Tuple(_) => None,
    }
}

fn may_be_negative(parameter: &Declaration) -> bool {
    match constraint(parameter) {
        Some(Constraint::None | Constraint::Affine { .. }) => true,
        Some(Constraint::Structured(Structure::Ordered)) => true,
        Some(Constraint::Bounds { lower, .. }) => {
            lower.as_ref().is_none_or(|lower| literal(lower).is_some_and(|lower| lower < 0.0))
        }
        _ => false,
    }
}

/// The variable that must be positive for this expression to be.
fn sign_source(expression: &Expression) -> Option<Slot> {
    let is_positive = |factor| {
        literal(factor).is_some_and(|factor| factor > 0.0)
            || matches!(library_call(factor), Some(("exp" | "square", _)))
    };
    match &expression.kind {
        ExpressionKind::Variable(slot) => Some(*slot),
        ExpressionKind::Index { container, .. } => sign_source(container),
        _ => match library_call(expression)? {
            ("multiply" | "divide" | "elt_divide", [factor, inner]) if is_positive(factor) => {
                sign_source(inner)
            }
            ("multiply" | "divide", [inner, factor]) if is_positive(factor) => sign_source(inner),
            (
                "sqrt" | "inv" | "inv_sqrt" | "to_vector" | "transpose" | "rep_vector",
                [inner, ..],
            ) => sign_source(inner),
            _ => None,
        },
    }
}

struct Search<'a> {
    program: &'a Program,
    /// For each function so far, the positions of the arguments that it needs positive.
    by_function: Vec<Vec<usize>>,
}

impl<'a> Search<'a> {
    /// The arguments in a block that must be positive. Those under an `if` that compares a parameter with zero are
    /// left out, since it may guard them.
    fn positive_uses(&self, block: &'a [Statement]) -> Vec<&'a Expression> {
        let (mut uses, mut guarded_until) = (Vec::new(), 0);
        let mut visit = |part: Part<'a>| match part {
            Part::Statement(&Statement { span, .. })
            | Part::Expression(&Expression { span, .. })
                if span.start < guarded_until => {}
            Part::Statement(Statement { kind: StatementKind::If { condition, .. }, span })
                if compares_with_zero(condition) =>
            {
                guarded_until = span.end
            }
            Part::Statement(Statement { kind: StatementKind::Call(call), .. })
            | Part::Expression(Expression { kind: ExpressionKind::Call(call), .. }) => {
                uses.extend(self.positions(call).iter().filter_map(|&at| call.arguments.get(at)));
            }
            _ => {}
        };
        block.iter().for_each(|statement| statement.walk(&mut visit));
        uses
    }

    fn positions(&self, call: &Call) -> &[usize] {
        if let Callee::User(index) = call.callee {
            return self.by_function.get(index).map_or(&[], Vec::as_slice);
        }
        match self.program.name_of(call.callee).rsplit_once('_') {
            Some((family, "lpdf" | "lpmf" | "cdf" | "lcdf" | "lccdf")) => {
                positive_arguments(family)
            }
            _ => &[],
        }
    }
}

fn compares_with_zero(condition: &Expression) -> bool {
    match (&condition.kind, library_call(condition)) {
        (ExpressionKind::And(left, right) | ExpressionKind::Or(left, right), _) => {
            compares_with_zero(left) || compares_with_zero(right)
        }
        (_, Some((_, operands @ [_, _]))) => {
            operands.iter().any(|operand| literal(operand) == Some(0.0))
                && operands.iter().any(|operand| operand.level != Level::DATA)
        }
        _ => false,
    }
}

/// The arguments of a distribution that cannot be negative. The variate is at 0.
fn positive_arguments(family: &str) -> &'static [usize] {
    match family {
        "normal"
        | "cauchy"
        | "double_exponential"
        | "skew_double_exponential"
        | "logistic"
        | "gumbel"
        | "skew_normal"
        | "von_mises"
        | "neg_binomial_2_log" => &[2],
        "student_t" => &[1, 3],
        "exp_mod_normal" | "pareto_type_2" | "beta_binomial" => &[2, 3],
        "lognormal" => &[0, 2],
        "exponential" | "chi_square" | "inv_chi_square" | "rayleigh" | "dirichlet" => &[0, 1],
        "gamma"
        | "inv_gamma"
        | "scaled_inv_chi_square"
        | "weibull"
        | "frechet"
        | "loglogistic"
        | "pareto"
        | "beta"
        | "beta_proportion" => &[0, 1, 2],
        "poisson"
        | "yule_simon"
        | "dirichlet_multinomial"
        | "lkj_corr"
        | "lkj_corr_cholesky"
        | "multi_student_t"
        | "multi_student_t_cholesky" => &[1],
        "neg_binomial" | "neg_binomial_2" => &[1, 2],
        "beta_neg_binomial" => &[1, 2, 3],
        "normal_id_glm" | "neg_binomial_2_log_glm" => &[4],
        _ => &[],
    }
}
