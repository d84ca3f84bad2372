//! A program in; its text with fewer parentheses, more braces, or its includes inlined, out.

use super::Options;
use super::draft::Draft;
use super::tokens::Kind;
use super::visit::{self, Node, Position};
use crate::syntax::Sources;
use crate::syntax::ast::{Expression, ExpressionKind, Program, Statement, StatementKind};

pub fn tidy(program: &Program, sources: &Sources, options: &Options) -> String {
    let mut draft = Draft::new(program, sources, options.includes);
    visit::program(program, &mut |node| match node {
        Node::Expression(tree, position) if options.parentheses => {
            drop_parentheses(&mut draft, tree, position);
        }
        Node::Statement(tree) if options.braces => add_braces(&mut draft, tree),
        _ => {}
    });
    draft.finish()
}

/// One pair stays around an operation that is itself an operand, needed or not: it helps a reader.
fn drop_parentheses(draft: &mut Draft, tree: &Expression, position: Position) {
    if !matches!(tree.kind, ExpressionKind::Parenthesised(_)) || !draft.can_edit(tree.span) {
        return;
    }
    if position == Position::Alone || !visit::is_operation(unparenthesised(tree)) {
        draft.replace(draft.first(tree.span), " ");
        draft.replace(draft.last(tree.span), " ");
    }
}

fn unparenthesised(tree: &Expression) -> &Expression {
    match &tree.kind {
        ExpressionKind::Parenthesised(inner) => unparenthesised(inner),
        _ => tree,
    }
}

fn add_braces(draft: &mut Draft, tree: &Statement) {
    for (position, body) in visit::bodies(tree).enumerate() {
        let is_else_if = position == 1 && matches!(body.kind, StatementKind::If { .. });
        let (header, end) = (draft.before(body.span), draft.last(body.span));
        if is_else_if
            || matches!(body.kind, StatementKind::Block(_))
            || !(draft.is_written(header) && draft.is_written(end))
        {
            continue;
        }
        draft.append(header, " {");
        // Comments on the body's last line stay beside it.
        let line = draft.tokens[end + 1..].iter().take_while(|token| {
            token.kind == Kind::Comment || token.kind == Kind::Blank && !token.text.contains('\n')
        });
        draft.append(end + line.count(), "\n}");
    }
}
