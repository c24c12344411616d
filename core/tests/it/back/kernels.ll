; First kernels, in the shapes that clang gives OpenCL with no device library.

define amdgpu_kernel void @saxpy(ptr addrspace(1) %y, ptr addrspace(1) %x, float %a, i32 %n) {
entry:
  %i = call i64 @_Z13get_global_idj(i32 0)
  %count = sext i32 %n to i64
  %inside = icmp ult i64 %i, %count
  br i1 %inside, label %body, label %end
body:
  %from = getelementptr float, ptr addrspace(1) %x, i64 %i
  %to = getelementptr float, ptr addrspace(1) %y, i64 %i
  %xi = load float, ptr addrspace(1) %from
  %yi = load float, ptr addrspace(1) %to
  %sum = call float @llvm.fmuladd.f32(float %a, float %xi, float %yi)
  store float %sum, ptr addrspace(1) %to
  br label %end
end:
  ret void
}

define amdgpu_kernel void @mean(ptr addrspace(1) %out, ptr addrspace(1) %rows, i32 %width) {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 6
  %row = add i32 %first, %thread
  %start = mul i32 %row, %width
  br label %loop
loop:
  %j = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %index = add i32 %start, %j
  %from = getelementptr float, ptr addrspace(1) %rows, i32 %index
  %item = load float, ptr addrspace(1) %from
  %more = fadd float %sum, %item
  %next = add i32 %j, 1
  %again = icmp slt i32 %next, %width
  br i1 %again, label %loop, label %done
done:
  %large = fcmp ogt float %more, 10.0
  br i1 %large, label %keep, label %end
keep:
  %count = sitofp i32 %next to float
  %mean = fdiv float %more, %count, !fpmath !0
  %to = getelementptr float, ptr addrspace(1) %out, i32 %row
  store float %mean, ptr addrspace(1) %to
  br label %end
end:
  ret void
}

define amdgpu_kernel void @limit(ptr addrspace(1) %data, i32 %low) {
entry:
  %i = call i64 @_Z12get_local_idj(i32 0)
  %at = getelementptr i32, ptr addrspace(1) %data, i64 %i
  %item = load i32, ptr addrspace(1) %at
  %over = icmp sgt i32 %item, 100
  br i1 %over, label %cut, label %sign
cut:
  %raised = call i32 @_Z3maxii(i32 %item, i32 %low)
  %clamped = call i32 @_Z5clampiii(i32 %raised, i32 0, i32 100)
  store i32 %clamped, ptr addrspace(1) %at
  br label %end
sign:
  %negative = icmp slt i32 %item, 0
  br i1 %negative, label %flip, label %end
flip:
  %size = call i32 @_Z3absi(i32 %item)
  store i32 %size, ptr addrspace(1) %at
  br label %end
end:
  ret void
}

define amdgpu_kernel void @grid(ptr addrspace(1) %out, i64 %height) {
entry:
  %y = call i64 @_Z13get_global_idj(i32 1)
  %x = call i64 @_Z13get_global_idj(i32 0)
  %inside = icmp ult i64 %y, %height
  br i1 %inside, label %body, label %end
body:
  %width = call i64 @_Z15get_global_sizej(i32 0)
  %start = mul i64 %y, %width
  %index = add i64 %start, %x
  %third = urem i64 %x, 3
  %shade = uitofp i64 %third to float
  %to = getelementptr float, ptr addrspace(1) %out, i64 %index
  store float %shade, ptr addrspace(1) %to
  br label %end
end:
  ret void
}

!0 = !{float 2.5}
