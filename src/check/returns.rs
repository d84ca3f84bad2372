//! A function's body in, whether every path through it returns out.

use crate::syntax::ast::{self, ExpressionKind, MessageKind, StatementKind};

pub fn always(body: &[ast::Statement]) -> bool {
    block_exit(body) == Exit::Returns
}

/// How a statement ends, by stanc's rules. They take a loop whose body returns to return.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Returns,
    FallsThrough,
    MayBreak,
}

fn block_exit(statements: &[ast::Statement]) -> Exit {
    let mut last = Exit::FallsThrough;
    for statement in statements {
        last = exit(statement);
        let leaves = matches!(statement.kind, StatementKind::Continue);
        if leaves || last != Exit::FallsThrough {
            break;
        }
    }
    last
}

fn exit(statement: &ast::Statement) -> Exit {
    match &statement.kind {
        StatementKind::Return(_)
        | StatementKind::Message { kind: MessageKind::Reject | MessageKind::FatalError, .. } => {
            Exit::Returns
        }
        StatementKind::Break => Exit::MayBreak,
        StatementKind::Block(body) | StatementKind::Profile { body, .. } => block_exit(body),
        StatementKind::If { then, otherwise, .. } => {
            match (exit(then), otherwise.as_deref().map_or(Exit::FallsThrough, exit)) {
                (Exit::Returns, Exit::Returns) => Exit::Returns,
                (Exit::MayBreak, _) | (_, Exit::MayBreak) => Exit::MayBreak,
                _ => Exit::FallsThrough,
            }
        }
        StatementKind::While { condition, body } => {
            let is_zero = |digits: &str| digits.trim_matches(['0', '_']).is_empty();
            let is_endless = matches!(&condition.kind, ExpressionKind::Int(text) if !is_zero(text));
            match exit(body) {
                Exit::Returns => Exit::Returns,
                Exit::FallsThrough if is_endless => Exit::Returns,
                _ => Exit::FallsThrough,
            }
        }
        StatementKind::For { body, .. } | StatementKind::ForEach { body, .. }
            if exit(body) == Exit::Returns =>
        {
            Exit::Returns
        }
        _ => Exit::FallsThrough,
    }
}
