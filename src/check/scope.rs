//! Which variables are visible, and the frame that gives each one a slot.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Checked, Checker, limits, removed, types};
use crate::ir::{Level, Slot, Variable};
use crate::syntax::ast::{BlockKind, Name};
use crate::syntax::{self, Diagnostic, Span};
use crate::value::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Declared at the top level of a block other than `model`.
    Global,
    Local,
    Argument {
        data_only: bool,
    },
    LoopVariable,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub slot: Slot,
    pub role: Role,
    pub block: BlockKind,
    pub level: Level,
    /// The name in its declaration.
    pub span: Span,
}

impl Binding {
    /// Whether stanc takes it to depend on parameters, outside `generated quantities`.
    pub fn may_vary(&self) -> bool {
        let in_data_block = matches!(self.block, BlockKind::Data | BlockKind::TransformedData);
        !in_data_block && self.role != Role::Argument { data_only: true }
    }
}

pub struct Scope<'a> {
    frame: Vec<Variable>,
    /// Stan has no shadowing, so one map serves for all the nested scopes.
    visible: FxHashMap<&'a str, Binding>,
    /// The visible names, in the order declared.
    order: Vec<&'a str>,
    /// The name that stanc gives the model's C++ class.
    model_name: String,
}

impl Scope<'_> {
    pub fn new(file_name: &str) -> Self {
        let stem = Path::new(file_name).file_stem().unwrap_or_default().to_string_lossy();
        let model_name = format!("{stem}_model");
        Scope { frame: Vec::new(), visible: FxHashMap::default(), order: Vec::new(), model_name }
    }

    pub fn get(&self, name: &str) -> Option<Binding> {
        self.visible.get(name).copied()
    }

    pub fn variable(&self, slot: Slot) -> &Variable {
        &self.frame[slot]
    }

    /// Ends the frame, and with it every variable.
    pub fn take_frame(&mut self) -> Vec<Variable> {
        self.visible.clear();
        self.order.clear();
        std::mem::take(&mut self.frame)
    }
}

impl<'a> Checker<'a> {
    /// Runs `check`, then forgets the variables that it declared.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = self.scope.order.len();
        let checked = check(self)?;
        for name in self.scope.order.drain(outer..) {
            self.scope.visible.remove(name);
        }
        Ok(checked)
    }

    /// The rules for any new name, of a variable or of a function.
    pub(super) fn check_new_name(&mut self, name: &Name) -> Checked<()> {
        let Name { text, span } = name;
        if text.ends_with("_lupdf") || text.ends_with("_lupmf") {
            return Err(Diagnostic::error(
                *span,
                "a name that you define cannot end in `_lupdf` or `_lupmf`",
            )
            .hint(
                "define a function that ends in `_lpdf` or `_lpmf`, \
                 and the other form comes with it",
            ));
        }
        if *text == self.scope.model_name {
            return Err(Diagnostic::error(
                *span,
                format!("`{text}` is the name of the model itself"),
            )
            .hint("Stan names a model after its file; rename this, or the file"));
        }
        if syntax::is_newly_reserved(text) {
            self.notes.add(removed::Form::ReservedName, *span);
        }
        Ok(())
    }

    pub(super) fn declare(
        &mut self,
        name: &'a Name,
        type_: Type,
        role: Role,
        level: Level,
    ) -> Checked<Slot> {
        self.check_new_name(name)?;
        limits::check_type(&type_, name.span)?;
        if let Some(earlier) = self.scope.get(&name.text) {
            return Err(Diagnostic::error(
                name.span,
                format!("`{}` is already declared", name.text),
            )
            .label(earlier.span, "first declared here")
            .hint("a variable cannot hide another, even in an inner scope; choose a new name"));
        }
        let slot = self.scope.frame.len();
        let level = if types::is_discrete(&type_) { Level::DATA } else { level };
        self.scope.frame.push(Variable { name: name.text.clone(), type_ });
        let binding = Binding { slot, role, block: self.context.block, level, span: name.span };
        self.scope.visible.insert(&name.text, binding);
        self.scope.order.push(&name.text);
        Ok(slot)
    }

    pub(super) fn look_up(&self, name: &Name) -> Checked<Binding> {
        let Name { text, span } = name;
        if let Some(binding) = self.scope.get(text) {
            return Ok(binding);
        }
        let error = Diagnostic::error(*span, format!("`{text}` is not declared"));
        Err(if self.scope.frame.iter().any(|variable| variable.name == *text) {
            Diagnostic::error(*span, format!("`{text}` is no longer in scope")).hint(
                "a variable of the `model` block, of a loop or of inner braces ends with them",
            )
        } else if let Some(guess) = syntax::nearest(text, self.scope.order.iter().copied()) {
            error.hint(format!("did you mean `{guess}`?"))
        } else if self.is_function(text) {
            Diagnostic::error(
                *span,
                format!("`{text}` is a function, and no variable has that name"),
            )
            .hint(format!("declare the variable first, or call the function: `{text}(...)`"))
        } else if self.context.function.is_some() {
            error.hint("a function sees only its arguments and its own variables")
        } else {
            error.hint("a variable must be declared, with its type, before it is used")
        })
    }
}
