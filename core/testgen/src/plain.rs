//! Programs in the plain notation.

use fastrand::Rng;

/// Names that are set many times, with jumps anywhere. Odd seeds have pairs, calls and machine registers too.
pub fn program(seed: u64, statements: usize) -> String {
    let mut random = Rng::with_seed(seed);
    let (names, labels) = (random.usize(3..=4 + statements / 3), 1 + statements / 6);
    let mut lines: Vec<String> = Vec::new();
    for _ in 0..statements {
        let [a, b, c] = [(); 3].map(|()| format!("v{}", random.usize(..names)));
        // LLVM 22 can lose the lanes of a pair that is copied to itself.
        let [p, q] = if random.bool() { ["p0", "p1"] } else { ["p1", "p0"] };
        let (half, reg) = (["lo", "hi"][random.usize(..2)], random.u8(1..4));
        lines.push(match random.u8(..if seed % 2 == 1 { 17 } else { 10 }) {
            0..4 => format!("{a} = {b}"),
            4 => format!("{a} = {}", random.i8(..)),
            5 | 6 => format!("{a} = {b} + {c}"),
            7 => format!("{a} = M[{b} + 4]"),
            8 => format!("M[{a}] = {b}"),
            9 => format!("if {a} < {b} goto l{}", random.usize(..labels)),
            10 => format!("{a} = f({b})"),
            11 => format!("r{reg} = {a}\n{b} = r{reg}"),
            12 => format!("{p}.{half} = {a}"),
            13 => format!("{a} = {p}.{half}"),
            14 => format!("{p} = ({a}, {b})"),
            15 => format!("{p} = {q}"),
            _ => format!("use {p}"),
        });
    }
    (0..labels).for_each(|label| lines.insert(random.usize(..=lines.len()), format!("l{label}:")));
    // An instruction needs a register for each input, so each has its own.
    let inputs = (0..names).map(|name| format!("input v{name}\n"));
    let pairs = if seed % 2 == 1 { "pair p0, p1\ninput p0\ninput p1\n" } else { "" };
    format!("{pairs}{}{}\nreturn v0, v1\n", inputs.collect::<String>(), lines.join("\n"))
}

/// In SSA form: a row of loops and of branches that skip a block, each with two PHIs.
pub fn ssa_program(seed: u64, parts: usize) -> String {
    let mut random = Rng::with_seed(seed);
    let (mut text, mut names) = ("input a\ninput b\n".to_owned(), vec!["a".to_owned(), "b".to_owned()]);
    for part in 0..parts {
        let [a, b, c] = [(); 3].map(|()| names[random.usize(..names.len())].clone());
        let [x, y, z] = ["x", "y", "z"].map(|name| format!("{name}{part}"));
        text += &match random.u8(..3) {
            0 => format!(
                "if {a} goto l{part}\n{z} = {b} * 2\nl{part}:\n{x} = phi({a}, {z})\n{y} = phi({c}, {b})\n"
            ),
            1 => format!("l{part}:\n{x} = phi({a}, {y})\n{y} = phi({b}, {x})\nif {x} < {c} goto l{part}\n"),
            _ => format!(
                "l{part}:\n{x} = phi({a}, {z})\n{y} = phi({b}, {c})\n{z} = {x} + 1\nif {z} < {y} goto l{part}\n"
            ),
        };
        names.extend([x, y]);
    }
    text + &format!("return {}, {}\n", names[names.len() - 1], names[names.len() - 2])
}

/// A program whose interference graph is a random one of up to nine nodes, with about `k` edges at each. Odd seeds
/// have precoloured nodes and two pairs.
pub fn graph(seed: u64, k: usize) -> String {
    let mut random = Rng::with_seed(seed);
    let (count, is_mixed) = (random.usize(5..10), seed % 2 == 1);
    let singles: Vec<String> =
        (0..count - 2 * usize::from(is_mixed)).map(|node| format!("v{node}")).collect();
    let others = ["r1", "r2", "p", "q"].map(str::to_owned).into_iter().filter(|_| is_mixed);
    let nodes: Vec<String> = singles.iter().cloned().chain(others).collect();
    let mut text = if is_mixed { "pair p, q\ninput p\nq = p\n" } else { "" }.to_owned();
    for _ in 0..random.usize(count * k / 3..=count * k) {
        let [a, b] = [(); 2].map(|()| &nodes[random.usize(..nodes.len())]);
        text += &if a == b { String::new() } else { format!("input {a}, {b}\n") };
    }
    for _ in 0..6 {
        let (a, b) = (&singles[random.usize(..singles.len())], &nodes[random.usize(..count)]);
        text += &format!("input {b}\n{a} = {b}\n");
    }
    text
}
