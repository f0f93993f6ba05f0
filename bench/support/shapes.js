// Inputs that grow in one direction only, as functions from a size to text.

/** The texts for 0 up to `count`, joined. */
export const repeat = (count, text, separator = '\n') =>
  Array.from({ length: count }, (_, index) => text(index)).join(separator);

/** Each loop adds to the sum that the one before it left. */
export const loopsInARow = (count) => `define i32 @f(i32 %n) {
entry:
  %sum0 = add i32 %n, 1
  br label %before0
${repeat(
  count,
  (k) => `before${k}:
  br label %loop${k}
loop${k}:
  %i${k} = phi i32 [ 0, %before${k} ], [ %next${k}, %loop${k} ]
  %s${k} = phi i32 [ %sum${k}, %before${k} ], [ %sum${k + 1}, %loop${k} ]
  %sum${k + 1} = add i32 %s${k}, %i${k}
  %next${k} = add nsw i32 %i${k}, 1
  %more${k} = icmp slt i32 %next${k}, %n
  br i1 %more${k}, label %loop${k}, label %before${k + 1}`,
)}
before${count}:
  ret i32 %sum${count}
}`;

/** With `sums`, the innermost loop counts its runs, and the function returns that. */
export const loopNest = (depth, { sums = false } = {}) => `define i32 @f(i32 %n) {
head0:
  %s0 = add i32 %n, 1
  br label %head1
${repeat(depth, (outer) => {
  const k = outer + 1;
  return `head${k}:
  %i${k} = phi i32 [ 0, %head${outer} ], [ %next${k}, %latch${k} ]
  ${sums ? `%s${k} = phi i32 [ %s${outer}, %head${outer} ], [ %sum, %latch${k} ]` : ''}
  br label %head${k + 1}
latch${k}:
  %next${k} = add nsw i32 %i${k}, 1
  %more${k} = icmp slt i32 %next${k}, %n
  br i1 %more${k}, label %head${k}, label %latch${outer}`;
})}
head${depth + 1}:
  ${sums ? `%sum = add i32 %s${depth}, 1` : ''}
  br label %latch${depth}
latch0:
  ret i32 ${sums ? '%sum' : '%next1'}
}`;

/** Each loop can also leave for one block that they all share. */
export const loopsWithOneExit = (count) => `define i32 @f(i32 %n) {
entry:
  br label %loop0
${repeat(count, (k) => `loop${k}:\n  switch i32 %n, label %loop${k} [ i32 0, label %fail  i32 1, label %loop${k + 1} ]`)}
loop${count}:
  ret i32 0
fail:
  %r = phi i32 ${repeat(count, (k) => `[ ${k}, %loop${k} ]`, ', ')}
  ret i32 %r
}`;

/** An interpreter's loop: every case of a switch jumps back to the header. */
export const backEdges = (count) => `define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %state = phi i32 [ %n, %entry ], ${repeat(count, (k) => `[ ${k + 1}, %case${k} ]`, ', ')}
  switch i32 %state, label %exit [ ${repeat(count, (k) => `i32 ${k}, label %case${k}`)} ]
${repeat(count, (k) => `case${k}:\n  br label %loop`)}
exit:
  ret i32 %state
}`;

export const calls = (count) => `define internal i32 @callee(i32 %x) {
  %y = xor i32 %x, 5
  ret i32 %y
}
define i32 @caller(i32 %v0) {
${repeat(count, (k) => `  %v${k + 1} = call i32 @callee(i32 %v${k})`)}
  ret i32 %v${count}
}`;

export const table = (count) => `@table = constant [${count} x i32] [${repeat(count, (k) => `i32 ${k}`, ', ')}]`;

/** A switch whose empty cases meet in one phi. */
export const hugeSwitch = (count, selector = '%n', valueOf = (k) => k * 3) => `define i32 @f(i32 %n) {
entry:
  switch i32 ${selector}, label %join [ ${repeat(count, (k) => `i32 ${k}, label %case${k}`)} ]
${repeat(count, (k) => `case${k}:\n  br label %join`)}
join:
  %r = phi i32 [ -1, %entry ], ${repeat(count, (k) => `[ ${valueOf(k)}, %case${k} ]`, ', ')}
  ret i32 %r
}`;

/** Each case of the first switch picks a constant, by which the second one decides. */
export const twoSwitches = (count) => `declare void @use(i32)
define void @f(i32 %n) {
entry:
  switch i32 %n, label %exit [ ${repeat(count, (k) => `i32 ${k}, label %first${k}`)} ]
${repeat(count, (k) => `first${k}:\n  call void @use(i32 ${k})\n  br label %join`)}
join:
  %state = phi i32 ${repeat(count, (k) => `[ ${k}, %first${k} ]`, ', ')}
  switch i32 %state, label %exit [ ${repeat(count, (k) => `i32 ${k}, label %second${k}`)} ]
${repeat(count, (k) => `second${k}:\n  call void @use(i32 -${k + 1})\n  br label %exit`)}
exit:
  ret void
}`;

/** Each invoke unwinds to the one handler, whose phi says which it was. */
export const invokes = (count, callee) => `declare void @throws(i32)
declare void @safe(i32) nounwind
define internal void @wrapper(i32 %x) {
  call void @throws(i32 %x)
  ret void
}
define i32 @f() personality ptr @throws {
${repeat(count, (k) => `b${k}:\n  invoke void @${callee}(i32 ${k}) to label %b${k + 1} unwind label %handler`)}
b${count}:
  ret i32 -1
handler:
  %which = phi i32 ${repeat(count, (k) => `[ ${k}, %b${k} ]`, ', ')}
  %pad = landingpad i8 catch ptr null
  ret i32 %which
}`;

/** Each function is called once, by the next. */
export const callChain = (count) => `declare i32 @f0(i32)
${repeat(
  count,
  (k) => `define ${k + 1 < count ? 'internal' : ''} i32 @f${k + 1}(i32 %x) {
  %y = call i32 @f${k}(i32 %x)
  %z = mul i32 %y, %x
  ret i32 %z
}`,
)}`;

export const blockChain = (count) => `define i32 @f(i32 %v0, ptr %p) {
${repeat(count, (k) => `b${k}:\n  %v${k + 1} = mul i32 %v${k}, %v0\n  store i32 %v${k}, ptr %p\n  br label %b${k + 1}`)}
b${count}:
  ret i32 %v${count}
}`;

/** Each slot is set at the start, may be set again in a branch of its own, and is read right after that. */
export const allocas = (count) => `declare void @use(i32)
define void @f(i32 %n) {
entry:
${repeat(count, (k) => `  %slot${k} = alloca i32\n  store i32 0, ptr %slot${k}`)}
  br label %test0
${repeat(
  count,
  (k) => `test${k}:
  %c${k} = icmp eq i32 %n, ${k}
  br i1 %c${k}, label %set${k}, label %read${k}
set${k}:
  store i32 %n, ptr %slot${k}
  br label %read${k}
read${k}:
  %v${k} = load i32, ptr %slot${k}
  call void @use(i32 %v${k})
  br label %test${k + 1}`,
)}
test${count}:
  ret void
}`;

/** Stores to different cells of one array, each read back. */
export const stores = (count) => `define void @f(ptr %p) {
${repeat(
  count,
  (k) => `  %cell${k} = getelementptr inbounds i32, ptr %p, i64 ${k}
  %v${k} = load i32, ptr %cell${k}
  %w${k} = add i32 %v${k}, 1
  store i32 %w${k}, ptr %cell${k}`,
)}
  ret void
}`;

/** A chain of functions that nothing uses, each with a variable in its comdat. */
export const comdats = (count) =>
  repeat(
    count,
    (k) => `$f${k} = comdat any
@g${k} = linkonce_odr global ptr @f${Math.max(k - 1, 0)}, comdat($f${k})
define linkonce_odr ptr @f${k}() comdat {
  ret ptr @g${k}
}`,
  );

/** Each node refers to the next, which the reader has not seen yet. */
export const metadata = (count) => `!named = !{${repeat(count, (k) => `!${k}`, ', ')}}
${repeat(count, (k) => `!${k} = !{i32 ${k}, !${k + 1}}`)}
!${count} = !{}`;

export const mlirOperations = (count) => `"func.func"() <{sym_name = "f", function_type = (i32) -> i32}> ({
^entry(%v0: i32):
${repeat(
  count,
  (k) => `  %same${k} = "arith.addi"(%v0, %v0) : (i32, i32) -> i32
  %v${k + 1} = "arith.muli"(%v${k}, %same${k}) : (i32, i32) -> i32`,
)}
  "func.return"(%v${count}) : (i32) -> ()
}) : () -> ()`;

/** One block with many arguments, and one operation with as many operands and results. */
export function mlirWide(count) {
  const types = repeat(count, () => 'i32', ', ');
  return `"func.func"() <{sym_name = "f", function_type = (${types}) -> (${types})}> ({
^entry(${repeat(count, (k) => `%a${k}: i32`, ', ')}):
  %r:${count} = "test.wide"(${repeat(count, (k) => `%a${k}`, ', ')}) : (${types}) -> (${types})
  "func.return"(${repeat(count, (k) => `%r#${k}`, ', ')}) : (${types}) -> ()
}) : () -> ()`;
}

/** Each function names a variable that has only a number. */
export const unnamedGlobals = (count) => `${repeat(count, (k) => `@${k} = internal global i32 ${k}`)}
${repeat(
  count,
  (k) => `define i32 @f${k}() {
  %v = load i32, ptr @${k}
  %w = add i32 %v, 0
  ret i32 %w
}`,
)}`;

/** Each function leads to all the others, as the handlers of an interpreter do. */
export const sharedTable = (count) => `@table = constant [${count} x ptr] [${repeat(count, (k) => `ptr @f${k}`, ', ')}]
${repeat(
  count,
  (k) => `define ptr @f${k}(i64 %n) {
  %m = add i64 %n, 0
  %cell = getelementptr ptr, ptr @table, i64 %m
  ret ptr %cell
}`,
)}`;

/** Folding the sum in each function gives a constant whose location is an alias that is new to the module. */
export const mlirLocations = (count) => `"builtin.module"() ({
${repeat(
  count,
  (k) => `"func.func"() <{sym_name = "f${k}", function_type = () -> i32}> ({
  %a = "arith.constant"() <{value = 1 : i32}> : () -> i32 loc(#loc${k})
  %b = "arith.addi"(%a, %a) : (i32, i32) -> i32 loc(#loc${k})
  "func.return"(%b) : (i32) -> () loc(#loc${k})
}) : () -> () loc(#loc${k})`,
)}
}) : () -> ()
${repeat(count, (k) => `#loc${k} = loc("input.mlir":${k}:1)`)}`;

/** A JSON IR in Bril's style. */
export const jsonProgram = (functionCount, length) => ({
  functions: Array.from({ length: functionCount }, (_, number) => ({
    name: `f${number}`,
    instrs: Array.from({ length }, (_, at) => ({
      op: 'add',
      dest: `v${at}`,
      type: 'int',
      args: [`v${at >> 1}`, 'one'],
    })),
  })),
});
