import { expect } from 'chai';
import { llvm } from '../../lib/external/index.js';
import { checked, runPipeline, runPipelineAsync } from '../../lib/index.js';
import { asProgram, Call, inlineCall, parse, print, reconcile } from '../../lib/llvm/index.js';
import { FULL } from '../support/pipelines.js';
import { compile, itWith } from '../support/tools.js';

const DECLARATIONS = `
  declare i32 @unknown(ptr)
  declare i32 @personality(...)
  declare i64 @strlen(ptr)
  declare ptr @malloc(i64)
  declare void @free(ptr)
  declare i32 @printf(ptr, ...)
  declare i32 @puts(ptr)
  declare void @llvm.va_start.p0(ptr)
  declare i32 @llvm.fshl.i32(i32, i32, i32)
  @line = private unnamed_addr constant [4 x i8] c"hi\\0A\\00"
  @hi = private unnamed_addr constant [3 x i8] c"hi\\00"
  @ho = private unnamed_addr constant [3 x i8] c"ho\\00"`;

/** Runs a pass on `@f` that makes each `[[before|after]]` of the text into its second part. */
function check(text, { scope, seed } = {}) {
  const [before, after] = ['$1', '$2'].map((side) => `${text.replace(/\[\[(.*?)\|(.*?)\]\]/gs, side)}${DECLARATIONS}`);
  const module = parse(before);
  const run = (subject) => void ((scope || subject.result.name === 'f') && reconcile(module, after));
  return { module, before, ...runPipeline(asProgram(module), checked({ name: 'edit', scope, run }), { seed }) };
}

const DEEP = `define i32 @f(ptr %p, i32 %key) {
    %next = load ptr, ptr %p  %tag = load i32, ptr %next
    %isIt = icmp eq i32 %tag, 48879  br i1 %isIt, label %inner, label %out
  inner:
    %mixed = xor i32 %key, 1234567  %opens = icmp eq i32 %mixed, 777  br i1 %opens, label %deep, label %out
  deep:
    %far = getelementptr i32, ptr %next, i64 5000  store i32 [[1|2]], ptr %far  br label %out
  out:
    ret i32 0
  }`;
const TWICE = 'define internal i32 @twice(i32 %x) { %y = shl i32 %x, 1  ret i32 %y }';
const inlined = (factor) => `${TWICE}
  define i32 @f(i32 %a) { %v = [[call i32 @twice(i32 %a)|mul i32 %a, ${factor}]]  ret i32 %v }`;
const printing = (text) =>
  `define void @f() { [[call i32 (ptr, ...) @printf(ptr @line)|call i32 @puts(ptr ${text})]]  ret void }`;
const throwing = (code) => `define i32 @f(ptr %p) personality ptr @personality {
    %v = invoke i32 @unknown(ptr %p) to label %done unwind label %pad
  done:
    ret i32 %v
  pad:
    %e = landingpad { ptr, i32 } cleanup  ${code}  resume { ptr, i32 } %e
  }`;
const specialised = (value) => `define internal i32 @g(i32 %x) { ret i32 [[%x|${value}]] }
  define i32 @f() { %v = call i32 @g(i32 5)  ret i32 %v }`;
const initialising = (
  value,
) => `declare void @fill(ptr initializes((0, 8))) memory(argmem: readwrite, inaccessiblemem: write)
  define i32 @f(ptr %p) { call void @fill(ptr %p)  %v = load i32, ptr %p  %w = [[add i32 %v, %v|shl i32 %v, ${value}]]  ret i32 %w }`;

const WRONG = {
  'behind two guards, a loaded pointer and a far index': DEEP,
  'in an internal function': 'define internal i32 @f(i32 %a) { %v = sub i32 [[%a, 1|1, %a]]  ret i32 %v }',
  'in inlined code': inlined(3),
  'in a store that unknown code can read':
    'define i32 @f() { %s = alloca i32  store i32 [[1|2]], ptr %s  %v = call i32 @unknown(ptr %s)  ret i32 %v }',
  'after a call of the C library':
    'define i64 @f(ptr %p) { %n = call i64 @strlen(ptr %p)  %v = add i64 %n, [[1|0]]  ret i64 %v }',
  'in an allocation that is returned':
    'define ptr @f() { %p = call ptr @malloc(i64 4)  store i32 [[1|2]], ptr %p  ret ptr %p }',
  'in what is printed': printing('@ho'),
  'in an intrinsic': 'define i32 @f(i32 %a) { %v = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 [[3|4]])  ret i32 %v }',
  'after va_arg': `define i32 @f(i32 %n, ...) { %list = alloca ptr  call void @llvm.va_start.p0(ptr %list)
    %a = va_arg ptr %list, i32  %b = va_arg ptr %list, i32  ret i32 [[%a|%b]] }`,
  'with 32-bit pointers': `target datalayout = "e-p:32:32"\n${DEEP}`,
  'with 16-bit pointers': `target datalayout = "e-p:16:16"\n${DEEP.replace('5000', '5')}`,
  'in another address space': DEEP.replaceAll('ptr', 'ptr addrspace(3)').replace(
    'elementptr addrspace(3)',
    'elementptr',
  ),
  'on the way of an exception': throwing('[[store i32 1, ptr %p|]]'),
  'after a callee has filled memory': initialising(2),
};

const RIGHT = {
  inlining: inlined(2),
  'printf as puts': printing('@hi'),
  'an allocation that is dropped':
    'define i32 @f(i32 %a) { [[%p = call ptr @malloc(i64 4)  store i32 %a, ptr %p  %v = load i32, ptr %p  call void @free(ptr %p)|]]  ret i32 [[%v|%a]] }',
  'a length that is folded': 'define i64 @f() { [[%n = call i64 @strlen(ptr @hi)|]]  ret i64 [[%n|2]] }',
  'a change on the way of an exception': throwing('[[store i32 0, ptr %p|]]  store i32 1, ptr %p'),
  'a change after a callee has filled memory': initialising(1),
};

describe('checked, on LLVM IR', () => {
  describe('after a call that an inlining brought in has been inlined too', () => {
    function failuresAfter(edit) {
      const module = parse(`
        define void @inner(ptr %p) { store i32 1, ptr %p  ret void }
        define void @middle(ptr %p) { call void @inner(ptr %p)  ret void }
        define void @f(ptr %p) { call void @middle(ptr %p)  ret void }`);
      function run(fn) {
        if (fn.result.name !== 'f') return;
        for (let depth = 0; depth < 2; depth++) inlineCall([...fn.walk()].find((op) => Call.of(op)));
        edit([...fn.walk()].find((op) => op.name === 'store'));
      }
      return runPipeline(asProgram(module), checked({ name: 'flatten', run })).failures.map(({ kind }) => kind);
    }

    it('finds no fault', () => expect(failuresAfter(() => {})).to.eql([]));
    it('finds a mistake', () => expect(failuresAfter((store) => store.erase())).to.eql(['wrong']));
  });

  for (const [name, text] of Object.entries(WRONG)) {
    it(`takes back a mistake ${name}`, () => {
      const { failures, module, before } = check(text);
      expect(failures.map(({ kind }) => kind)).to.eql(['wrong']);
      expect(print(module)).to.equal(print(parse(before)));
    });
  }

  for (const [name, text] of Object.entries(RIGHT))
    it(`keeps ${name}`, () => expect(check(text).comparisons).to.deep.include({ same: 1, different: 0 }));

  it('lets a pass on the module rely on what an internal function is passed', () => {
    expect(check(specialised(5), { scope: 'root' }).comparisons).to.include({ same: 1, different: 0 });
  });

  it("finds such a pass's mistake in the caller", () => {
    expect(check(specialised(6), { scope: 'root' }).failures[0].cause).to.include('on @f()\n  before: returns 5');
  });

  it('says why it could not compare', () => {
    const { comparisons } = check('define half @f(half %a) { %v = fadd half %a, [[1.0|2.0]]  ret half %v }');
    expect([...comparisons.unknown]).to.eql([['the interpreter lacks the type half', 1]]);
  });

  it('gives one message for one seed', () => {
    expect(check(DEEP, { seed: 7 }).failures[0].cause).to.equal(check(DEEP, { seed: 7 }).failures[0].cause);
  });

  it('takes back an index that no longer wraps, whatever the seed', () => {
    const text = `define i32 @f(ptr %p, i8 %at) { %next = add i8 %at, 1  %wide = sext i8 %next to i64
      %q = getelementptr inbounds i32, ptr %p, i64 %wide  %v = load i32, ptr %q  ret i32 %v }`;
    const wrapless = text
      .replace('add i8 %at, 1', 'sext i8 %at to i64')
      .replace('sext i8 %next to i64', 'add i64 %next, 1');
    for (let seed = 1; seed <= 20; seed++)
      expect(check(`[[${text}|${wrapless}]]`, { seed }).failures[0]?.cause, `seed ${seed}`).to.include(', 127)');
  });

  const PROGRAM = `#include <stdarg.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    struct Node { struct Node *next; char name[12]; };
    static int sum(int n, ...) { va_list list; va_start(list, n); int all = 0; while (n--) all += va_arg(list, int); va_end(list); return all; }
    static struct Node *push(struct Node *next, const char *name) {
      struct Node *node = calloc(1, sizeof *node); node->next = next; strncpy(node->name, name, 11); return node;
    }
    int count(struct Node *list) { int n = 0; for (; list; list = list->next) n += sum(2, !strcmp(list->name, "a"), 1); return n; }
    int main(int argc, char **argv) { printf("%d\\n", count(push(push(0, "a"), argv[0]))); printf("done\\n"); }`;

  itWith(['clang-22', 'opt-22'], "raises no alarm on our passes or LLVM's, for a C program", async () => {
    for (const pipeline of [`checked(${FULL})`, checked(llvm('default<O2>', { path: 'opt-22' }))]) {
      const { failures, comparisons } = await runPipelineAsync(asProgram(parse(compile(PROGRAM))), pipeline);
      expect(failures).to.eql([]);
      expect(comparisons.same).to.be.at.least(2);
    }
  });
});
