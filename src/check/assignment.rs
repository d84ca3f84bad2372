//! Assignments in, typed assignments out: what can be written to, and with what.

use super::indexing::{all_single, indexed_type, part_type};
use super::scope::Role;
use super::{Checked, Checker, limits, operator, removed, types};
use crate::ir::{Place, StatementKind, Step, Target};
use crate::syntax::ast::{self, Assignment, BinaryOperator, BlockKind, ExpressionKind, Name};
use crate::syntax::format::Old;
use crate::syntax::{Diagnostic, Span};
use crate::value::{Form, Type};

impl<'a> Checker<'a> {
    pub(super) fn assignment(
        &mut self,
        left: &'a ast::Expression,
        operator: Assignment,
        right: &'a ast::Expression,
    ) -> Checked<StatementKind> {
        match operator {
            Assignment::Plain => {}
            Assignment::Arrow => self.notes.add(removed::Form::Arrow, left.span.to(right.span)),
            Assignment::Compound(operator) => {
                let (place, _) = self.place(left)?;
                return self.compound(place, operator, right);
            }
        }
        let (target, type_) = self.target(left)?;
        match &target {
            Target::Unpack(_) => self.check_unpacking(left, &target)?,
            Target::Place(place) if place.type_ != type_ => {
                self.notes.mark(right.span, Old::Transposed);
            }
            Target::Place(_) => {}
        }
        let value = self.expression(right)?;
        let value =
            self.convert(value, &type_, |found| format!("cannot assign `{found}` to `{type_}`"));
        let value = value.map_err(|error| error.label(left.span, format!("`{type_}`")))?;
        Ok(StatementKind::Assign { target, value })
    }

    pub(super) fn compound(
        &mut self,
        place: Place,
        operator: BinaryOperator,
        right: &'a ast::Expression,
    ) -> Checked<StatementKind> {
        let value = self.expression(right)?;
        let operands = [&place.type_, &value.type_];
        let is_elementwise =
            matches!(operator, BinaryOperator::ElementMultiply | BinaryOperator::ElementDivide);
        let (symbol, target) = (operator.word(), &place.type_);
        // `/=` divides only by a scalar.
        let hint =
            match self.operator_row(&operator::row_names(operator)[..1], &operands, value.span)? {
                Some(_) if is_elementwise && types::is_int_or_real(target) => {
                    Some(format!("for scalars, write `{}=`", &symbol[1..]))
                }
                Some((row, matched)) if matched.result == *target => {
                    let value = self.promote_bound(value, &matched.arguments[1]);
                    return Ok(StatementKind::Compound { place, operator: row, value });
                }
                Some((_, matched)) => Some(format!("the result would be `{}`", matched.result)),
                None => operator::hint(symbol, &operands).map(String::from),
            };
        let error = Diagnostic::error(
            value.span,
            format!("`{symbol}=` cannot be applied to `{target}` and `{}`", value.type_),
        )
        .label(value.span, format!("`{}`", value.type_))
        .label(place.span, format!("`{target}`"));
        Err(Diagnostic { hint, ..error })
    }

    /// The left side of `=`, and the type that the right side must have.
    fn target(&mut self, tree: &'a ast::Expression) -> Checked<(Target, Type)> {
        let ExpressionKind::Tuple(parts) = &tree.kind else {
            return self.place(tree).map(|(place, type_)| (Target::Place(place), type_));
        };
        limits::check_count(parts.len(), "a tuple", "parts", tree.span)?;
        let (targets, parts) =
            parts.iter().map(|part| self.target(part)).collect::<Checked<(Vec<_>, Vec<_>)>>()?;
        Ok((Target::Unpack(targets), Type::Tuple { depth: 0, parts }))
    }

    /// A place, and the type that the same text has as an expression.
    ///
    /// They differ only in the removed form `x[a][b]`, with `a` a multiple index. That was typed
    /// as it reads but stored as `x[a, b]`, so a row vector could fill a column.
    fn place(&mut self, tree: &'a ast::Expression) -> Checked<(Place, Type)> {
        let mut suffixes = Vec::new();
        let mut base = tree;
        while let ExpressionKind::Index { container: inner, .. }
        | ExpressionKind::Part { tuple: inner, .. } = &base.kind
        {
            suffixes.push(base);
            base = inner;
        }
        let ExpressionKind::Variable(name) = &base.kind else {
            return Err(Diagnostic::error(
                base.span,
                "only a variable or a part of one can be assigned to",
            ));
        };
        let mut place = self.whole_variable(name)?;
        let mut read_as = place.type_.clone();
        // The type before the last run of brackets.
        let mut container = place.type_.clone();
        for &ast::Expression { ref kind, span } in suffixes.into_iter().rev() {
            if let ExpressionKind::Index { indexes, .. } = kind {
                let mut indexes = self.indexes(indexes)?;
                read_as = indexed_type(&read_as, &indexes, span)?;
                if let Some(Step::Index(earlier)) =
                    place.path.pop_if(|step| matches!(step, Step::Index(_)))
                {
                    if !all_single(&earlier) {
                        self.notes.add(removed::Form::NestedIndexes, span);
                        self.notes.mark(span, Old::NestedIndexes);
                    }
                    indexes.splice(0..0, earlier);
                }
                let stored = indexed_type(&container, &indexes, span).ok();
                place.type_ = stored
                    .filter(|stored| same_but_for_orientation(stored, &read_as))
                    .ok_or_else(|| nested_indexes(span))?;
                place.path.push(Step::Index(indexes));
            } else if let ExpressionKind::Part { position, .. } = *kind {
                container = part_type(&place.type_, position, span)?;
                (place.type_, read_as) = (container.clone(), container.clone());
                place.path.push(Step::Part(position - 1));
            }
        }
        Ok((Place { span: tree.span, ..place }, read_as))
    }

    pub(super) fn whole_variable(&self, name: &Name) -> Checked<Place> {
        let binding = self.look_up(name)?;
        let (reason, hint) = match (binding.role, binding.block) {
            (Role::Argument { .. }, _) => {
                ("is a function's argument".into(), "copy it to a local variable")
            }
            (Role::LoopVariable, _) => {
                ("is a loop's variable".into(), "copy it to a local variable")
            }
            (Role::Global, block) if block != self.context.block => (
                format!("belongs to the `{}` block", block.word()),
                match block {
                    BlockKind::Data => "declare a copy in `transformed data`",
                    BlockKind::Parameters => {
                        "a parameter gets a distribution with `~`; a value computed from \
                         parameters goes in `transformed parameters`"
                    }
                    _ => "a variable is assigned only in the block that declares it",
                },
            ),
            _ => {
                let type_ = self.scope.variable(binding.slot).type_.clone();
                return Ok(Place { slot: binding.slot, path: Vec::new(), type_, span: name.span });
            }
        };
        Err(Diagnostic::error(
            name.span,
            format!("cannot assign to `{}`, which {reason}", name.text),
        )
        .label(binding.span, "declared here")
        .hint(hint))
    }

    /// The parts of an unpacking are stored as if at once, so none may affect another.
    fn check_unpacking(&self, tree: &ast::Expression, target: &Target) -> Checked<()> {
        let places = target.places();
        for (position, place) in places.iter().enumerate() {
            let name = &self.scope.variable(place.slot).name;
            let overlaps = |other: &&&Place| {
                other.slot == place.slot
                    && parts(other).zip(parts(place)).all(|(one, other)| one == other)
            };
            if let Some(other) = places[..position].iter().find(overlaps) {
                return Err(Diagnostic::error(
                    place.span,
                    format!("`{name}` is assigned twice in one statement"),
                )
                .label(other.span, "also assigned here"));
            }
            if let Some(read) = find_read(tree, name, false) {
                return Err(Diagnostic::error(
                    read,
                    format!("`{name}` cannot be used in an index while it is being assigned"),
                )
                .label(place.span, "assigned here"));
            }
        }
        Ok(())
    }
}

fn nested_indexes(span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        "on the left of an assignment, more brackets cannot follow a range or an array of indexes",
    )
    .hint("put all the indexes in one pair of brackets")
}

fn same_but_for_orientation(stored: &Type, read_as: &Type) -> bool {
    let is_vector =
        |type_: &Type| matches!(type_, Type::Numeric { form: Form::Vector | Form::RowVector, .. });
    stored == read_as
        || (stored.depth() == read_as.depth() && is_vector(stored) && is_vector(read_as))
}

/// The tuple parts along a place's path. Indexes are ignored, since they might be equal.
fn parts(place: &Place) -> impl Iterator<Item = usize> {
    place.path.iter().filter_map(|step| match step {
        Step::Part(part) => Some(*part),
        Step::Index(_) => None,
    })
}

/// The first use of the variable `name` inside an index.
fn find_read(tree: &ast::Expression, name: &str, in_index: bool) -> Option<Span> {
    match &tree.kind {
        ExpressionKind::Variable(variable) => {
            (in_index && variable.text == name).then_some(tree.span)
        }
        kind => tree.children().into_iter().enumerate().find_map(|(position, child)| {
            let is_index = position > 0 && matches!(kind, ExpressionKind::Index { .. });
            find_read(child, name, in_index || is_index)
        }),
    }
}
