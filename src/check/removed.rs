//! Syntax and functions that Stan has removed: what each means today, and the notes that say so.

use crate::library;
use crate::syntax::{Diagnostic, Severity, Span};

/// A kind of removed syntax.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    ArrayDeclaration,
    ArraySignature,
    Arrow,
    HashComment,
    IncrementLogProb,
    GetLp,
    IfElse,
    LogSuffix,
    CdfWithoutBar,
    RealCondition,
    NestedIndexes,
    ReservedName,
    PlainJacobianName,
    NewerFunction,
    /// An old name and today's.
    Renamed(&'static str, &'static str),
}

impl Form {
    /// What was removed, and what to write today.
    fn wording(self) -> (String, String) {
        let (old, today) = match self {
            Form::ArrayDeclaration => {
                ("sizes after a variable's name", "`array[N] real x` for `real x[N]`")
            }
            Form::ArraySignature => {
                ("brackets after an argument's type", "`array[] real` for `real[]`")
            }
            Form::Arrow => ("assignment with `<-`", "`=`"),
            Form::HashComment => ("comments that begin with `#`", "`//`"),
            Form::IncrementLogProb => ("`increment_log_prob`", "`target += x`"),
            Form::GetLp => ("`get_lp`", "`target()`"),
            Form::IfElse => ("`if_else`", "`condition ? a : b`"),
            Form::LogSuffix => (
                "distributions that end in `_log`",
                "`_lpdf` or `_lpmf` for `_log`, `_lcdf` for `_cdf_log` and `_lccdf` \
                 for `_ccdf_log`, with `|` after the first argument",
            ),
            Form::CdfWithoutBar => {
                ("a comma after the first argument of a `_cdf` function", "`|` there")
            }
            Form::RealCondition => ("a real as a condition", "`x != 0`"),
            Form::NestedIndexes => (
                "more brackets after a multiple index on the left of an assignment",
                "`x[a, b]`, which is what `x[a][b]` meant there",
            ),
            Form::ReservedName => ("this word as a name", "another name"),
            Form::PlainJacobianName => {
                ("an ordinary function whose name ends in `_jacobian`", "another name")
            }
            Form::NewerFunction => (
                "a definition of this function, which is now in its library",
                "another name, or use the library's",
            ),
            Form::Renamed(old, today) => return (format!("`{old}`"), format!("`{today}`")),
        };
        (old.into(), today.into())
    }
}

/// The earliest use of each kind.
#[derive(Default)]
pub struct Notes(Vec<(Form, Span)>);

impl Notes {
    pub fn add(&mut self, form: Form, span: Span) {
        if self.0.iter().all(|(seen, _)| *seen != form) {
            self.0.push((form, span));
        }
    }

    pub fn in_order(mut self) -> Vec<Diagnostic> {
        self.0.sort_by_key(|(_, span)| span.start);
        let note = |(form, span): (Form, Span)| {
            let (old, today) = form.wording();
            Diagnostic::new(
                Severity::Note,
                span,
                format!("Stan no longer accepts {old}; stannic does"),
            )
            .hint(format!("today, write {today}"))
        };
        self.0.into_iter().map(note).collect()
    }
}

const RENAMED: [(&str, &str); 4] = [
    ("binomial_coefficient_log", "lchoose"),
    ("cov_exp_quad", "gp_exp_quad_cov"),
    ("fabs", "abs"),
    ("multiply_log", "lmultiply"),
];

const OLD_SUFFIXES: [(&str, &str); 4] =
    [("_cdf_log", "_lcdf"), ("_ccdf_log", "_lccdf"), ("_log", "_lpdf"), ("_log", "_lpmf")];

/// Today's name for a library function that was renamed.
pub fn current_name(old: &str) -> Option<(&'static str, Form)> {
    if let Some(&(old, today)) = RENAMED.iter().find(|(name, _)| *name == old) {
        return Some((today, Form::Renamed(old, today)));
    }
    OLD_SUFFIXES.iter().find_map(|(suffix, today)| {
        let row = library::find(&format!("{}{today}", old.strip_suffix(suffix)?)).next()?;
        Some((row.name, Form::LogSuffix))
    })
}

/// Whether the library gained this function after Stan 2.32. An older program may define its own.
pub fn is_newer_function(name: &str) -> bool {
    const PREFIXES: [&str; 13] = [
        "generate_laplace_options",
        "laplace_latent",
        "laplace_marginal",
        "beta_neg_binomial_",
        "binomial_logit_glm_",
        "dirichlet_multinomial_",
        "eigendecompose",
        "hypergeometric_1F0",
        "hypergeometric_2F1",
        "hypergeometric_3F2",
        "hypergeometric_pFq",
        "trace_dot",
        "yule_simon_",
    ];
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || ["_constrain", "_unconstrain", "_jacobian"].iter().any(|suffix| name.ends_with(suffix))
        || ["complex_schur_decompose", "csr_extract", "qr", "qr_thin", "svd"].contains(&name)
}
