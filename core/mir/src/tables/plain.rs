//! The plain machine, on which programs in the textbook notation run.
//!
//! It has sixteen registers, `r1` to `r16`, and eight pairs of them. Any operand takes any register, and a call
//! overwrites `r1` and `r2`. LLVM has no such target, so its tables are written here, in the layout of a file.

use std::sync::LazyLock;

use bytemuck::Pod;

use super::format::ABSENT;
use super::processors::{AllocationProfile, Profile};
use super::{Opcode, OpcodeFlags, OpcodeTraits, RegClass, SubReg, Tables};

/// The name of the tables, and the triple.
pub const NAME: &str = "plain";
pub const REGISTERS: u16 = 16;
/// The register mask of a call.
pub const CALL_MASK: &str = "call";

pub const SINGLE: RegClass = RegClass(0);
pub const PAIR: RegClass = RegClass(1);
pub const LOW: SubReg = SubReg(1);
pub const HIGH: SubReg = SubReg(2);

/// The opcodes before this one are LLVM's target-independent ones.
const FIRST: u16 = Opcode::PATCHABLE_TAIL_CALL.0 + 1;
/// `input a, b`
pub const INPUT: Opcode = Opcode(FIRST);
/// `use a, b`
pub const USE: Opcode = Opcode(FIRST + 1);
/// `a = 1`
pub const CONST: Opcode = Opcode(FIRST + 2);
/// `a = M[b + c]`
pub const LOAD: Opcode = Opcode(FIRST + 3);
/// `M[a + b] = c`
pub const STORE: Opcode = Opcode(FIRST + 4);
/// `a = stack[0]`
pub const RELOAD: Opcode = Opcode(FIRST + 5);
/// `stack[0] = a`, with the register first.
pub const SPILL: Opcode = Opcode(FIRST + 6);
/// `a = f(b, c)`, with the mask last.
pub const CALL: Opcode = Opcode(FIRST + 7);
pub const GOTO: Opcode = Opcode(FIRST + 8);
pub const RETURN: Opcode = Opcode(FIRST + 9);

/// A group of opcodes that differ only in their sign.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operators {
    /// `a = -b`
    Unary,
    /// `a = b + c`
    Binary,
    /// `if a < b goto c`. Opposite tests are neighbours.
    Tests,
}

impl Operators {
    const ALL: [Operators; 3] = [Operators::Unary, Operators::Binary, Operators::Tests];

    /// Each sign, and its opcode's name.
    #[rustfmt::skip]
    fn rows(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Operators::Unary => &[("-", "NEG"), ("!", "NOT"), ("~", "FLIP")],
            Operators::Binary => &[
                ("+", "ADD"), ("-", "SUB"), ("*", "MUL"), ("/", "DIV"), ("%", "REM"), ("&", "AND"), ("|", "OR"),
                ("^", "XOR"), ("<<", "SHL"), (">>", "SHR"),
                ("==", "EQ"), ("!=", "NE"), ("<", "LT"), (">=", "GE"), (">", "GT"), ("<=", "LE"),
            ],
            Operators::Tests => &[
                ("==", "IF_EQ"), ("!=", "IF_NE"), ("<", "IF_LT"), (">=", "IF_GE"), (">", "IF_GT"), ("<=", "IF_LE"),
            ],
        }
    }

    fn first(self) -> u16 {
        let earlier = Operators::ALL.iter().take_while(|&&other| other != self);
        RETURN.0 + 1 + earlier.map(|group| group.rows().len() as u16).sum::<u16>()
    }

    /// Each sign, with its opcode.
    pub fn signs(self) -> impl Iterator<Item = (&'static str, Opcode)> {
        self.rows().iter().zip(self.first()..).map(|(row, number)| (row.0, Opcode(number)))
    }

    pub fn sign(self, opcode: Opcode) -> Option<&'static str> {
        Some(self.rows().get(usize::from(opcode.0.checked_sub(self.first())?))?.0)
    }
}

/// The branch on the opposite condition.
pub fn opposite(test: Opcode) -> Option<Opcode> {
    let first = Operators::Tests.first();
    Operators::Tests.sign(test).map(|_| Opcode(first + ((test.0 - first) ^ 1)))
}

impl Tables {
    pub fn plain() -> &'static Tables {
        static TABLES: LazyLock<Tables> = LazyLock::new(|| {
            let mut file = File::default();
            file.array(NAME.as_bytes());
            let opcodes = write_opcodes(&mut file);
            write_registers(&mut file);
            write_subregs(&mut file);
            write_classes(&mut file);
            write_processor(&mut file);
            write_behaviours(&mut file, opcodes);
            Tables::view(bytemuck::cast_slice(file.0.leak())).expect("the arrays are in the reader's order")
        });
        &TABLES
    }
}

#[derive(Default)]
struct File(Vec<u64>);

impl File {
    fn array<T: Pod>(&mut self, items: &[T]) {
        self.bytes(bytemuck::cast_slice(items));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0.push(bytes.len() as u64);
        self.0.extend(bytemuck::pod_collect_to_vec::<u8, u64>(bytes));
    }

    fn empty_arrays(&mut self, count: usize) {
        (0..count).for_each(|_| self.bytes(&[]));
    }

    fn lists<T: Pod>(&mut self, lists: &[&[T]]) {
        let (mut bounds, mut bytes) = (vec![0u32], Vec::new());
        for list in lists {
            bytes.extend_from_slice(bytemuck::cast_slice(list));
            bounds.push((bytes.len() / size_of::<T>()) as u32);
        }
        self.array(&bounds);
        self.bytes(&bytes);
    }

    fn names(&mut self, names: &[&str]) {
        let (mut text, mut lengths, mut order) = (String::new(), Vec::new(), vec![0u16; names.len()]);
        for (name, number) in names.iter().zip(0u16..) {
            text.extend([name, "\n"]);
            lengths.push(name.len() as u16);
            let place = names.iter().filter(|&other| other < name).count();
            order[place] = number.wrapping_sub(place as u16);
        }
        self.empty_arrays(1);
        self.bytes(text.as_bytes());
        self.empty_arrays(1);
        self.array(&lengths);
        self.array(&order);
    }
}

/// Returns how many there are.
fn write_opcodes(file: &mut File) -> u16 {
    use OpcodeFlags as Is;
    let has_effects = Is::VARIADIC | Is::UNMODELED_SIDE_EFFECTS;
    let branches = Is::TERMINATOR | Is::BRANCH;
    // Name, defs, operands and flags.
    let mut rows: Vec<(&str, u8, u8, Is)> = Vec::new();
    for opcode in (0..FIRST).map(Opcode) {
        let desc = Tables::generic().desc(opcode, &[]);
        rows.push((Tables::generic().opcode_name(opcode), desc.def_count, desc.operand_count, desc.flags));
    }
    rows.extend([
        ("INPUT", 0, 0, has_effects | Is::VARIADIC_OPS_ARE_DEFS),
        ("USE", 0, 0, has_effects),
        ("CONST", 1, 2, Is::MOVE_IMM | Is::REMATERIALIZABLE | Is::CHEAP_AS_AMOVE),
        ("LOAD", 1, 3, Is::MAY_LOAD),
        ("STORE", 0, 3, Is::MAY_STORE),
        ("RELOAD", 1, 2, Is::MAY_LOAD),
        ("SPILL", 0, 2, Is::MAY_STORE),
        ("CALL", 0, 0, has_effects | Is::CALL),
        ("GOTO", 0, 1, branches | Is::BARRIER),
        ("RETURN", 0, 0, Is::VARIADIC | Is::TERMINATOR | Is::RETURN | Is::BARRIER),
    ]);
    let shapes = [(1, 2, Is::empty()), (1, 3, Is::empty()), (0, 3, branches)];
    for (group, (defs, operands, flags)) in Operators::ALL.into_iter().zip(shapes) {
        rows.extend(group.rows().iter().map(|row| (row.1, defs, operands, flags)));
    }
    // The first description is that of an unknown opcode. List `n` has `n` operands of no class.
    let mut descs = vec![[0u64; 3]];
    descs.extend(
        rows.iter().map(|&(_, defs, operands, flags)| {
            [flags.bits(), 0, u64::from(operands) | u64::from(defs) << 56]
        }),
    );
    let (count, operands) = (rows.len() as u16, [[ABSENT, 0]; 8]);
    file.names(&rows.iter().map(|row| row.0).collect::<Vec<_>>());
    file.array(&Vec::from_iter(1..=count));
    file.array(&descs);
    file.lists(&std::array::from_fn::<_, 8, _>(|length| &operands[..length]));
    file.empty_arrays(2);
    count
}

const SINGLES: u32 = ((1 << REGISTERS) - 1) << 1;
const PAIRS: u32 = ((1 << (REGISTERS / 2)) - 1) << (REGISTERS + 1);

fn write_registers(file: &mut File) {
    let mut names = vec!["noreg".to_owned()];
    // For each register: its first unit, and its lists of units, of indices and of distances.
    let mut columns = [vec![0u16], vec![0], vec![0], vec![0]];
    let mut add = |name, row: [u16; 4]| {
        names.push(name);
        columns.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
    };
    (0..REGISTERS).for_each(|unit| add(format!("r{}", unit + 1), [unit, 1, 0, 0]));
    let mut parts = vec![[LOW.0, HIGH.0]];
    for pair in 0..REGISTERS / 2 {
        let (low, own) = (2 * pair + 1, REGISTERS + 1 + pair);
        add(format!("r{low}_r{}", low + 1), [low - 1, 2, 1, 2 + pair]);
        parts.push([low.wrapping_sub(own), (low + 1).wrapping_sub(own)]);
    }
    file.names(&names.iter().map(String::as_str).collect::<Vec<_>>());
    columns.iter().for_each(|column| file.array(column));
    file.lists::<[u64; 2]>(&[&[], &[[u64::MAX, 0]], &[[1, 0], [2, 1]]]);
    file.lists(&[&[][..]].into_iter().chain(parts.iter().map(|list| &list[..])).collect::<Vec<_>>());
    file.array(&Vec::from_iter((1..=REGISTERS).map(|root| [root, 0])));
    file.array(&[SINGLES | PAIRS]);
    file.names(&[CALL_MASK]);
    let overwritten = 1 << 1 | 1 << 2 | 1 << (REGISTERS + 1);
    file.array(&[(SINGLES | PAIRS) & !overwritten]);
}

fn write_subregs(file: &mut File) {
    file.names(&["", "lo", "hi"]);
    file.array(&[u64::MAX, 1, 2]);
    file.array::<[u16; 2]>(&[[0, ABSENT], [0, 32], [32, 32]]);
    // A half has no parts, so nothing composes.
    file.array(&[0u16; 3]);
    file.lists::<u16>(&[&[0, 0]]);
    file.array::<[u16; 2]>(&[[0, 0], [0, 0], [1, 2]]);
    file.lists::<[u64; 2]>(&[&[[1, 0]], &[[1, 1]], &[[2, 63]]]);
}

fn write_classes(file: &mut File) {
    file.names(&["reg", "pair"]);
    // Lanes; members, their word and set; subclasses, projections, holders; bank and limit; weight and flags.
    #[rustfmt::skip]
    file.array::<[u16; 16]>(&[
        [1, 0, 0, 0,  0, 0, 1,  3, 0, 5,  0, REGISTERS,  0x0101, 0x0000, 0, 0],
        [3, 0, 0, 0,  1, 0, 2,  4, 1, 0,  0, REGISTERS,  0x0102, 0x0101, 0, 0],
    ]);
    let mut pair_steps = [1; REGISTERS as usize / 2];
    pair_steps[0] = REGISTERS + 1;
    file.lists::<u16>(&[&[1; REGISTERS as usize], &pair_steps]);
    file.lists::<u16>(&[&[], &[0, 3, 3]]);
    file.lists::<u32>(&[
        &[],
        &[SINGLES],
        &[PAIRS],
        &[1 << SINGLE.0],
        &[1 << PAIR.0],
        &[1 << LOW.0 | 1 << HIGH.0],
    ]);
    file.names(&["registers"]);
}

fn write_processor(file: &mut File) {
    let mut lists: Vec<Vec<u16>> = vec![Vec::new()];
    let mut list = |items: &[u16]| {
        lists.push(items.to_vec());
        lists.len() as u16 - 1
    };
    let same_class = 0x8000;
    let with_subreg = [list(&[same_class]), list(&[same_class; 3])];
    let traits = [list(&[0, 0, 1, 4, 4, 1, 0]), list(&[0, 0, 2, 8, 4, 1, 0])];
    let [store, load] = [SPILL, RELOAD].map(|opcode| list(&[opcode.0, ABSENT, 0, 0, 1, 0]));
    let spill_code = list(&[0, store, load]);
    let profile = Profile {
        class_bits: list(&[32, 64]),
        largest_legal: list(&[0, 0]),
        with_subreg: list(&with_subreg),
        tracks_subregs: 1,
        joins_global_copies: 1,
        stack_alignment: 4,
        allocation: AllocationProfile {
            orders: list(&[ABSENT; 2]),
            class_traits: list(&traits),
            spill_code: [list(&[spill_code; 2]); 2],
            callee_saved: list(&[0]),
            covering_lanes: list(&[3]),
            ..AllocationProfile::default()
        },
        ..Profile::default()
    };
    file.bytes(b";");
    file.bytes(b"#");
    file.names(&[NAME]);
    // No features, and one processor with no name.
    file.names(&[]);
    file.empty_arrays(1);
    file.names(&[""]);
    file.array(&[0u16; 3]);
    file.empty_arrays(2);
    // Each fact's tree is one leaf.
    let facts: &[u16] = bytemuck::cast_slice(std::slice::from_ref(&profile));
    file.array(&Vec::from_iter(0..facts.len() as u16));
    file.array(&Vec::from_iter(facts.iter().map(|&fact| [ABSENT, fact, 0])));
    file.lists(&lists.iter().map(Vec::as_slice).collect::<Vec<_>>());
    file.empty_arrays(2);
}

/// Nothing has a size, commutes or folds, and a constant can be made again anywhere.
fn write_behaviours(file: &mut File, opcodes: u16) {
    file.empty_arrays(4);
    file.array(&Vec::from_iter((0..opcodes).map(|opcode| if opcode == CONST.0 { 0 } else { ABSENT })));
    file.array(&[0u16]);
    file.empty_arrays(2);
    file.array(&[0, 0, (OpcodeTraits::REMAT | OpcodeTraits::ALWAYS_REMAT).bits()]);
}
