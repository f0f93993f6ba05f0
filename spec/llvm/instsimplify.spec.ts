import { expect } from 'chai';
import { bodyIn, casesFor, inFunction } from '../support/bodies.js';
import { optimise } from '../support/pipelines.js';

const { turns, keeps } = casesFor('instsimplify');
const globals = `@weak = extern_weak global i32
@fixed = constant i32 7
@open = weak constant i32 7
@outside = externally_initialized constant i32 7
@pair = constant { i32 } { i32 7 }
@local = thread_local global i32 0
@absolute = external global i32, !absolute_symbol !2
@far = addrspace(1) global i32 0
@alias = alias i32, ptr @g
declare i32 @llvm.expect.i32(i32, i32)`;

/**
 * Each row is the type of `%r`, the instructions that end in it, and what it becomes. Without that, it must stay. A leading
 * instruction is named `%x`, and the next `%y`.
 */
const ROWS = `
i32 | add i32 0, %a | %a
i32 | add i32 %a, 1
i32 | add i32 %a, poison | poison
i32 | shl i32 poison, %a | poison
i32 | sub i32 %a, %b; add i32 %b, %x | %a
i32 | sub i32 %b, %a; add i32 %b, %x
i32 | sub i32 %a, 0 | %a
i32 | sub i32 0, %a
i32 | sub i32 %a, %a | 0
i32 | add i32 %a, %b; sub i32 %x, %a | %b
i32 | add i32 %a, 1; sub i32 %x, %b
i32 | sub i32 %a, %b; sub i32 %a, %x | %b
i32 | sub i32 %a, %b; sub i32 %b, %x
i32 | mul i32 %a, 0 | 0
i32 | mul i32 %a, 1 | %a
i32 | mul i32 %a, 2
i32 | udiv i32 %a, 1 | %a
i32 | sdiv i32 0, %a | 0
i32 | sdiv i32 1, %a
i32 | urem i32 %a, 1 | 0
i32 | srem i32 0, %a | 0
i32 | srem i32 %a, %a | 0
i32 | urem i32 1, %a
i32 | and i32 %a, 0 | 0
i32 | and i32 %a, %a | %a
i32 | and i32 %a, %b
i32 | or i32 %a, %b; and i32 %x, %b | %b
i32 | and i32 %a, %b; and i32 %x, %b | %x
i32 | and i32 %a, 6; and i32 %x, 7 | %x
i32 | urem i32 %a, 8; and i32 %x, 7 | %x
i32 | urem i32 %a, 9; and i32 %x, 7
i32 | urem i32 %a, 4; and i32 %x, 5
i32 | lshr i32 %a, 29; and i32 %x, 7 | %x
i32 | lshr i32 %a, 28; and i32 %x, 7
i32 | sext i1 %c to i32; and i32 %x, 7
i32 | or i32 %a, -1 | -1
i32 | or i32 %a, 0 | %a
i32 | or i32 %a, %a | %a
i32 | or i32 %a, %b
i32 | and i32 %a, %b; or i32 %x, %b | %b
i32 | xor i32 %a, 0 | %a
i32 | xor i32 %a, %a | 0
i32 | xor i32 %a, %b; xor i32 %x, %a | %b
i32 | shl i32 %a, 0 | %a
i32 | ashr i32 0, %a | 0
i32 | lshr i32 %a, %b
<2 x i16> | bitcast i32 %a to <2 x i16>; add <2 x i16> %x, zeroinitializer | %x
i32 | bitcast i32 %a to i32 | %a
i32 | zext i32 %a to i64; trunc i64 %x to i32 | %a
i32 | sext i32 %a to i64; trunc i64 %x to i32 | %a
i16 | zext i32 %a to i64; trunc i64 %x to i16
i32 | trunc i32 %a to i8; zext i8 %x to i32
i32 | bitcast i32 %a to float; bitcast float %x to i32 | %a
i32 | bitcast i32 %a to float; fptosi float %x to i32
i32 | sitofp i32 %a to float; bitcast float %x to i32
i64 | ptrtoint ptr null to i64 | 0
ptr | inttoptr i64 0 to ptr | null
ptr | inttoptr i64 1 to ptr
ptr addrspace(1) | inttoptr i64 0 to ptr addrspace(1)
i64 | ptrtoint ptr addrspace(1) null to i64
x86_mmx | bitcast i64 0 to x86_mmx
i1 | icmp eq i32 %a, %a | true
i1 | icmp ne i32 %a, %a | false
i1 | icmp sle i32 %a, %a | true
i1 | icmp ult i32 %a, %a | false
i1 | icmp ugt i32 0, %a | false
i1 | icmp ult i32 %a, 5
i1 | icmp eq i32 %a, 5
i1 | icmp sle i32 %a, 2147483647 | true
i1 | icmp sge i32 %a, -2147483648 | true
i1 | icmp sgt i32 %a, -2147483648
i1 | icmp slt i32 %a, 2147483647
i1 | and i32 %a, 7; icmp ult i32 %x, 8 | true
i1 | and i32 %a, 7; icmp ult i32 %x, 7
i1 | and i32 %a, -2; icmp slt i32 %x, 0
i1 | urem i32 %a, -2; icmp slt i32 %x, 0
i1 | shl i32 %a, 1; icmp slt i32 %x, 0
i1 | icmp ult i32 %a, %b
i1 | zext i32 %a to i1025; icmp slt i1025 %x, 0
<1 x ptr> | getelementptr i8, ptr %p, <1 x i32> zeroinitializer
i1 | lshr i32 %a, %b; icmp slt i32 %x, 0
i1 | trunc i32 %a to i8; zext i8 %x to i32; icmp ugt i32 %y, 255 | false
i1 | trunc i32 %a to i8; zext i8 %x to i32; icmp ugt i32 %y, 254
i1 | trunc i32 %a to i8; sext i8 %x to i32; icmp slt i32 %y, -128 | false
i1 | trunc i32 %a to i8; sext i8 %x to i32; icmp ult i32 %y, 200
i1 | icmp ne i1 %c, false | %c
i1 | icmp eq i1 %c, false
i1 | sext i1 %c to i32; icmp slt i32 %x, 0 | %c
<1 x i1> | bitcast i32 %a to <1 x i32>; icmp eq <1 x i32> %x, %x
i1 | icmp eq ptr @g, null | false
i1 | icmp ne ptr null, @effect | true
i1 | alloca i32; icmp eq ptr %x, null | false
i1 | icmp sgt ptr @g, null
i1 | icmp eq ptr %p, null
i1 | load ptr, ptr %p; icmp eq ptr %x, null
i1 | icmp eq ptr @weak, null
i1 | icmp eq ptr @absolute, null
i1 | icmp eq ptr addrspace(1) @far, null
i32 | select i1 true, i32 %a, i32 %b | %a
i32 | select i1 false, i32 %a, i32 %b | %b
i32 | select i1 %c, i32 %a, i32 %a | %a
i32 | select i1 %c, i32 %a, i32 poison | %a
i32 | select i1 %c, i32 poison, i32 %b | %b
i32 | select i1 %c, i32 %a, i32 undef
i32 | select i1 %c, i32 -1, i32 0
i1 | select i1 %c, i1 true, i1 %c | %c
i1 | select i1 %c, i1 %c, i1 false | %c
i1 | select i1 %c, i1 false, i1 %c
i1 | select i1 %c, i1 %c, i1 true
ptr | getelementptr [2 x i8], ptr %p, i32 0, i32 0 | %p
ptr | getelementptr [2 x i8], ptr %p, i32 0, i32 1
ptr | getelementptr inbounds i8, ptr @g, i32 1 | getelementptr inbounds (i8, ptr @g, i32 1)
ptr | getelementptr i8, ptr @g, i32 1 | getelementptr (i8, ptr @g, i32 1)
ptr | getelementptr [2 x i8], ptr @g, i32 1, i32 %a
ptr | getelementptr i8, ptr @local, i32 1
ptr | getelementptr <vscale x 1 x i8>, ptr @g, i32 1
i32 | load i32, ptr @fixed | 7
i8 | load i8, ptr @fixed
i32 | load volatile i32, ptr @fixed
i32 | load i32, ptr @open
i32 | load i32, ptr @outside
{ i32 } | load { i32 }, ptr @pair
i32 | extractvalue { i32, i32 } { i32 1, i32 2 }, 1 | 2
i32 | extractvalue { { i32 } } { { i32 } { i32 1 } }, 0, 0
i32 | insertvalue [2 x i32] undef, i32 %a, 0; insertvalue [2 x i32] %x, i32 %b, 1; extractvalue [2 x i32] %y, 0 | %a
{ i32 } | insertvalue { { i32 } } { { i32 } { i32 1 } }, i32 %a, 0, 0; extractvalue { { i32 } } %x, 0
[2 x i32] | load [2 x i32], ptr %q; extractvalue [2 x i32] %x, 0; insertvalue [2 x i32] %x, i32 %y, 0 | %x
[2 x i32] | load [2 x i32], ptr %q; extractvalue [2 x i32] %x, 0; insertvalue [2 x i32] %x, i32 %y, 1
[2 x i32] | load [2 x i32], ptr %q; extractvalue [2 x i32] %x, 0; insertvalue [2 x i32] poison, i32 %y, 0 | %x
[2 x i32] | load [2 x i32], ptr %q; extractvalue [2 x i32] %x, 0; insertvalue [2 x i32] undef, i32 %y, 0
[3 x i32] | load [2 x i32], ptr %q; extractvalue [2 x i32] %x, 0; insertvalue [3 x i32] poison, i32 %y, 0
i32 | freeze i32 1 | 1
i32 | freeze i32 undef
i32 | freeze i32 %a
i32 | freeze i32 %a; freeze i32 %x | %x
ptr | freeze ptr @g | @g
ptr | freeze ptr @alias
i32 | call i32 @llvm.expect.i32(i32 %a, i32 1) | %a
i32 | call i32 @pure(i32 %a)
double | fadd double 1.0, 2.0 | 3.000000e+00
double | fsub double 2.0, 2.0 | 0.000000e+00
double | fmul double 3.0, 2.0 | 6.000000e+00
double | fneg double 2.0 | -2.000000e+00
double | fpext float 2.0 to double | 2.000000e+00
float | fptrunc double 2.0 to float | 2.000000e+00
double | uitofp i8 -1 to double | 2.550000e+02
double | sitofp i8 -1 to double | -1.000000e+00
float | sitofp i64 9007199791611905 to float
half | sitofp i8 1 to half
double | frem double 3.0, 2.0
double | fdiv double 1.0, 0.0
double | fdiv double 0.0, 0.0
float | fmul float 0x3810000000000000, 0.5
float | fmul float 0x3800000000000000, 4.0
float | fmul float 4.0, 0x3800000000000000
i8 | add i8 127, 1 | -128
i8 | add nsw i8 127, 1 | poison
i8 | sub nuw i8 0, 1 | poison
i8 | udiv i8 1, 0 | poison
i8 | sdiv i8 -128, -1 | poison
i8 | shl i8 1, 8 | poison
i8 | lshr exact i8 3, 1 | poison
i8 | or disjoint i8 3, 1 | poison
i8 | select i1 poison, i8 1, i8 2 | poison
i8 | zext i1 poison to i8 | poison`;

describe('instsimplify', () => {
  for (const row of ROWS.trim().split('\n')) {
    const [type, instructions, simpler] = row.split(' | ');
    const lines = instructions.split('; ');
    const named = lines.map((line, index) => `%${index === lines.length - 1 ? 'r' : 'xy'[index]} = ${line}`);
    const body = `${named.join('; ')}; store ${type} %r, ptr %p; ret i32 0`;
    it(simpler ? `turns '${instructions}' into ${simpler}` : `keeps '${instructions}'`, () => {
      const after = bodyIn(optimise(inFunction(body, { globals }), 'instsimplify'));
      expect(after).to.include(simpler ? `store ${type} ${simpler}, ptr %p` : body);
    });
  }

  for (const attributes of ['null_pointer_is_valid', '"null-pointer-is-valid"="true"'])
    keeps(`lets a global be null under ${attributes}`, '%r = icmp eq ptr @g, null; store i1 %r, ptr %p; ret i32 0', {
      attributes,
    });

  keeps('folds no floats under strictfp', '%r = fdiv double 1.0, 3.0; store double %r, ptr %p; ret i32 0', {
    attributes: 'strictfp',
  });
  keeps('trusts no constant under semantic interposition', '%r = load i32, ptr @fixed; ret i32 %r', {
    globals: `${globals}\n!llvm.module.flags = !{!4}\n!4 = !{i32 1, !"SemanticInterposition", i32 1}`,
  });

  turns(
    'takes no bound from a shift by zero that it has yet to visit',
    'br label %y; x:; %r = icmp eq i32 %s, -2; store i1 %r, ptr %p; ret i32 0; y:; %s = lshr i32 %a, 0; br label %x',
    'br label %y; x:; %r = icmp eq i32 %a, -2; store i1 %r, ptr %p; ret i32 0; y:; br label %x',
  );

  it('trusts an argument that is noundef', () => {
    const text = 'define i8 @f(i8 noundef %a) { %r = freeze i8 %a  ret i8 %r }';
    expect(optimise(text, 'instsimplify')).to.include('ret i8 %a');
  });

  describe('on phis', () => {
    const blocks = (arm = '') => `br i1 %c, label %t, label %j; t:; ${arm}br label %j; j:; `;
    const phi = (first, second, arm) =>
      `${blocks(arm)}%r = phi i32 [ ${first}, %entry ], [ ${second}, %t ]; ret i32 %r`;
    for (const [first, second, result] of [
      ['%a', '%a', '%a'],
      ['%a', 'poison', '%a'],
      ['undef', '1', '1'],
      ['poison', 'ptrtoint (ptr @g to i32)', 'ptrtoint (ptr @g to i32)'],
      ['undef', 'poison', 'undef'],
      ['poison', 'undef', 'undef'],
    ])
      turns(`turns ${first} or ${second} into ${result}`, phi(first, second), `${blocks()}ret i32 ${result}`);
    const ADD = '%x = add i32 %a, 1; ';
    turns('fills a gap with what dominates', ADD + phi('poison', '%x'), `${ADD}${blocks()}ret i32 %x`);
    keeps('fills none with what does not', phi('poison', '%x', ADD));
    keeps('fills none with a constant that may trap', phi('poison', 'udiv (i32 1, i32 ptrtoint (ptr @g to i32))'));
    keeps('keeps two values', phi('%a', '%b'));
    keeps(
      'fills none with a phi of the same block',
      'br label %h; h:; %x = phi i32 [ 0, %entry ], [ %a, %h ]; %r = phi i32 [ poison, %entry ], [ %x, %h ]; store i32 %r, ptr %p; br label %h',
    );
    turns(
      'sees through one that takes itself',
      'br label %h; h:; %r = phi i32 [ %a, %entry ], [ %r, %h ]; store i32 %r, ptr %p; br label %h',
      'br label %h; h:; store i32 %a, ptr %p; br label %h',
    );
  });

  const SLOT = '%s = alloca i32; call void @llvm.lifetime.end.p0(ptr %s)';
  turns('drops a slot that is only marked', `${SLOT}; ret i32 0`, 'ret i32 0');
  turns(
    'drops a slot that is only marked through a cast',
    '%s = alloca i32; %t = bitcast ptr %s to ptr; call void @llvm.lifetime.end.p0(ptr %t); ret i32 0',
    'ret i32 0',
  );
  keeps('keeps the marks of an argument', 'call void @llvm.lifetime.end.p0(ptr %p); ret i32 0');
  keeps('keeps the marks of one that is used', `${SLOT}; store ptr %s, ptr %p; ret i32 0`);
});
