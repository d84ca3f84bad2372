//! The grammar's pairs, free of errors, in; blocks, functions and statements out.

mod expression;
mod types;

use pest::iterators::{Pair, Pairs};

use super::ast::{
    Assignment, BinaryOperator, Block, BlockKind, Expression, ExpressionKind, Function,
    MessageKind, Name, Parameter, Printable, SettingName, Statement, StatementKind, Truncation,
};
use super::faults::not_a_type;
use super::words::is_reserved;
use super::{Diagnostic, Rule, Sources, Span};

type Node<'a> = Pair<'a, Rule>;
type Result<T> = std::result::Result<T, Diagnostic>;

pub fn blocks(mut pairs: Pairs<Rule>, sources: &Sources) -> Result<Vec<Block>> {
    let mut builder = Builder { sources, operators: 0 };
    let Some(root) = pairs.next() else { return Ok(Vec::new()) };
    if root.as_rule() == Rule::functions_file {
        return Ok(vec![builder.block(root, BlockKind::Functions)?]);
    }
    let mut blocks: Vec<Block> = Vec::new();
    for node in root.into_inner().filter(|node| node.as_rule() != Rule::EOI) {
        let header = Children::of(node.clone()).required()?;
        let words = header.as_str().split_whitespace().collect::<Vec<_>>().join(" ");
        let kind = BlockKind::from_word(&words).ok_or_else(|| unexpected(span_of(&header)))?;
        if let Some(earlier) = blocks.iter().find(|block| block.kind >= kind) {
            let message = match earlier.kind {
                same if same == kind => format!("the program already has a `{words}` block"),
                later => {
                    format!("the `{words}` block must come before the `{}` block", later.word())
                }
            };
            return Err(Diagnostic::error(span_of(&header), message)
                .hint(format!("the blocks go in the order {}", BlockKind::WORDS.join(", "))));
        }
        blocks.push(builder.block(node, kind)?);
    }
    Ok(blocks)
}

/// A pair that ends in an optional part also covers the blanks after it, so those are trimmed.
fn span_of(node: &Node) -> Span {
    let start = node.as_span().start();
    Span::new(start, start + node.as_str().trim_ascii_end().len())
}

/// The grammar and this module disagree.
fn unexpected(span: Span) -> Diagnostic {
    Diagnostic::error(span, "the parser cannot make sense of this, which is a bug in stannic")
}

/// A pair's children, taken from the front.
struct Children<'a> {
    front: Option<Node<'a>>,
    rest: Pairs<'a, Rule>,
    span: Span,
}

impl<'a> Children<'a> {
    fn of(node: Node<'a>) -> Children<'a> {
        let span = span_of(&node);
        let mut rest = node.into_inner();
        Children { front: rest.next(), rest, span }
    }

    fn required(&mut self) -> Result<Node<'a>> {
        self.next().ok_or_else(|| unexpected(self.span))
    }

    fn optional(&mut self, rule: Rule) -> Option<Node<'a>> {
        if self.front.as_ref()?.as_rule() == rule { self.next() } else { None }
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        std::mem::replace(&mut self.front, self.rest.next())
    }
}

fn name(node: &Node) -> Result<Name> {
    let (text, span) = (node.as_str(), span_of(node));
    if text.ends_with("__") {
        let error = Diagnostic::error(
            span,
            format!("`{text}` cannot be a name: those that end in `__` are reserved"),
        );
        return Err(if text == "lp__" {
            error.hint("write `target += ...` to add to it, and `target()` to read it")
        } else {
            error
        });
    }
    if !is_reserved(text) {
        return Ok(Name { text: text.into(), span });
    }
    let error =
        Diagnostic::error(span, format!("`{text}` is a reserved word, and cannot be a name"));
    Err(match text {
        "target" => {
            error.hint("write `target += ...` to add to the log density, and `target()` to read it")
        }
        "true" | "false" => error.hint("Stan writes true as 1 and false as 0"),
        _ => error,
    })
}

struct Builder<'a> {
    sources: &'a Sources,
    /// How many operators the enclosing expressions have.
    operators: usize,
}

impl Builder<'_> {
    fn block(&mut self, node: Node, kind: BlockKind) -> Result<Block> {
        let mut block =
            Block { kind, functions: Vec::new(), statements: Vec::new(), span: span_of(&node) };
        for child in node.into_inner() {
            match child.as_rule() {
                Rule::block_name | Rule::functions_keyword | Rule::EOI => {}
                Rule::function => block.functions.push(self.function(child)?),
                _ => block.statements.push(self.statement(child)?),
            }
        }
        Ok(block)
    }

    fn function(&mut self, node: Node) -> Result<Function> {
        let mut children = Children::of(node);
        let result = match children.optional(Rule::void_keyword) {
            Some(_) => None,
            None => Some(types::unsized_type(children.required()?)?),
        };
        let function_name = name(&children.required()?)?;
        let mut parameters = Vec::new();
        while let Some(parameter) = children.optional(Rule::parameter) {
            let mut parts = Children::of(parameter);
            let data_only = parts.optional(Rule::data_keyword).is_some();
            let type_ = types::unsized_type(parts.required()?)?;
            parameters.push(Parameter { data_only, type_, name: name(&parts.required()?)? });
        }
        let body = children.optional(Rule::block_statement);
        let body = body.map(|body| self.statements(Children::of(body))).transpose()?;
        Ok(Function { result, name: function_name, parameters, body, span: children.span })
    }

    fn statements(&mut self, children: Children) -> Result<Vec<Statement>> {
        children.map(|child| self.statement(child)).collect()
    }

    fn body(&mut self, children: &mut Children) -> Result<Box<Statement>> {
        self.statement(children.required()?).map(Box::new)
    }

    fn statement(&mut self, node: Node) -> Result<Statement> {
        let rule = node.as_rule();
        let mut children = Children::of(node);
        let span = children.span;
        let kind = match rule {
            Rule::declaration => self.declaration(children)?,
            Rule::simple_statement => self.simple_statement(children)?,
            Rule::block_statement => StatementKind::Block(self.statements(children)?),
            Rule::empty_statement => StatementKind::Empty,
            _ => {
                let keyword = children.required()?;
                self.keyword_statement(keyword.as_str(), children)?
            }
        };
        Ok(Statement { kind, span })
    }

    fn keyword_statement(
        &mut self,
        keyword: &str,
        mut children: Children,
    ) -> Result<StatementKind> {
        Ok(match keyword {
            "if" => StatementKind::If {
                condition: self.expression(children.required()?)?,
                then: self.body(&mut children)?,
                otherwise: children.next().map(|_else| self.body(&mut children)).transpose()?,
            },
            "while" => StatementKind::While {
                condition: self.expression(children.required()?)?,
                body: self.body(&mut children)?,
            },
            "for" => {
                let variable = name(&children.required()?)?;
                children.optional(Rule::in_keyword);
                let first = self.expression(children.required()?)?;
                let last = self.optional_expression(&mut children)?;
                let body = self.body(&mut children)?;
                match last {
                    Some(last) => StatementKind::For { variable, first, last, body },
                    None => StatementKind::ForEach { variable, container: first, body },
                }
            }
            "return" => StatementKind::Return(self.optional_expression(&mut children)?),
            "break" => StatementKind::Break,
            "continue" => StatementKind::Continue,
            "profile" => StatementKind::Profile {
                name: self.string(&children.required()?),
                body: self.statements(children)?,
            },
            _ => {
                let kind =
                    MessageKind::from_word(keyword).ok_or_else(|| unexpected(children.span))?;
                let items = children.map(|item| match item.as_rule() {
                    Rule::string => Ok(Printable::Text(self.string(&item))),
                    _ => self.expression(item).map(Printable::Value),
                });
                StatementKind::Message { kind, items: items.collect::<Result<_>>()? }
            }
        })
    }

    /// The grammar sees strings blanked, so their text comes from the file.
    fn string(&self, node: &Node) -> String {
        self.sources.text(span_of(node)).trim_matches('"').into()
    }

    fn simple_statement(&mut self, mut children: Children) -> Result<StatementKind> {
        let head = children.required()?;
        if let Some(operator) = children.optional(Rule::assignment_operator) {
            let operator = match operator.as_str() {
                "=" => Assignment::Plain,
                "<-" => Assignment::Arrow,
                compound => BinaryOperator::from_word(compound.trim_end_matches('='))
                    .map(Assignment::Compound)
                    .ok_or_else(|| unexpected(children.span))?,
            };
            // `reel<lower=0> x;` reads as an assignment to `reel < lower`.
            if let Some((word, setting)) = head.as_str().split_once('<')
                && SettingName::from_word(setting.trim()).is_some()
            {
                let start = head.as_span().start();
                return Err(not_a_type(word.trim(), Span::new(start, start + word.trim().len())));
            }
            let value = self.expression(children.required()?);
            return Ok(match (head.as_str().trim_ascii_end(), operator) {
                ("target", Assignment::Compound(BinaryOperator::Add)) => {
                    StatementKind::IncrementTarget(value?)
                }
                ("jacobian", Assignment::Compound(BinaryOperator::Add)) => {
                    StatementKind::IncrementJacobian(value?)
                }
                _ => StatementKind::Assignment {
                    target: self.expression(head)?,
                    operator,
                    value: value?,
                },
            });
        }
        let head = self.expression(head)?;
        match (children.next(), head.kind) {
            (Some(distribution), kind) => {
                self.tilde(Expression { kind, span: head.span }, distribution)
            }
            (None, ExpressionKind::Call { name, arguments, bar: false }) => {
                Ok(StatementKind::Call { name, arguments })
            }
            (None, kind) => {
                let error = Diagnostic::error(head.span, "this value is computed but not used");
                Err(error.hint(match kind {
                    ExpressionKind::Call { .. } => {
                        "to add it to the log density, write `target += ...`"
                    }
                    ExpressionKind::Binary(BinaryOperator::Equal, ..) => "to assign, write `=`",
                    _ => {
                        "a statement assigns with `=`, gives a distribution \
                         with `~`, or calls a function"
                    }
                }))
            }
        }
    }

    fn tilde(&mut self, variate: Expression, node: Node) -> Result<StatementKind> {
        let mut children = Children::of(node);
        let distribution = name(&children.required()?)?;
        let list = children.required()?;
        let list_span = span_of(&list);
        let (arguments, bar) = self.arguments(list)?;
        if bar {
            return Err(Diagnostic::error(
                list_span,
                "the arguments after `~` are separated by commas, not `|`",
            ));
        }
        let mut truncation = None;
        if let Some(node) = children.next() {
            let mut limits = Children::of(node);
            limits.optional(Rule::truncation_keyword);
            let lower = self.optional_expression(&mut Children::of(limits.required()?))?;
            let upper = self.optional_expression(&mut Children::of(limits.required()?))?;
            truncation = Some(Box::new(Truncation { lower, upper, span: limits.span }));
        }
        Ok(StatementKind::Tilde { variate, distribution, arguments, truncation })
    }
}
