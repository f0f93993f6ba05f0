; ModuleID = 'shapes.c'
source_filename = "shapes.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@.str = private unnamed_addr constant [7 x i8] c"%u %d\0A\00", align 1

; Function Attrs: minsize nounwind optsize uwtable
define dso_local i32 @tiles(i32 noundef %count) #0 {
entry:
  %count.addr = alloca i32, align 4
  %total = alloca i32, align 4
  %i = alloca i32, align 4
  store i32 %count, ptr %count.addr, align 4, !tbaa !5
  call void @llvm.lifetime.start.p0(ptr %total) #3
  store i32 0, ptr %total, align 4, !tbaa !5
  call void @llvm.lifetime.start.p0(ptr %i) #3
  store i32 0, ptr %i, align 4, !tbaa !5
  br label %for.cond

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i32, ptr %i, align 4, !tbaa !5
  %1 = load i32, ptr %count.addr, align 4, !tbaa !5
  %cmp = icmp slt i32 %0, %1
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.cond
  call void @llvm.lifetime.end.p0(ptr %i) #3
  br label %for.end

for.body:                                         ; preds = %for.cond
  %2 = load i32, ptr %i, align 4, !tbaa !5
  %mul = mul nsw i32 3, %2
  %add = add nsw i32 %mul, 1
  %3 = load i32, ptr %total, align 4, !tbaa !5
  %add1 = add nsw i32 %3, %add
  store i32 %add1, ptr %total, align 4, !tbaa !5
  br label %for.inc

for.inc:                                          ; preds = %for.body
  %4 = load i32, ptr %i, align 4, !tbaa !5
  %inc = add nsw i32 %4, 1
  store i32 %inc, ptr %i, align 4, !tbaa !5
  br label %for.cond, !llvm.loop !9

for.end:                                          ; preds = %for.cond.cleanup
  %5 = load i32, ptr %total, align 4, !tbaa !5
  call void @llvm.lifetime.end.p0(ptr %total) #3
  ret i32 %5
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: minsize nounwind optsize uwtable
define dso_local i32 @main(i32 noundef %argc, ptr noundef %argv) #0 {
entry:
  %retval = alloca i32, align 4
  %argc.addr = alloca i32, align 4
  %argv.addr = alloca ptr, align 8
  %side = alloca i32, align 4
  %hash = alloca i32, align 4
  store i32 0, ptr %retval, align 4
  store i32 %argc, ptr %argc.addr, align 4, !tbaa !5
  store ptr %argv, ptr %argv.addr, align 8, !tbaa !11
  call void @llvm.lifetime.start.p0(ptr %side) #3
  %0 = load i32, ptr %argc.addr, align 4, !tbaa !5
  %mul = mul nsw i32 %0, 7
  %call = call i32 @clamp(i32 noundef %mul, i32 noundef 1, i32 noundef 100) #4
  store i32 %call, ptr %side, align 4, !tbaa !5
  call void @llvm.lifetime.start.p0(ptr %hash) #3
  %1 = load i32, ptr %side, align 4, !tbaa !5
  %call1 = call i32 @area(i32 noundef 0, i32 noundef %1) #4
  %call2 = call i32 @mix(i32 noundef -2128831035, i32 noundef %call1) #4
  store i32 %call2, ptr %hash, align 4, !tbaa !5
  %2 = load i32, ptr %hash, align 4, !tbaa !5
  %3 = load i32, ptr %side, align 4, !tbaa !5
  %call3 = call i32 @area(i32 noundef 1, i32 noundef %3) #4
  %call4 = call i32 @mix(i32 noundef %2, i32 noundef %call3) #4
  store i32 %call4, ptr %hash, align 4, !tbaa !5
  %4 = load i32, ptr %hash, align 4, !tbaa !5
  %call5 = call i32 @area(i32 noundef 2, i32 noundef 10) #4
  %call6 = call i32 @mix(i32 noundef %4, i32 noundef %call5) #4
  store i32 %call6, ptr %hash, align 4, !tbaa !5
  %5 = load i32, ptr %hash, align 4, !tbaa !5
  %6 = load i32, ptr %side, align 4, !tbaa !5
  %call7 = call i32 @mix(i32 noundef %5, i32 noundef %6) #4
  %7 = load i32, ptr %side, align 4, !tbaa !5
  %call8 = call i32 @tiles(i32 noundef %7) #4
  %call9 = call i32 (ptr, ...) @printf(ptr noundef @.str, i32 noundef %call7, i32 noundef %call8) #4
  call void @llvm.lifetime.end.p0(ptr %hash) #3
  call void @llvm.lifetime.end.p0(ptr %side) #3
  ret i32 0
}

; Function Attrs: minsize nounwind optsize uwtable
define internal i32 @clamp(i32 noundef %value, i32 noundef %low, i32 noundef %high) #0 {
entry:
  %value.addr = alloca i32, align 4
  %low.addr = alloca i32, align 4
  %high.addr = alloca i32, align 4
  store i32 %value, ptr %value.addr, align 4, !tbaa !5
  store i32 %low, ptr %low.addr, align 4, !tbaa !5
  store i32 %high, ptr %high.addr, align 4, !tbaa !5
  %0 = load i32, ptr %value.addr, align 4, !tbaa !5
  %1 = load i32, ptr %low.addr, align 4, !tbaa !5
  %cmp = icmp slt i32 %0, %1
  br i1 %cmp, label %cond.true, label %cond.false

cond.true:                                        ; preds = %entry
  %2 = load i32, ptr %low.addr, align 4, !tbaa !5
  br label %cond.end4

cond.false:                                       ; preds = %entry
  %3 = load i32, ptr %value.addr, align 4, !tbaa !5
  %4 = load i32, ptr %high.addr, align 4, !tbaa !5
  %cmp1 = icmp sgt i32 %3, %4
  br i1 %cmp1, label %cond.true2, label %cond.false3

cond.true2:                                       ; preds = %cond.false
  %5 = load i32, ptr %high.addr, align 4, !tbaa !5
  br label %cond.end

cond.false3:                                      ; preds = %cond.false
  %6 = load i32, ptr %value.addr, align 4, !tbaa !5
  br label %cond.end

cond.end:                                         ; preds = %cond.false3, %cond.true2
  %cond = phi i32 [ %5, %cond.true2 ], [ %6, %cond.false3 ]
  br label %cond.end4

cond.end4:                                        ; preds = %cond.end, %cond.true
  %cond5 = phi i32 [ %2, %cond.true ], [ %cond, %cond.end ]
  ret i32 %cond5
}

; Function Attrs: minsize nounwind optsize uwtable
define internal i32 @mix(i32 noundef %hash, i32 noundef %value) #0 {
entry:
  %hash.addr = alloca i32, align 4
  %value.addr = alloca i32, align 4
  %round = alloca i32, align 4
  store i32 %hash, ptr %hash.addr, align 4, !tbaa !5
  store i32 %value, ptr %value.addr, align 4, !tbaa !5
  call void @llvm.lifetime.start.p0(ptr %round) #3
  store i32 0, ptr %round, align 4, !tbaa !5
  br label %for.cond

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i32, ptr %round, align 4, !tbaa !5
  %cmp = icmp slt i32 %0, 4
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.cond
  call void @llvm.lifetime.end.p0(ptr %round) #3
  br label %for.end

for.body:                                         ; preds = %for.cond
  %1 = load i32, ptr %hash.addr, align 4, !tbaa !5
  %2 = load i32, ptr %value.addr, align 4, !tbaa !5
  %and = and i32 %2, 255
  %xor = xor i32 %1, %and
  %mul = mul i32 %xor, 16777619
  store i32 %mul, ptr %hash.addr, align 4, !tbaa !5
  %3 = load i32, ptr %value.addr, align 4, !tbaa !5
  %shr = lshr i32 %3, 8
  store i32 %shr, ptr %value.addr, align 4, !tbaa !5
  br label %for.inc

for.inc:                                          ; preds = %for.body
  %4 = load i32, ptr %round, align 4, !tbaa !5
  %inc = add nsw i32 %4, 1
  store i32 %inc, ptr %round, align 4, !tbaa !5
  br label %for.cond, !llvm.loop !15

for.end:                                          ; preds = %for.cond.cleanup
  %5 = load i32, ptr %hash.addr, align 4, !tbaa !5
  %6 = load i32, ptr %hash.addr, align 4, !tbaa !5
  %shr1 = lshr i32 %6, 15
  %xor2 = xor i32 %5, %shr1
  ret i32 %xor2
}

; Function Attrs: minsize nounwind optsize uwtable
define internal i32 @area(i32 noundef %kind, i32 noundef %side) #0 {
entry:
  %retval = alloca i32, align 4
  %kind.addr = alloca i32, align 4
  %side.addr = alloca i32, align 4
  store i32 %kind, ptr %kind.addr, align 4, !tbaa !5
  store i32 %side, ptr %side.addr, align 4, !tbaa !5
  %0 = load i32, ptr %kind.addr, align 4, !tbaa !5
  switch i32 %0, label %sw.default [
    i32 0, label %sw.bb
    i32 1, label %sw.bb1
  ]

sw.bb:                                            ; preds = %entry
  %1 = load i32, ptr %side.addr, align 4, !tbaa !5
  %2 = load i32, ptr %side.addr, align 4, !tbaa !5
  %mul = mul nsw i32 %1, %2
  store i32 %mul, ptr %retval, align 4
  br label %return

sw.bb1:                                           ; preds = %entry
  %3 = load i32, ptr %side.addr, align 4, !tbaa !5
  %4 = load i32, ptr %side.addr, align 4, !tbaa !5
  %mul2 = mul nsw i32 %3, %4
  %mul3 = mul nsw i32 %mul2, 433
  %div = sdiv i32 %mul3, 1000
  store i32 %div, ptr %retval, align 4
  br label %return

sw.default:                                       ; preds = %entry
  %5 = load i32, ptr %side.addr, align 4, !tbaa !5
  %6 = load i32, ptr %side.addr, align 4, !tbaa !5
  %mul4 = mul nsw i32 %5, %6
  %mul5 = mul nsw i32 %mul4, 2598
  %div6 = sdiv i32 %mul5, 1000
  store i32 %div6, ptr %retval, align 4
  br label %return

return:                                           ; preds = %sw.default, %sw.bb1, %sw.bb
  %7 = load i32, ptr %retval, align 4
  ret i32 %7
}

; Function Attrs: minsize optsize
declare i32 @printf(ptr noundef, ...) #2

attributes #0 = { minsize nounwind optsize uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { minsize optsize "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind }
attributes #4 = { minsize optsize }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.ident = !{!4}
!llvm.errno.tbaa = !{!5}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!5 = !{!6, !6, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C/C++ TBAA"}
!9 = distinct !{!9, !10}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!12, !12, i64 0}
!12 = !{!"p2 omnipotent char", !13, i64 0}
!13 = !{!"any p2 pointer", !14, i64 0}
!14 = !{!"any pointer", !7, i64 0}
!15 = distinct !{!15, !10}
