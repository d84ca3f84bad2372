//! The text of a row's rules in, [`Rules`] out.

use super::{FunctionPattern, Pattern, Rule, Rules};
use crate::value::{Form, Scalar, Type};

const CLASSES: [(&str, &str); 6] = [
    ("reals", "real|real[]|vector|row_vector"),
    ("ints", "int|int[]"),
    ("vectors", "vector|row_vector|vector[]|row_vector[]"),
    ("real_form", "real|vector|row_vector|matrix"),
    ("complex_form", "complex|complex_vector|complex_row_vector|complex_matrix"),
    ("any", "int|real_form|complex_form"),
];

const ELEMENTWISE: [(&str, &str); 9] = [
    ("unary", "real_form[*] -> $1"),
    ("unary_int", "int[*] -> $1"),
    ("unary_complex", "complex_form[*] -> $1"),
    ("complex_to_real", "complex_form[*] -> real($1)"),
    ("binary", "real_form[*], real|$1 -> $1; real, real_form[*] -> $2"),
    ("binary_int", "int[*], int|$1 -> $1; int, int[+] -> $2"),
    ("binary_complex", "complex_form[*], complex|$1 -> $1; complex, complex_form[*] -> $2"),
    ("binary_int_real", "int|int($2), real_form[*] -> $2; int[+], real -> real($1)"),
    ("binary_real_int", "real_form[*], int|int($1) -> $1; real, int[+] -> real($2)"),
];

impl Rules {
    /// Reads rules. An error is a mistake in the library's table, not in a user's program.
    pub fn parse(text: &str) -> Result<Rules, String> {
        let mut rules = Vec::new();
        for rule in text.split(';').map(str::trim).filter(|rule| !rule.is_empty()) {
            match ELEMENTWISE.iter().find(|(word, _)| *word == rule) {
                Some((_, expansion)) => rules.extend(Rules::parse(expansion)?.rules),
                None => {
                    let parsed = Reader { rest: rule }.rule();
                    rules.push(parsed.map_err(|problem| format!("{problem} in `{rule}`"))?);
                }
            }
        }
        Ok(Rules { rules, has_unary: text.split(';').any(|rule| rule.trim() == "unary") })
    }
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}` at `{}`", self.rest)) }
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
        self.rest = &text[end..];
        &text[..end]
    }

    fn rule(&mut self) -> Result<Rule, String> {
        let (arguments, variadic) = self.list("->")?;
        let result = self.pattern()?;
        if !self.rest.trim().is_empty() {
            return Err(format!("unexpected `{}`", self.rest));
        }
        if !stands_for_one_type(&result, arguments.len()) {
            return Err("the result is not one type".into());
        }
        Ok(Rule { arguments, variadic, result })
    }

    /// Patterns up to and including `close`, and whether they end in `...`.
    fn list(&mut self, close: &str) -> Result<(Vec<Pattern>, bool), String> {
        let mut patterns = Vec::new();
        while !self.eat(close) {
            if !patterns.is_empty() {
                self.expect(",")?;
            }
            if self.eat("...") {
                self.expect(close)?;
                return Ok((patterns, true));
            }
            patterns.push(self.pattern()?);
        }
        Ok((patterns, false))
    }

    fn pattern(&mut self) -> Result<Pattern, String> {
        if self.eat("data ") {
            return Ok(Pattern::Data(Box::new(self.pattern()?)));
        }
        let first = self.array()?;
        if !self.eat("|") {
            return Ok(first);
        }
        let mut choices = vec![first, self.array()?];
        while self.eat("|") {
            choices.push(self.array()?);
        }
        Ok(Pattern::Either(choices))
    }

    fn array(&mut self) -> Result<Pattern, String> {
        let mut pattern = self.atom()?;
        while self.eat("[") {
            let (mut least, open) = if self.eat("*") { (0, true) } else { (1, self.eat("+")) };
            while self.eat(",") {
                least += 1;
            }
            self.expect("]")?;
            pattern = match pattern {
                Pattern::Exact(type_) if !open => {
                    let depth = type_.depth() + least;
                    Pattern::Exact(type_.with_depth(depth))
                }
                element => Pattern::Array { element: Box::new(element), least, open },
            };
        }
        Ok(pattern)
    }

    fn atom(&mut self) -> Result<Pattern, String> {
        if self.eat("(") {
            let inner = self.pattern()?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("$") {
            return self.like(None);
        }
        let admits_density = self.eat("density ");
        if self.eat("fn(") {
            let (parameters, variadic) = self.list(")")?;
            self.expect(":")?;
            let result = self.array()?;
            let function = FunctionPattern { parameters, variadic, admits_density, result };
            return Ok(Pattern::Function(Box::new(function)));
        }
        if self.eat("tuple(") {
            let (parts, forwarded) = self.list(")")?;
            return Ok(if forwarded { Pattern::Forwarded } else { Pattern::Tuple(parts) });
        }
        for (word, scalar) in [("rng(real)", Scalar::Real), ("rng(int)", Scalar::Int)] {
            if self.eat(word) {
                return Ok(Pattern::Draws(scalar));
            }
        }
        let word = self.word();
        if let Some((name, members)) = CLASSES.iter().find(|(name, _)| *name == word) {
            return Ok(Pattern::Class(name, Box::new(Reader { rest: members }.pattern()?)));
        }
        let (form, scalar) = named_type(word).ok_or_else(|| format!("unknown type `{word}`"))?;
        if form == Form::Scalar && self.eat("($") {
            let like = self.like(Some(scalar))?;
            return self.expect(")").map(|()| like);
        }
        Ok(Pattern::Exact(Type::of(form, scalar)))
    }

    fn like(&mut self, scalar: Option<Scalar>) -> Result<Pattern, String> {
        match self.word().parse::<usize>() {
            Ok(position @ 1..) => Ok(Pattern::Like { argument: position - 1, scalar }),
            _ => Err("expected an argument's number after `$`".into()),
        }
    }
}

fn named_type(word: &str) -> Option<(Form, Scalar)> {
    Some(match word {
        "int" => (Form::Scalar, Scalar::Int),
        "real" => (Form::Scalar, Scalar::Real),
        "complex" => (Form::Scalar, Scalar::Complex),
        "vector" => (Form::Vector, Scalar::Real),
        "row_vector" => (Form::RowVector, Scalar::Real),
        "matrix" => (Form::Matrix, Scalar::Real),
        "complex_vector" => (Form::Vector, Scalar::Complex),
        "complex_row_vector" => (Form::RowVector, Scalar::Complex),
        "complex_matrix" => (Form::Matrix, Scalar::Complex),
        _ => return None,
    })
}

fn stands_for_one_type(pattern: &Pattern, arguments: usize) -> bool {
    match pattern {
        Pattern::Exact(_) | Pattern::Draws(_) => true,
        Pattern::Like { argument, .. } => *argument < arguments,
        Pattern::Array { element, open, .. } => !open && stands_for_one_type(element, arguments),
        Pattern::Tuple(parts) => parts.iter().all(|part| stands_for_one_type(part, arguments)),
        _ => false,
    }
}
