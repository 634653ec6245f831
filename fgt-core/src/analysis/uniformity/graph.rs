//! A graph along whose edges sources of divergence spread.

use super::Sources;

/// The first nodes are a function's instructions, by `InstId`.
pub type Node = u32;

pub struct Graph {
    /// For each node, its last edge plus one.
    heads: Vec<u32>,
    /// The node that an edge leads to, and the edge before it from the same node, plus one.
    edges: Vec<(Node, u32)>,
    seeds: Vec<(Node, Sources)>,
}

impl Graph {
    pub fn new(nodes: usize) -> Graph {
        Graph { heads: vec![0; nodes], edges: Vec::with_capacity(nodes * 2), seeds: Vec::new() }
    }

    pub fn node(&mut self) -> Node {
        self.heads.push(0);
        self.heads.len() as Node - 1
    }

    /// Makes `to` differ wherever `from` does.
    #[inline(always)]
    pub fn edge(&mut self, from: Node, to: Node) {
        let head = &mut self.heads.as_mut_slice()[from as usize];
        self.edges.push((to, *head));
        *head = self.edges.len() as u32;
    }

    /// A new node that differs wherever either of these does.
    pub fn either(&mut self, one: Node, other: Node) -> Node {
        let node = self.node();
        self.edge(one, node);
        self.edge(other, node);
        node
    }

    pub fn seed(&mut self, node: Node, sources: Sources) {
        if sources != 0 {
            self.seeds.push((node, sources));
        }
    }

    /// For each node, which of `wanted` reach it, and the node from which the first came. A seed
    /// comes from itself.
    pub fn solve(&self, wanted: Sources) -> (Vec<Sources>, Vec<Node>) {
        let mut solution = (vec![0; self.heads.len()], vec![0; self.heads.len()]);
        let (sources, causes) = (solution.0.as_mut_slice(), solution.1.as_mut_slice());
        let (heads, edges) = (self.heads.as_slice(), self.edges.as_slice());
        let mut pending = Vec::new();
        for &(node, seed) in &self.seeds {
            sources[node as usize] |= seed & wanted;
            causes[node as usize] = node;
            pending.push(node);
        }
        while let Some(from) = pending.pop() {
            let (mut edge, arriving) = (heads[from as usize], sources[from as usize]);
            while edge != 0 {
                let to;
                (to, edge) = edges[edge as usize - 1];
                let known = sources[to as usize];
                if arriving & !known != 0 {
                    if known == 0 {
                        causes[to as usize] = from;
                    }
                    sources[to as usize] = known | arriving;
                    pending.push(to);
                }
            }
        }
        solution
    }
}
