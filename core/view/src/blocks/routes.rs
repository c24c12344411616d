//! The route of each edge.
//!
//! Routing a large graph takes longer than a step may. So the edges of a pass's input and output are routed
//! once, and a step routes only those that it alone has.

use rustc_hash::FxHashMap;

use crate::layout::{Layout, Link, Route};

/// Routes begin at the top of their source, whose height changes from step to step.
#[derive(Default)]
pub struct Lasting {
    of_link: FxHashMap<Link, u32>,
    routes: Vec<Route>,
}

impl Lasting {
    pub fn new(layout: &Layout, links: impl Iterator<Item = Link>) -> Lasting {
        let (mut of_link, mut distinct) = (FxHashMap::default(), Vec::new());
        for link in links {
            of_link.entry(link).or_insert_with(|| {
                distinct.push(link);
                distinct.len() as u32 - 1
            });
        }
        Lasting { of_link, routes: routed(layout, &distinct) }
    }
}

fn routed(layout: &Layout, links: &[Link]) -> Vec<Route> {
    if links.is_empty() { Vec::new() } else { layout.route(&vec![0.0; layout.node_count()], links) }
}

pub struct Routes {
    /// A position among the lasting routes, which `own` continues.
    of_edge: Vec<u32>,
    own: Vec<Route>,
}

impl Routes {
    pub fn new(layout: &Layout, lasting: &Lasting, links: impl Iterator<Item = Link>) -> Routes {
        let mut own = Vec::new();
        let place = |link| {
            lasting.of_link.get(&link).copied().unwrap_or_else(|| {
                own.push(link);
                (lasting.routes.len() + own.len() - 1) as u32
            })
        };
        Routes { of_edge: links.map(place).collect(), own: routed(layout, &own) }
    }

    pub fn of<'a>(&'a self, lasting: &'a Lasting, edge: usize) -> &'a Route {
        let place = self.of_edge[edge] as usize;
        lasting.routes.get(place).unwrap_or_else(|| &self.own[place - lasting.routes.len()])
    }
}
