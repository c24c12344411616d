//! Gives a function that was read by itself the ids of an earlier state, as if a pass had made it of that.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::{Function, Inst, InstData, VReg, VRegData};
use crate::paged::Paged;

impl Function {
    /// `ids` has the new id of each instruction. The other ids below `count` are of erased instructions.
    pub fn reindex_insts(&mut self, ids: &[Inst], count: usize) {
        let renamed = |inst: Option<Inst>| inst.map(|inst| ids[inst.index()]);
        let mut all = vec![InstData::default(); count];
        let mut locations = vec![None; if self.header.dumped_locations.is_empty() { 0 } else { count }];
        for (inst, data) in self.insts.iter() {
            let [prev, next] = [data.prev, data.next].map(|link| renamed(link.expand()).into());
            all[ids[inst.index()].index()] = InstData { prev, next, ..*data };
        }
        for (location, id) in self.header.dumped_locations.iter().zip(ids) {
            locations[id.index()].clone_from(location);
        }
        self.insts = Paged::default();
        all.into_iter().for_each(|data| _ = self.insts.push(data));
        self.header_mut().dumped_locations = locations;
        for block in self.blocks.values_mut() {
            [block.first, block.last] = [block.first, block.last].map(|end| renamed(end.expand()).into());
        }
    }

    /// Each virtual register gets the id that `earlier` has for its name.
    pub fn reindex_vregs(&mut self, earlier: &Function) {
        if self.vregs.is_empty() {
            return;
        }
        let key = |function: &Function, data: &VRegData| match function.text(data.name) {
            "" => (data.number, String::new()),
            name => (0, name.to_owned()),
        };
        let own = std::mem::take(&mut self.vregs);
        let mut known = FxHashMap::default();
        for (reg, data) in earlier.vregs.iter() {
            known.insert(key(earlier, data), reg);
            let [name, class_text, low_level_type] = [data.name, data.class_text, data.low_level_type]
                .map(|text| if text.is_empty() { text } else { self.texts.add(earlier.text(text)) });
            self.add_vreg(VRegData { name, class_text, low_level_type, ..*data });
        }
        let mut ids: Vec<VReg> = Vec::with_capacity(own.len());
        for data in own.values() {
            let reg = known.get(&key(self, data)).copied().unwrap_or_else(|| self.vregs.push(*data));
            self.vregs[reg] = *data;
            ids.push(reg);
        }
        for inst in self.insts.keys() {
            for operand in self.operands_mut(inst).iter_mut().filter_map(|operand| operand.reg_mut()) {
                operand.reg = operand.reg.vreg().map_or(operand.reg, |reg| ids[reg.index()].into());
            }
        }
        let header = self.header_mut();
        header.live_ins.iter_mut().for_each(|(_, receiver)| *receiver = receiver.map(|reg| ids[reg.index()]));
        let fields = std::mem::take(&mut header.register_fields);
        header.register_fields.extend(fields.into_iter().map(|(reg, fields)| (ids[reg.index()], fields)));
    }
}
