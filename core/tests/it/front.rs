//! The passes from IR to SSA machine code.

use std::sync::Arc;

use lanescope_core::bug::Bug;
use lanescope_core::check::wavefront::{self, Verdict};
use lanescope_core::ir::interpret::{self, Inputs};
use lanescope_core::pass::amdgpu::select;
use lanescope_core::pass::{self, Code, CodeRef, Detail, Failure, Settings};
use lanescope_core::target::{Embedded, Target};
use lanescope_core::{explain, ir, mir};
use lanescope_testgen as generate;

const DIAMOND: &str = "define i32 @f(i32 %x) {
entry:
  %c = icmp slt i32 %x, 5
  br i1 %c, label %a, label %b
a:
  %y = add i32 %x, 1
  br label %end
b:
  %z = mul i32 %x, 2
  br label %end
end:
  %r = phi i32 [ %y, %a ], [ %z, %b ]
  %next = sub i32 %r, %x
  ret i32 %next
}";

fn read(text: &str) -> Result<Code, Failure> {
    let module = ir::parse(text).map_err(|error| Failure::new(error.to_string()))?;
    let mut f = module.functions.into_iter().next().ok_or_else(|| Failure::new("no function"))?;
    f.target = Some(Arc::new(Target::new(&select::target_spec(), &Embedded).unwrap()));
    Ok(Code::Ir(Box::new(f)))
}

fn run(stages: std::ops::Range<usize>, mut code: Code, settings: &Settings) -> Result<Code, Failure> {
    for kind in &Vec::from_iter(pass::all())[stages] {
        let mut pass = (kind.start)(code, settings)?;
        while pass.step(Detail::Summary)?.is_some() {}
        code = pass.into_code();
    }
    Ok(code)
}

fn text(code: &Code) -> String {
    match code {
        Code::Ir(f) => ir::print::function(f),
        machine => mir::print::body(machine.as_ref().machine().unwrap()),
    }
}

fn after(stages: std::ops::Range<usize>, source: &str, settings: &Settings) -> String {
    run(stages, read(source).unwrap(), settings).map_or_else(|failure| failure.message, |code| text(&code))
}

fn with_option(name: &str, value: &str) -> Settings {
    Settings { options: [(name.into(), value.into())].into(), ..Settings::default() }
}

#[test]
fn a_diamond_becomes_two_ifs() {
    let expected = "define i32 @f(i32 %x) {
entry:
  %c = icmp sge i32 %x, 5
  br i1 %c, label %b, label %Flow

Flow:
  %r.flow = phi i32 [ poison, %entry ], [ %z, %b ]
  %enter = phi i1 [ true, %entry ], [ false, %b ]
  br i1 %enter, label %a, label %end

a:
  %y = add i32 %x, 1
  br label %end

b:
  %z = mul i32 %x, 2
  br label %Flow

end:
  %r = phi i32 [ %r.flow, %Flow ], [ %y, %a ]
  %next = sub i32 %r, %x
  ret i32 %next
}
";
    assert_eq!(after(1..2, DIAMOND, &Settings::default()), expected);
}

#[test]
fn each_stage_keeps_every_threads_result() {
    let settings = [Settings::default(), with_option("annotate-all-branches", "true")];
    for seed in 0..150 {
        let Ok(Code::Ir(original)) = read(&generate::program(seed)) else { panic!("seed {seed} is not IR") };
        let inputs = Inputs::seeded(&original, seed, 6);
        let results = |f: &ir::Function| -> Vec<_> {
            (0..inputs.threads).map(|thread| interpret::run(f, &inputs, thread, 100_000).unwrap()).collect()
        };
        let (expected, mut code) = (results(&original), Code::Ir(original));
        for stage in 0..3 {
            // Going through text also checks each PHI against its block's edges.
            code = read(&text(&run(stage..stage + 1, code, &settings[seed as usize % 2]).unwrap())).unwrap();
            let Code::Ir(f) = &code else { panic!("stage {stage} gives IR") };
            assert!(results(f) == expected, "seed {seed}, stage {stage}");
        }
        assert!(run(3..4, code, &Settings::default()).is_ok(), "seed {seed}");
    }
}

#[test]
fn every_step_is_explained_and_can_be_resumed() {
    for seed in 0..4 {
        let mut code = read(&generate::program(seed)).unwrap();
        for kind in pass::all().filter(|kind| kind.takes_ir()) {
            let mut pass = (kind.start)(code.clone(), &Settings::default()).unwrap();
            loop {
                let mut next = pass.checkpoint();
                let Some(step) = next.step(Detail::Full).unwrap() else { break };
                assert!(explain::explain(&step.decision.unwrap(), &*pass, &*next).headline.ends_with('.'));
                pass = next;
            }
            let mut straight = (kind.start)(code, &Settings::default()).unwrap();
            while straight.step(Detail::Summary).unwrap().is_some() {}
            code = straight.into_code();
            assert_eq!(text(&pass.into_code()), text(&code));
        }
    }
}

#[test]
fn only_divergent_branches_are_annotated_unless_asked() {
    let calls = |source: &str, settings| after(0..3, source, &settings).matches("@llvm.amdgcn.").count();
    let uniform = DIAMOND.replace("i32 %x)", "i32 inreg %x)");
    assert_eq!(calls(DIAMOND, Settings::default()), 3);
    assert_eq!(calls(&uniform, Settings::default()), 0);
    assert_eq!(calls(&uniform, with_option("annotate-all-branches", "")), 3);
}

#[test]
fn a_counter_is_divergent_after_a_loop_that_threads_leave_at_different_times() {
    let source = "define void @f(i32 %n) {\nentry:\nbr label %l\nl:\n%i = phi i32 [ 0, %entry ], [ %j, %l ]\n\
        %j = add i32 %i, 1\n%odd = trunc i32 %j to i1\n%c = icmp sge i32 %j, %n\nbr i1 %c, label %x, label %l\n\
        x:\nbr i1 %odd, label %y, label %z\ny:\nbr label %z\nz:\nret void\n}";
    assert!(after(0..3, source, &Settings::default()).contains("@llvm.amdgcn.if.i64(i1 %odd)"));
}

#[test]
fn a_phi_ends_with_one_entry_for_each_edge_of_a_switch() {
    for listed in 1..=4 {
        let source = format!(
            "define i32 @f(i32 %x) {{\nentry:\nswitch i32 %x, label %end [ i32 1, label %end i32 2, label %end ]\n\
             end:\n%r = phi i32 {}\nret i32 %r\n}}",
            vec!["[ 7, %entry ]"; listed].join(", ")
        );
        let code = after(0..1, &source, &Settings::default());
        assert!(code.contains("phi i32 [ 7, %entry ], [ 7, %Case ], [ 7, %Case ]\n"), "{code}");
    }
}

#[test]
fn annotations_from_r600_are_replaced() {
    let old = DIAMOND.replace("br i1 %c,", "%in = call i1 @llvm.R600.if(i1 %c)\nbr i1 %in,");
    let old = old.replace("%next =", "call void @llvm.R600.endcf(i1 %in)\n%next =");
    assert_eq!(after(0..3, &old, &Settings::default()), after(0..3, DIAMOND, &Settings::default()));
}

#[test]
fn what_is_not_covered_is_named_with_a_remedy() {
    let irreducible = DIAMOND.replace("%x, 1\n  br label %end", "%x, 1\n  br i1 %c, label %b, label %end");
    let irreducible =
        irreducible.replace("%x, 2\n  br label %end", "%x, 2\n  br i1 %c, label %a, label %end");
    let switch =
        DIAMOND.replace("br i1 %c, label %a, label %b", "switch i32 %x, label %a [ i32 1, label %b ]");
    let swapped = DIAMOND.replace("mul i32 %x, 2", "call i32 @llvm.bswap.i32(i32 %x)");
    for (stages, source, expected) in [
        (0..4, irreducible.as_str(), "fix-irreducible"),
        (1..2, &switch, "run prepare-cfg or `opt -S -passes="),
        (0..4, &DIAMOND.replace("sub i32 %r", "sub i32 %y"), "`%y` is not defined on every path"),
        (2..3, DIAMOND, "run structurizecfg first"),
        (3..4, DIAMOND, "it is not annotated"),
        (0..4, &swapped, "`%z = call i32 @llvm.bswap.i32(i32 %x)`: it makes no calls"),
        (0..4, &swapped, "llc -stop-before=register-coalescer"),
    ] {
        let message = after(stages, source, &Settings::default());
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_file_of_selected_functions_defines_them_all() {
    let select = |source: &str| match run(0..4, read(source).unwrap(), &Settings::default()) {
        Ok(Code::Machine(function)) => *function,
        _ => panic!("selection gives machine code"),
    };
    let file = mir::print::functions(&[select(DIAMOND), select(&DIAMOND.replace("@f", "@g"))]);
    assert_eq!((file.matches("target triple").count(), file.matches("define ").count()), (1, 2));
}

#[test]
fn patterns_that_generated_programs_lack_are_right() {
    let code = read(include_str!("selection.ll")).unwrap();
    let (Code::Ir(f), Ok(Code::Machine(selected))) = (&code, run(0..4, code.clone(), &Settings::default()))
    else {
        panic!("the function is selected")
    };
    let comparison = wavefront::compare(f, CodeRef::Machine(&selected), &Inputs::seeded(f, 0, 64), 1000);
    assert!(matches!(comparison.verdict, Verdict::Same));
}

fn endcf_comes_first(settings: &Settings) -> bool {
    let code = after(0..4, DIAMOND, settings);
    code.find("SI_END_CF").expect(&code) < code.find("V_SUB").unwrap()
}

#[test]
fn only_the_chain_keeps_code_below_endcf() {
    let buggy = Settings { bugs: [Bug::EndcfUnchained].into_iter().collect(), ..Settings::default() };
    assert!(endcf_comes_first(&Settings::default()));
    assert!(!endcf_comes_first(&buggy));

    let annotated = run(0..3, read(DIAMOND).unwrap(), &buggy).unwrap();
    let mut pass = (select::KIND.start)(annotated, &buggy).unwrap();
    let option = std::iter::from_fn(|| pass.step(Detail::Full).unwrap()).find_map(|step| {
        let decision = step.decision?;
        Some(
            decision.ready_choices().iter().find(|ready| ready.name.starts_with("SI_END_CF"))?.option.clone(),
        )
    });
    assert!(endcf_comes_first(&Settings {
        bugs: buggy.bugs,
        ..with_option("schedule-order", &option.unwrap())
    }));
}

#[test]
fn an_illegal_order_is_refused() {
    for (order, expected) in [
        ("end:0=t99", "t99 cannot take place 0 in `%end`"),
        ("end:50=t2", "t2 cannot take place 50"),
        ("nowhere:0=t1", "names no block"),
        ("end", "is not BLOCK:PLACE=NODE"),
    ] {
        let message = after(0..4, DIAMOND, &with_option("schedule-order", order));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn damaged_programs_never_panic() {
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for seed in 0..600 {
        let source = generate::program_of_size(seed, 5);
        let mut words: Vec<&str> = source.split_inclusive([' ', '\n']).collect();
        let at = rng.usize(..words.len());
        let similar = words.iter().copied().filter(|word| word.bytes().next() == words[at].bytes().next());
        words[at] = if seed % 4 == 0 { "" } else { rng.choice(similar.collect::<Vec<_>>()).unwrap() };
        let code = read(&words.concat());
        if let Ok(Code::Ir(f)) = &code {
            interpret::run(f, &Inputs::seeded(f, seed, 1), 0, 1000).ok();
        }
        refused += usize::from(code.and_then(|code| run(0..4, code, &Settings::default())).is_err());
    }
    assert!((100..600).contains(&refused));
}
