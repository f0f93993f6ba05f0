import { expect } from 'chai';
import { EditError } from '../../lib/index.js';
import { changeSignature, Types, whySignatureIsFixed } from '../../lib/llvm/index.js';
import { load } from '../support/ir.js';
import { edited } from '../support/kit.js';
import { canonical, compile, interpret, itWith } from '../support/tools.js';

/** The text after a change to @f. */
const changed = (text, changeFor) =>
  edited(text, ({ op, context }) => expect(changeSignature(op('f'), changeFor(Types.of(context)))).to.equal(true));

const zero = (type) => ({ type, argument: (_, builder) => builder.constants.zero(type) });

/** The first parameter and the result go from i32 to i64, and the second parameter goes first. */
const widen = ({ i32, i64 }) => ({
  parameters: [
    1,
    { type: i64, name: 'wide', argument: (call, builder) => builder.cast('zext', call.arguments[0], i64) },
  ],
  restore: (_, builder, parameters) => builder.cast('trunc', parameters[1], i32),
  result: {
    type: i64,
    returned: (old, builder) => builder.cast('zext', old, i64),
    restore: (call, builder) => builder.cast('trunc', call.result, i32),
  },
});

const PAIR = `define internal fastcc noundef i32 @f(i32 noundef returned %a, i8 signext %b) {
  ret i32 %a
}
define i32 @g(i32 %x) {
  %r = tail call fastcc noundef i32 @f(i32 noundef returned %x, i8 signext 1), !range !0
  ret i32 %r
}
!0 = !{i32 0, i32 9}`;

describe('changeSignature', () => {
  it('reorders parameters with their attributes, and keeps all else', () => {
    expect(changed(PAIR, () => ({ parameters: [1, 0] })))
      .to.include('noundef i32 @f(i8 signext %b, i32 noundef returned %a)')
      .and.include('%r = tail call fastcc noundef i32 @f(i8 signext 1, i32 noundef returned %x), !range !0');
  });

  it('drops one parameter and adds another, after which a call is no tail call', () => {
    expect(changed(PAIR, ({ i16 }) => ({ parameters: [{ ...zero(i16), name: 'c', attributes: 'zeroext' }, 0] })))
      .to.include('@f(i16 zeroext %c, i32 noundef returned %a)')
      .and.include('%r = call fastcc noundef i32 @f(i16 zeroext 0, i32 noundef returned %x)');
  });

  it('drops what spoke of the old result', () => {
    expect(changed(PAIR, (types) => ({ result: widen(types).result })))
      .to.include('fastcc i64 @f(i32 noundef %a, i8 signext %b)')
      .and.include('%r = tail call fastcc i64 @f(i32 noundef %x, i8 signext 1)\n');
  });

  it('drops a result that only a recursive call hands on', () => {
    const text = 'define internal i32 @f() {\n%r = call i32 @f()\nret i32 %r\n}';
    expect(changed(text, (types) => ({ result: { type: types.void } }))).to.include('call void @f()\n  ret void');
  });

  it('turns a result into a parameter, and drops what said that no memory is written', () => {
    const text = `define internal i32 @f(i32 %a) nounwind memory(none) allocsize(0) { ret i32 %a }
      define i32 @g() { %r = call i32 @f(i32 1) memory(none)  ret i32 %r }`;
    const after = changed(text, ({ i32, ptr, void: none }) => ({
      parameters: [{ type: ptr, name: 'out', argument: (_, builder) => builder.alloca(i32, { name: 'slot' }) }, 0],
      result: {
        type: none,
        returned: (old, builder, [out]) => void builder.store(old, out),
        restore: (call, builder) => builder.load(i32, call.arguments[0]),
      },
    }));
    expect(after).to.include('store i32 %a, ptr %out').and.include('load i32, ptr %slot').and.include('nounwind');
    expect(after).not.to.match(/memory|allocsize/);
  });

  it('drops what a parameter promised, once it also stands for another', () => {
    const text =
      'define internal void @f(ptr nonnull readonly captures(none) %p, ptr %q) { store ptr %q, ptr %q ret void }';
    const after = changed(text, () => ({ parameters: [0], restore: (_, builder, [kept]) => kept }));
    expect(after).to.include('@f(ptr nonnull %p)');
  });

  it('keeps variable arguments and bundles', () => {
    const text = `define internal void @f(i32 %a, i8 %b, ...) { ret void }
      define void @g() { call void (i32, i8, ...) @f(i32 1, i8 2, i64 noundef 3) [ "deopt"(i1 true) ]  ret void }`;
    expect(changed(text, () => ({ parameters: [1] }))).to.include(
      'call void (i8, ...) @f(i8 2, i64 noundef 3) [ "deopt"(i1 true) ]',
    );
  });

  it('retypes the address of a function where pointers have types', () => {
    const text = `define internal void @f(i8* %p) { ret void }
      define void @g() { call void @f(i8* null)  ret void }`;
    edited(text, ({ op }) => {
      changeSignature(op('f'), { parameters: [] });
      expect(String(op('f').result.type)).to.equal('void ()*');
    });
  });

  itWith('opt-22', 'restores the result of an invoke on its normal edge', () => {
    const text = `define internal i32 @f(i32 %a, i8 %b) { ret i32 %a }
      define i32 @g(i1 %c) personality ptr null {
      entry: br i1 %c, label %try, label %join
      try: %r = invoke i32 @f(i32 1, i8 2) to label %join unwind label %pad
      join: %x = phi i32 [ 0, %entry ], [ %r, %try ]  ret i32 %x
      pad: %e = landingpad i8 cleanup  ret i32 1 }`;
    expect(canonical(changed(text, widen))).to.match(/%r = invoke i64 @f\(i8 2, i64 1\)[^]*trunc i64 %r/);
  });

  itWith(['clang-22', 'opt-22', 'lli-22'], 'leaves a recursive program with debug information as it ran', () => {
    const source = `int printf(const char *, ...);
      static int f(int n, int step) { return n < 2 ? n : f(n - step, step) + f(n - 2, step); }
      int main() { printf("%d\\n", f(f(5, 1) + 6, 1)); }`;
    const after = changed(compile(source, '-g'), widen);
    expect(canonical(after)).to.include('i64 @f(i32 noundef %0, i64 %wide)');
    expect(interpret(after).stdout).to.equal('89\n');
  });

  describe('declines, and changes nothing,', () => {
    const F = 'define internal i32 @f(i32 %a) { ret i32 %a }';
    const calling = (call) => `${F}\ndefine i32 @g(i32 %x) { %r = ${call}  ret i32 %r }`;
    const SRET = 'define internal void @f(ptr sret(i8) %p) { ret void }';
    const cases = [
      ['has no body', 'declare void @f()'],
      ['linkonce_odr linkage', 'define linkonce_odr void @f() { ret void }'],
      ['is naked', 'define internal void @f() naked { unreachable }'],
      ['is a coroutine', 'define internal void @f() presplitcoroutine { ret void }'],
      ['x86_intrcc', 'define internal x86_intrcc void @f() { ret void }'],
      ['inalloca', 'define internal void @f(ptr inalloca(i8) %p) { ret void }'],
      ['makes a musttail', 'declare void @g()\ndefine internal void @f() { musttail call void @g()  ret void }'],
      ['target of a musttail', calling('musttail call i32 @f(i32 %x)')],
      ['address is taken', `${F}\n@table = global [1 x ptr] [ptr @f]`],
      ['address is taken', calling('call i32 @g(ptr @f)')],
      ['calls it as i32 (i8)', calling('call i32 @f(i8 0)')],
      ['not understood', calling('call i32 @f(i32 0) "odd"')],
      ['"ptrauth" bundle', calling('call i32 @f(i32 0) [ "ptrauth"(i32 0, i64 0) ]')],
      ['parameter 0 is used', F, () => ({ parameters: [] })],
      ['the result of', calling('call i32 @f(i32 0)'), (types) => ({ result: { type: types.void } })],
      ['first or second', SRET, ({ i8 }) => ({ parameters: [zero(i8), zero(i8), 0] })],
      ['must return void', SRET, (types) => ({ result: widen(types).result })],
    ];
    for (const [reason, text, changeFor = () => ({})] of cases) {
      it(`with "${reason}"`, () => {
        const { op, context, events } = load(text);
        const change = changeFor(Types.of(context));
        expect(whySignatureIsFixed(op('f'), change)).to.include(reason);
        expect(changeSignature(op('f'), change)).to.equal(false);
        expect(events).to.eql([]);
      });
    }
  });

  for (const [code, message, changeFor] of [
    ['out-of-range', /no parameter 2/, () => ({ parameters: [0, 2] })],
    ['invalid-argument', /kept twice/, () => ({ parameters: [0, 0] })],
    ['invalid-argument', /'argument' function/, ({ i8 }) => ({ parameters: [0, { type: i8 }] })],
    ['type-mismatch', /cannot hold void/, (types) => ({ parameters: [0, zero(types.void)] })],
    ['invalid-argument', /'returned' function/, ({ i8 }) => ({ result: { type: i8 } })],
  ]) {
    it(`refuses a change that makes no sense, with "${message.source}"`, () => {
      const { op, context, expectRefused } = load(PAIR);
      const change = changeFor(Types.of(context));
      expectRefused(code, message, () => changeSignature(op('f'), change));
    });
  }

  it('refuses what is not a function', () => {
    const { op, expectRefused } = load(PAIR);
    expectRefused('invalid-argument', /not a function/, () => changeSignature(op('r'), {}));
  });

  it('names a callback that gives the wrong type, and a transaction takes the rest back', () => {
    const { op, context, tracker, snapshot, expectAt } = load(PAIR);
    const before = snapshot();
    const wrong = { type: Types.of(context).i64, argument: (call) => call.arguments[0] };
    expect(() => tracker.transact(() => changeSignature(op('f'), { parameters: [0, wrong] }))).to.throw(
      EditError,
      /'argument' must give a value of type i64/,
    );
    expectAt(before);
  });
});
