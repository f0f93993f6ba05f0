; ModuleID = 'colors.c'
source_filename = "colors.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.Color = type { i32, i32, i32, i32 }

@.str = private unnamed_addr constant [16 x i8] c"%d %d %d %d %d\0A\00", align 1

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable
define dso_local void @blend(ptr noalias noundef writeonly captures(none) initializes((0, 16)) %out, ptr noundef readonly captures(none) %x, ptr noundef readonly captures(none) %y, i32 noundef %weight) local_unnamed_addr #0 {
entry:
  %0 = load i32, ptr %x, align 4, !tbaa !9
  %mul = mul nsw i32 %0, %weight
  %1 = load i32, ptr %y, align 4, !tbaa !9
  %add = add nsw i32 %mul, %1
  %shr = ashr i32 %add, 4
  store i32 %shr, ptr %out, align 4, !tbaa !9
  %g = getelementptr inbounds nuw i8, ptr %x, i64 4
  %2 = load i32, ptr %g, align 4, !tbaa !11
  %mul3 = mul nsw i32 %2, %weight
  %g4 = getelementptr inbounds nuw i8, ptr %y, i64 4
  %3 = load i32, ptr %g4, align 4, !tbaa !11
  %add5 = add nsw i32 %mul3, %3
  %shr6 = ashr i32 %add5, 4
  %g7 = getelementptr inbounds nuw i8, ptr %out, i64 4
  store i32 %shr6, ptr %g7, align 4, !tbaa !11
  %b = getelementptr inbounds nuw i8, ptr %x, i64 8
  %4 = load i32, ptr %b, align 4, !tbaa !12
  %mul8 = mul nsw i32 %4, %weight
  %b9 = getelementptr inbounds nuw i8, ptr %y, i64 8
  %5 = load i32, ptr %b9, align 4, !tbaa !12
  %add10 = add nsw i32 %mul8, %5
  %shr11 = ashr i32 %add10, 4
  %b12 = getelementptr inbounds nuw i8, ptr %out, i64 8
  store i32 %shr11, ptr %b12, align 4, !tbaa !12
  %a = getelementptr inbounds nuw i8, ptr %x, i64 12
  %6 = load i32, ptr %a, align 4, !tbaa !13
  %mul13 = mul nsw i32 %6, %weight
  %a14 = getelementptr inbounds nuw i8, ptr %y, i64 12
  %7 = load i32, ptr %a14, align 4, !tbaa !13
  %add15 = add nsw i32 %mul13, %7
  %shr16 = ashr i32 %add15, 4
  %a17 = getelementptr inbounds nuw i8, ptr %out, i64 12
  store i32 %shr16, ptr %a17, align 4, !tbaa !13
  ret void
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: write) uwtable
define dso_local void @scramble(ptr noundef writeonly captures(none) initializes((0, 16)) %out, i32 noundef %x, i32 noundef %y) local_unnamed_addr #1 {
entry:
  %add = add nsw i32 %y, %x
  store i32 %add, ptr %out, align 4, !tbaa !9
  %mul = mul nsw i32 %y, %x
  %g = getelementptr inbounds nuw i8, ptr %out, i64 4
  store i32 %mul, ptr %g, align 4, !tbaa !11
  %xor = xor i32 %y, %x
  %b = getelementptr inbounds nuw i8, ptr %out, i64 8
  store i32 %xor, ptr %b, align 4, !tbaa !12
  %sub = sub nsw i32 %x, %y
  %a = getelementptr inbounds nuw i8, ptr %out, i64 12
  store i32 %sub, ptr %a, align 4, !tbaa !13
  ret void
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable
define dso_local void @smear(ptr noundef writeonly captures(none) initializes((0, 16)) %out, ptr noundef readonly captures(none) %in) local_unnamed_addr #0 {
entry:
  %0 = load i32, ptr %in, align 4, !tbaa !5
  %add = add nsw i32 %0, 1
  store i32 %add, ptr %out, align 4, !tbaa !5
  %arrayidx2 = getelementptr inbounds nuw i8, ptr %in, i64 4
  %1 = load i32, ptr %arrayidx2, align 4, !tbaa !5
  %add3 = add nsw i32 %1, 1
  %arrayidx4 = getelementptr inbounds nuw i8, ptr %out, i64 4
  store i32 %add3, ptr %arrayidx4, align 4, !tbaa !5
  %arrayidx5 = getelementptr inbounds nuw i8, ptr %in, i64 8
  %2 = load i32, ptr %arrayidx5, align 4, !tbaa !5
  %add6 = add nsw i32 %2, 1
  %arrayidx7 = getelementptr inbounds nuw i8, ptr %out, i64 8
  store i32 %add6, ptr %arrayidx7, align 4, !tbaa !5
  %arrayidx8 = getelementptr inbounds nuw i8, ptr %in, i64 12
  %3 = load i32, ptr %arrayidx8, align 4, !tbaa !5
  %add9 = add nsw i32 %3, 1
  %arrayidx10 = getelementptr inbounds nuw i8, ptr %out, i64 12
  store i32 %add9, ptr %arrayidx10, align 4, !tbaa !5
  ret void
}

; Function Attrs: nofree nounwind uwtable
define dso_local noundef i32 @main(i32 noundef %argc, ptr noundef readnone captures(none) %argv) local_unnamed_addr #2 {
entry:
  %x = alloca %struct.Color, align 4
  %y = alloca %struct.Color, align 4
  %mixed = alloca %struct.Color, align 4
  %row = alloca [5 x i32], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %x) #6
  call void @llvm.lifetime.start.p0(ptr nonnull %y) #6
  call void @llvm.lifetime.start.p0(ptr nonnull %mixed) #6
  call void @llvm.lifetime.start.p0(ptr nonnull %row) #6
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(20) %row, i8 0, i64 20, i1 false)
  store i32 %argc, ptr %row, align 16, !tbaa !5
  %add = add nsw i32 %argc, 20
  call void @scramble(ptr noundef nonnull %x, i32 noundef %add, i32 noundef 7)
  %add1 = add nsw i32 %argc, 2
  call void @scramble(ptr noundef nonnull %y, i32 noundef 90, i32 noundef %add1)
  call void @blend(ptr noundef nonnull %mixed, ptr noundef nonnull %x, ptr noundef nonnull %y, i32 noundef 11)
  %add.ptr = getelementptr inbounds nuw i8, ptr %row, i64 4
  call void @smear(ptr noundef nonnull %add.ptr, ptr noundef nonnull %row)
  %0 = load i32, ptr %mixed, align 4, !tbaa !9
  %g = getelementptr inbounds nuw i8, ptr %mixed, i64 4
  %1 = load i32, ptr %g, align 4, !tbaa !11
  %b = getelementptr inbounds nuw i8, ptr %mixed, i64 8
  %2 = load i32, ptr %b, align 4, !tbaa !12
  %a = getelementptr inbounds nuw i8, ptr %mixed, i64 12
  %3 = load i32, ptr %a, align 4, !tbaa !13
  %arrayidx = getelementptr inbounds nuw i8, ptr %row, i64 16
  %4 = load i32, ptr %arrayidx, align 16, !tbaa !5
  %call = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i32 noundef %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4)
  call void @llvm.lifetime.end.p0(ptr nonnull %row) #6
  call void @llvm.lifetime.end.p0(ptr nonnull %mixed) #6
  call void @llvm.lifetime.end.p0(ptr nonnull %y) #6
  call void @llvm.lifetime.end.p0(ptr nonnull %x) #6
  ret i32 0
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #4

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #3

attributes #0 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: write) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nofree nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #5 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nounwind }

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
!9 = !{!10, !6, i64 0}
!10 = !{!"", !6, i64 0, !6, i64 4, !6, i64 8, !6, i64 12}
!11 = !{!10, !6, i64 4}
!12 = !{!10, !6, i64 8}
!13 = !{!10, !6, i64 12}
