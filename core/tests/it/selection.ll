define amdgpu_ps { float, i32, i64 } @subset(i32 %a, i32 %b, i64 %w, float %x, <2 x float> %v, ptr addrspace(1) %p, i1 %c) {
entry:
  %neg = sub i32 3, %a
  %wide = sext i32 %neg to i64
  %sum = add i64 %wide, %w
  %big = add i64 %sum, 8589934591
  %mixed = xor i64 %big, %wide
  %far = getelementptr { i32, [4 x i64] }, ptr addrspace(1) %p, i64 %mixed, i32 1, i32 %neg
  store i64 %mixed, ptr addrspace(1) %far
  %three = load <3 x i32>, ptr addrspace(1) %p
  %less = icmp ult <3 x i32> %three, <i32 5, i32 100, i32 2>
  %chosen = select <3 x i1> %less, <3 x i32> %three, <3 x i32> splat (i32 -70)
  %shifted = lshr <3 x i32> %chosen, <i32 1, i32 2, i32 3>
  %back = getelementptr i8, ptr addrspace(1) %p, i64 -16
  store <3 x i32> %shifted, ptr addrspace(1) %back
  %low = call i32 @llvm.umin.i32(i32 %neg, i32 %b)
  %high = call i32 @llvm.umax.i32(i32 %low, i32 4)
  %least = call i32 @llvm.smin.i32(i32 %neg, i32 %high)
  %size = call float @llvm.fabs.f32(float %x)
  %root = call float @llvm.sqrt.f32(float %size)
  %whole = call float @llvm.floor.f32(float %root)
  %count = fptoui float %whole to i32
  %again = uitofp i32 %low to float
  %ratio = fdiv arcp float %again, 3.0
  %rest = fsub float %ratio, %x
  %order = fcmp one float %rest, %x
  %both = and i1 %order, %c
  %same = icmp eq i1 %both, %c
  %bit = zext i1 %same to i32
  %total = add i32 %count, %bit
  %mix = xor i32 %total, %least
  %pair = bitcast <2 x float> %v to i64
  %r0 = insertvalue { float, i32, i64 } poison, float %rest, 0
  %r1 = insertvalue { float, i32, i64 } %r0, i32 %mix, 1
  %r2 = insertvalue { float, i32, i64 } %r1, i64 %pair, 2
  ret { float, i32, i64 } %r2
}
