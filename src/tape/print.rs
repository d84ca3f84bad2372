//! A tape as text, for `explain`. `v`, `a` and `c` are the values, adjoints and constants, and
//! `v8..` is a vector that starts at slot 8.

use std::fmt;

use super::{Address, Column, Instruction, Mode, Operand, Space, Stage, Step, Tape, Term};
use crate::ops::Primitive;

/// Longer lists are cut short.
const MOST_SHOWN: usize = 24;

fn shortened<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    let mut shown: Vec<String> = items.iter().take(MOST_SHOWN).map(show).collect();
    if items.len() > MOST_SHOWN {
        shown.push(format!("({} more)", items.len() - MOST_SHOWN));
    }
    shown.join(separator)
}

fn operand(space: Space, operand: Operand) -> String {
    format!(
        "{}{}{}",
        ['v', 'a', 'c'][space as usize],
        operand.slot,
        if operand.each { ".." } else { "" }
    )
}

fn address(address: Address, each: bool) -> String {
    operand(address.space, Operand { slot: address.slot, each })
}

fn operands(operands: &[Operand]) -> String {
    shortened(operands, ", ", |&x| operand(Space::Values, x))
}

/// A number to six significant digits.
fn number(x: f64) -> String {
    format!("{:?}", format!("{x:.5e}").parse().unwrap_or(x)).trim_end_matches(".0").to_owned()
}

fn step(step: &Step) -> String {
    match *step {
        Step::Constant { out, value } => format!("v{out} = {}", number(value)),
        Step::Affine { out, a, weight, shift } => {
            format!("v{out} = {} v{a} + {}", number(weight), number(shift))
        }
        Step::Pair { out, a, b, weights } => {
            format!("v{out} = {} v{a} + {} v{b}", number(weights[0]), number(weights[1]))
        }
        Step::Product { out, a, b, weight, shift } => {
            format!("v{out} = {} v{a} v{b} + {}", number(weight), number(shift))
        }
        Step::AddTerm { out, a, weight } => format!("v{out} += {} v{a}", number(weight)),
        Step::AddProduct { out, a, b, weight } => format!("v{out} += {} v{a} v{b}", number(weight)),
        Step::Unary { op, out, a, .. } => format!("v{out} = {}(v{a})", Primitive::Unary(op)),
        Step::Binary { op, out, a, b, .. } => {
            format!("v{out} = {}(v{a}, v{b})", Primitive::Binary(op))
        }
        Step::Select { out, operands: [a, b, c], .. } => {
            format!("v{out} = select(v{a}, v{b}, v{c})")
        }
        Step::Outside { out, operands: [a, b, c] } => format!("v{out} = outside(v{a}, v{b}, v{c})"),
    }
}

impl Stage {
    fn constant(&self, at: Operand) -> String {
        if at.each {
            operand(Space::Constants, at)
        } else {
            number(self.constants[at.slot as usize])
        }
    }

    fn column(&self, column: &Column) -> String {
        let b = column.b.map(|b| format!(" {}", operand(Space::Values, b))).unwrap_or_default();
        format!("{} {}{b}", self.constant(column.weight), operand(Space::Values, column.a))
    }

    /// The number of rows, if it is a vector instruction, and its text.
    fn describe(&self, instruction: &Instruction) -> (Option<usize>, String) {
        const LINE: &str = "\n           ";
        let terms = |terms: &[Term], space| {
            shortened(terms, LINE, |term| {
                format!(
                    "{space}{} += {} {space}{} v{}",
                    term.to,
                    number(term.weight),
                    term.a,
                    term.b
                )
            })
        };
        let (len, text) = match instruction {
            Instruction::Steps(steps) => return (None, shortened(steps, LINE, step)),
            Instruction::Native(_) => return (None, "machine code".to_owned()),
            Instruction::Terms(list) => return (None, terms(list, 'v')),
            Instruction::ReverseTerms(list) => return (None, terms(list, 'a')),
            &Instruction::Scan { out, len, inputs, rates } => {
                (len, format!("v{out}.. = scan({})", operands(&[inputs, rates])))
            }
            &Instruction::ReverseScan { out, len, rates } => {
                (len, format!("a{out}.. = scan back({})", operands(&[rates])))
            }
            Instruction::Load { out, len, constants } => {
                (*len, format!("v{out}.. = c{constants}.."))
            }
            Instruction::Gather { out, sources } => {
                (sources.len() as u32, format!("v{out}.. = gather"))
            }
            Instruction::ReverseGather { out, sources } => {
                (sources.len() as u32, format!("scatter a{out}.."))
            }
            Instruction::Copy { out, runs } => (
                runs.iter().map(|run| run.len).sum(),
                format!("v{out}.. = gather in {} runs", runs.len()),
            ),
            Instruction::ReverseCopy { out, runs } => (
                runs.iter().map(|run| run.len).sum(),
                format!("scatter a{out}.. in {} runs", runs.len()),
            ),
            Instruction::Map { primitive, out, len, operands: x, .. } => {
                (*len, format!("v{out}.. = {primitive}({})", operands(x)))
            }
            Instruction::LogSumExp { out, len, operands: x, .. } => {
                (*len, format!("v{out}.. = log_sum_exp({})", operands(x)))
            }
            Instruction::LogSumExpAlong { out, len, input, .. } => {
                (*len, format!("v{out} = log_sum_exp of v{input}.."))
            }
            Instruction::Combine { out, len, shift, columns } => {
                let columns =
                    shortened(columns, "", |column| format!(" + {}", self.column(column)));
                (*len, format!("v{out}.. = {}{columns}", self.constant(*shift)))
            }
            Instruction::ReverseColumns { out, len, spread, summed } => {
                (*len, format!("spread a{out}.. over {} columns", spread.len() + summed.len()))
            }
            Instruction::Product(product) => {
                let sign = ["=", "+=", "+= sum of"][product.mode as usize];
                let mut text = format!(
                    "{} {sign} {}",
                    address(product.to, product.mode != Mode::Total),
                    number(product.factors.weight)
                );
                text.extend(
                    product.factors.scalars.iter().map(|&at| format!(" {}", address(at, false))),
                );
                text.extend(
                    product.factors.vectors.iter().map(|&at| format!(" {}", address(at, true))),
                );
                (product.len, text)
            }
            Instruction::Block(call) => (
                call.outputs,
                format!(
                    "v{}.. = {}({} values from v{})",
                    call.out,
                    call.block.name(),
                    call.inputs,
                    call.input
                ),
            ),
            Instruction::ReverseBlock(call) => (
                call.outputs,
                format!("a{}.. += reverse {}(a{}..)", call.input, call.block.name(), call.out),
            ),
        };
        (Some(len as usize), text)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, instructions) in
            [("setup", &self.setup), ("forward", &self.forward), ("reverse", &self.reverse)]
        {
            if !instructions.is_empty() {
                writeln!(f, "{title}")?;
            }
            for instruction in instructions {
                let (rows, text) = self.describe(instruction);
                writeln!(
                    f,
                    "{:>9}  {text}",
                    rows.map_or("scalar".to_owned(), |rows| format!("{rows} x"))
                )?;
            }
        }
        let names = ["target is", "reject if", "fail if", "retrace if"];
        for (name, slot) in names.iter().zip([self.target].into_iter().chain(self.flags)) {
            slot.map_or(Ok(()), |slot| writeln!(f, "{name} v{slot}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Tape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{0} inputs from v0; v{0} holds 1; {1} slots", self.inputs, self.extent.slots)?;
        for (kind, stages) in [("stage", &self.shared), ("tile", &self.tiles)] {
            for (number, stage) in stages.iter().enumerate().take(3) {
                if self.stages().nth(1).is_some() {
                    writeln!(f, "\n{kind} {} of {}", number + 1, stages.len())?;
                }
                stage.fmt(f)?;
            }
        }
        Ok(())
    }
}
