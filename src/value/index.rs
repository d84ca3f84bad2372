//! Reading and writing the part of a value that indexes pick out.
//!
//! A traced index into a short dimension stands for every position, each under the condition that
//! the index equals it. Into a long dimension it is pinned.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::SmallVec;

use super::assign::same_dims;
use super::{Dims, Form, Real, Tensor, UNSET_INT, Value, element_count};
use crate::graph::{Fault, FaultKind, Result, trip};

/// The longest dimension in which a traced index becomes a chain of selects.
const MOST_SELECTS: usize = 64;

/// One position between brackets, evaluated. Values count from 1.
pub enum Pick {
    Single(Real),
    /// An `array[] int`.
    Multiple(Value),
    /// Inclusive. An absent end is that of the dimension.
    Range(Option<i64>, Option<i64>),
}

/// The positions picked in one dimension, all in range.
enum Positions<'a> {
    /// Counted from 0.
    Run { first: usize, count: usize },
    /// Counted from 1, and perhaps traced.
    Listed(Cow<'a, [Real]>),
}

/// A dimension being indexed.
#[derive(Clone, Copy)]
struct Dimension {
    size: usize,
    /// Which index this is, from 0, if there are several.
    number: Option<usize>,
    /// Whether an index may stay traced.
    selects: bool,
}

impl Dimension {
    fn check(self, index: f64) -> Result<usize> {
        if 1.0 <= index && index <= self.size as f64 {
            return Ok(index as usize - 1);
        }
        let which = match self.number {
            Some(number) => format!("dimension {} has size", number + 1),
            None => "the size is".into(),
        };
        let unset = if index == UNSET_INT { " (an int that was never set)" } else { "" };
        Err(Fault::fatal(format!("index {index}{unset} is out of range; {which} {}", self.size)))
    }

    fn positions(self, pick: &Pick) -> Result<Positions<'_>> {
        match pick {
            Pick::Single(index) => match index.known() {
                Some(index) => Ok(Positions::Run { first: self.check(index)?, count: 1 }),
                None => self.listed(std::slice::from_ref(index)),
            },
            Pick::Multiple(indexes) => self.listed(indexes.reals()),
            Pick::Range(first, last) => {
                let (first, last) = (first.unwrap_or(1), last.unwrap_or(self.size as i64));
                if last < first {
                    return Ok(Positions::Run { first: 0, count: 0 });
                }
                let (first, last) = (self.check(first as f64)?, self.check(last as f64)?);
                Ok(Positions::Run { first, count: last + 1 - first })
            }
        }
    }

    fn listed(self, indexes: &[Real]) -> Result<Positions<'_>> {
        let mut listed = Cow::Borrowed(indexes);
        for (i, &index) in indexes.iter().enumerate() {
            if let Some(index) = index.known() {
                self.check(index)?;
            } else if self.selects && (1..=MOST_SELECTS).contains(&self.size) {
                trip(FaultKind::Fatal, index.outside(1.0, self.size));
            } else {
                listed.to_mut()[i] = Real::from(self.check(index.pin()?)? + 1);
            }
        }
        Ok(Positions::Listed(listed))
    }
}

impl Positions<'_> {
    fn count(&self) -> usize {
        match self {
            Positions::Run { count, .. } => *count,
            Positions::Listed(indexes) => indexes.len(),
        }
    }

    /// Position `i` from 0, or else the traced index.
    #[inline]
    fn get(&self, i: usize) -> std::result::Result<usize, Real> {
        match self {
            Positions::Run { first, .. } => Ok(first + i),
            Positions::Listed(indexes) => {
                indexes[i].known().map(|index| index as usize - 1).ok_or(indexes[i])
            }
        }
    }
}

struct Axis<'a> {
    positions: Positions<'a>,
    size: usize,
    /// The distance between neighbours in the whole tensor, and in the part.
    strides: (usize, usize),
}

/// A part of a tensor, as runs of numbers that are adjacent in both.
struct Selection<'a> {
    /// In storage order, outermost first.
    axes: SmallVec<[Axis<'a>; 3]>,
    start: usize,
    run: usize,
    form: Form,
    dims: Dims,
}

impl<'a> Selection<'a> {
    fn new(tensor: &Tensor, picks: &'a [Pick]) -> Result<Selection<'a>> {
        let rank = tensor.dims.len();
        let kept = |k: usize| !matches!(picks.get(k), Some(Pick::Single(_)));
        let (mut axes, mut dims) = (SmallVec::<[Axis; 3]>::new(), Dims::new());
        for (k, &size) in tensor.dims.iter().enumerate() {
            let dimension = Dimension { size, number: (rank > 1).then_some(k), selects: true };
            let positions =
                dimension.positions(picks.get(k).unwrap_or(&Pick::Range(None, None)))?;
            dims.extend(kept(k).then(|| positions.count()));
            axes.push(Axis { positions, size, strides: (0, 0) });
        }
        element_count(&dims)?;
        let form = match tensor.form {
            Form::Matrix => {
                axes.swap(rank - 2, rank - 1);
                match (kept(rank - 2), kept(rank - 1)) {
                    (true, true) => Form::Matrix,
                    (true, false) => Form::Vector,
                    (false, true) => Form::RowVector,
                    (false, false) => Form::Scalar,
                }
            }
            form if kept(rank - 1) => form,
            _ => Form::Scalar,
        };
        let (mut start, mut run) = (0, tensor.scalar.width());
        let mut strides = (run, run);
        for axis in axes.iter_mut().rev() {
            axis.strides = strides;
            strides.0 = strides.0.saturating_mul(axis.size);
            strides.1 = strides.1.saturating_mul(axis.positions.count());
        }
        if strides.1 == 0 {
            return Ok(Selection { axes: SmallVec::new(), start, run: 0, form, dims });
        }
        while let Some(&Axis { positions: Positions::Run { first, count }, strides, .. }) =
            axes.last()
            && (strides.0 == run || count == 1)
        {
            start += first * strides.0;
            run *= count;
            axes.pop();
        }
        Ok(Selection { axes, start, run, form, dims })
    }
}

/// Visits each run with its offsets in the whole and in the part, and the condition under which it
/// is picked. When `reading`, a later visit overrides an earlier, so the first needs no condition.
fn walk(
    axes: &[Axis],
    (whole, part): (usize, usize),
    when: Real,
    reading: bool,
    visit: &mut impl FnMut(usize, usize, Real),
) {
    let Some((axis, inner)) = axes.split_first() else { return visit(whole, part, when) };
    for i in 0..axis.positions.count() {
        let offsets = |j: usize| (whole + j * axis.strides.0, part + i * axis.strides.1);
        match axis.positions.get(i) {
            Ok(j) if inner.is_empty() => visit(offsets(j).0, offsets(j).1, when),
            Ok(j) => walk(inner, offsets(j), when, reading, visit),
            Err(index) => {
                for j in 0..axis.size {
                    let here = if reading && j == 0 { Real::ONE } else { index.equals(j + 1) };
                    walk(inner, offsets(j), when.and(here), reading, visit);
                }
            }
        }
    }
}

#[inline]
fn copy_where(when: Real, from: &[Real], to: &mut [Real]) {
    for (old, &new) in to.iter_mut().zip(from) {
        *old = when.select(new, *old);
    }
}

/// The position, from 0, of an index that is known and in range.
#[inline(always)]
fn position(index: Real, size: usize) -> Option<usize> {
    // Adding 2^52 leaves a whole number in the low bits, and a node or a negative one far from them.
    const SHIFT: f64 = (1u64 << 52) as f64;
    let shifted = bytemuck::cast::<Real, f64>(index) + SHIFT;
    let position = shifted.to_bits().wrapping_sub(SHIFT.to_bits() + 1);
    (position < size as u64).then_some(position as usize)
}

impl Tensor {
    /// Where the number with these indexes is, if they are all known and in range.
    #[inline(always)]
    pub fn offset(&self, indexes: &[Real]) -> Option<usize> {
        let in_array = |dims: &[usize], indexes: &[Real]| {
            let mut pairs = dims.iter().zip(indexes);
            pairs
                .try_fold(0, |offset, (&size, &index)| Some(offset * size + position(index, size)?))
        };
        match (self.form, &self.dims[..], indexes) {
            (_, &[size], &[index]) => position(index, size),
            (Form::Matrix, &[ref array @ .., rows, columns], &[.., i, j]) => {
                let matrix = in_array(array, indexes)?;
                Some((matrix * columns + position(j, columns)?) * rows + position(i, rows)?)
            }
            (_, dims, _) => in_array(dims, indexes),
        }
    }

    /// `self[index]` by a short way, if the index is known and in range and no number is complex.
    pub fn row(&self, index: Real) -> Option<Value> {
        let i = position(index, self.dims[0]).filter(|_| self.scalar.width() == 1)?;
        Some(match (self.form, &self.dims[..]) {
            (Form::Matrix, &[rows, columns]) => {
                Value::row_vector((0..columns).map(|j| self.data[j * rows + i]).collect())
            }
            _ => self.element(i),
        })
    }
}

/// The positions that `pick` takes in an array of tuples.
fn list_positions(size: usize, pick: &Pick) -> Result<Vec<usize>> {
    let positions = Dimension { size, number: None, selects: false }.positions(pick)?;
    Ok((0..positions.count()).filter_map(|i| positions.get(i).ok()).collect())
}

impl Value {
    /// `self[picks]`.
    pub fn load(&self, picks: &[Pick]) -> Result<Value> {
        match (self, picks) {
            (Value::Tensor(tensor), [_, ..]) => {
                let Selection { axes, start, run, form, dims } = Selection::new(tensor, picks)?;
                let count = dims.iter().product::<usize>() * tensor.scalar.width();
                let mut data = vec![Real::ZERO; count];
                walk(&axes, (start, 0), Real::ONE, true, &mut |whole, part, when| {
                    copy_where(when, &tensor.data[whole..][..run], &mut data[part..]);
                });
                Ok(Value::shaped(tensor.scalar, form, &dims, data))
            }
            (Value::List(items), [pick, rest @ ..]) => {
                let positions = list_positions(items.len(), pick)?;
                if let Pick::Single(_) = pick {
                    return items[positions[0]].load(rest);
                }
                let picked = positions.into_iter().map(|i| items[i].load(rest));
                Ok(Value::List(Arc::new(picked.collect::<Result<_>>()?)))
            }
            _ => Ok(self.clone()),
        }
    }

    /// `self[picks] = new`, where the truth value `when` holds. Of repeated indexes the last wins.
    pub fn store(&mut self, picks: &[Pick], new: Value, when: Real) -> Result<()> {
        match (self, picks) {
            (Value::Tensor(tensor), [_, ..]) => {
                let Selection { axes, start, run, dims, .. } = Selection::new(tensor, picks)?;
                if run == 0 && new.reals().is_empty() {
                    return Ok(());
                }
                same_dims(&dims, new.dims())?;
                let (data, new) = (&mut Arc::make_mut(tensor).data, new.reals());
                walk(&axes, (start, 0), when, false, &mut |whole, part, when| {
                    copy_where(when, &new[part..][..run], &mut data[whole..]);
                });
                Ok(())
            }
            (Value::List(items), [pick, rest @ ..]) => {
                let positions = list_positions(items.len(), pick)?;
                let new = if let Pick::Single(_) = pick { vec![new] } else { new.elements() };
                same_dims(&[positions.len()], &[new.len()])?;
                let items = Arc::make_mut(items);
                let mut pairs = positions.into_iter().zip(new);
                pairs.try_for_each(|(i, new)| items[i].store(rest, new, when))
            }
            (whole, _) => whole.overwrite(new, when),
        }
    }

    /// Part `part` of the tuple `self[picks]`, whose indexes are all single.
    pub fn part_mut(&mut self, picks: &[Pick], part: usize) -> Result<&mut Value> {
        match (self, picks) {
            (Value::List(items), [pick, rest @ ..]) => {
                let position = list_positions(items.len(), pick)?[0];
                Arc::make_mut(items)[position].part_mut(rest, part)
            }
            (Value::Tuple(parts), _) => Ok(&mut Arc::make_mut(parts)[part]),
            (other, _) => Ok(other),
        }
    }
}
