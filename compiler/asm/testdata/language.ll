; A tour of the language, written just as the printer writes it.
source_filename = "tour\22.c"
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl marker"

%node = type { i32, ptr, %0 }
%0 = type <{ i8, [2 x i16] }>
%"odd name" = type opaque

$shared = comdat any
$group = comdat largest

@list = internal global %node { i32 1, ptr @list, %0 zeroinitializer }, section ".data.list", align 16
@0 = private unnamed_addr constant [4 x i8] c"a\0A\5C\00"
@opaque = external dso_local global %"odd name"
@shared = linkonce_odr hidden thread_local(initialexec) global i128 -170141183460469231731687303715884105728, comdat
@far = weak addrspace(1) externally_initialized global <2 x i32> splat (i32 7), comdat($group), !note !0
@floats = constant { half, bfloat, float, float, double, x86_fp80, fp128, ppc_fp128 } { half 0xH3C00, bfloat 0xR7FC1, float 1.500000e+00, float 0x7FF4000000000000, double 0x3FB9999999999999, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @list to i64), i64 ptrtoint (ptr @0 to i64)) to i32)
@targets = constant [2 x ptr] [ptr blockaddress(@flow, %done), ptr getelementptr inbounds nuw (i8, ptr @list, i64 8)]
@second = alias i8, getelementptr (i8, ptr @0, i64 1)
@chosen = ifunc void (), ptr @resolver

define ptr @resolver() {
  ret ptr null
}

declare i32 @printf(ptr noundef readonly captures(none), ...) nofree memory(read, argmem: readwrite, errnomem: write) #0

declare noalias align 16 dereferenceable_or_null(8) ptr @attributes(ptr byval(%node) align 8, i8 signext range(i8 -3, 9), float nofpclass(nan ninf), ptr initializes((0, 4), (8, 12)) captures(address, ret: address, provenance)) allocsize(1) uwtable(sync)

declare i32 @personality(...)

define internal fastcc <2 x i8> @arithmetic(i32 %0, <2 x i8> %"a b", double %x) {
  %2 = add nuw nsw i32 %0, -1
  %3 = or disjoint i32 %2, 4
  %4 = ashr exact i32 %3, %0
  %5 = trunc nuw i32 %4 to i8
  %6 = icmp samesign ult i8 %5, 3
  %7 = fmul fast double %x, 2.000000e+00
  %8 = fneg nnan nsz double %7
  %9 = fcmp uno double %8, undef
  %10 = select i1 %6, i1 %9, i1 true
  %11 = freeze i1 %10
  %12 = insertelement <2 x i8> %"a b", i8 %5, i1 %11
  %13 = shufflevector <2 x i8> %12, <2 x i8> <i8 1, i8 poison>, <2 x i32> <i32 3, i32 poison>
  %14 = insertvalue { i8, [1 x <2 x i8>] } poison, <2 x i8> %13, 1, 0
  %15 = extractvalue { i8, [1 x <2 x i8>] } %14, 1, 0
  ret <2 x i8> %15
}

define <vscale x 2 x i64> @memory(ptr %p, i64 %n) {
entry:
  %slot = alloca i32, i64 %n, align 4
  %field = getelementptr inbounds %node, ptr %p, i64 %n, i32 1
  %value = load volatile i32, ptr %field, align 2, !range !1
  store atomic i32 %value, ptr %slot syncscope("singlethread") release, align 4
  %pair = cmpxchg weak ptr %p, i32 %value, i32 0 acq_rel monotonic, align 4
  %old = atomicrmw volatile umax ptr %p, i32 1 seq_cst, align 4
  fence acquire
  %next = va_arg ptr %p, i32
  %count = tail call i32 (ptr, ...) @printf(ptr nonnull @0, i32 %next) nounwind [ "deopt"(i32 %old), "other"() ]
  %moved = call i32 asm sideeffect "mov $1, $0", "=r,*m"(ptr elementtype(i32) %p)
  ret <vscale x 2 x i64> splat (i64 1)
}

define void @flow(i8 %x, ptr %to) personality ptr @personality {
entry:
  switch i8 %x, label %loop [
    i8 1, label %jump
    i8 2, label %jump
  ]

loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, %x
  br i1 %more, label %loop, label %try, !llvm.loop !2

jump:
  indirectbr ptr %to, [label %done]

try:
  invoke void %to() to label %done unwind label %catch

catch:
  %thrown = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %thrown

done:
  callbr void asm "", "!i"() to label %0 [label %0]

0:
  unreachable
}

define void @funclets(ptr %f) personality ptr @personality {
  invoke void %f() to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:
  %caught = catchpad within %switch [ptr null, i32 64]
  catchret from %caught to label %done

cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

done:
  ret void
}

define i32 @debugged(i32 %x) !dbg !3 {
    #dbg_value(!DIArgList(i32 %x, i32 %y), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !5)
  %y = add i32 %x, 1, !dbg !5
  ret i32 %y
}

attributes #0 = { "frame-pointer"="all" "flag" }

!llvm.module.flags = !{!6}
!llvm.dbg.cu = !{!7}

!0 = !{!"text", null, ptr @list}
!1 = !{i32 0, i32 10}
!2 = distinct !{!2}
!3 = distinct !DISubprogram(name: "debugged", file: !8, flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !7)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 3, column: 9, scope: !3)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = distinct !DICompileUnit(language: DW_LANG_C11, file: !8)
!8 = !DIFile(filename: "tour.c", directory: "")
