//! Lists in each block the physical registers that now carry a value into it.

use cranelift_entity::SecondaryMap;
use lanescope_analysis::live::LiveFunction;
use lanescope_mir::mir::{Block, LiveIn, VReg};
use lanescope_mir::tables::{LaneMask, PhysReg};

#[doc(alias = "addMBBLiveIns")]
pub(super) fn add(code: &mut LiveFunction) {
    let LiveFunction { function, live, homes, mentions, .. } = code;
    let mut places = SecondaryMap::<Block, usize>::with_capacity(function.blocks.len());
    function.layout.iter().enumerate().for_each(|(place, &block)| places[block] = place);
    let used = live.iter().map(|(reg, _)| reg).filter(|&reg| !mentions.of(reg).is_empty());
    // In this order the lists come out sorted, and all lanes of one register meet at the end of a list.
    let mut placed: Vec<(u32, u32)> =
        used.filter_map(|reg| Some((homes.phys(reg)?.0.into(), reg.as_u32()))).collect();
    placed.sort_unstable();
    let mut lists = vec![Vec::<LiveIn>::new(); function.layout.len()];
    for (phys, reg) in placed {
        let (phys, interval) = (PhysReg(phys as u16), live.of(VReg::from_u32(reg)));
        let whole = (!interval.has_subranges()).then_some((LaneMask::ALL, &interval.main));
        for (lanes, range) in
            whole.into_iter().chain(interval.subranges.iter().map(|it| (it.lanes, &it.range)))
        {
            for segment in &range.segments {
                let [first, last] = [segment.start, segment.end.just_before().max(segment.start)]
                    .map(|slot| live.slots.block_at(slot));
                let starts_inside = segment.start != live.slots.block_start(first);
                for list in &mut lists[places[first] + usize::from(starts_inside)..places[last] + 1] {
                    match list.last_mut().filter(|known| known.reg == phys) {
                        Some(known) => known.lanes |= lanes,
                        None => list.push(LiveIn { reg: phys, lanes }),
                    }
                }
            }
        }
    }
    for (&block, mut list) in function.layout.iter().zip(lists) {
        let live_ins = &mut function.blocks[block].live_ins;
        list.append(live_ins);
        *live_ins = list;
        live_ins.sort_unstable();
        live_ins.dedup_by(|next, kept| {
            kept.lanes |= if next.reg == kept.reg { next.lanes } else { LaneMask::NONE };
            next.reg == kept.reg
        });
    }
}
