//! Puts the children of a type in the order that the documents had them in.

/// The numbers below `len` in runs, so that the second of each of `pairs` is never in an earlier run
/// than the first. A run is several numbers only where pairs lead in a circle. Ties keep their order.
///
/// The runs are the strongly connected components, found by Kosaraju's two searches.
pub(super) fn runs(len: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let (mut after, mut before) = (vec![Vec::new(); len], vec![Vec::new(); len]);
    for (first, second) in pairs {
        after[first].push(second);
        before[second].push(first);
    }
    after.iter_mut().for_each(|later| later.sort_unstable());
    let mut seen = vec![false; len];
    let finished: Vec<_> = (0..len).rev().flat_map(|start| search(start, &mut after, &mut seen)).collect();
    seen.fill(false);
    let mut runs: Vec<_> = finished.into_iter().rev().map(|start| search(start, &mut before, &mut seen)).collect();
    runs.retain(|run| !run.is_empty());
    runs.iter_mut().for_each(|run| run.sort_unstable());
    runs
}

/// What is newly reached from `start`, each after all that it leads to. It uses up `edges`.
fn search(start: usize, edges: &mut [Vec<usize>], seen: &mut [bool]) -> Vec<usize> {
    let mut is_new = |node: usize| !std::mem::replace(&mut seen[node], true);
    let (mut open, mut finished) = (Vec::from_iter(is_new(start).then_some(start)), Vec::new());
    while let Some(&node) = open.last() {
        match edges[node].pop() {
            Some(next) => open.extend(is_new(next).then_some(next)),
            None => finished.extend(open.pop()),
        }
    }
    finished
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_name_finds_its_place_and_only_a_circle_is_one_run() {
        let ordered = |len, pairs: &[(usize, usize)]| runs(len, pairs.iter().copied());
        assert_eq!(ordered(3, &[]), [[0], [1], [2]]);
        assert_eq!(ordered(3, &[(0, 1), (0, 2), (2, 1)]), [[0], [2], [1]]);
        assert_eq!(ordered(4, &[(0, 1), (0, 2), (2, 3), (3, 2), (2, 1)]), [vec![0], vec![2, 3], vec![1]]);
    }
}
