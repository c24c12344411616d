//! The steps that touch one thing, what a step is said to be about, and the search.

use lanescope_core::mir::{Inst, Reg, VReg, print};
use lanescope_core::timeline::{Direction, Entity, Filter, Place, Query, State, Timeline, Touching, names};

use super::{TWO_COPIES, finished, generated};
use crate::runs::find;

const EXAMPLE: &str = include_str!("../../../../static/example.mir");
const SHADER: &str = include_str!("loop-shader.ll");
const DEAD_CHAIN: &str = "\
# RUN: llc -mtriple=x86_64 -run-pass=register-coalescer
bb.0:
  liveins: $edi, $esi
  %0:gr32 = COPY $edi
  %1:gr32 = COPY $esi
  %2:gr32 = IMUL32rri %1, 7, implicit-def dead $eflags
  %3:gr32 = IMUL32rri %2, 9, implicit-def dead $eflags
  dead %4:gr32 = COPY %3
  $eax = COPY %0
  RET 0, $eax
";

fn named(timeline: &Timeline, name: &str) -> Entity {
    names::find(timeline.input().code(), name).expect(name)
}

fn subjects(timeline: &Timeline, entity: Entity) -> Vec<String> {
    timeline.steps_touching(entity).iter().map(|&step| timeline.subject_of(step).unwrap()).collect()
}

#[test]
fn a_register_is_followed_through_joins() {
    let timeline = finished(EXAMPLE, "");
    let entity = named(&timeline, "%5");
    // Step 2 joins it into `%8`. Steps 3, 4 and 9 are about that.
    assert_eq!(*timeline.steps_touching(entity), [1, 2, 3, 4, 9]);
    assert_eq!(*timeline.steps_touching(named(&timeline, "%2")), [7, 8, 9]);
    let add = Entity::Inst(find(timeline.input().machine().unwrap(), "V_ADD"));
    assert_eq!(*timeline.steps_touching(add), [1, 2, 3]);

    let filter = Filter { touching: Some(Touching { entity, name: "%5".into() }), ..Filter::default() };
    let stepped = std::iter::successors(Some(0), |&step| timeline.find(step, Direction::Forwards, &filter));
    assert!(stepped.skip(1).eq(timeline.steps_touching(entity).iter().copied()));
    assert_eq!(timeline.matching(&filter).count(), 5);
}

#[test]
fn what_dies_with_a_copy_is_touched_by_its_step() {
    let timeline = finished(DEAD_CHAIN, "");
    let product = Entity::Inst(find(timeline.input().machine().unwrap(), "%1, 7"));
    for entity in [named(&timeline, "%2"), product] {
        assert_eq!(subjects(&timeline, entity), ["dead %4:gr32 = COPY %3"]);
    }
}

#[test]
fn an_instruction_is_touched_by_each_step_that_changes_it() {
    let mut timeline = finished(&generated(3, 60), "-run-pass=register-coalescer,regalloc");
    let insts: Vec<Inst> = timeline.input().machine().unwrap().all_insts().step_by(3).collect();
    let trails: Vec<_> = insts.iter().map(|&inst| timeline.steps_touching(Entity::Inst(inst))).collect();
    let mut unnamed = 0;
    for step in 1..=timeline.last_step() {
        timeline.seek(step);
        for (&inst, trail) in insts.iter().zip(&trails) {
            let text = |state: &State| {
                state.machine().and_then(|code| code.block_of(inst).map(|_| print::inst(code, inst)))
            };
            let is_changed = text(timeline.before()) != text(timeline.after());
            let is_subject = timeline.summary().unwrap().inst == Some(inst);
            unnamed += usize::from(is_changed && !is_subject);
            // Once it is erased, what replaced it is followed.
            if text(timeline.before()).is_some() {
                assert_eq!(trail.contains(&step), is_changed || is_subject, "step {step}, {inst:?}");
            }
        }
    }
    assert!(unnamed > 10, "{unnamed}");
}

#[test]
fn a_register_is_touched_by_each_step_that_moves_it_or_changes_where_it_is_named() {
    let flags = "-run-pass=register-coalescer,regalloc -stress-regalloc=8";
    let mut timeline = finished(&generated(1, 80), flags);
    let regs: Vec<VReg> = timeline.input().machine().unwrap().vregs.keys().collect();
    let trails: Vec<_> = regs.iter().map(|&reg| timeline.steps_touching(Entity::Reg(reg.into()))).collect();
    let mut unnamed = 0;
    for step in 1..=timeline.last_step() {
        timeline.seek(step);
        for (&reg, trail) in regs.iter().zip(&trails) {
            let standing = |state: &State| {
                let code = state.machine().unwrap();
                let names = |&inst: &Inst| code.reg_operands(inst).any(|it| it.reg == Reg::from(reg));
                let mut insts: Vec<Inst> = code.all_insts().filter(names).collect();
                insts.sort();
                let home = state.pass().allocation().and_then(|code| code.homes.phys(reg));
                (home.filter(|_| !insts.is_empty()), insts)
            };
            if standing(timeline.before()) != standing(timeline.after()) {
                assert!(trail.contains(&step), "step {step}, {reg:?}");
                unnamed += usize::from(!timeline.summary().unwrap().regs.contains(&reg.into()));
            }
        }
    }
    assert!(unnamed > 10, "{unnamed}");
    assert!(trails.iter().all(|trail| trail.len() < timeline.last_step() * 2 / 3));
}

#[test]
fn ir_and_machine_code_are_not_mistaken_for_each_other() {
    let mut timeline = finished(SHADER, "");
    let scheduled = Filter { outcomes: vec!["scheduled".into()], ..Filter::default() };
    let scheduled: Vec<usize> = timeline.matching(&scheduled).collect();
    assert!(scheduled.len() > 20);
    for step in scheduled {
        timeline.seek(step);
        let inst = timeline.summary().unwrap().inst.unwrap();
        assert_eq!(timeline.subject_of(step), Some(print::inst(timeline.after().machine().unwrap(), inst)));
        assert_eq!(timeline.steps_touching(Entity::Inst(inst)).first(), Some(&step));
        assert!(timeline.steps_touching(Entity::IrInst(inst)).iter().all(|&it| timeline.is_about_ir(it)));
        assert!(timeline.why_selected(None, Some(inst)).is_some_and(|why| why >= step));
    }
}

#[test]
fn the_last_refusal_of_a_copy_says_that_it_stays() {
    let mut timeline = finished(TWO_COPIES, "");
    let survivor = Inst::from_u32(2);
    let (first, last) = (timeline.steps_touching(Entity::Inst(survivor)), timeline.why(survivor).unwrap());
    let first = *first.iter().find(|&&step| timeline.log()[step - 1].inst == Some(survivor)).unwrap();
    let mut result = |step| {
        timeline.seek(step);
        timeline.explanation().parts.iter().find(|part| part.title == "Result").unwrap().lines[0].text.clone()
    };
    assert_eq!(result(last), "The copy stays.");
    assert_eq!(result(first), format!("The copy stays for now. Its last attempt is step {last}."));
}

#[test]
fn the_search_finds_each_kind_of_thing() {
    let timeline = finished(EXAMPLE, "");
    let found = |words| timeline.look_up(&Query::new(words), 3);
    let texts = |words| found(words).into_iter().map(|hit| hit.text).collect::<Vec<_>>();
    assert_eq!(found("%7")[0].place, Place::Code(named(&timeline, "%7")));
    assert_eq!(found("bb.1")[0].place, Place::Code(named(&timeline, "%bb.1")));
    assert_eq!(texts("$sgpr4")[..2], ["$sgpr4", "%0:sreg_32 = COPY $sgpr4"]);
    let store = Entity::Inst(find(timeline.input().machine().unwrap(), "GLOBAL_STORE"));
    assert_eq!(found("%5 store").iter().map(|hit| hit.place).collect::<Vec<_>>(), [Place::Code(store)]);
    let Place::Step(step) = found("joined %8.sub1")[0].place else { panic!("only a step is joined") };
    assert_eq!(timeline.subject_of(step).unwrap(), "%8.sub1:vreg_64 = COPY %7");
    assert_eq!(found("copy").len(), 6, "three instructions and three steps");
    assert!(Query::new("%5").matches("%50, %5.sub0") && !Query::new("%5").matches("%50"));
    assert!(Query::new("ADLER3").matches("adler32"));
    assert!(matches!(
        finished(SHADER, "").look_up(&Query::new("fsub"), 3)[0].place,
        Place::Code(Entity::IrInst(_))
    ));
}

#[test]
fn a_log_is_followed_from_dump_to_dump() {
    let dump = |(pass, first, second): (&str, u8, &str)| {
        format!(
            "# *** IR Dump After {pass} ***:\n# Machine code for function f: NoPHIs, TracksLiveness\n\nbb.0:\n  \
             %0:sreg_32 = S_MOV_B32 {first}\n  %1:vgpr_32 = V_MOV_B32_e32 7, implicit $exec\n  S_NOP 0{second}\n  \
             S_ENDPGM 0, implicit %0\n\n# End machine code for function f.\n\n"
        )
    };
    let dumps = [("A", 1, ""), ("B", 2, ""), ("C", 2, ""), ("D", 2, ", implicit %1")];
    let timeline = finished(&dumps.map(dump).concat(), "-mtriple=amdgcn");
    let first = Entity::Inst(find(timeline.input().machine().unwrap(), "S_MOV_B32"));
    assert_eq!(*timeline.steps_touching(first), [1]);
    assert_eq!(*timeline.steps_touching(named(&timeline, "%1")), [3]);
}
