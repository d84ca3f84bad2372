//! The grammar's pairs for types and declarations in, their AST out.

use super::{Builder, Children, Node, Result, name, span_of, unexpected};
use crate::syntax::ast::{
    Declarator, Expression, Setting, SettingName, SizedElement, SizedType, StatementKind, TypeName,
    UnsizedElement, UnsizedType,
};
use crate::syntax::{Diagnostic, Rule, Span};

fn type_name(node: &Node) -> Result<TypeName> {
    TypeName::from_word(node.as_str()).ok_or_else(|| unexpected(span_of(node)))
}

pub(super) fn unsized_type(node: Node) -> Result<UnsizedType> {
    let mut children = Children::of(node);
    children.optional(Rule::array_keyword);
    let leading = children.optional(Rule::unsized_dimensions);
    let node = children.required()?;
    let element = if node.as_rule() == Rule::unsized_tuple {
        UnsizedElement::Tuple(node.into_inner().skip(1).map(unsized_type).collect::<Result<_>>()?)
    } else {
        let name = type_name(&node)?;
        if name != name.unconstrained() {
            return Err(Diagnostic::error(
                span_of(&node),
                "a function's signature cannot have constrained types",
            )
            .hint(format!("write `{}`", name.unconstrained().word())));
        }
        UnsizedElement::Named(name)
    };
    let trailing = children.next();
    let old_brackets = trailing.is_some();
    let depth =
        leading.or(trailing).map_or(0, |brackets| brackets.as_str().matches(',').count() + 1);
    Ok(UnsizedType { depth, old_brackets, element, span: children.span })
}

impl Builder<'_> {
    pub(super) fn declaration(&mut self, mut children: Children) -> Result<StatementKind> {
        let type_ = self.sized_type(children.required()?)?;
        let variables: Vec<_> =
            children.map(|node| self.declarator(node)).collect::<Result<_>>()?;
        let is_plain =
            type_.dimensions.is_empty() && matches!(type_.element, SizedElement::Named { .. });
        if let Some(old) = variables.iter().find(|variable| !variable.old_dimensions.is_empty())
            && (variables.len() > 1 || !is_plain)
        {
            return Err(Diagnostic::error(
                old.name.span,
                "sizes cannot follow the name in this declaration",
            )
            .hint("give all of an array's sizes first, as in `array[M, N] real x`"));
        }
        Ok(StatementKind::Declaration { type_, variables })
    }

    fn declarator(&mut self, node: Node) -> Result<Declarator> {
        let mut children = Children::of(node);
        Ok(Declarator {
            name: name(&children.required()?)?,
            old_dimensions: self.sizes(&mut children)?,
            value: self.optional_expression(&mut children)?,
        })
    }

    fn sizes(&mut self, children: &mut Children) -> Result<Vec<Expression>> {
        children.optional(Rule::sizes).map_or(Ok(Vec::new()), |sizes| self.expressions(sizes))
    }

    fn sized_type(&mut self, node: Node) -> Result<SizedType> {
        let mut children = Children::of(node);
        let span = children.span;
        children.optional(Rule::array_keyword);
        let dimensions = self.sizes(&mut children)?;
        let node = children.required()?;
        if node.as_rule() == Rule::sized_tuple {
            let parts = node.into_inner().skip(1).map(|part| self.sized_type(part));
            return Ok(SizedType {
                dimensions,
                element: SizedElement::Tuple(parts.collect::<Result<_>>()?),
                span,
            });
        }
        let name = type_name(&node)?;
        let mut settings = Vec::new();
        for setting in children.optional(Rule::constraint).into_iter().flat_map(Node::into_inner) {
            let setting = self.setting(setting)?;
            check_setting(name, &settings, &setting)?;
            settings.push(setting);
        }
        let sizes = self.sizes(&mut children)?;
        check_size_count(name, sizes.len(), span_of(&node).to(span))?;
        Ok(SizedType { dimensions, element: SizedElement::Named { name, settings, sizes }, span })
    }

    fn setting(&mut self, node: Node) -> Result<Setting> {
        let mut children = Children::of(node);
        let span = children.span;
        let name = SettingName::from_word(children.required()?.as_str())
            .ok_or_else(|| unexpected(span))?;
        Ok(Setting { name, value: self.expression(children.required()?)?, span })
    }
}

fn check_setting(type_: TypeName, earlier: &[Setting], setting: &Setting) -> Result<()> {
    let is_bound =
        |setting: &Setting| matches!(setting.name, SettingName::Lower | SettingName::Upper);
    let message = if type_ != type_.unconstrained() {
        format!("`{}` has a constraint of its own, and cannot take another", type_.word())
    } else if type_ == TypeName::Int && !is_bound(setting) {
        "an integer cannot have an offset or a multiplier".into()
    } else if earlier.iter().any(|other| other.name == setting.name) {
        format!("`{}` is given twice", setting.name.word())
    } else if earlier.iter().any(|other| is_bound(other) != is_bound(setting)) {
        "bounds cannot be combined with an offset or a multiplier".into()
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(setting.span, message))
}

fn check_size_count(type_: TypeName, count: usize, span: Span) -> Result<()> {
    let word = type_.word();
    let (needed, example) = match type_.size_counts() {
        counts if counts.contains(&count) => return Ok(()),
        [0] => ("no size", format!("an array of them is written `array[N] {word}`")),
        [1] => ("one size", format!("write `{word}[N]`")),
        [2] => ("two sizes", format!("write `{word}[M, N]`")),
        _ => ("one or two sizes", format!("write `{word}[N]` or `{word}[M, N]`")),
    };
    Err(Diagnostic::error(span, format!("`{word}` takes {needed}")).hint(example))
}
