//! A graph as text, one node a line, for `explain`.

use std::fmt;

use super::{Flag, Graph, NodeId, Op, Real};

/// Longer lists of operands are cut short.
const MOST_SHOWN: usize = 12;

fn list(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let count = items.len();
    let mut shown: Vec<String> = items.take(MOST_SHOWN).collect();
    if count > MOST_SHOWN {
        shown.push(format!("({} more)", count - MOST_SHOWN));
    }
    shown.join(separator)
}

fn reals(reals: &[Real]) -> String {
    list(reals.iter().map(Real::to_string), ", ")
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (nodes, mut x) = (&self.nodes, Vec::new());
        writeln!(
            f,
            "{} inputs, from %0; {} operations",
            nodes.inputs(),
            nodes.count() - nodes.inputs()
        )?;
        for id in nodes.inputs() as NodeId..nodes.count() as NodeId {
            match nodes.read(id, &mut x) {
                Op::Input | Op::Output => {}
                Op::Add => writeln!(f, "%{id} = {} + {}", x[0], x[1])?,
                Op::Subtract => writeln!(f, "%{id} = {} - {}", x[0], x[1])?,
                Op::Multiply => writeln!(f, "%{id} = {} * {}", x[0], x[1])?,
                Op::Dot => {
                    let start = if x[0].is(0.0) { String::new() } else { format!("{} + ", x[0]) };
                    let products =
                        x[1..].chunks_exact(2).map(|pair| format!("{} * {}", pair[0], pair[1]));
                    writeln!(f, "%{id} = {start}{}", list(products, " + "))?;
                }
                Op::LogSumExp => writeln!(f, "%{id} = log_sum_exp({})", reals(&x))?,
                Op::Primitive(primitive) => writeln!(f, "%{id} = {primitive}({})", reals(&x))?,
                Op::Block(number) => {
                    let block = nodes.block(number);
                    writeln!(
                        f,
                        "%{} to %{} = {}({})",
                        id + 1,
                        id as usize + block.outputs(),
                        block.name(),
                        reals(&x)
                    )?;
                }
            }
        }
        for flag in Flag::ALL {
            let verb = ["reject", "fail", "retrace"][flag as usize];
            if !self.flags[flag as usize].is_empty() {
                writeln!(f, "{verb} if any of {}", reals(&self.flags[flag as usize]))?;
            }
        }
        if !self.results.outputs.is_empty() {
            writeln!(f, "outputs {}", reals(&self.results.outputs))?;
        }
        writeln!(f, "target = {}", self.results.target)
    }
}
