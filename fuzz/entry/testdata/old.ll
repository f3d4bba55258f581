; Syntax of old versions of LLVM, which the reader upgrades.
%pair = type { i32, i8* }
@g = global %pair zeroinitializer
@a = alias %pair* @g
@sum = global i64 add (i64 ptrtoint (%pair* @g to i64), i64 1)

declare i32 @printf(i8*, ...) nounwind readonly argmemonly
declare void @llvm.lifetime.start(i64, i8* nocapture)
declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)
declare i32 @llvm.ctlz.i32(i32)

define i32 @f(%pair* %p, %pair* byval %q) {
  %slot = alloca i8
  call void @llvm.lifetime.start(i64 1, i8* %slot)
  call void @llvm.memset.p0i8.i64(i8* %slot, i8 0, i64 1, i32 1, i1 false)
  %field = getelementptr inbounds %pair* %p, i64 0, i32 1
  %text = load i8** %field, !tag !0
  %n = call i32 (i8*, ...)* @printf(i8* bitcast (%pair* @g to i8*), i8* %text)
  %zeros = call i32 @llvm.ctlz.i32(i32 %n)
  %pick = select i1 icmp eq (%pair* @g, %pair* @a), i32 %zeros, i32 zext (i8 1 to i32)
  ret i32 %pick
}

!0 = !{i32 1}
