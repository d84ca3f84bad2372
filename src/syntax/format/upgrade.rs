//! A program and the checker's facts about it in; its text in today's syntax out.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::draft::Draft;
use super::tokens::Kind;
use super::visit::{self, Node, Position};
use crate::syntax::ast::{
    Assignment, BlockKind, Expression, ExpressionKind, Function, Name, PrefixOperator, Program,
    Statement, StatementKind, UnsizedElement, UnsizedType,
};
use crate::syntax::{Diagnostic, Severity, Sources, Span, is_newly_reserved};

/// The removed forms that only types and resolved names can tell from current ones.
#[derive(Default)]
pub struct Facts {
    pub forms: FxHashSet<(Span, Old)>,
    pub renamings: Vec<Renaming>,
}

/// What the statement or expression at some span is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Old {
    /// `increment_log_prob(x);`
    Increment,
    /// `jacobian += x;`, where that is a variable.
    JacobianVariable,
    /// `if_else(c, a, b)`.
    Choice,
    /// A choice whose arms must both run.
    EagerChoice,
    RealCondition,
    /// `x[a][b]` on the left of an assignment.
    NestedIndexes,
    /// The value of such an assignment, if it is a row that fills a column, or the reverse.
    Transposed,
    /// An argument that must become a real.
    Integer,
    /// An argument that must become an array of reals.
    Integers,
    /// An argument that must become an array of vectors.
    RowVectors,
}

/// Names that change together, or not at all.
pub struct Renaming {
    pub sites: Vec<Span>,
    pub to: NewName,
}

pub enum NewName {
    Exactly(String),
    /// An unused name with the same suffix.
    Prefixed,
    /// An unused name whose suffix means nothing.
    Suffixed,
}

/// The text, and a warning for each input or output of the model that it renames. Included files
/// are part of it if `inlines`; otherwise they, and the names that they mention, stay as they are.
pub fn upgrade(
    program: &Program,
    sources: &Sources,
    facts: &Facts,
    inlines: bool,
) -> (String, Vec<Diagnostic>) {
    let draft = Draft::new(program, sources, inlines);
    let code = draft.tokens.iter().filter(|token| token.kind == Kind::Code);
    let words = code.map(|token| token.text).collect();
    let mut upgrader = Upgrader { draft, forms: &facts.forms, words, converter: None };
    upgrader.comments();
    upgrader.rename(&facts.renamings);
    upgrader.rename(&upgrader.reserved_names(program));
    let warnings = upgrader.renamed_variables(program);
    upgrader.define_converter(program);
    visit::program(program, &mut |node| match node {
        Node::Function(tree) => upgrader.signature(tree),
        Node::Statement(tree) if upgrader.draft.can_edit(tree.span) => upgrader.statement(tree),
        Node::Expression(tree, position) if upgrader.draft.can_edit(tree.span) => {
            upgrader.expression(tree, position);
        }
        Node::Statement(_) | Node::Expression(..) => {}
    });
    (upgrader.draft.finish(), warnings)
}

struct Upgrader<'a> {
    draft: Draft<'a>,
    forms: &'a FxHashSet<(Span, Old)>,
    /// Every word of the program.
    words: FxHashSet<&'a str>,
    /// The function that was added to transpose an array's row vectors.
    converter: Option<String>,
}

impl Upgrader<'_> {
    fn is(&self, span: Span, form: Old) -> bool {
        self.forms.contains(&(span, form))
    }

    fn comments(&mut self) {
        for index in 0..self.draft.tokens.len() {
            let token = self.draft.tokens[index];
            if let (Kind::Comment, Some(text)) = (token.kind, token.text.strip_prefix('#')) {
                self.draft.replace(index, format!(" //{text}"));
            }
        }
    }

    fn reserved_names(&self, program: &Program) -> Vec<Renaming> {
        let mut sites: BTreeMap<&str, Vec<Span>> = BTreeMap::new();
        visit::program(program, &mut |node| {
            for name in names(node).into_iter().filter(|name| is_newly_reserved(&name.text)) {
                sites.entry(&name.text).or_default().push(name.span);
            }
            if let Node::Statement(&Statement { span, .. }) = node
                && self.is(span, Old::JacobianVariable)
            {
                sites.entry("jacobian").or_default().push(span);
            }
        });
        sites.into_values().map(|sites| Renaming { sites, to: NewName::Suffixed }).collect()
    }

    fn rename(&mut self, renamings: &[Renaming]) {
        let is_free = |prefix: &String| self.words.iter().all(|word| !word.starts_with(prefix));
        let mut prefixes = ["my_".into()].into_iter().chain((2..).map(|n| format!("my{n}_")));
        let prefix = prefixes.find(is_free).unwrap_or_default();
        for Renaming { sites, to } in renamings {
            if !sites.iter().all(|&site| self.draft.can_edit(site)) {
                continue;
            }
            for &site in sites {
                let token = self.draft.first(site);
                let name = match to {
                    NewName::Exactly(name) => name.clone(),
                    NewName::Prefixed => format!("{prefix}{}", self.draft.text(token)),
                    NewName::Suffixed => self.unused(&format!("{}_", self.draft.text(token))),
                };
                self.draft.replace(token, name);
            }
        }
    }

    fn unused(&self, name: &str) -> String {
        let mut names = [name.into()].into_iter().chain((2..).map(|n| format!("{name}{n}")));
        names.find(|name| !self.words.contains(name.as_str())).unwrap_or_default()
    }

    fn renamed_variables(&self, program: &Program) -> Vec<Diagnostic> {
        let is_seen = |kind| !matches!(kind, BlockKind::TransformedData | BlockKind::Model);
        let blocks = program.blocks.iter().filter(|block| is_seen(block.kind));
        let declarations = (blocks.flat_map(|block| &block.statements))
            .filter(|tree| matches!(tree.kind, StatementKind::Declaration { .. }));
        let warning = |Name { text, span }: &Name| {
            let new = Some(self.draft.text(self.draft.first(*span))).filter(|new| new != text)?;
            let message = format!("Stan now reserves `{text}`, so it is renamed `{new}`");
            let hint = "use the new name in data, in initial values and when reading draws";
            Some(Diagnostic::new(Severity::Warning, *span, message).hint(hint))
        };
        declarations.flat_map(|tree| names(Node::Statement(tree))).filter_map(warning).collect()
    }

    /// No expression turns an array of row vectors into one of vectors, so a function is added.
    fn define_converter(&mut self, program: &Program) {
        let is_needed = |&(span, form)| form == Old::RowVectors && self.draft.can_edit(span);
        let Some(block) = program.blocks.first().filter(|_| self.forms.iter().any(is_needed))
        else {
            return;
        };
        let name = self.unused("transpose_each");
        let function = format!(
            "array[] vector {name}(array[] row_vector x) {{
               array[size(x)] vector[size(x) > 0 ? cols(x[1]) : 0] y;
               for (n in 1:size(x)) {{ y[n] = x[n]'; }}
               return y;
             }}"
        );
        let (first, last) = (self.draft.first(block.span), self.draft.last(block.span));
        match (block.kind, self.draft.text(first)) {
            (BlockKind::Functions, "functions") if self.draft.is_written(last) => {
                self.draft.prepend(last, &function);
            }
            (BlockKind::Functions, "functions") => return,
            // A file of functions has no block around them.
            (BlockKind::Functions, _) => {
                self.draft.append(self.draft.tokens.len() - 1, &format!("\n{function}"));
            }
            _ if self.draft.is_written(first) => {
                self.draft.prepend(first, &format!("functions {{ {function} }}\n"));
            }
            _ => return,
        }
        self.converter = Some(name);
    }

    fn signature(&mut self, tree: &Function) {
        let parameters = tree.parameters.iter().map(|parameter| &parameter.type_);
        tree.result.iter().chain(parameters).for_each(|type_| self.unsized_type(type_));
    }

    fn unsized_type(&mut self, tree: &UnsizedType) {
        if let UnsizedElement::Tuple(parts) = &tree.element {
            parts.iter().for_each(|part| self.unsized_type(part));
        } else if tree.old_brackets && self.draft.can_edit(tree.span) {
            let word = Span { end: tree.span.start + 1, ..tree.span };
            self.array(tree.span, self.draft.after(word), self.draft.last(tree.span));
        }
    }

    /// Moves the brackets from `opening` to `closing` in front of the type that begins `span`.
    fn array(&mut self, span: Span, opening: usize, closing: usize) {
        self.draft.prepend(opening, " array");
        self.draft.append(opening - 1, " ");
        self.draft.bring_forward(self.draft.first(span), opening, closing);
    }

    fn statement(&mut self, tree: &Statement) {
        match &tree.kind {
            StatementKind::Declaration { variables, .. } => {
                if let [variable] = &variables[..]
                    && let Some(size) = variable.old_dimensions.last()
                {
                    let opening = self.draft.after(variable.name.span);
                    self.array(tree.span, opening, self.draft.after(size.span));
                }
            }
            StatementKind::Assignment { target, operator: Assignment::Arrow, .. } => {
                let arrow = self.draft.after(target.span);
                self.draft.replace(arrow, "=");
                self.draft.replace(arrow + 1, " ");
            }
            StatementKind::Call { name, arguments } if self.is(tree.span, Old::Increment) => {
                self.draft.replace(self.draft.first(name.span), "target");
                self.draft.replace(self.draft.after(name.span), " += ");
                self.draft.replace(self.draft.after(arguments[0].span), "");
            }
            _ => {}
        }
    }

    fn expression(&mut self, tree: &Expression, position: Position) {
        let span = tree.span;
        match &tree.kind {
            ExpressionKind::Call { name, arguments, .. } if self.is(span, Old::Choice) => {
                self.choice(span, name, arguments);
            }
            ExpressionKind::Call { name, arguments, bar: false } if arguments.len() > 1 => {
                let name = self.draft.text(self.draft.first(name.span));
                let suffix = name.rsplit_once('_').map(|(_, suffix)| suffix);
                if matches!(suffix, Some("lpdf" | "lpmf" | "cdf" | "lcdf" | "lccdf")) {
                    self.draft.replace(self.draft.after(arguments[0].span), " | ");
                }
            }
            ExpressionKind::Index { container, .. } if self.is(span, Old::NestedIndexes) => {
                self.draft.replace(self.draft.last(container.span), ",");
                self.draft.replace(self.draft.after(container.span), "");
            }
            ExpressionKind::Prefix(PrefixOperator::Not, operand)
                if self.is(operand.span, Old::RealCondition) =>
            {
                self.draft.wrap(operand.span, "(", ")");
            }
            _ => {}
        }
        let is_loose = self.is_conditional(tree) || visit::is_operation(tree);
        let converter = self.converter.as_ref().filter(|_| self.is(span, Old::RowVectors));
        let (needs_parentheses, opening, closing) = match converter {
            Some(name) => (false, format!("{name}("), ")"),
            _ if self.is(span, Old::RealCondition) => {
                (self.is_conditional(tree), "".into(), " != 0")
            }
            _ if self.is(span, Old::Transposed) => (is_loose, "".into(), "'"),
            _ if self.is(span, Old::Integer) => (is_loose, " 1.0 * ".into(), ""),
            _ if self.is(span, Old::Integers) => (false, "floor(".into(), ")"),
            _ if position == Position::Operand && self.is_conditional(tree) => {
                (self.is(span, Old::Choice), "".into(), "")
            }
            _ => return,
        };
        if needs_parentheses {
            self.draft.wrap(span, "(", ")");
        }
        self.draft.wrap(span, &opening, closing);
    }

    /// Whether it will be written `c ? a : b`.
    fn is_conditional(&self, tree: &Expression) -> bool {
        matches!(tree.kind, ExpressionKind::Conditional { .. })
            || self.is(tree.span, Old::Choice) && !self.is(tree.span, Old::EagerChoice)
    }

    /// `c ? a : b`, or `{a, b}[c ? 1 : 2]`.
    fn choice(&mut self, span: Span, name: &Name, arguments: &[Expression]) {
        let [condition, then, _] = arguments else { return };
        if self.is_conditional(condition) {
            self.draft.wrap(condition.span, "(", ")");
        }
        let (opening, closing) = (self.draft.after(name.span), self.draft.last(span));
        let (first_comma, second_comma) =
            (self.draft.after(condition.span), self.draft.after(then.span));
        let mut edits = vec![(self.draft.first(span), " "), (opening, " "), (closing, " ")];
        if self.is(span, Old::EagerChoice) {
            self.draft.bring_forward(opening, first_comma, closing - 1);
            edits.extend([(first_comma, "{"), (opening, "}["), (closing, " ? 1 : 2]")]);
        } else {
            edits.extend([(first_comma, " ? "), (second_comma, " : ")]);
        }
        edits.into_iter().for_each(|(token, text)| self.draft.replace(token, text));
    }
}

/// The variables and functions that a node itself declares or mentions.
fn names(node: Node<'_>) -> Vec<&Name> {
    match node {
        Node::Function(tree) => {
            tree.parameters.iter().map(|parameter| &parameter.name).chain([&tree.name]).collect()
        }
        Node::Statement(tree) => match &tree.kind {
            StatementKind::Declaration { variables, .. } => {
                variables.iter().map(|variable| &variable.name).collect()
            }
            StatementKind::For { variable: name, .. }
            | StatementKind::ForEach { variable: name, .. }
            | StatementKind::Call { name, .. } => vec![name],
            _ => Vec::new(),
        },
        Node::Expression(tree, _) => match &tree.kind {
            ExpressionKind::Variable(name) | ExpressionKind::Call { name, .. } => vec![name],
            _ => Vec::new(),
        },
    }
}
