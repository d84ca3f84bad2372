//! The nodes of a graph, kept as rows of templates.
//!
//! The nodes that one site makes in a loop or a vectorised statement differ little: an operand is
//! the same each time, or a fixed distance back, or new. A template says which, and a node keeps
//! only its template and its new operands, four bytes and up. Any node can be read at any time.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Origin, Real};
use crate::ops::{Block, Primitive};

/// A node's operands have smaller ids. The inputs come first.
pub type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Input,
    Add,
    Subtract,
    Multiply,
    /// `x[0] + x[1] * x[2] + x[3] * x[4] + ...`
    Dot,
    /// Of three operands or more.
    LogSumExp,
    Primitive(Primitive),
    /// The block with this number. Its outputs are the nodes that follow it.
    Block(u32),
    /// An output of the block that is its operand.
    Output,
}

/// Nodes per page, the unit in which memory is given back.
const PAGE: usize = 4096;
/// Nodes whose rows are found from one base offset.
const BATCH: usize = 16;
const OFFSET_BITS: u32 = 10;
/// A longer row goes among the page's long rows, so that a batch's offsets fit their bits.
const LONGEST_SHORT_ROW: usize = (1 << OFFSET_BITS) / BATCH - 1;
/// A template of more operands than this lists none, and its rows hold them all.
const MOST_FIELDS: usize = 1024;
const MOST_TEMPLATES: usize = 1 << (32 - OFFSET_BITS);
const MOST_NODES: usize = 1 << 29;

/// Where a template's operand comes from, from the cheapest to the most general.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Fixed(Real),
    /// The node this far back.
    Back(u32),
    /// A node id, in one word of the row.
    Node,
    /// Anything, in two words of the row.
    Any,
}

struct Template {
    op: Op,
    site: u32,
    arity: u32,
    /// The length of a row.
    words: u32,
    fields: Box<[Field]>,
}

#[derive(Default)]
struct Page {
    /// Per node, its template above the offset of its row within the batch.
    records: Vec<u32>,
    batch_offsets: Vec<u32>,
    rows: Vec<u32>,
    long_rows: Vec<u32>,
}

/// The template in use at a site, and the last node made from it.
struct Latest {
    template: u32,
    node: NodeId,
}

pub struct Store {
    inputs: usize,
    len: usize,
    /// Page `p` holds the nodes from `inputs + p * PAGE`.
    pages: Vec<Page>,
    templates: Vec<Template>,
    latest: FxHashMap<(u64, Op, u32), Latest>,
    site_numbers: FxHashMap<u64, u32>,
    /// Per site.
    origins: Vec<Origin>,
    pub(super) blocks: Vec<Arc<dyn Block>>,
}

impl Store {
    pub(super) fn new(inputs: usize) -> Store {
        Store {
            inputs,
            len: inputs,
            pages: Vec::new(),
            templates: Vec::new(),
            latest: FxHashMap::default(),
            site_numbers: FxHashMap::default(),
            origins: Vec::new(),
            blocks: Vec::new(),
        }
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of nodes, inputs included.
    pub fn count(&self) -> usize {
        self.len
    }

    /// The origin of the first node of a site.
    pub fn origin(&self, site: u32) -> Origin {
        self.origins.get(site as usize).copied().unwrap_or_default()
    }

    pub fn block(&self, number: u32) -> &Arc<dyn Block> {
        &self.blocks[number as usize]
    }

    pub(super) fn is_full(&self) -> bool {
        self.len >= MOST_NODES || self.templates.len() >= MOST_TEMPLATES / 2
    }

    /// Adds a node. Being full still leaves room for the planner's own.
    pub(super) fn push(&mut self, site: u64, op: Op, operands: &[Real]) -> NodeId {
        let id = self.len as NodeId;
        let number = self.template_for(id, site, op, operands);
        let template = &self.templates[number as usize];
        let position = (self.len - self.inputs) % PAGE;
        if position == 0 {
            if let Some(full) = self.pages.last_mut() {
                full.rows.shrink_to_fit();
                full.long_rows.shrink_to_fit();
            }
            self.pages.push(Page::default());
        }
        let page = self.pages.last_mut().expect("a page was just added");
        if position.is_multiple_of(BATCH) {
            page.batch_offsets.push(page.rows.len() as u32);
        }
        page.records.push(
            number << OFFSET_BITS | (page.rows.len() as u32 - page.batch_offsets[position / BATCH]),
        );
        let row = if template.words as usize > LONGEST_SHORT_ROW {
            page.rows.push(page.long_rows.len() as u32);
            &mut page.long_rows
        } else {
            &mut page.rows
        };
        if template.fields.is_empty() {
            row.extend_from_slice(bytemuck::cast_slice(operands));
        }
        for (field, &operand) in template.fields.iter().zip(operands) {
            match field {
                Field::Fixed(_) | Field::Back(_) => {}
                Field::Node => row.extend(operand.node()),
                Field::Any => row.extend(bytemuck::cast::<Real, [u32; 2]>(operand)),
            }
        }
        self.len += 1;
        id
    }

    /// Adds a node after the recording, for a pass that rewrites the graph. Small numbers serve as sites,
    /// together with the current origin.
    pub fn append(&mut self, site: u64, op: Op, operands: &[Real]) -> Real {
        Real::from_node(self.push(site ^ Origin::current().tag().rotate_left(24), op, operands))
    }

    /// The site's template, made more general if these operands do not fit it.
    fn template_for(&mut self, id: NodeId, site: u64, op: Op, operands: &[Real]) -> u32 {
        let (arity, next) = (operands.len() as u32, self.templates.len() as u32);
        let latest =
            self.latest.entry((site, op, arity)).or_insert(Latest { template: next, node: id });
        let previous = std::mem::replace(&mut latest.node, id);
        let fields: Box<[Field]> = match self.templates.get(latest.template as usize) {
            None if operands.len() > MOST_FIELDS => Box::default(),
            None => operands.iter().map(|&operand| Field::Fixed(operand)).collect(),
            Some(template) => {
                let mut pairs = template.fields.iter().zip(operands);
                if pairs.clone().all(|(field, &operand)| field.fits(id, operand)) {
                    return latest.template;
                }
                pairs
                    .by_ref()
                    .map(|(field, &operand)| field.widened(previous, id, operand))
                    .collect()
            }
        };
        latest.template = next;
        let words = if fields.is_empty() {
            2 * arity
        } else {
            fields.iter().map(|field| field.words()).sum()
        };
        let sites = self.site_numbers.len() as u32;
        let site = *self.site_numbers.entry(site).or_insert(sites);
        self.origins.extend((site == sites).then(Origin::current));
        self.templates.push(Template { op, site, arity, words, fields });
        next
    }

    fn template(&self, id: NodeId) -> Option<&Template> {
        let index = (id as usize).checked_sub(self.inputs)?;
        Some(
            &self.templates
                [(self.pages[index / PAGE].records[index % PAGE] >> OFFSET_BITS) as usize],
        )
    }

    #[inline]
    pub fn op(&self, id: NodeId) -> Op {
        self.template(id).map_or(Op::Input, |template| template.op)
    }

    /// Nodes with the same site come from the same place in the program and in a formula.
    #[inline]
    pub fn site(&self, id: NodeId) -> u32 {
        self.template(id).map_or(0, |template| template.site)
    }

    /// Replaces the contents of `operands` by those of the node.
    #[inline]
    pub fn read(&self, id: NodeId, operands: &mut Vec<Real>) -> Op {
        operands.clear();
        let Some(index) = (id as usize).checked_sub(self.inputs) else { return Op::Input };
        let (page, position) = (&self.pages[index / PAGE], index % PAGE);
        let record = page.records[position];
        let template = &self.templates[(record >> OFFSET_BITS) as usize];
        let mut row = &page.rows
            [(page.batch_offsets[position / BATCH] + record % (1 << OFFSET_BITS)) as usize..];
        if template.words as usize > LONGEST_SHORT_ROW {
            row = &page.long_rows[row[0] as usize..];
        }
        let mut next = |field: Field| {
            let operand = match field {
                Field::Fixed(operand) => operand,
                Field::Back(distance) => Real::from_node(id - distance),
                Field::Node => Real::from_node(row[0]),
                Field::Any => bytemuck::cast([row[0], row[1]]),
            };
            row = &row[field.words() as usize..];
            operand
        };
        if template.fields.is_empty() {
            operands.extend((0..template.arity).map(|_| next(Field::Any)));
        } else {
            operands.extend(template.fields.iter().map(|&field| next(field)));
        }
        template.op
    }

    /// The page that holds a node. Inputs are on none.
    pub fn page_of(&self, id: NodeId) -> Option<usize> {
        (id as usize).checked_sub(self.inputs).map(|index| index / PAGE)
    }

    /// Frees a page, whose nodes must not be read again.
    pub fn release(&mut self, page: usize) {
        self.pages[page] = Page::default();
    }
}

impl Field {
    #[inline]
    fn words(self) -> u32 {
        match self {
            Field::Fixed(_) | Field::Back(_) => 0,
            Field::Node => 1,
            Field::Any => 2,
        }
    }

    #[inline]
    fn fits(self, id: NodeId, operand: Real) -> bool {
        match self {
            Field::Fixed(fixed) => operand == fixed,
            Field::Back(distance) => operand == Real::from_node(id - distance),
            Field::Node => operand.node().is_some(),
            Field::Any => true,
        }
    }

    /// The cheapest field that fits node `id` as this one fitted node `previous`.
    fn widened(self, previous: NodeId, id: NodeId, operand: Real) -> Field {
        match (self, operand.node()) {
            _ if self.fits(id, operand) => self,
            (Field::Fixed(fixed), Some(node)) => match fixed.node() {
                Some(before) if previous - before == id - node => Field::Back(id - node),
                Some(_) => Field::Node,
                None => Field::Any,
            },
            (Field::Back(_), Some(_)) => Field::Node,
            _ => Field::Any,
        }
    }
}
