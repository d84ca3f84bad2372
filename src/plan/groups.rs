//! A stage's nodes in; those that its roots need out, grouped by site and kind.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dag::{Dag, Index, Kind, NONE, Roots};

pub(super) struct Groups {
    /// Per node. An output has its block's; imports, constants and dead nodes have `NONE`.
    pub group_of: Vec<u32>,
    pub members: Vec<Vec<Index>>,
    /// Per group, those that it reads, in the order of first use.
    pub needs: Vec<Vec<u32>>,
    /// The same, as pairs of a group and one that it reads.
    pub edges: FxHashSet<(u32, u32)>,
}

impl Groups {
    pub fn of(dag: &Dag, roots: &Roots) -> Groups {
        let live = live_nodes(dag, roots);
        let (mut numbers, mut edges) = (FxHashMap::default(), FxHashSet::default());
        let (mut members, mut needs): (Vec<Vec<Index>>, Vec<Vec<u32>>) = (Vec::new(), Vec::new());
        let mut group_of = vec![NONE; dag.len()];
        for index in (0..dag.len() as Index).filter(|&index| live[index as usize]) {
            let node = dag.node(index);
            let distinction = match node.kind {
                Kind::Import(_) | Kind::Constant => continue,
                Kind::Output(_) => {
                    group_of[index as usize] = group_of[dag.terms(index)[0].a as usize];
                    continue;
                }
                // Rows of a batch have one arity, and the roots (of site 0) share nothing.
                Kind::LogSumExp => dag.terms(index).len(),
                Kind::Sum if node.site == 0 => index as usize,
                Kind::Sum | Kind::Primitive(_) | Kind::Block(_) => 0,
            };
            let kind = if let Kind::Block(_) = node.kind { Kind::Block(0) } else { node.kind };
            let group =
                *numbers.entry((node.site, kind, distinction)).or_insert(members.len() as u32);
            if group as usize == members.len() {
                members.push(Vec::new());
                needs.push(Vec::new());
            }
            group_of[index as usize] = group;
            members[group as usize].push(index);
            let needs = &mut needs[group as usize];
            for needed in dag
                .operands(index)
                .map(|operand| group_of[operand as usize])
                .filter(|&needed| needed != NONE)
            {
                if !needs.iter().take(4).any(|&known| known == needed)
                    && edges.insert((group, needed))
                {
                    needs.push(needed);
                }
            }
        }
        Groups { group_of, members, needs, edges }
    }
}

/// Per node, whether a root depends on it.
fn live_nodes(dag: &Dag, roots: &Roots) -> Vec<bool> {
    let mut live = vec![false; dag.len()];
    roots.all().for_each(|root| live[root as usize] = true);
    for index in (0..dag.len()).rev() {
        if live[index] {
            dag.operands(index as Index).for_each(|operand| live[operand as usize] = true);
        }
    }
    live
}
