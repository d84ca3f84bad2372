//! A program in; its text in stanc's style out. The tree says where blanks and breaks go, and
//! each `copy` takes the next token from the source.

use super::lines::{self, CONTINUATION, Group};
use super::writer::{Separator, Writer};
use super::{Options, tokens};
use crate::syntax::Sources;
use crate::syntax::ast::{
    Assignment, Declarator, Expression, ExpressionKind, Function, Index, Printable, Program,
    SizedElement, SizedType, Statement, StatementKind, UnsizedElement, UnsizedType,
};

const INDENT: Group = Group::Indented(2);

pub fn lay_out(program: &Program, sources: &Sources, options: &Options) -> String {
    let mut writer = Writer::new(tokens::of(program, sources), options.strip_comments);
    for block in &program.blocks {
        if sources.has_only_functions() {
            writer.sequence(&block.functions, Writer::function);
            continue;
        }
        writer.separate(Separator::Line);
        for _ in block.kind.word().split(' ') {
            writer.copy().space();
        }
        match &block.functions[..] {
            [] => writer.braces(&block.statements, Writer::statement),
            functions => writer.braces(functions, Writer::function),
        }
    }
    lines::fill(&writer.finish(), options.line_length)
}

impl Writer<'_> {
    fn sequence<T>(&mut self, items: &[T], write: fn(&mut Self, &T)) {
        for (position, item) in items.iter().enumerate() {
            self.separate(if position == 0 { Separator::Line } else { Separator::Paragraph });
            self.settle();
            write(self, item);
        }
    }

    fn braces<T>(&mut self, items: &[T], write: fn(&mut Self, &T)) {
        self.copy().open(INDENT).sequence(items, write);
        self.close_body().copy();
    }

    /// A bracket, items with commas or a bar between them, and a bracket.
    fn list<T>(&mut self, group: Group, items: &[T], write: fn(&mut Self, &T)) {
        self.copy().open(if items.is_empty() { Group::Aligned } else { group });
        for (position, item) in items.iter().enumerate() {
            write(self, item);
            if self.is_next("|") {
                self.space().copy();
            } else if self.is_next(",") {
                self.copy();
            }
            if position + 1 < items.len() {
                self.separate(Separator::Break);
            }
        }
        self.close().copy();
    }

    fn expressions(&mut self, items: &[Expression]) {
        self.list(Group::Aligned, items, Self::expression);
    }

    fn call(&mut self, arguments: &[Expression]) {
        self.copy().list(Group::Movable, arguments, Self::expression);
    }

    fn function(&mut self, tree: &Function) {
        self.open(Group::Indented(CONTINUATION));
        match &tree.result {
            Some(result) => self.unsized_type(result),
            None => _ = self.copy(),
        }
        self.space().copy().list(Group::Movable, &tree.parameters, |writer, parameter| {
            if parameter.data_only {
                writer.copy().space();
            }
            writer.unsized_type(&parameter.type_);
            writer.space().copy();
        });
        self.close();
        match &tree.body {
            Some(body) => self.space().braces(body, Self::statement),
            None => _ = self.copy(),
        }
    }

    fn unsized_type(&mut self, tree: &UnsizedType) {
        let brackets = |writer: &mut Self| (0..=tree.depth).for_each(|_| _ = writer.copy());
        if tree.depth > 0 && !tree.old_brackets {
            brackets(self.copy());
            self.space();
        }
        self.copy();
        match &tree.element {
            UnsizedElement::Tuple(parts) => self.list(Group::Aligned, parts, Self::unsized_type),
            UnsizedElement::Named(_) if tree.old_brackets => brackets(self),
            UnsizedElement::Named(_) => {}
        }
    }

    fn sized_type(&mut self, tree: &SizedType) {
        if !tree.dimensions.is_empty() {
            self.copy().expressions(&tree.dimensions);
            self.space();
        }
        self.copy();
        match &tree.element {
            SizedElement::Tuple(parts) => self.list(Group::Aligned, parts, Self::sized_type),
            SizedElement::Named { settings, sizes, .. } => {
                if !settings.is_empty() {
                    self.list(Group::Aligned, settings, |writer, setting| {
                        writer.copy().copy().expression(&setting.value);
                    });
                }
                if !sizes.is_empty() {
                    self.expressions(sizes);
                }
            }
        }
    }

    fn declarator(&mut self, tree: &Declarator) {
        self.copy();
        if !tree.old_dimensions.is_empty() {
            self.expressions(&tree.old_dimensions);
        }
        if let Some(value) = &tree.value {
            self.right_side(1, value);
        }
    }

    fn right_side(&mut self, operator_length: usize, value: &Expression) {
        self.space().copy_bytes(operator_length).space().open(Group::Movable).expression(value);
        self.close();
    }

    fn statement(&mut self, tree: &Statement) {
        match &tree.kind {
            StatementKind::If { condition, then, otherwise } => {
                self.copy().space().expressions(std::slice::from_ref(condition));
                self.body(then);
                let Some(otherwise) = otherwise else { return };
                let is_braced = matches!(then.kind, StatementKind::Block(_));
                self.separate(if is_braced { Separator::Space } else { Separator::Line }).copy();
                match otherwise.kind {
                    StatementKind::If { .. } => self.space().statement(otherwise),
                    _ => self.body(otherwise),
                }
            }
            StatementKind::While { condition, body } => {
                self.copy().space().expressions(std::slice::from_ref(condition));
                self.body(body);
            }
            StatementKind::For { first, last, body, .. } => self.for_loop(first, Some(last), body),
            StatementKind::ForEach { container, body, .. } => self.for_loop(container, None, body),
            StatementKind::Block(body) => self.braces(body, Self::statement),
            StatementKind::Profile { body, .. } => {
                self.copy().copy().copy().copy().space().braces(body, Self::statement);
            }
            simple => {
                self.settle();
                self.open(Group::Indented(CONTINUATION)).simple_statement(simple);
                self.copy().close();
            }
        }
    }

    fn for_loop(&mut self, first: &Expression, last: Option<&Expression>, body: &Statement) {
        self.copy().space().copy().open(Group::Aligned).copy().space().copy().space();
        self.expression(first);
        if let Some(last) = last {
            self.separate(Separator::Break).copy().space().expression(last);
        }
        self.close().copy().body(body);
    }

    fn body(&mut self, tree: &Statement) {
        if let StatementKind::Block(_) | StatementKind::Empty = tree.kind {
            return self.space().statement(tree);
        }
        self.open(INDENT).sequence(std::slice::from_ref(tree), Self::statement);
        self.close();
    }

    /// All of a statement that has no body, but for its semicolon.
    fn simple_statement(&mut self, kind: &StatementKind) {
        match kind {
            StatementKind::Declaration { type_, variables } => {
                self.sized_type(type_);
                for (position, variable) in variables.iter().enumerate() {
                    if position > 0 {
                        self.copy().separate(Separator::Break);
                    }
                    self.space().declarator(variable);
                }
            }
            StatementKind::Assignment { target, operator, value } => {
                self.expression(target);
                let length = match operator {
                    Assignment::Plain => 1,
                    Assignment::Arrow => 2,
                    Assignment::Compound(operator) => operator.word().len() + 1,
                };
                self.right_side(length, value);
            }
            StatementKind::IncrementTarget(value) | StatementKind::IncrementJacobian(value) => {
                self.copy().right_side(2, value);
            }
            StatementKind::Tilde { variate, arguments, truncation, .. } => {
                self.expression(variate);
                self.space().copy().space().open(Group::Movable).call(arguments);
                if let Some(bounds) = truncation {
                    self.separate(Separator::Break).copy().copy();
                    self.range(&bounds.lower, &bounds.upper, ",");
                    self.copy();
                }
                self.close();
            }
            StatementKind::Call { arguments, .. } => self.call(arguments),
            StatementKind::Message { items, .. } => {
                self.copy().list(Group::Movable, items, |writer, item| match item {
                    Printable::Text(_) => _ = writer.copy(),
                    Printable::Value(value) => writer.expression(value),
                });
            }
            StatementKind::Return(Some(value)) => self.copy().space().expression(value),
            StatementKind::Empty => {}
            _ => _ = self.copy(),
        }
    }

    /// Two ends, either of which may be missing, with `mark` between them.
    fn range(&mut self, first: &Option<Expression>, last: &Option<Expression>, mark: &str) {
        self.forbid_breaks();
        first.iter().for_each(|first| self.expression(first));
        if mark == ":" || first.is_none() {
            self.space();
        }
        self.copy().space();
        last.iter().for_each(|last| self.expression(last));
        self.allow_breaks();
    }

    fn expression(&mut self, tree: &Expression) {
        match &tree.kind {
            ExpressionKind::Int(text)
            | ExpressionKind::Real(text)
            | ExpressionKind::Imaginary(text) => {
                let is_imaginary = matches!(tree.kind, ExpressionKind::Imaginary(_));
                self.copy_bytes(text.len() + usize::from(is_imaginary));
            }
            ExpressionKind::Variable(_) => _ = self.copy(),
            ExpressionKind::Call { arguments, .. } => self.call(arguments),
            ExpressionKind::Target => self.call(&[]),
            ExpressionKind::Prefix(_, operand) => self.copy().expression(operand),
            ExpressionKind::Binary(operator, left, right) => {
                self.open(Group::Aligned).expression(left);
                self.separate(Separator::Break).copy_bytes(operator.word().len());
                self.space().expression(right);
                self.close();
            }
            ExpressionKind::Transpose(operand) => {
                self.expression(operand);
                self.copy();
            }
            ExpressionKind::Conditional { .. } => self.conditional(tree),
            ExpressionKind::Index { container, indexes } => {
                self.expression(container);
                self.forbid_breaks();
                self.list(Group::Aligned, indexes, |writer, index| match index {
                    Index::Value(value) => writer.expression(value),
                    Index::Range { first: None, .. } if !writer.is_next(":") => {}
                    Index::Range { first, last } => writer.range(first, last, ":"),
                });
                self.allow_breaks();
            }
            ExpressionKind::Part { tuple, .. } => {
                self.expression(tuple);
                self.copy_bytes(2);
            }
            ExpressionKind::Array(items)
            | ExpressionKind::RowVector(items)
            | ExpressionKind::Tuple(items) => self.expressions(items),
            ExpressionKind::Parenthesised(inner) => self.expressions(std::slice::from_ref(inner)),
        }
    }

    /// The links of a chain of conditionals line up.
    fn conditional(&mut self, mut tree: &Expression) {
        self.open(Group::Aligned);
        while let ExpressionKind::Conditional { condition, then, otherwise } = &tree.kind {
            self.expression(condition);
            self.separate(Separator::Break).copy().space().expression(then);
            self.separate(Separator::Break).copy().space();
            tree = otherwise;
        }
        self.expression(tree);
        self.close();
    }
}
