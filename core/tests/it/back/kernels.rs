//! A student's first kernels, and the arithmetic that they need.

use lanescope_core::check::wavefront::{self, BUDGET, SEED, THREADS, Verdict};
use lanescope_core::ir::interpret::{self, Inputs};
use lanescope_core::ir::{self, Op};
use lanescope_core::pass::CodeRef;

use super::{fault, output, run};

fn kernels() -> Vec<ir::Function> {
    ir::parse(include_str!("kernels.ll")).unwrap().functions
}

#[test]
fn first_kernels_do_what_the_interpreter_does() {
    for kernel in kernels() {
        let timeline = run("-passes=pipeline", &ir::print::function(&kernel));
        for (seed, threads) in [(0, THREADS), (1, 64), (2, 5)] {
            let inputs = Inputs::seeded(&kernel, seed, threads);
            let verdict =
                wavefront::compare(&kernel, CodeRef::Machine(output(&timeline)), &inputs, BUDGET).verdict;
            assert_eq!(verdict, Verdict::Same, "{}", kernel.header.name);
        }
    }
}

#[test]
fn default_inputs_take_both_sides_of_each_branch() {
    for kernel in kernels() {
        let (inputs, mut edges) = (Inputs::seeded(&kernel, SEED, THREADS), Vec::new());
        for thread in 0..THREADS {
            let mut last = None;
            let seen = &mut |inst, _| {
                let block = kernel.values[inst].block;
                edges.extend(last.zip(block));
                last = block.filter(|_| kernel.op(inst) == Op::Br);
            };
            interpret::watch(&kernel, &inputs, thread, BUDGET, seen).unwrap();
        }
        for from in kernel.layout() {
            for &to in kernel.successors(from) {
                let names = [from, to].map(|block| kernel.block_name(block));
                assert!(edges.contains(&(from, to)), "{}: {names:?}", kernel.header.name);
            }
        }
    }
}

#[test]
fn a_launch_with_rows_gives_each_thread_its_own_place() {
    let grid = kernels().pop().unwrap();
    let mut inputs = Inputs::seeded(&grid, SEED, THREADS);
    inputs.words[2].values = vec![2];
    let store = |thread| interpret::run(&grid, &inputs, thread, BUDGET).unwrap()[0].to_string();
    assert_eq!([store(1), store(7)], ["store at 0x1004: 0x3f800000", "store at 0x101c: 0x0"]);
}

/// Runs `body`, which makes `%r` of type `ty` from `%a` and `%b`, on extreme and on random numbers.
fn agrees(ty: &str, body: &str) {
    let source = format!(
        "define amdgpu_ps {ty} @f(i64 %x, i64 %y) {{\n{}\n{}\n{body}\nret {ty} %r\n}}",
        narrowed("%a", "%x", ty),
        narrowed("%b", "%y", ty)
    );
    let (f, timeline) = (&ir::parse(&source).unwrap().functions[0], run("-stop-after=amdgpu-isel", &source));
    let (mut inputs, mut rng) = (Inputs::seeded(f, 0, 64), fastrand::Rng::with_seed(1));
    for _ in 0..8 {
        for value in inputs.words[..4].iter_mut().flat_map(|word| &mut word.values) {
            let extreme = [0, 0, 1, 7, 33, i32::MAX as u32, 1 << 31, u32::MAX][rng.usize(..8)];
            *value = if rng.bool() { extreme } else { rng.u32(..) >> rng.u32(..32) };
        }
        let verdict = wavefront::compare(f, CodeRef::Machine(output(&timeline)), &inputs, BUDGET).verdict;
        assert_eq!(verdict, Verdict::Same, "{body}");
    }
}

fn narrowed(name: &str, wide: &str, ty: &str) -> String {
    if ty == "i64" {
        format!("{name} = freeze i64 {wide}")
    } else {
        format!("{name} = trunc i64 {wide} to {ty}")
    }
}

#[test]
fn integers_of_any_width_are_right() {
    for ty in ["i8", "i32", "i33", "i64"] {
        for op in ["add", "sub", "mul", "xor", "shl", "lshr", "ashr"] {
            agrees(ty, &format!("%r = {op} {ty} %a, %b"));
        }
        for name in ["smin", "smax", "umin", "umax", "usub.sat"] {
            agrees(ty, &format!("%r = call {ty} @llvm.{name}.{ty}({ty} %a, {ty} %b)"));
        }
        for predicate in ["ne", "ule", "sge"] {
            agrees(ty, &format!("%c = icmp {predicate} {ty} %a, %b\n%r = sext i1 %c to {ty}"));
        }
    }
}

#[test]
fn what_clang_makes_of_plain_c_is_right() {
    agrees("i32", "%r = call i32 @llvm.ctpop.i32(i32 %a)");
    agrees("i32", "%r = call i32 @llvm.abs.i32(i32 %a, i1 false)");
    agrees("i32", "%by = xor i32 %a, %b\n%r = call i32 @llvm.fshl.i32(i32 %a, i32 %b, i32 %by)");
    for cast in ["uitofp", "sitofp"] {
        for source in ["i64 %x", "i32 %a"] {
            agrees("i32", &format!("%f = {cast} {source} to float\n%r = bitcast float %f to i32"));
        }
    }
}

#[test]
fn division_is_exact() {
    for op in ["udiv", "urem", "sdiv", "srem"] {
        for divisor in ["%b", "1", "3", "-1", "-7"] {
            ["i16", "i32"].into_iter().for_each(|ty| agrees(ty, &format!("%r = {op} {ty} %a, {divisor}")));
        }
    }
    for op in ["udiv", "urem"] {
        agrees("i64", &format!("%i = call i64 @_Z13get_global_idj(i32 0)\n%r = {op} i64 %i, %b"));
    }
}

#[test]
fn what_selection_lacks_is_named() {
    for (line, expected) in [
        ("call void @_Z7barrierj(i32 1)", "@_Z7barrierj(i32 1)`: it makes no calls"),
        ("%i = call i64 @_Z13get_global_idj(i32 %n)", "(i32 %n)`: it makes no calls"),
        ("store i32 %n, ptr addrspace(3) @tile", "@tile`: it has no global or `__local` variables"),
        ("%slot = alloca i32, addrspace(5)", "it has no stack"),
        ("store i8 1, ptr addrspace(1) %p", "words at a time"),
        ("%q = sdiv i64 %w, 3\nstore i64 %q, ptr addrspace(1) %p", "it divides in 32 bits"),
    ] {
        let source = format!(
            "define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n, i64 %w) {{\n{line}\nret void\n}}"
        );
        let message = fault(&run("-passes=pipeline", &source)).unwrap();
        assert!(message.contains(expected), "{message}");
    }
}
