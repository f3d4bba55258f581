; What LLVM 22 says differently from older versions, or says alone.
target datalayout = "e-pu1:64:64-i64:64"

@bytes = global [8 x i8] zeroinitializer
@local = thread_local global i32 0
@middle = global ptr getelementptr inbounds nuw inrange(-4, 4) (i8, ptr @bytes, i64 4)

declare range(i8 0, 4) i8 @observe(ptr captures(none) dead_on_return, ptr captures(address) initializes((0, 1))) uwtable(sync) memory(argmem: read, errnomem: read)

define <2 x i8> @flags(<2 x i8> %x, ptr %p, float nofpclass(nan) %f) memory(argmem: readwrite) {
  %or = or disjoint <2 x i8> %x, splat (i8 1)
  %wide = zext nneg <2 x i8> %or to <2 x i16>
  %narrow = trunc nuw <2 x i16> %wide to <2 x i8>
  %less = icmp samesign ult <2 x i8> %narrow, %x
  %double = fpext nnan float %f to double
  %q = getelementptr nusw nuw i8, ptr %p, i64 1
  %byte = load i8, ptr %q, !range !{i8 0, i8 2}
  %lanes = call <2 x i8> @llvm.masked.load(ptr align 2 %q, <2 x i1> %less, <2 x i8> %x)
  call void @llvm.masked.store(<2 x i8> %lanes, ptr %q, <2 x i1> %less)
  %reversed = call <2 x i8> @llvm.vector.reverse(<2 x i8> %lanes)
  ret <2 x i8> %reversed
}

define <vscale x 2 x i8> @intrinsics(...) {
  %list = alloca [3 x ptr]
  %stack = call ptr @llvm.stacksave()
  call void @llvm.lifetime.start(ptr %list)
  call void @llvm.va_start(ptr %list)
  call void @llvm.lifetime.end(ptr %list)
  %own = call ptr @llvm.threadlocal.address(ptr @local)
  store i32 1, ptr %own
  ret <vscale x 2 x i8> splat (i8 3)
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
