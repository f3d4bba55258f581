package asm

import "testing"

const oldLifetimes = `
	declare void @llvm.lifetime.start.p0(i64, ptr)
	declare void @llvm.lifetime.end.p0(i64, ptr)`

var upgrades = []struct {
	name, src string
	want      []string
}{
	{"typed pointers and omitted types", `
		%pair = type { i32, i8* }
		%ref = type %pair*
		@g = global %pair zeroinitializer
		@a = alias %pair* @g
		@llvm.global_ctors = appending global [1 x { i32, void ()* }] [{ i32, void ()* } { i32 1, void ()* @start }]
		declare void @start()
		declare i32 @printf(i8*, ...)
		define void @f(%ref %p, %pair* byval %q, i8 addrspace(1)** %far) {
			%field = getelementptr inbounds %ref %p, i64 0, i32 1
			%text = load i8** %field
			%x = load i8 addrspace(1)** %far
			%n = call i32 (i8*, ...)* @printf(i8* bitcast (%pair* @g to i8*), i8* %text)
			call void asm "", "=*m"(i8** %field)
			ret void
		}`, []string{
		"@a = alias %pair, ptr @g", "{ i32 1, ptr @start, ptr null }", "ptr byval(%pair) %q",
		"getelementptr inbounds %pair, ptr %p, i64 0, i32 1", "load ptr, ptr %field", "load ptr addrspace(1), ptr %far",
		"call i32 (ptr, ...) @printf(ptr @g, ptr %text)", "(ptr elementtype(ptr) %field)",
	}},
	{"a call that returns a pointer to a function", `
		define void ()* @f() { %p = call void ()* @f() ret void ()* %p }`, []string{"%p = call ptr @f()"}},
	{"attributes", `
		declare void @f(i8* nocapture readonly) argmemonly readonly
		declare void @g() #0
		attributes #0 = { readnone alignstack=8 }`,
		[]string{"@f(ptr captures(none) readonly) memory(argmem: read)", "alignstack(8) memory(none)"}},
	{"metadata with types, and debug information in tuples", `
		declare void @llvm.dbg.declare(metadata, metadata)
		define i8 @f(i8* %p) {
			call void @llvm.dbg.declare(metadata !{i8* %p}, metadata !1), !dbg !1
			%x = load i8* %p, !range !0, !dbg !1
			ret i8 %x
		}
		!0 = metadata !{i8 0, i8 2}
		!1 = metadata !{i32 3, metadata !0, metadata !"x"}`, []string{"!range !0", "!0 = !{i8 0, i8 2}", "-dbg"}},
	{"debug intrinsics", `
		declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
		define void @f(i8 %x) {
			call void @llvm.dbg.value(metadata i8 %x, i64 0, metadata !0, metadata !DIExpression()), !dbg !1
			call void @llvm.dbg.addr(metadata i8 %x, metadata !0, metadata !DIExpression()), !dbg !1
			ret void
		}
		!0 = !DILocalVariable(scope: !2)
		!1 = !DILocation(scope: !2)
		!2 = distinct !DISubprogram()`,
		[]string{"#dbg_value(i8 %x, !0, !DIExpression(), !1)\n    #dbg_value(i8 %x, !0, !DIExpression(DW_OP_deref), !1)\n  ret", "-@llvm.dbg"}},
	{"operands of intrinsics", `
		declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)
		declare i8 @llvm.ctlz.i8(i8)
		declare i64 @llvm.objectsize.i64(i8*, i1)
		declare <2 x i16> @llvm.masked.gather.v2i16(<2 x i16*>, i32, <2 x i1>, <2 x i16>)
		declare i16 @llvm.experimental.vector.reduce.add.v2i16(<2 x i16>)
		define void @f(i8* %p, <2 x i16*> %ps, <2 x i1> %m) {
			call void @llvm.memcpy.p0i8.p0i8.i64(i8* %p, i8* nonnull %p, i64 8, i32 4, i1 true)
			%n = call i8 @llvm.ctlz.i8(i8 1)
			%size = call i64 @llvm.objectsize.i64(i8* %p, i1 true)
			%v = call <2 x i16> @llvm.masked.gather.v2i16(<2 x i16*> %ps, i32 0, <2 x i1> %m, <2 x i16> undef)
			%sum = call i16 @llvm.experimental.vector.reduce.add.v2i16(<2 x i16> %v)
			ret void
		}`, []string{
		"@llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr nonnull align 4 %p, i64 8, i1 true)", "@llvm.ctlz.i8(i8 1, i1 false)",
		"@llvm.objectsize.i64.p0(ptr %p, i1 true, i1 false, i1 false)",
		"@llvm.masked.gather.v2i16.v2p0(<2 x ptr> align 2 %ps, <2 x i1> %m,", "@llvm.vector.reduce.add.v2i16(", "-p0i8", "-experimental",
	}},
	{"lifetime markers that cover their alloca", oldLifetimes + `
		define void @f(ptr %p) {
			%a = alloca i32
			%same = getelementptr i8, ptr %a, i64 0
			call void @llvm.lifetime.start.p0(i64 4, ptr %same)
			call void @llvm.lifetime.end.p0(i64 -1, ptr %a)
			call void @llvm.lifetime.end.p0(i64 4, ptr %p)
			ret void
		}`, []string{"start.p0(ptr %a)\n  call void @llvm.lifetime.end.p0(ptr %a)\n  ret"}},
	{"a partial end does not end the whole", oldLifetimes + `
		define void @f() {
			%a = alloca i32
			call void @llvm.lifetime.start.p0(i64 4, ptr %a)
			call void @llvm.lifetime.end.p0(i64 2, ptr %a)
			ret void
		}`, []string{"start.p0(ptr %a)\n  ret"}},
	{"an alloca that loses a start loses its end", oldLifetimes + `
		define void @f(i1 %c) {
			%a = alloca i32
			%b = alloca i32
			call void @llvm.lifetime.end.p0(i64 4, ptr %a)
			%either = select i1 %c, ptr %a, ptr %b
			call void @llvm.lifetime.start.p0(i64 4, ptr %either)
			store i32 0, ptr %either
			ret void
		}`, []string{"-call"}},
	{"removed expressions", `
		@g = extern_weak global i8
		define i64 @f(i1 %c) {
		entry:
			store <2 x i8> <i8 1, i8 zext (i1 icmp eq (ptr @g, ptr null) to i8)>, ptr @g
			br i1 %c, label %join, label %other
		other:
			br label %join
		join:
			%x = phi i64 [ udiv (i64 1, i64 ptrtoint (ptr @g to i64)), %entry ], [ 0, %other ]
			ret i64 %x
		}`, []string{"%0 = icmp eq ptr @g, null\n  %1 = zext i1 %0 to i8", "4:\n  %5 = udiv i64 1, ptrtoint (ptr @g to i64)\n  br label %join"}},
	{"a personality on a landingpad", `
		declare i32 @personality(...)
		define void @f() {
			invoke void @f() to label %done unwind label %pad
		pad:
			%e = landingpad { i8*, i32 } personality i32 (...)* @personality cleanup
			br label %done
		done:
			fence singlethread acquire
			ret void
		}`, []string{"@f() personality ptr @personality {", `fence syncscope("singlethread") acquire`}},
}

func TestUpgrades(t *testing.T) {
	for _, upgrade := range upgrades {
		t.Run(upgrade.name, func(t *testing.T) {
			text := Print(parse(t, upgrade.src))
			requireText(t, text, upgrade.want...)
			llvm(t, text, "opt-22", "-disable-output")
		})
	}
}

func TestOpenLanesOfOldShufflesAreUndef(t *testing.T) {
	const src = `define <2 x i8> @f(<3 x i8> %v) {
		%s = shufflevector <3 x i8> %v, <3 x i8> %v, <2 x i32> <i32 2, i32 undef>
		ret <2 x i8> %s
	}`
	for major, want := range map[int]string{
		16: "%s = shufflevector <2 x i8> %1, <2 x i8> undef, <2 x i32> <i32 0, i32 3>",
		17: "%s = shufflevector <3 x i8> %v, <3 x i8> %v, <2 x i32> <i32 2, i32 poison>",
	} {
		m, err := ParseFrom("old.ll", []byte(src), major)
		if err != nil {
			t.Fatal(err)
		}
		requireText(t, Print(m), want)
	}
}
