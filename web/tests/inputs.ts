// Inputs that several tests use. Large ones are built here.

import { run } from "./support.ts";

export function mir(body: string, { name = "f", flags = "-run-pass=register-coalescer" } = {}): string {
  return `# RUN: llc -mtriple=amdgcn -mcpu=gfx900 ${flags}\n${yaml(body, name)}`;
}

export function yaml(body: string, name: string): string {
  const lines = body.split("\n").map((line) => line.trim());
  const indented = lines.map((line) => (line.startsWith("bb.") ? "  " : "    ") + line).join("\n");
  return `---\nname: ${name}\ntracksRegLiveness: true\nbody: |\n${indented}\n...\n`;
}

/** Three instructions and one joined copy for each link. */
export function chain(links: number): string {
  const link = (_: unknown, n: number) => `%${2 * n + 1}:vgpr_32 = V_ADD_U32_e32 ${n % 60}, %${2 * n}, implicit $exec
    %${2 * n + 2}:vgpr_32 = COPY %${2 * n + 1}
    S_NOP 0, implicit %${2 * n + 2}`;
  const body = Array.from({ length: links }, link).join("\n");
  return `bb.0:\n%0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n${body}\nS_ENDPGM 0`;
}

/** Fails under the switch `undef-lane-chain`: a chain of copies leads to a lane with no value. */
export const UNDEFINED_LANE = mir(`bb.0:
  successors: %bb.1, %bb.2
  liveins: $sgpr4
  undef %0.sub1:vreg_128 = V_MOV_B32_e32 1, implicit $exec
  %0.sub2:vreg_128 = V_MOV_B32_e32 2, implicit $exec
  %1:vreg_128 = COPY %0
  %2:vreg_128 = COPY %0
  %0.sub1:vreg_128 = V_ADD_U32_e32 3, %0.sub1, implicit $exec
  S_NOP 0, implicit %0.sub1
  S_CMP_EQ_U32 $sgpr4, 0, implicit-def $scc
  S_CBRANCH_SCC1 %bb.2, implicit $scc
  bb.1:
  successors: %bb.2
  %1.sub2:vreg_128 = V_ADD_U32_e32 4, %1.sub1, implicit $exec
  %2:vreg_128 = COPY %1
  bb.2:
  S_NOP 0, implicit %2.sub1, implicit %2.sub2
  S_NOP 0, implicit %2
  S_ENDPGM 0`);

/** Its branch skips 160 bytes, which 7 bits reach and 6 do not. */
export const FAR_BRANCH = mir(
  `bb.0:
  liveins: $scc
  S_CBRANCH_SCC1 %bb.2, implicit $scc
  bb.1:
  ${"S_NOP 0\n".repeat(40)}bb.2:
  S_ENDPGM 0`,
  { flags: "-run-pass=branch-relaxation" },
);

export const DIVERGENT_IR = `define amdgpu_ps float @shader(i32 %x, float %y) {
entry:
  %small = icmp ult i32 %x, 4
  br i1 %small, label %then, label %join
then:
  %double = fmul float %y, 2.0
  br label %join
join:
  %merged = phi float [ %double, %then ], [ %y, %entry ]
  %a = fadd float %merged, 1.0
  %b = fmul float %y, %y
  %sum = fadd float %a, %b
  ret float %sum
}
`;

/** What `llc-22` makes, up to `pass`, of a kernel that skips over `rounds` rounds of vector work. */
export function compiled(rounds: number, pass: string, flags = ""): string {
  const round = (_: unknown, n: number) => `
  %p${n} = getelementptr <2 x i32>, ptr addrspace(1) %base, i32 ${n}
  %v${n} = load volatile <2 x i32>, ptr addrspace(1) %p${n}
  %low${n} = extractelement <2 x i32> %v${n}, i32 0
  %sum${n} = mul i32 %low${n}, %id
  %w${n} = insertelement <2 x i32> %v${n}, i32 %sum${n}, i32 0
  store volatile <2 x i32> %w${n}, ptr addrspace(1) %p${n}`;
  const ir = `define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %skip) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %base = getelementptr <2 x i32>, ptr addrspace(1) %out, i32 %id
  %skips = icmp eq i32 %skip, 0
  br i1 %skips, label %done, label %work
work:${Array.from({ length: rounds }, round).join("")}
  br label %done
done:
  store volatile i32 %id, ptr addrspace(1) %out
  ret void
}`;
  const target = `-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 ${flags}`.trim();
  const output = run("llc-22", [...target.split(" "), `-stop-before=${pass}`, "-o", "-"], ir);
  return `# RUN: llc ${target} -run-pass=${pass}\n${output}`;
}
