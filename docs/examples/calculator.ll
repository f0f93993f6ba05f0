; ModuleID = 'calculator.c'
source_filename = "calculator.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.Reader = type { ptr, ptr }

@.str = private unnamed_addr constant [21 x i8] c"expected an operator\00", align 1
@.str.1 = private unnamed_addr constant [8 x i8] c"%s: %s\0A\00", align 1
@.str.2 = private unnamed_addr constant [10 x i8] c"%s = %ld\0A\00", align 1
@.str.3 = private unnamed_addr constant [17 x i8] c"division by zero\00", align 1
@.str.4 = private unnamed_addr constant [11 x i8] c"expected )\00", align 1
@.str.5 = private unnamed_addr constant [18 x i8] c"expected a number\00", align 1

; Function Attrs: minsize nofree nounwind optsize uwtable
define dso_local noundef i32 @main(i32 noundef %argc, ptr noundef readonly captures(none) %argv) local_unnamed_addr #0 {
entry:
  %reader = alloca %struct.Reader, align 8
  %error = getelementptr inbounds nuw i8, ptr %reader, i64 8
  %0 = sext i32 %argc to i64
  br label %for.cond

for.cond:                                         ; preds = %if.end15, %entry
  %indvars.iv = phi i64 [ %indvars.iv.next, %if.end15 ], [ 1, %entry ]
  %cmp = icmp slt i64 %indvars.iv, %0
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.cond
  ret i32 0

for.body:                                         ; preds = %for.cond
  call void @llvm.lifetime.start.p0(ptr nonnull %reader) #5
  %arrayidx = getelementptr inbounds nuw ptr, ptr %argv, i64 %indvars.iv
  %1 = load ptr, ptr %arrayidx, align 8, !tbaa !9
  store ptr %1, ptr %reader, align 8, !tbaa !12
  store ptr null, ptr %error, align 8, !tbaa !14
  %call = call fastcc i64 @sum(ptr noundef %reader) #6
  %call1 = call fastcc i32 @accept(ptr noundef %reader, i8 noundef signext 0) #6
  %tobool = icmp ne i32 %call1, 0
  %2 = load ptr, ptr %error, align 8
  %tobool3 = icmp ne ptr %2, null
  %or.cond = select i1 %tobool, i1 true, i1 %tobool3
  br i1 %or.cond, label %if.end, label %if.then7

if.end:                                           ; preds = %for.body
  %tobool6.not = icmp eq ptr %2, null
  br i1 %tobool6.not, label %if.else, label %if.then7

if.then7:                                         ; preds = %for.body, %if.end
  %3 = phi ptr [ %2, %if.end ], [ @.str, %for.body ]
  %call11 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.1, ptr noundef %1, ptr noundef nonnull %3) #6
  br label %if.end15

if.else:                                          ; preds = %if.end
  %call14 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.2, ptr noundef %1, i64 noundef %call) #6
  br label %if.end15

if.end15:                                         ; preds = %if.else, %if.then7
  call void @llvm.lifetime.end.p0(ptr nonnull %reader) #5
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1
  br label %for.cond, !llvm.loop !15
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: minsize nofree nosync nounwind optsize memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal fastcc i64 @sum(ptr noundef nonnull captures(none) %reader) unnamed_addr #2 {
entry:
  %call = tail call fastcc i64 @product(ptr noundef %reader) #6
  br label %for.cond

for.cond:                                         ; preds = %for.cond.backedge, %entry
  %value.0 = phi i64 [ %call, %entry ], [ %value.0.be, %for.cond.backedge ]
  %call1 = tail call fastcc i32 @accept(ptr noundef %reader, i8 noundef signext 43) #6
  %tobool.not = icmp eq i32 %call1, 0
  br i1 %tobool.not, label %if.else, label %if.then

if.then:                                          ; preds = %for.cond
  %call2 = tail call fastcc i64 @product(ptr noundef %reader) #6
  %add = add nsw i64 %call2, %value.0
  br label %for.cond.backedge

if.else:                                          ; preds = %for.cond
  %call3 = tail call fastcc i32 @accept(ptr noundef %reader, i8 noundef signext 45) #6
  %tobool4.not = icmp eq i32 %call3, 0
  br i1 %tobool4.not, label %if.else7, label %if.then5

if.then5:                                         ; preds = %if.else
  %call6 = tail call fastcc i64 @product(ptr noundef %reader) #6
  %sub = sub nsw i64 %value.0, %call6
  br label %for.cond.backedge

for.cond.backedge:                                ; preds = %if.then5, %if.then
  %value.0.be = phi i64 [ %add, %if.then ], [ %sub, %if.then5 ]
  br label %for.cond

if.else7:                                         ; preds = %if.else
  ret i64 %value.0
}

; Function Attrs: minsize nofree norecurse nosync nounwind optsize memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal fastcc range(i32 0, 2) i32 @accept(ptr noundef nonnull captures(none) %reader, i8 noundef signext range(i8 0, 48) %wanted) unnamed_addr #3 {
entry:
  %reader.promoted = load ptr, ptr %reader, align 8, !tbaa !12
  br label %while.cond

while.cond:                                       ; preds = %while.body, %entry
  %incdec.ptr14 = phi ptr [ %incdec.ptr, %while.body ], [ %reader.promoted, %entry ]
  %0 = load i8, ptr %incdec.ptr14, align 1, !tbaa !17
  %cmp = icmp eq i8 %0, 32
  br i1 %cmp, label %while.body, label %while.end

while.body:                                       ; preds = %while.cond
  %incdec.ptr = getelementptr inbounds nuw i8, ptr %incdec.ptr14, i64 1
  store ptr %incdec.ptr, ptr %reader, align 8, !tbaa !12
  br label %while.cond, !llvm.loop !18

while.end:                                        ; preds = %while.cond
  %cmp6.not = icmp eq i8 %0, %wanted
  br i1 %cmp6.not, label %if.end, label %return

if.end:                                           ; preds = %while.end
  %incdec.ptr9 = getelementptr inbounds nuw i8, ptr %incdec.ptr14, i64 1
  store ptr %incdec.ptr9, ptr %reader, align 8, !tbaa !12
  br label %return

return:                                           ; preds = %while.end, %if.end
  %retval.0 = phi i32 [ 1, %if.end ], [ 0, %while.end ]
  ret i32 %retval.0
}

; Function Attrs: minsize nofree nounwind optsize
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: minsize nofree nosync nounwind optsize memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal fastcc i64 @product(ptr noundef nonnull captures(none) %reader) unnamed_addr #2 {
entry:
  %call = tail call fastcc i64 @atom(ptr noundef %reader) #6
  %error = getelementptr inbounds nuw i8, ptr %reader, i64 8
  br label %for.cond.outer

for.cond.outer:                                   ; preds = %for.cond.outer.backedge, %entry
  %value.0.ph = phi i64 [ %call, %entry ], [ %value.0.ph.be, %for.cond.outer.backedge ]
  br label %for.cond

for.cond:                                         ; preds = %for.cond.outer, %if.then7
  %call1 = tail call fastcc i32 @accept(ptr noundef %reader, i8 noundef signext 42) #6
  %tobool.not = icmp eq i32 %call1, 0
  br i1 %tobool.not, label %if.else, label %if.then

if.then:                                          ; preds = %for.cond
  %call2 = tail call fastcc i64 @atom(ptr noundef %reader) #6
  %mul = mul nsw i64 %call2, %value.0.ph
  br label %for.cond.outer.backedge

for.cond.outer.backedge:                          ; preds = %if.then, %if.else8
  %value.0.ph.be = phi i64 [ %div, %if.else8 ], [ %mul, %if.then ]
  br label %for.cond.outer

if.else:                                          ; preds = %for.cond
  %call3 = tail call fastcc i32 @accept(ptr noundef %reader, i8 noundef signext 47) #6
  %tobool4.not = icmp eq i32 %call3, 0
  br i1 %tobool4.not, label %if.else9, label %if.then5

if.then5:                                         ; preds = %if.else
  %call6 = tail call fastcc i64 @atom(ptr noundef %reader) #6
  %cmp = icmp eq i64 %call6, 0
  br i1 %cmp, label %if.then7, label %if.else8

if.then7:                                         ; preds = %if.then5
  store ptr @.str.3, ptr %error, align 8, !tbaa !14
  br label %for.cond

if.else8:                                         ; preds = %if.then5
  %div = sdiv i64 %value.0.ph, %call6
  br label %for.cond.outer.backedge

if.else9:                                         ; preds = %if.else
  ret i64 %value.0.ph
}

; Function Attrs: minsize nofree nosync nounwind optsize memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal fastcc i64 @atom(ptr noundef nonnull captures(none) %reader) unnamed_addr #2 {
entry:
  %call = tail call fastcc i32 @accept(ptr noundef %reader, i8 noundef signext 45) #6
  %tobool.not = icmp eq i32 %call, 0
  br i1 %tobool.not, label %if.end, label %if.then

common.ret40:                                     ; preds = %while.end, %if.then24, %if.then4, %if.then8, %if.then
  %common.ret40.op = phi i64 [ %sub, %if.then ], [ %number.0, %if.then24 ], [ %number.0, %while.end ], [ %call5, %if.then4 ], [ %call5, %if.then8 ]
  ret i64 %common.ret40.op

if.then:                                          ; preds = %entry
  %call1 = tail call fastcc i64 @atom(ptr noundef %reader) #6
  %sub = sub nsw i64 0, %call1
  br label %common.ret40

if.end:                                           ; preds = %entry
  %call2 = tail call fastcc i32 @accept(ptr noundef %reader, i8 noundef signext 40) #6
  %tobool3.not = icmp eq i32 %call2, 0
  br i1 %tobool3.not, label %if.end10, label %if.then4

if.then4:                                         ; preds = %if.end
  %call5 = tail call fastcc i64 @sum(ptr noundef %reader) #6
  %call6 = tail call fastcc i32 @accept(ptr noundef %reader, i8 noundef signext 41) #6
  %tobool7.not = icmp eq i32 %call6, 0
  br i1 %tobool7.not, label %if.then8, label %common.ret40

if.then8:                                         ; preds = %if.then4
  %error = getelementptr inbounds nuw i8, ptr %reader, i64 8
  store ptr @.str.4, ptr %error, align 8, !tbaa !14
  br label %common.ret40

if.end10:                                         ; preds = %if.end
  %0 = load ptr, ptr %reader, align 8, !tbaa !12
  br label %while.cond

while.cond:                                       ; preds = %while.body, %if.end10
  %incdec.ptr39 = phi ptr [ %0, %if.end10 ], [ %incdec.ptr, %while.body ]
  %number.0 = phi i64 [ 0, %if.end10 ], [ %add, %while.body ]
  %1 = load i8, ptr %incdec.ptr39, align 1, !tbaa !17
  %2 = add i8 %1, -48
  %or.cond = icmp ult i8 %2, 10
  br i1 %or.cond, label %while.body, label %while.end

while.body:                                       ; preds = %while.cond
  %mul = mul nsw i64 %number.0, 10
  %incdec.ptr = getelementptr inbounds nuw i8, ptr %incdec.ptr39, i64 1
  store ptr %incdec.ptr, ptr %reader, align 8, !tbaa !12
  %3 = load i8, ptr %incdec.ptr39, align 1, !tbaa !17
  %conv18 = sext i8 %3 to i64
  %sub19 = add i64 %mul, -48
  %add = add i64 %sub19, %conv18
  br label %while.cond, !llvm.loop !19

while.end:                                        ; preds = %while.cond
  %cmp22 = icmp eq ptr %incdec.ptr39, %0
  br i1 %cmp22, label %if.then24, label %common.ret40

if.then24:                                        ; preds = %while.end
  %error25 = getelementptr inbounds nuw i8, ptr %reader, i64 8
  store ptr @.str.5, ptr %error25, align 8, !tbaa !14
  br label %common.ret40
}

attributes #0 = { minsize nofree nounwind optsize uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { minsize nofree nosync nounwind optsize memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { minsize nofree norecurse nosync nounwind optsize memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { minsize nofree nounwind optsize "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind }
attributes #6 = { minsize optsize }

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
!9 = !{!10, !10, i64 0}
!10 = !{!"p1 omnipotent char", !11, i64 0}
!11 = !{!"any pointer", !7, i64 0}
!12 = !{!13, !10, i64 0}
!13 = !{!"", !10, i64 0, !10, i64 8}
!14 = !{!13, !10, i64 8}
!15 = distinct !{!15, !16}
!16 = !{!"llvm.loop.mustprogress"}
!17 = !{!7, !7, i64 0}
!18 = distinct !{!18, !16}
!19 = distinct !{!19, !16}
