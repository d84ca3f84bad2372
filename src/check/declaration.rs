//! Declarations in, typed declarations out: sizes, constraints, and what each block may declare.

use super::scope::Role;
use super::{Checked, Checker, Context, removed, types};
use crate::ir::{Constraint, Declaration, Element, Expression, SizedType};
use crate::library::constraints::Structure;
use crate::syntax::ast::{self, BlockKind, SettingName, SizedElement, StatementKind, TypeName};
use crate::syntax::{Diagnostic, Span};
use crate::value::{Scalar, Type};

impl<'a> Checker<'a> {
    /// The `data` or `parameters` block.
    pub(super) fn declaration_block(
        &mut self,
        block: BlockKind,
        trees: &'a [ast::Statement],
    ) -> Checked<Vec<Declaration>> {
        self.context = Context::of(block);
        let misplaced = |span, what| {
            Diagnostic::error(span, format!("the `{}` block cannot have {what}", block.word()))
                .hint(format!(
                    "it only declares variables; compute values in `transformed {}`",
                    block.word()
                ))
        };
        let mut declarations = Vec::new();
        for tree in trees {
            match &tree.kind {
                StatementKind::Empty => {}
                StatementKind::Declaration { type_, variables } => {
                    for variable in variables {
                        if let Some(value) = &variable.value {
                            return Err(misplaced(value.span, "initial values"));
                        }
                        declarations.push(self.declaration(
                            type_,
                            variable,
                            Role::Global,
                            tree.span,
                        )?);
                    }
                }
                _ => return Err(misplaced(tree.span, "statements")),
            }
        }
        Ok(declarations)
    }

    pub(super) fn declaration(
        &mut self,
        written: &'a ast::SizedType,
        variable: &'a ast::Declarator,
        role: Role,
        span: Span,
    ) -> Checked<Declaration> {
        let name = &variable.name;
        let dimensions = match &variable.old_dimensions[..] {
            [] => &written.dimensions,
            old => {
                self.notes.add(removed::Form::ArrayDeclaration, span);
                old
            }
        };
        let (sized, type_) = self.sized_type(written, dimensions, role)?;
        let block = self.context.block;
        if role == Role::Global
            && matches!(block, BlockKind::Parameters | BlockKind::TransformedParameters)
            && types::holds(&type_, |scalar| scalar == Scalar::Int)
        {
            return Err(Diagnostic::error(
                written.span,
                format!("a variable of the `{}` block cannot hold integers", block.word()),
            )
            .hint(match block {
                BlockKind::Parameters => {
                    "Stan samples only continuous parameters; sum a discrete one out of the density"
                }
                _ => "make it a local variable, inside braces, or move it to `transformed data`",
            }));
        }
        let slot = self.declare(name, type_.clone(), role, self.context.local_level)?;
        let value = variable.value.as_ref().map(|tree| {
            let value = self.expression(tree)?;
            self.convert(value, &type_, |found| {
                format!("`{}` is declared as `{type_}`, but this value is `{found}`", name.text)
            })
        });
        Ok(Declaration {
            name: name.text.clone(),
            slot,
            value: value.transpose()?,
            type_,
            sized,
            span,
            name_span: name.span,
        })
    }

    fn sized_type(
        &mut self,
        written: &'a ast::SizedType,
        dimensions: &'a [ast::Expression],
        role: Role,
    ) -> Checked<(SizedType, Type)> {
        let depth = dimensions.len();
        let dimensions = self.sizes(dimensions, role)?;
        let (element, type_) = match &written.element {
            SizedElement::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.sized_type(part, &part.dimensions, role));
                let (sized, parts) = parts.collect::<Checked<(Vec<_>, Vec<_>)>>()?;
                (Element::Tuple(sized), Type::Tuple { depth, parts })
            }
            SizedElement::Named { name, settings, sizes } => {
                if role != Role::Global && (!settings.is_empty() || *name != name.unconstrained()) {
                    return Err(Diagnostic::error(
                        written.span,
                        "a local variable cannot have a constraint",
                    )
                    .hint(format!(
                        "declare a plain `{}`; constraints belong at the top \
                         level of blocks other than `model`",
                        name.unconstrained().word()
                    )));
                }
                let (form, scalar) = types::form_and_scalar(*name);
                let type_ = Type::Numeric { depth, form, scalar };
                let constraint = Box::new(self.constraint(*name, settings, &type_)?);
                // A square matrix is written with one size, which serves for both.
                let sizes = self.sizes(sizes.iter().cycle().take(form.rank()), role)?;
                (Element::Numeric { form, scalar, sizes, constraint }, type_)
            }
        };
        Ok((SizedType { dimensions, element }, type_))
    }

    fn sizes(
        &mut self,
        trees: impl IntoIterator<Item = &'a ast::Expression>,
        role: Role,
    ) -> Checked<Vec<Expression>> {
        self.context.in_fixed_size = role == Role::Global;
        let sizes = trees.into_iter().map(|tree| self.integer(tree, "a size")).collect();
        self.context.in_fixed_size = false;
        sizes
    }

    fn constraint(
        &mut self,
        name: TypeName,
        settings: &'a [ast::Setting],
        type_: &Type,
    ) -> Checked<Constraint> {
        let mut setting = |wanted| {
            let found = settings.iter().find(|setting| setting.name == wanted);
            found.map(|setting| self.setting(setting, type_)).transpose()
        };
        Ok(match (name, settings.first().map(|first| first.name)) {
            (_, Some(SettingName::Lower | SettingName::Upper)) => Constraint::Bounds {
                lower: setting(SettingName::Lower)?,
                upper: setting(SettingName::Upper)?,
            },
            (_, Some(SettingName::Offset | SettingName::Multiplier)) => Constraint::Affine {
                offset: setting(SettingName::Offset)?,
                multiplier: setting(SettingName::Multiplier)?,
            },
            _ => structure(name).map_or(Constraint::None, Constraint::Structured),
        })
    }

    /// A bound, offset or multiplier of a variable of type `type_`.
    fn setting(&mut self, setting: &'a ast::Setting, type_: &Type) -> Checked<Expression> {
        if types::holds(type_, |scalar| scalar == Scalar::Complex) {
            return Err(Diagnostic::error(
                setting.span,
                "a complex variable cannot have a constraint",
            ));
        }
        let value = self.expression(&setting.value)?;
        let allowed = match &value.type_ {
            found if found == type_ => return Ok(value),
            _ if *type_ == Type::INT => "an `int`".into(),
            found if types::is_int_or_real(found) && types::is_discrete(type_) => return Ok(value),
            found if types::is_int_or_real(found) => return Ok(self.promote(value, &Type::REAL)),
            _ if *type_ == Type::REAL => "a scalar".into(),
            _ => format!("a scalar or `{type_}`"),
        };
        let message = format!(
            "`{}` must be {allowed} here, but this is `{}`",
            setting.name.word(),
            value.type_
        );
        Err(Diagnostic::error(value.span, message))
    }
}

fn structure(name: TypeName) -> Option<Structure> {
    Some(match name {
        TypeName::Ordered => Structure::Ordered,
        TypeName::PositiveOrdered => Structure::PositiveOrdered,
        TypeName::Simplex => Structure::Simplex,
        TypeName::UnitVector => Structure::UnitVector,
        TypeName::SumToZeroVector | TypeName::SumToZeroMatrix => Structure::SumToZero,
        TypeName::CholeskyFactorCorr => Structure::CholeskyFactorCorr,
        TypeName::CholeskyFactorCov => Structure::CholeskyFactorCov,
        TypeName::CorrMatrix => Structure::CorrMatrix,
        TypeName::CovMatrix => Structure::CovMatrix,
        TypeName::ColumnStochasticMatrix => Structure::ColumnStochastic,
        TypeName::RowStochasticMatrix => Structure::RowStochastic,
        _ => return None,
    })
}
