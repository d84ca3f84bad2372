//! An AST in, the typed program out: names, types, overloads, promotions, and where each statement
//! may appear. Checking stops at the first error.
//!
//! Most files add the methods for one construct to the one `Checker`. [`mod@lint`] reads the typed
//! program afterwards, and [`format()`] runs the formatter with what checking found out.

mod assignment;
mod call;
mod declaration;
mod expression;
mod format;
mod function;
mod indexing;
mod limits;
pub mod lint;
mod mismatch;
mod operator;
mod overload;
mod placement;
mod removed;
mod returns;
mod scope;
mod statement;
mod suffix;
mod tilde;
mod tuple_levels;
mod types;

pub use format::{Formatted, format};
pub use lint::{Lint, lint};

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ir::{self, Level};
use crate::memory;
use crate::syntax::ast::{self, BlockKind};
use crate::syntax::{self, Diagnostic, Sources};

type Checked<T> = Result<T, Diagnostic>;

/// A valid program.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub program: Arc<ir::Program>,
    /// One rendered note for each kind of removed syntax that the program uses.
    pub notes: Vec<String>,
}

/// Parses and checks a program. The error is rendered, with its source line.
pub fn compile(sources: Sources) -> Result<Compiled, String> {
    analyse(sources, false).map(Analysis::into_compiled)
}

/// All that checking finds out.
struct Analysis {
    tree: ast::Program,
    program: ir::Program,
    notes: removed::Notes,
}

impl Analysis {
    fn sources(&self) -> &Sources {
        &self.program.sources
    }

    fn into_compiled(self) -> Compiled {
        let notes = self.notes.in_order().iter().map(|note| self.sources().render(note)).collect();
        Compiled { program: Arc::new(self.program), notes }
    }
}

fn analyse(mut sources: Sources, allows_undefined: bool) -> Result<Analysis, String> {
    let length: usize = sources.files().map(|(_, text)| text.len()).sum();
    if !memory::has_room(length * limits::MEMORY_PER_BYTE) {
        return Err(format!("error: there is not enough memory to compile {}", sources.name()));
    }
    let tree = syntax::parse(&mut sources).map_err(|error| sources.render(&error))?;
    let sources = Arc::new(sources);
    let mut checker = Checker { allows_undefined, ..Checker::new(&sources) };
    let program = checker.program(&tree).map_err(|error| sources.render(&error))?;
    let notes = checker.notes;
    Ok(Analysis { tree, program, notes })
}

/// Where in the program the checker is.
#[derive(Clone, Copy)]
struct Context {
    block: BlockKind,
    /// The index of the enclosing function.
    function: Option<usize>,
    in_loop: bool,
    /// In the sizes of a block's top-level variable, which must be the same for every draw.
    in_fixed_size: bool,
    /// The level of a real local variable here.
    local_level: Level,
}

impl Context {
    fn of(block: BlockKind) -> Context {
        let has_parameters = (BlockKind::Parameters..=BlockKind::Model).contains(&block);
        let local_level = if has_parameters { Level::PARAMETER } else { Level::DATA };
        Context { block, function: None, in_loop: false, in_fixed_size: false, local_level }
    }
}

struct Checker<'a> {
    sources: &'a Arc<Sources>,
    context: Context,
    scope: scope::Scope<'a>,
    functions: function::Functions<'a>,
    rules: overload::RuleCache,
    /// For each expression id, whether stanc's types say that it may depend on parameters. That
    /// decides what `data` admits. It is coarser than the level: it holds for `mu > 0`, and for
    /// a function's locals whatever its arguments are.
    varies: Vec<bool>,
    notes: removed::Notes,
    profiles: Vec<String>,
    /// Each one's place among `profiles`.
    profile_numbers: FxHashMap<&'a str, usize>,
    /// Whether a function may have no body. Such a program is only read, never run.
    allows_undefined: bool,
}

impl<'a> Checker<'a> {
    fn new(sources: &'a Arc<Sources>) -> Checker<'a> {
        Checker {
            sources,
            context: Context::of(BlockKind::Functions),
            scope: scope::Scope::new(sources.name()),
            functions: function::Functions::default(),
            rules: overload::RuleCache::default(),
            varies: Vec::new(),
            notes: removed::Notes::default(),
            profiles: Vec::new(),
            profile_numbers: FxHashMap::default(),
            allows_undefined: false,
        }
    }

    fn program(&mut self, tree: &'a ast::Program) -> Checked<ir::Program> {
        let block = |kind| tree.blocks.iter().find(|block| block.kind == kind);
        let statements = |kind| block(kind).map_or(&[][..], |block| &block.statements);
        if let Some(&comment) =
            tree.comments.iter().find(|&&span| self.sources.text(span).starts_with('#'))
        {
            self.notes.add(removed::Form::HashComment, comment);
        }
        let functions = block(BlockKind::Functions).map_or(&[][..], |block| &block.functions);
        let functions = self.function_definitions(functions)?;
        let data = self.declaration_block(BlockKind::Data, statements(BlockKind::Data))?;
        let transformed_data =
            self.top_block(BlockKind::TransformedData, statements(BlockKind::TransformedData))?;
        let parameters =
            self.declaration_block(BlockKind::Parameters, statements(BlockKind::Parameters))?;
        let transformed_parameters = self.top_block(
            BlockKind::TransformedParameters,
            statements(BlockKind::TransformedParameters),
        )?;
        self.context = Context::of(BlockKind::Model);
        let model = self.local_block(statements(BlockKind::Model))?;
        let generated_quantities = self.top_block(
            BlockKind::GeneratedQuantities,
            statements(BlockKind::GeneratedQuantities),
        )?;
        self.check_jacobian_calls()?;
        Ok(ir::Program {
            sources: Arc::clone(self.sources),
            functions,
            frame: self.scope.take_frame(),
            data,
            transformed_data,
            parameters,
            transformed_parameters,
            model,
            generated_quantities,
            profiles: std::mem::take(&mut self.profiles),
            expression_count: self.varies.len() as u32,
        })
    }
}
