import { expect } from 'chai';
import { parse, print } from '../../lib/llvm/index.js';
import { reduce } from '../../lib/reduce/index.js';
import { canonical, itWith } from '../support/tools.js';

const TAIL = `define i32 @f(i32 %a, ptr inreg %p) {
  %x = load i32, ptr %p
  %r = musttail call i32 @g(i32 %x, ptr inreg %p)
  ret i32 %r
dead:
  fence seq_cst
  ret i32 0
}
declare i32 @g(i32, ptr inreg)`;

const CONVERGENCE = `declare void @g() convergent
define void @f() convergent {
  %entry = call token @llvm.experimental.convergence.entry()
  call void @g() [ "convergencectrl"(token %entry) ]
  br label %next
next:
  %loop = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %entry) ]
  call void @g() [ "convergencectrl"(token %loop) ]
  ret void
}`;

/** Each rule has a module, and what must be left of it. */
const RULES = {
  'a guaranteed tail call': [TAIL, /musttail/],
  'the return after a guaranteed tail call': [TAIL, /musttail[^]*fence/],
  'the parameters of a guaranteed tail call': [TAIL, /musttail call i32 @g\(i32 %/],
  'the return after a deoptimisation': [
    `define i8 @f() { %r = call i8 (...) @llvm.experimental.deoptimize.i8() [ "deopt"() ]  ret i8 %r }
     declare i8 @llvm.experimental.deoptimize.i8(...)`,
    /"deopt"/,
  ],
  'a swifterror parameter': [
    'declare void @g(ptr swifterror)  define void @f(ptr swifterror %e) { call void @g(ptr swifterror %e)  ret void }',
    /call/,
  ],
  'a swifterror slot in another block': [
    `declare void @g(ptr swifterror)
     define void @f() { br label %a  a: %e = alloca swifterror ptr  br label %b  b: call void @g(ptr swifterror %e)  ret void }`,
    /call/,
  ],
  'a token from another block': [
    `define void @f() personality ptr @f {
       invoke void @f() to label %end unwind label %switch
       switch: %s = catchswitch within none [label %pad] unwind to caller
       pad: %c = catchpad within %s []  br label %use
       use: %code = call i32 @llvm.eh.exceptioncode(token %c)  unreachable
       end: ret void }`,
    /call i32/,
  ],
  'convergent calls': [CONVERGENCE, /@g\(\).*token %entry/],
  'a convergence token at the start of its block': [CONVERGENCE, /@g\(\).*token %entry[^]*token %loop/],
  'the statepoint of a landing pad': [
    `define void @f(ptr addrspace(1) %p) gc "statepoint-example" personality ptr @f {
       br label %call
       call: %t = invoke token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0,
         ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p) ] to label %end unwind label %pad
       pad: %l = landingpad token cleanup
       %q = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %l, i32 0, i32 0)  ret void
       end: ret void }
     declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)`,
    /call ptr/,
  ],
  'a value of a target type': [
    `define void @f(ptr %p) { br label %a
       a: %t = call x86_amx @llvm.x86.tilezero.internal(i16 8, i16 8)  br label %b
       b: call void @llvm.x86.tilestored64.internal(i16 8, i16 8, ptr %p, i64 8, x86_amx %t)  ret void }`,
    /call void/,
  ],
  'a phi of a target type': [
    `define void @f(ptr %p) { br label %a
       a: %t = call x86_amx @llvm.x86.tilezero.internal(i16 8, i16 8)  br label %b
       b: %u = phi x86_amx [ %t, %a ]
       call void @llvm.x86.tilestored64.internal(i16 8, i16 8, ptr %p, i64 8, x86_amx %u)  ret void }`,
    /call void/,
  ],
  'the slot of a root': [
    'define void @f() gc "shadow-stack" { %s = alloca ptr  call void @llvm.gcroot(ptr %s, ptr null)  ret void }',
    /call/,
  ],
  'the function whose locals are recovered': [
    `define void @f() { %s = alloca i8  call void (...) @llvm.localescape(ptr %s)  ret void }
     define void @g(ptr %p) { call ptr @llvm.localrecover(ptr @f, ptr %p, i32 0)  ret void }
     declare void @llvm.localescape(...)`,
    /call ptr/,
  ],
  'the alignments of an atomic copy': [
    `define void @f(ptr %p) {
       call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr align 4 %p, ptr align 4 %p, i32 4, i32 4)  ret void }`,
    /call/,
  ],
  'a function in a bundle': [
    `declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
     define ptr @f() { %r = call ptr @f() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]  ret ptr %r }`,
    /attachedcall/,
  ],
  'the resolver of an ifunc': ['@i = ifunc void (), ptr @f  define ptr @f() { ret ptr null }', /ifunc/],
  'the parameter that allocsize names': ['define ptr @f(i32 %n) allocsize(0) { ret ptr null }', /define.*allocsize/],
  'the frame of an interrupt handler': ['define x86_intrcc void @f(ptr byval(i8) %p) { ret void }', /define.*\(ptr/],
  'an inalloca parameter last': [
    'define void @f(ptr inalloca(i8) %p) { %v = load i8, ptr %p  store i8 %v, ptr %p  ret void }',
    /inalloca[^]*store i8 %/,
  ],
  'the callee of a speculatable call': [
    'declare void @g() speculatable  define void @f() { call void @g() speculatable  ret void }',
    /call.*speculatable/,
  ],
  'the unnamed address of a jump table': ['declare void @f() unnamed_addr jumptable', /jumptable/],
  'the linkage of an imported definition': ['@a = available_externally dllimport global i8 7', /dllimport.*7/],
  'the layout that gives an address its width': [
    'target datalayout = "p:32:32"  define void @f(ptr %p) { ptrtoaddr ptr %p to i32  ret void }',
    /ptrtoaddr/,
  ],
  'a type whose name is in needless quotes': ['%t = type { i8 }  declare void @f(ptr byval(%"t"))', /byval/],
};

async function shrink(source, pattern) {
  const module = parse(source);
  await reduce(module, () => pattern.test(print(module)));
  return print(module);
}

describe("reduce, under LLVM's rules", () => {
  for (const [what, [source, pattern]] of Object.entries(RULES)) {
    itWith('opt-22', `keeps ${what}`, async () => {
      const text = await shrink(`${source}\n@unrelated = global i8 0`, pattern);
      expect(text).to.not.include('@unrelated');
      expect(() => canonical(text), text).to.not.throw();
    });
  }

  it('drops a guaranteed tail call that is not needed', async () => {
    expect(await shrink(TAIL, /load/)).to.not.match(/call|inreg/);
  });

  it('drops a token that is not needed', async () => {
    expect(await shrink(CONVERGENCE, /define/)).to.not.include('token');
  });
});
