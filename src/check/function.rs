//! The `functions` block in, typed functions out: their signatures first, then their bodies.

use std::fmt;

use rustc_hash::FxHashMap;

use super::overload::callable_rows;
use super::scope::Role;
use super::{Checked, Checker, Context, limits, removed, returns, suffix, types};
use crate::ir::{self, Level};
use crate::library::signature::Parameter;
use crate::syntax::ast::{self, BlockKind, Name};
use crate::syntax::{Diagnostic, Span};
use crate::value::Type;

pub struct Signature<'a> {
    pub name: &'a str,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
    /// Whether its body has `jacobian +=` or calls a `_jacobian` function.
    pub adjusts_jacobian: bool,
    /// The definition, or the forward declaration until that is seen.
    tree: &'a ast::Function,
}

impl fmt::Display for Signature<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |parameter: &Parameter| {
            format!("{}{}", if parameter.data_only { "data " } else { "" }, parameter.type_)
        };
        let parameters = self.parameters.iter().map(show).collect::<Vec<_>>().join(", ");
        write!(
            f,
            "({parameters}) -> {}",
            self.result.as_ref().map_or("void".into(), Type::to_string)
        )
    }
}

/// The user's functions. All are visible everywhere, whatever their order.
#[derive(Default)]
pub struct Functions<'a> {
    signatures: Vec<Signature<'a>>,
    by_name: FxHashMap<&'a str, Vec<usize>>,
    /// Calls of `_jacobian` functions where no Jacobian can be adjusted, each with its error.
    pub stray_jacobian_calls: Vec<(usize, Diagnostic)>,
}

impl<'a> Functions<'a> {
    pub fn overloads(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn signature(&self, index: usize) -> &Signature<'a> {
        &self.signatures[index]
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.signatures.iter().map(|signature| signature.name)
    }

    pub fn mark_adjusting(&mut self, index: usize) {
        self.signatures[index].adjusts_jacobian = true;
    }
}

impl<'a> Checker<'a> {
    pub(super) fn function_definitions(
        &mut self,
        trees: &'a [ast::Function],
    ) -> Checked<Vec<ir::Function>> {
        for tree in trees {
            self.add_signature(tree)?;
        }
        (0..self.functions.signatures.len()).map(|index| self.define(index)).collect()
    }

    fn add_signature(&mut self, tree: &'a ast::Function) -> Checked<()> {
        self.check_new_name(&tree.name)?;
        let mut written =
            tree.result.iter().chain(tree.parameters.iter().map(|parameter| &parameter.type_));
        if let Some(old) = written.find(|type_| type_.old_brackets) {
            self.notes.add(removed::Form::ArraySignature, old.span);
        }
        let parameter = |tree: &ast::Parameter| Parameter {
            type_: types::from_unsized(&tree.type_),
            data_only: tree.data_only,
        };
        let signature = Signature {
            name: &tree.name.text,
            span: tree.name.span,
            parameters: tree.parameters.iter().map(parameter).collect(),
            result: tree.result.as_ref().map(types::from_unsized),
            adjusts_jacobian: false,
            tree,
        };
        if let Some(result) = &signature.result {
            limits::check_type(result, signature.span)?;
        }
        check_density_signature(&signature)?;
        let is_newer = self.check_against_library(&signature)?;
        let Functions { signatures, by_name, .. } = &mut self.functions;
        let overloads = by_name.entry(signature.name).or_default();
        let takes_the_same = |earlier: &Signature| {
            let types = earlier.parameters.iter().map(|parameter| &parameter.type_);
            types.eq(signature.parameters.iter().map(|parameter| &parameter.type_))
        };
        let index = match overloads.iter().find(|&&index| takes_the_same(&signatures[index])) {
            Some(&index) => {
                check_completes(&signatures[index], &signature)?;
                signatures[index] = signature;
                index
            }
            None => {
                overloads.push(signatures.len());
                signatures.push(signature);
                signatures.len() - 1
            }
        };
        self.notes.mention(index, removed::Mention::Name(tree.name.span));
        if is_newer {
            self.notes.misnamed(index, removed::Form::NewerFunction, tree.name.span);
        }
        Ok(())
    }

    /// Whether it redefines a function that Stan has added since; any other clash is an error.
    fn check_against_library(&mut self, signature: &Signature) -> Checked<bool> {
        let Signature { name, span, .. } = *signature;
        let types: Vec<_> =
            signature.parameters.iter().map(|parameter| parameter.type_.clone()).collect();
        for row in callable_rows(name) {
            let problem = match self.rules.of(row, span)? {
                rules if rules.is_variadic() => "and cannot be overloaded",
                rules if rules.lists(&types) => "and already takes these arguments",
                _ => continue,
            };
            if !removed::is_newer_function(name) {
                let message = format!("`{name}` is in Stan's library, {problem}");
                return Err(Diagnostic::error(span, message).hint("choose another name"));
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn define(&mut self, index: usize) -> Checked<ir::Function> {
        let Signature { tree, parameters, result, .. } = self.functions.signature(index);
        let (tree, parameters, result) = (*tree, parameters.clone(), result.clone());
        let Name { text: name, span } = &tree.name;
        if tree.body.is_none() && !self.allows_undefined {
            return Err(Diagnostic::error(
                *span,
                format!("`{name}` is declared but never defined"),
            )
            .hint("give it a body in Stan; stannic does not support functions written in C++"));
        }
        let statements = tree.body.as_deref().unwrap_or_default();
        self.context = Context { function: Some(index), ..Context::of(BlockKind::Functions) };
        for (position, (written, Parameter { type_, data_only })) in
            tree.parameters.iter().zip(parameters).enumerate()
        {
            let level = if data_only || types::is_discrete(&type_) {
                Level::DATA
            } else {
                Level::argument(position)
            };
            self.declare(&written.name, type_, Role::Argument { data_only }, level)?;
            self.context.local_level = self.context.local_level | level;
        }
        let body = self.local_block(statements)?;
        if result.is_some() && tree.body.is_some() && !returns::always(statements) {
            return Err(Diagnostic::error(
                *span,
                format!("`{name}` can reach its end without returning a value"),
            )
            .label(Span { start: tree.span.end - 1, ..tree.span }, "the function ends here")
            .hint("end every path with `return` or `reject`"));
        }
        let frame = self.scope.take_frame();
        Ok(ir::Function {
            name: name.clone(),
            arity: tree.parameters.len(),
            frame,
            result,
            body,
            span: *span,
        })
    }
}

fn check_density_signature(signature: &Signature) -> Checked<()> {
    let Signature { name, span, .. } = *signature;
    let variate_is_discrete =
        signature.parameters.first().map(|first| types::is_discrete(&first.type_));
    let (problem, hint) = match (suffix::ending(name), variate_is_discrete) {
        _ if suffix::is_conditional(name) && signature.result != Some(Type::REAL) => {
            ("must return a `real`", "its suffix makes it a probability function")
        }
        ("lpdf", None | Some(true)) => (
            "must take real values as its first argument",
            "a function of integers ends in `_lpmf`",
        ),
        ("lpmf", None | Some(false)) => (
            "must take integers as its first argument",
            "a function of real values ends in `_lpdf`",
        ),
        _ => return Ok(()),
    };
    Err(Diagnostic::error(span, format!("`{name}` {problem}")).hint(hint))
}

/// Two signatures with the same argument types must be a declaration and then its definition.
fn check_completes(earlier: &Signature, later: &Signature) -> Checked<()> {
    let problem = if earlier.result != later.result {
        "cannot have overloads that differ only in what they return"
    } else if earlier.tree.body.is_some() {
        "is already defined for these arguments"
    } else if later.tree.body.is_none() {
        "is already declared for these arguments"
    } else if earlier.parameters != later.parameters {
        "must mark the same arguments as `data` as its declaration does"
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(later.span, format!("`{}` {problem}", later.name))
        .label(earlier.span, "the earlier one"))
}
