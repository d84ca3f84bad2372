//! Names to keep or drop in; the variables of an output row, and the statements that make them, out.

use std::sync::{Arc, OnceLock};

use super::slice::{Slice, slice};
use super::{Instance, Model};
use crate::eval::Shape;
use crate::ir::{Declaration, Program, Statement};
use crate::syntax::nearest;

/// What a row has to do with a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Kept,
    /// It has no columns, but a statement that still runs uses it.
    Needed,
    Unused,
}

pub(super) struct Selection {
    /// For each slot of the program's frame, whether it is kept; and what that takes. `None` if
    /// nothing is dropped.
    part: Option<(Vec<bool>, Slice)>,
    /// The number of columns, and of those that are generated quantities.
    pub width: usize,
    pub generated_width: usize,
}

impl Model {
    /// The same model, whose rows have only the program's variables in `keep`, or all if that is
    /// empty, less those in `drop`. What only the others need is not computed.
    ///
    /// The rows hold the very values that whole rows would, unless a statement that is left out
    /// would have failed. It is an error if a name is not that of an output.
    pub fn with_outputs(&self, keep: &[String], drop: &[String]) -> Result<Model, String> {
        let instance = &self.instance;
        let names = || instance.outputs().map(|(declaration, _)| declaration.name.as_str());
        for name in keep.iter().filter(|&name| name != "lp__").chain(drop) {
            if !names().any(|known| known == name) {
                return Err(unknown(name, &names().collect::<Vec<_>>()));
            }
        }
        if let Some(name) = keep.iter().find(|name| drop.contains(name)) {
            return Err(format!("`{name}` cannot be both kept and dropped"));
        }
        let is_kept = |name| (keep.is_empty() || keep.contains(name)) && !drop.contains(name);
        let mut kept = vec![false; instance.program.frame.len()];
        instance.outputs().for_each(|(own, _)| kept[own.slot] = is_kept(&own.name));
        let drops_any = instance.outputs().any(|(own, _)| !kept[own.slot]);
        let part = drops_any.then(|| (kept.clone(), slice(&instance.program, kept)));
        let is_same = part.is_none() && self.selection.is_whole();
        Ok(Model {
            has_random_data: self.has_random_data,
            instance: instance.clone(),
            densities: self.densities.clone(),
            selection: Arc::new(Selection::new(instance, part)),
            output: if is_same { self.output.clone() } else { Arc::default() },
            columns: OnceLock::new(),
        })
    }

    /// The names of the variables that [`Model::with_outputs`] left out.
    pub fn dropped(&self) -> Vec<&str> {
        let declarations = self.instance.outputs().map(|(declaration, _)| declaration);
        let dropped = declarations.filter(|own| self.selection.role(own) != Role::Kept);
        dropped.map(|own| own.name.as_str()).collect()
    }
}

fn unknown(name: &str, known: &[&str]) -> String {
    if name.ends_with("__") {
        return format!("`{name}` is no variable: the method's own columns are always written");
    }
    let variable = name.split(['[', '.', ':']).next().unwrap_or(name);
    if known.contains(&variable) {
        return format!(
            "only whole variables are kept or dropped: is `{variable}` meant by `{name}`?"
        );
    }
    let hint = nearest(variable, known.iter().copied());
    format!(
        "the program has no parameter, transformed parameter or generated quantity `{name}`{}",
        hint.map(|other| format!("; is `{other}` meant?")).unwrap_or_default()
    )
}

impl Selection {
    pub fn whole(instance: &Instance) -> Self {
        Self::new(instance, None)
    }

    fn new(instance: &Instance, part: Option<(Vec<bool>, Slice)>) -> Self {
        let selection = Self { part, width: 0, generated_width: 0 };
        let count = |(_, shape): (_, &Shape)| shape.count().unwrap_or(0);
        let width = selection.kept(instance.outputs()).map(count).sum();
        let generated_width = selection.kept(instance.generated_quantities()).map(count).sum();
        Self { width, generated_width, ..selection }
    }

    pub fn is_whole(&self) -> bool {
        self.part.is_none()
    }

    pub fn role(&self, variable: &Declaration) -> Role {
        match &self.part {
            Some((kept, slice)) if !kept[variable.slot] => {
                if slice.needed[variable.slot] {
                    Role::Needed
                } else {
                    Role::Unused
                }
            }
            _ => Role::Kept,
        }
    }

    pub fn kept<'a>(
        &self,
        variables: impl Iterator<Item = (&'a Declaration, &'a Shape)>,
    ) -> impl Iterator<Item = (&'a Declaration, &'a Shape)> {
        variables.filter(|(declaration, _)| self.role(declaration) == Role::Kept)
    }

    /// What is run of `transformed parameters`, and of `generated quantities`.
    pub fn blocks<'a>(&'a self, program: &'a Program) -> [&'a [Statement]; 2] {
        match &self.part {
            Some((_, slice)) => [&slice.blocks[0], &slice.blocks[1]],
            None => [&program.transformed_parameters, &program.generated_quantities],
        }
    }
}
