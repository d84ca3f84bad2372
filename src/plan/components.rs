//! The strongly connected components of a graph, by Tarjan's algorithm with no recursion.

use super::dag::NONE;

/// `needs` lists each group's edges. A component comes after those that it needs.
pub(super) fn components(needs: &[Vec<u32>]) -> Vec<Vec<u32>> {
    const DONE: u32 = u32::MAX - 1;
    // The earliest place on the stack that each group reaches.
    let mut low = vec![NONE; needs.len()];
    let (mut components, mut stack, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for root in 0..needs.len() as u32 {
        let mut next = Some(root).filter(|&root| low[root as usize] == NONE);
        loop {
            if let Some(group) = next.take() {
                low[group as usize] = stack.len() as u32;
                path.push((group as usize, stack.len(), 0));
                stack.push(group);
            }
            let Some(&mut (group, place, ref mut visited)) = path.last_mut() else { break };
            match needs[group].get(*visited) {
                Some(&needed) if low[needed as usize] == NONE => next = Some(needed),
                Some(&needed) => {
                    low[group] = low[group].min(low[needed as usize]);
                    *visited += 1;
                }
                None => {
                    path.pop();
                    if low[group] as usize == place {
                        stack[place..].iter().for_each(|&member| low[member as usize] = DONE);
                        components.push(stack.split_off(place));
                    }
                }
            }
        }
    }
    components
}
