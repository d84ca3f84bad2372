//! Syntax and functions that Stan has removed: what each means today, the notes that say so, and
//! the facts from which the formatter upgrades them.

use rustc_hash::FxHashMap;

use super::types;
use crate::syntax::format::{Facts, NewName, Old, Renaming};
use crate::syntax::{Diagnostic, Severity, Span};
use crate::{ir, library};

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

#[derive(Default)]
pub struct Notes {
    /// The earliest use of each kind.
    first: Vec<(Form, Span)>,
    forms: Vec<(Span, Old)>,
    /// Calls of library functions by an old name, with today's.
    renamed: Vec<(Span, &'static str)>,
    /// Each mention of a user's function, by the function's index.
    mentions: FxHashMap<usize, Vec<Mention>>,
    /// The user's functions that need another name, and why.
    misnamed: FxHashMap<usize, Form>,
}

#[derive(Clone, Copy)]
pub enum Mention {
    Name(Span),
    /// The name without its suffix, after `~`.
    Family(Span),
    /// By a truncation, which does not name it.
    Implied,
}

impl Notes {
    pub fn add(&mut self, form: Form, span: Span) {
        if self.first.iter().all(|(seen, _)| *seen != form) {
            self.first.push((form, span));
        }
    }

    /// Tells the formatter what is at `span`.
    pub fn mark(&mut self, span: Span, old: Old) {
        self.forms.push((span, old));
    }

    pub fn rename(&mut self, form: Form, span: Span, today: &'static str) {
        self.add(form, span);
        self.renamed.push((span, today));
    }

    pub fn mention(&mut self, function: usize, mention: Mention) {
        self.mentions.entry(function).or_default().push(mention);
    }

    pub fn misnamed(&mut self, function: usize, form: Form, span: Span) {
        self.add(form, span);
        self.misnamed.insert(function, form);
    }

    pub fn facts(&self, functions: &[ir::Function]) -> Facts {
        let library = self.renamed.iter().map(|&(span, today)| Renaming {
            sites: vec![span],
            to: NewName::Exactly(today.into()),
        });
        let users = self.misnamed.iter().map(|(index, &form)| {
            let sites = self.mentions[index].iter().filter_map(|mention| match *mention {
                Mention::Name(span) => Some(span),
                Mention::Family(span) if form != Form::LogSuffix => Some(span),
                Mention::Family(_) | Mention::Implied => None,
            });
            let to = match form {
                Form::LogSuffix => NewName::Exactly(current_density_name(&functions[*index])),
                Form::PlainJacobianName => NewName::Suffixed,
                _ => NewName::Prefixed,
            };
            Renaming { sites: sites.collect(), to }
        });
        let renamings = library.chain(users).collect();
        Facts { forms: self.forms.iter().copied().collect(), renamings }
    }

    /// A function that gained or lost a call when the program was rewritten.
    pub fn differently_used<'f>(
        &self,
        rewritten: &Notes,
        functions: &'f [ir::Function],
    ) -> Option<&'f ir::Function> {
        let count = |notes: &Notes, index| notes.mentions.get(&index).map(Vec::len);
        let index = (0..functions.len()).find(|&n| count(self, n) != count(rewritten, n))?;
        Some(&functions[index])
    }

    pub fn in_order(&self) -> Vec<Diagnostic> {
        let mut first = self.first.clone();
        first.sort_by_key(|(_, span)| span.start);
        let note = |(form, span): (Form, Span)| {
            let (old, today) = form.wording();
            Diagnostic::new(
                Severity::Note,
                span,
                format!("Stan no longer accepts {old}; stannic does"),
            )
            .hint(format!("today, write {today}"))
        };
        first.into_iter().map(note).collect()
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

/// Today's name for a user's distribution function that ends in `_log`.
fn current_density_name(function: &ir::Function) -> String {
    let variate = function.frame[..function.arity].first();
    let is_discrete = variate.is_some_and(|variate| types::is_discrete(&variate.type_));
    let unfitting = if is_discrete { "_lpdf" } else { "_lpmf" };
    let mut suffixes = OLD_SUFFIXES.iter().filter(|(_, today)| *today != unfitting);
    let renamed = |(old, today): &(&str, &str)| {
        function.name.strip_suffix(old).map(|family| format!("{family}{today}"))
    };
    suffixes.find_map(renamed).unwrap_or_else(|| function.name.clone())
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
