//! Groups a stage's nodes into batches, in an order in which they can run.
//!
//! Nodes of one site form a group, and the groups are ordered by the strongly connected components
//! of the graph between them. A group on no cycle is one batch, wherever its nodes lie in a
//! recurrence's wake. Within a cycle, nodes of one group and depth form a batch, so independent
//! recurrences become lanes; what is too narrow for that is a scan, if it is linear, or else
//! goes to the scalar tape.

use super::columns::{ColumnFinder, Columns};
use super::components::components;
use super::dag::{Dag, Index, Kind, NONE, Roots, Term};
use super::groups::Groups;
use super::interval::Interval;
use super::scan;
use crate::ops::Primitive;

/// Fewer lanes than this in a cycle are scalar steps.
const FEWEST_LANES: usize = 4;

pub(super) enum Batch {
    /// Independent nodes of one kind, given consecutive slots. The layout finds their columns.
    Rows { nodes: Vec<Index>, columns: Columns },
    /// A linear recurrence, in order: each node is its input plus a rate times the node before.
    /// The lists are as in a column, and there is no rate for the first node.
    Scan { nodes: Vec<Index>, inputs: Vec<Index>, rates: Vec<Index> },
    /// Scalar steps. `by_slot` are nodes, of this batch or later ones, that get their slots now.
    Scalars { in_order: Vec<Index>, by_slot: Vec<Index> },
}

impl Batch {
    fn rows(nodes: Vec<Index>) -> Batch {
        Batch::Rows { nodes, columns: Columns::default() }
    }
}

/// Whether the scalar tape has a step for this kind of node.
pub(super) fn has_step(kind: Kind) -> bool {
    !matches!(kind, Kind::LogSumExp | Kind::Block(_) | Kind::Primitive(Primitive::Special(_)))
}

struct Scheduler<'a> {
    dag: &'a mut Dag,
    /// As in [`Groups`].
    group_of: Vec<u32>,
    component_of_group: Vec<u32>,
    /// Per node of a cycle, the longest path to it within its component.
    depths: Vec<u32>,
    finder: ColumnFinder,
    batches: Vec<Batch>,
}

pub(super) fn schedule(dag: &mut Dag, roots: &Roots) -> Vec<Batch> {
    let Groups { group_of, mut members, needs, edges } = Groups::of(dag, roots);
    let (depths, finder) = (vec![0; dag.len()], ColumnFinder::default());
    let mut scheduler = Scheduler {
        dag,
        group_of,
        component_of_group: vec![NONE; members.len()],
        depths,
        finder,
        batches: Vec::new(),
    };
    for (number, groups) in (0..).zip(components(&needs)) {
        groups.iter().for_each(|&group| scheduler.component_of_group[group as usize] = number);
        let mut nodes = groups.iter().map(|&group| std::mem::take(&mut members[group as usize]));
        match groups[..] {
            [group] if !edges.contains(&(group, group)) => {
                scheduler.acyclic(nodes.next().unwrap_or_default())
            }
            _ => scheduler.cyclic(number, nodes.flatten().collect()),
        }
    }
    scheduler.batches
}

impl Scheduler<'_> {
    fn scalars(&mut self, nodes: &[Index]) {
        match self.batches.last_mut() {
            Some(Batch::Scalars { in_order, .. }) => in_order.extend(nodes),
            _ => {
                self.batches.push(Batch::Scalars { in_order: nodes.to_vec(), by_slot: Vec::new() })
            }
        }
    }

    fn acyclic(&mut self, nodes: Vec<Index>) {
        match self.dag.node(nodes[0]).kind {
            kind if nodes.len() == 1 && has_step(kind) => self.scalars(&nodes),
            Kind::Sum => self
                .batches
                .extend(self.finder.split_ragged(self.dag, nodes).into_iter().map(Batch::rows)),
            _ => self.batches.push(Batch::rows(nodes)),
        }
    }

    fn is_in(&self, component: u32, node: Index) -> bool {
        let group = self.group_of.get(node as usize).copied().unwrap_or(NONE);
        group != NONE && self.component_of_group[group as usize] == component
    }

    fn cyclic(&mut self, component: u32, mut nodes: Vec<Index>) {
        nodes.sort_unstable();
        for &node in &nodes {
            let producer = |x: Index| {
                if let Kind::Output(_) = self.dag.node(x).kind { self.dag.terms(x)[0].a } else { x }
            };
            let inside = self.dag.operands(node).filter(|&x| self.is_in(component, x));
            self.depths[node as usize] =
                inside.map(|x| 1 + self.depths[producer(x) as usize]).max().unwrap_or(0);
        }
        let key = |&node: &Index| (self.depths[node as usize], self.group_of[node as usize]);
        nodes.sort_by_key(key);
        let is_narrow =
            |batch: &[Index]| batch.len() < FEWEST_LANES && has_step(self.dag.node(batch[0]).kind);
        let batches: Vec<(&[Index], bool)> = nodes
            .chunk_by(|a, b| key(a) == key(b))
            .map(|batch| (batch, is_narrow(batch)))
            .collect();
        let mut narrow: Vec<Index> =
            batches.iter().filter(|batch| batch.1).flat_map(|batch| batch.0).copied().collect();
        narrow.sort_unstable_by_key(|&node| (self.group_of[node as usize], node));
        if narrow.len() == nodes.len() && self.scans(component, &narrow) {
            return;
        }
        let group_of = &self.group_of;
        let groups: Vec<&[Index]> =
            narrow.chunk_by(|&a, &b| group_of[a as usize] == group_of[b as usize]).collect();
        groups.into_iter().for_each(|group| self.hoist(component, group));
        self.batches.push(Batch::Scalars { in_order: Vec::new(), by_slot: narrow });
        for (batch, is_narrow) in batches {
            if is_narrow {
                self.scalars(batch)
            } else {
                self.batches.push(Batch::rows(batch.to_vec()))
            }
        }
    }

    /// Schedules the component as scans, if it is nothing but long chains of linear steps.
    fn scans(&mut self, component: u32, nodes: &[Index]) -> bool {
        let Some(chains) = scan::chains(self.dag, nodes, |node| self.is_in(component, node)) else {
            return false;
        };
        let (mut sums, mut scans) = ([Vec::new(), Vec::new()], Vec::new());
        for chain in chains {
            let [inputs, rates] = scan::split(self.dag, &chain, &mut sums);
            scans.push(Batch::Scan { nodes: chain, inputs, rates });
        }
        sums.into_iter().filter(|sums| !sums.is_empty()).for_each(|sums| self.acyclic(sums));
        self.batches.extend(scans);
        true
    }

    /// Moves the terms of a recurrence's sums that do not wait for it into one batch before it.
    fn hoist(&mut self, component: u32, group: &[Index]) {
        if group.len() < 4 * FEWEST_LANES || self.dag.node(group[0]).kind != Kind::Sum {
            return;
        }
        let mut hoisted = Vec::new();
        for &index in group {
            let waits = |term: &&Term| term.factors().any(|factor| self.is_in(component, factor));
            let (waiting, ready): (Vec<Term>, Vec<Term>) =
                self.dag.terms(index).iter().partition(waits);
            if ready.len() >= 2 {
                let node = *self.dag.node(index);
                let sum = self.dag.add(Kind::Sum, node.site, node.shift, &ready, Interval::ANY);
                self.dag.shorten(index, &[&[Term::of(sum)], &waiting[..]].concat());
                hoisted.push(sum);
            }
        }
        if !hoisted.is_empty() {
            self.acyclic(hoisted);
        }
    }
}
