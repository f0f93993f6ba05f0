import { expect } from 'chai';
import { codeSize, inlineCall, whyNotInlinable } from '../../lib/llvm/index.js';
import { functionAttributesOf } from '../../lib/llvm/ir/function-attributes.js';
import { load } from '../support/ir.js';
import { optimise } from '../support/pipelines.js';
import { canonical, itWith } from '../support/tools.js';

const PERSONALITY = 'personality ptr @gxx';
const PAD = 'pad: %e = landingpad i32 cleanup  resume i32 %e';

/** A module in which `%r` in `@f` is a call of `@callee`. Each option is a piece of its text. */
function program({
  head = '',
  parameter = 'i32',
  callee = '',
  body = '',
  caller = '',
  before = '',
  call = 'call',
  argument = 'i32 1',
  site = '',
  after = '',
  rest = '',
} = {}) {
  const edges = call === 'invoke' ? 'to label %next unwind label %pad next:' : '';
  return `declare i32 @gxx(...)  declare void @use(ptr)  declare void @g()
    define ${head} i32 @callee(${parameter} %x) ${callee} { ${/\bret\b/.test(body) ? body : `${body}  ret i32 7`} }
    define i32 @f(ptr %p) ${caller} {
      ${before}
      %r = ${call} i32 @callee(${argument}) ${site} ${edges}
      ${after}
      ret i32 %r
      ${call === 'invoke' && !rest.includes('funclet') ? PAD : ''}
    }
    ${rest}`;
}

const reasonFor = (options) => whyNotInlinable(load(program(options)).op('r'));

/** The text from `@f` on, once the call is inlined. The edit must be valid and exact to take back. */
function inlined(options) {
  const ir = load(typeof options === 'string' ? options : program(options));
  const text = ir.roundTrip(() => expect(inlineCall(ir.op('r'))).to.equal(true));
  expect(ir.problems()).to.eql([]);
  return text.slice(text.indexOf('@f('));
}

const linesOf = (text) =>
  text
    .split('\n}')[0]
    .split('\n')
    .slice(1)
    .map((line) => line.trim().replace(/\s*;.*/, ''))
    .filter(Boolean);
const calling = (name, attributes = '') => ({
  body: `call void @${name}()`,
  rest: `declare void @${name}() ${attributes}`,
});
const INVOKE = { call: 'invoke', caller: PERSONALITY };
const BY_VALUE = { parameter: 'ptr byval(i64)', argument: 'ptr byval(i64) %p', body: 'call void @use(ptr %x)' };
const SLOT = { body: '%s = alloca i32  call void @use(ptr %s)' };

describe('whyNotInlinable', () => {
  const declines = (reason, ...cases) =>
    describe(`says '${reason}'`, () => {
      for (const each of cases) it(`for ${JSON.stringify(each)}`, () => expect(reasonFor(each)).to.include(reason));
    });
  const allows = (what, ...cases) =>
    describe(`allows ${what}`, () => {
      for (const each of cases) it(`in ${JSON.stringify(each)}`, () => expect(reasonFor(each)).to.equal(undefined));
    });

  const OWN_FRAME = ['naked', 'presplitcoroutine', '"coroutine.presplit"="0"', '"instrument-function-entry"="a"'];
  declines(
    'frame of its own',
    ...OWN_FRAME.map((each) => ({ callee: `nounwind ${each}`, caller: each })),
    { callee: 'prefix i8 1' },
    { callee: `prologue i8 1 ${PERSONALITY}` },
  );

  const BINDING = ['ssp', 'sanitize_address', 'alignstack(32)', '"target-cpu"="a"'];
  declines('compiled in different ways', ...BINDING.map((callee) => ({ callee })), { caller: 'gc "a"' });
  allows(
    'attributes that agree or do not bind',
    { callee: 'ssp "a" gc "a"', caller: '"a" ssp gc "a"' },
    { callee: 'cold "frame-pointer"="all" "stack-protector-buffer-size"="8" "min-legal-vector-width"="0"' },
  );

  declines('personalities differ', { callee: PERSONALITY, caller: 'personality ptr @g' });
  allows('one personality', { callee: PERSONALITY, caller: PERSONALITY }, { caller: PERSONALITY });
  declines('another signature', { argument: 'i64 1' }, { parameter: 'ptr' });
  allows('the default convention, spelt out', { head: 'ccc' });
  declines('musttail, has operand bundles', { call: 'musttail call' }, { site: '["deopt"()]' }, { site: '"unknown"' });
  declines('its own argument', { before: 'ret i32 0  dead:', argument: 'i32 %r' });
  declines('funclet', { ...INVOKE, after: 'ret i32 0  pad: %c = cleanuppad within none []', rest: '; funclet' });
  declines(
    "lives in the call's frame",
    ...['inalloca(i32)', 'preallocated(i32)', 'swifterror'].map((each) => ({
      parameter: `ptr ${each}`,
      argument: 'ptr %p',
    })),
  );
  declines(
    'cannot be copied',
    { ...BY_VALUE, rest: 'target triple = "x86_64-unknown-linux-gnu"' },
    { ...BY_VALUE, rest: 'target datalayout = "A5"' },
    { ...BY_VALUE, rest: 'target datalayout = "e-A5"' },
    { parameter: 'ptr addrspace(1) byval(i8)', argument: 'ptr addrspace(1) null' },
  );

  const underPersonality = (name) => ({ caller: `personality ptr @${name}`, rest: `declare i32 @${name}(...)` });
  const FAULTS = ['_except_handler3', '_except_handler4', '__C_specific_handler'].map(underPersonality);
  declines('hardware faults', ...FAULTS.map((each) => ({ ...each, call: 'invoke' })), {
    ...INVOKE,
    rest: '!llvm.module.flags = !{!0}  !0 = !{i32 2, !"eh-asynch", i32 1}',
  });
  declines('hardware faults', {
    ...FAULTS[0],
    call: 'invoke',
    caller: 'personality ptr bitcast (ptr @_except_handler3 to ptr)',
  });
  allows('a plain call where faults are caught', FAULTS[0]);

  const THROWING = 'experimental.gc.statepoint.p0 experimental.patchpoint.void wasm.throw wasm.rethrow'
    .split(' ')
    .map((name) => calling(`llvm.${name}`));
  declines('lose its handler', ...THROWING.map((each) => ({ ...each, ...INVOKE })));
  allows('a throwing intrinsic where there is no handler', THROWING[0]);

  const FRAME = ['va_start.p0', 'returnaddress', 'coro.id'];
  declines('needs its frame', ...FRAME.map((name) => calling(`llvm.${name}`)));
  declines('has to stay in its function', calling('h', 'returns_twice'), calling('h', 'noduplicate'), {
    body: '%v = musttail call i32 @f(ptr null)  ret i32 %v',
  });
  declines('address of a block', { body: 'br label %b  b:', rest: '@a = global ptr blockaddress(@callee, %b)' });
  declines('has a indirectbr', { body: 'indirectbr ptr null, [label %b]  b:' });
  declines('has a callbr', { body: 'callbr void asm "", ""() to label %b []  b:' });
  declines('has a cleanuppad', {
    callee: PERSONALITY,
    body: 'ret i32 0  b: %c = cleanuppad within none []  unreachable',
  });

  const ENTRY_ONLY = ['localescape', 'gcroot', 'experimental.convergence.entry'].map((name) => calling(`llvm.${name}`));
  declines('entry block', ...ENTRY_ONLY.map(({ body, rest }) => ({ after: body, rest })));
  allows(
    'a call after one that must be in the entry block',
    { before: ENTRY_ONLY[0].body, rest: ENTRY_ONLY[0].rest },
    { before: `${ENTRY_ONLY[0].body}  br label %b  b:`, rest: ENTRY_ONLY[0].rest },
  );

  const tails = (convention, { outer = 'tail', inner = 'tail', between = '' } = {}) => ({
    head: convention,
    call: `${outer} call ${convention}`,
    body: `%v = ${inner} call ${convention} i32 @h()  ${between}  ret i32 %v`,
    rest: `declare ${convention} i32 @h()  declare void @llvm.lifetime.end.p0(ptr)`,
  });
  declines(
    'guaranteed tail call',
    ...['tailcc', 'swifttailcc', 'fastcc', 'ghccc', 'cc 11'].map((each) => tails(each)),
    ...['br label %b  b:', '%w = add i32 %v, 0', 'call void @llvm.lifetime.end.p0(ptr poison)'].map((between) =>
      tails('tailcc', { between }),
    ),
  );
  allows(
    'tail calls that nothing guarantees',
    tails('ccc'),
    tails('tailcc', { outer: '' }),
    tails('tailcc', { inner: '' }),
    tails('tailcc', { between: 'call void @g()' }),
  );

  const JUMP = tails('ccc');
  declines(
    'a tail call would be lost',
    { ...JUMP, ...BY_VALUE, body: JUMP.body },
    { ...JUMP, after: '%w = freeze i32 %r  ret i32 %w  dead:' },
  );
  declines("the caller's tail calls would be lost", { call: 'tail call', body: '%s = alloca i8, align 64' });
  allows('a slot that is aligned far, in a caller that makes no jump', { body: '%s = alloca i8, align 64' });

  const assembly = (text) => ({ body: `call void asm sideeffect "${text}", ""()` });
  const DEFINING = [
    'here: pause',
    'nop\\0A.Lhere :',
    'nop; here = 1',
    '.macro m\\0A.endm',
    '1: .set here, 1',
    '\\22a b\\22:',
  ];
  declines('may define a symbol', ...DEFINING.map(assembly));
  const REPEATABLE = ['1: jmp 1b', 'here${:uid}: nop', 'mov %fs:0, ${0:k}', 'add x0, x0, :lo12:g', '.byte 0x90'];
  allows('assembly that may be repeated', ...REPEATABLE.map(assembly));

  declines('leave its section', { callee: 'section ".ram"' }, { callee: 'section ".a"', caller: 'section ".b"' });
  allows('one section', { callee: 'section ".ram"', caller: 'section ".ram"' });

  const NARROW = '"min-legal-vector-width"="0"';
  const WIDE_CALL = 'call void @wide(<16 x float> zeroinitializer)';
  const rest = 'declare void @wide(<16 x float>)';
  declines(
    'compiled in different ways',
    { caller: NARROW, before: WIDE_CALL, rest },
    { callee: NARROW, body: WIDE_CALL, rest },
    { callee: `${NARROW} "tune-cpu"="k8"`, caller: NARROW, body: WIDE_CALL, rest },
  );
  allows('wide vectors that are passed in one way', { callee: NARROW, caller: NARROW, body: WIDE_CALL, rest });

  const barrier = calling('barrier', 'convergent');
  const withToken = (name) => ({
    before: `%t = call token @llvm.experimental.convergence.${name}()`,
    rest: `${barrier.rest}  declare token @llvm.experimental.convergence.${name}()`,
  });
  declines(
    'convergence',
    barrier,
    ...['entry', 'anchor'].map((name) => ({ ...barrier, caller: 'convergent', ...withToken(name) })),
  );
  allows('a convergent call where only another function has tokens', {
    ...barrier,
    caller: 'convergent',
    rest: `${withToken('entry').rest}  define void @other() { ${withToken('entry').before}  ret void }`,
  });

  const NESTED = `!0 = !{}  !1 = !DILocation(line: 1, scope: !0, inlinedAt: !DILocation(line: 2, scope: !0))
    !2 = !DILocation(line: 1, scope: !0, inlinedAt: !1)`;
  declines('no plain debug location', { caller: '!dbg !0', rest: NESTED }, { site: ', !dbg !1', rest: NESTED });
  declines('location that is not plain', { body: 'call void @g(), !dbg !2', rest: NESTED });
});

describe('inlineCall', () => {
  const marker = (edge, slot) => `call void @llvm.lifetime.${edge}.p0(i64 -1, ptr ${slot})`;
  const TYPED = `declare void @use(i32*)
    define internal i32 @callee() { %s = alloca i32  store i32 1, i32* %s  %v = load i32, i32* %s  ret i32 %v }
    define i32 @f() { %r = call i32 @callee()  ret i32 %r }`;

  it('moves a slot to the frame, and marks its life at the call and at each return', () => {
    const body = `${SLOT.body}  br i1 true, label %a, label %b  a: ret i32 1  b: ret i32 2`;
    const lines = linesOf(inlined({ body, before: 'call void @g()' }));
    expect(lines.slice(0, 3)).to.eql(['%s = alloca i32', 'call void @g()', marker('start', '%s')]);
    expect(['a:', 'b:'].map((label) => lines[lines.indexOf(label) + 1])).to.eql(Array(2).fill(marker('end', '%s')));
    expect(lines.at(-2)).to.include('phi i32 [ 1, %a ], [ 2, %b ]');
  });

  it('writes markers without a size where the module does', () => {
    expect(inlined({ ...SLOT, rest: 'declare void @llvm.lifetime.end.p0(ptr)' })).to.include('start.p0(ptr %s)');
  });

  it('writes markers with a size where the module does', () => {
    const rest = 'declare void @llvm.lifetime.start.p0(i64, ptr)';
    expect(inlined({ ...SLOT, rest })).to.include(marker('end', '%s'));
  });

  it('marks a cast of the slot where pointers have types', () => {
    expect(inlined(TYPED)).to.match(/bitcast i32\* %s to i8\*\n.*start\.p0i8\(i64 -1, i8\*/);
  });

  it("names the slot's address space in a marker", () => {
    expect(inlined({ body: '%s = alloca i8, addrspace(5)  store i8 0, ptr addrspace(5) %s' })).to.include('start.p5(');
  });

  itWith(['opt-22'], 'writes markers that LLVM 22 reads', () => {
    expect(canonical(optimise(program({ ...SLOT, head: 'internal' }), 'inline(dce)'))).to.include('start.p0(ptr %');
  });

  it('adds no markers to a slot that is unused, is swifterror, or has some', () => {
    const rest = 'declare void @llvm.lifetime.start.p0(i64, ptr)';
    const bodies = [
      '%s = alloca i8',
      '%s = alloca swifterror ptr  store ptr null, ptr %s',
      `${SLOT.body}  ${marker('start', '%s')}`,
      `${SLOT.body}  %c = bitcast ptr %s to ptr  ${marker('start', '%c')}`,
      `${SLOT.body}  %c = getelementptr i8, ptr %s, i32 0  ${marker('start', '%c')}`,
    ];
    for (const body of bodies) expect(inlined({ body, rest }), body).not.to.include('lifetime.end');
  });

  it('adds markers that cost nothing', () => {
    const { op, value } = load(TYPED);
    inlineCall(op('r'));
    expect(codeSize(value('f').definition)).to.equal(codeSize(value('callee').definition));
  });

  it('adds markers that go when their slot is promoted', () => {
    expect(linesOf(optimise(TYPED, 'inline(mem2reg)').split('@f(')[1])).to.eql(['ret i32 1']);
  });

  it('adds markers that go when their slot is no longer used', () => {
    const idle = TYPED.replace(/store.*%v }/, '%c = bitcast i32* %s to i8*  %v = load i8, i8* %c  ret i32 1 }');
    expect(linesOf(optimise(idle, 'inline(instsimplify)').split('@f(')[1])).to.eql(['ret i32 1']);
  });

  it('copies a byval argument into a marked slot', () => {
    const lines = linesOf(inlined(BY_VALUE));
    const slot = lines[0].split(' ')[0];
    expect(lines).to.eql([
      `${slot} = alloca i64, align 4`,
      marker('start', slot),
      `call void @llvm.memcpy.p0.p0.i64(ptr ${slot}, ptr %p, i64 8, i1 false)`,
      `call void @use(ptr ${slot})`,
      marker('end', slot),
      'ret i32 7',
    ]);
  });

  it('gives the copy of a byval argument the greatest alignment', () => {
    const aligned = (atCallee, atCall) =>
      inlined({ parameter: `ptr byval(i8) align ${atCallee}`, argument: `ptr byval(i8) align ${atCall} %p` });
    for (const text of [aligned(16, 32), aligned(32, 16)]) expect(text).to.include('alloca i8, align 32');
  });

  it('drops what held for one run of the callee, and keeps the rest', () => {
    const text = inlined({
      body: `call void @llvm.experimental.noalias.scope.decl(metadata !0)
        store i8 0, ptr null, !noalias !0, !llvm.access.group !0, !unknown !0, !tbaa !0
        tail call void @g()  notail call void @g()`,
      rest: 'declare void @llvm.experimental.noalias.scope.decl(metadata)  !0 = !{}',
    });
    expect(linesOf(text)).to.eql([
      'store i8 0, ptr null, !tbaa !0',
      'call void @g()',
      'notail call void @g()',
      'ret i32 7',
    ]);
  });

  it('gives poison for a callee that never returns', () => {
    expect(inlined({ body: 'unreachable ; no ret\n' })).to.include('ret i32 poison');
  });

  it("gives the caller the callee's personality", () => {
    expect(inlined({ callee: PERSONALITY })).to.include(PERSONALITY);
  });

  const width = (bits) => `"min-legal-vector-width"="${bits}"`;
  for (const [callee, caller, merged] of [
    ['mustprogress', `mustprogress ${width(64)}`, 'mustprogress'],
    [width(64), width(128), width(128)],
    [width(64), '', ''],
  ]) {
    it(`merges a callee's '${callee}' and a caller's '${caller}' into '${merged}'`, () => {
      const { op } = load(program({ callee, caller }));
      inlineCall(op('r'));
      expect(functionAttributesOf(op('f')).join(' ')).to.equal(merged);
    });
  }

  it('sends to the handler just the calls that can throw', () => {
    const text = inlined({
      ...INVOKE,
      body: `call void @g()  call void @g() nounwind  call void @llvm.trap()
        call void asm "a", ""()  call void asm unwind "b", ""()`,
      rest: 'declare void @llvm.trap()',
    });
    expect(text.match(/(call|invoke) void/g).join()).to.equal('invoke void,call void,call void,call void,invoke void');
  });

  it("adds the handler's clauses to an inlined pad, and resumes in the handler", () => {
    const text = inlined(`declare i32 @gxx(...)  declare void @g()
      define i32 @callee() ${PERSONALITY} {
        invoke void @g() to label %a unwind label %b
        a: call void @g()  ret i32 1
        b: %inner = landingpad i32 catch ptr @g  resume i32 %inner }
      define i32 @f() ${PERSONALITY} {
        top: %r = invoke i32 @callee() to label %next unwind label %pad
        next: %n = phi i32 [0, %top]  ret i32 %r
        pad: %k = phi i32 [5, %top]  %e = landingpad i32 cleanup catch ptr null  %s = add i32 %k, %e  ret i32 %s }`);
    expect(text).to.match(/%inner = landingpad i32\s+cleanup\s+catch ptr @g\s+catch ptr null/);
    expect(text).to.include('[ %k, %pad ], [ 5, %b ]').and.include('[ %e, %pad ], [ %inner, %b ]');
  });

  describe('with debug information', () => {
    const rest = `!0 = distinct !DISubprogram(name: "f")  !1 = distinct !DISubprogram(name: "callee")
      !2 = !DILocation(line: 2, column: 3, scope: !0, atomGroup: 9, atomRank: 1)
      !3 = !DILocation(line: 4, scope: !1, isImplicitCode: true, atomGroup: 1, atomRank: 2)
      !4 = distinct !DILocation(line: 5, scope: !1, inlinedAt: !3)
      !5 = distinct !{!5, !3, !6}  !6 = !{!"llvm.loop.mustprogress"}  !7 = distinct !DIAssignID()`;
    const DEBUG = { caller: '!dbg !0', callee: '!dbg !1', site: ', !dbg !2', rest };
    const LOOP = 'br label %l  l: br i1 true, label %l, label %o, !llvm.loop !5  o:';
    const ASSIGN = `store i8 0, ptr null, !dbg !3, !DIAssignID !7
      #dbg_assign(i8 0, !6, !DIExpression(), !7, ptr null, !DIExpression(), !3)\n`;
    const instructionsAfter = (options) => {
      const { op, value } = load(program({ ...DEBUG, ...options }));
      inlineCall(op('r'));
      return [...value('f').definition.walk()];
    };
    const chain = (node) => (node ? [String(node), ...chain(node.field('inlinedAt'))] : []);

    it('ends each chain of locations at the call, and keeps their other fields', () => {
      const [first, second] = instructionsAfter({ body: 'call void @g(), !dbg !4  call void @g(), !dbg !3' });
      expect(chain(first.attribute('!dbg'))).to.eql([
        'distinct !DILocation(line: 5, column: 0, scope: !1, inlinedAt: !<new>)',
        '!DILocation(line: 4, column: 0, scope: !1, inlinedAt: !<new>, isImplicitCode: true, atomGroup: 1, atomRank: 2)',
        'distinct !DILocation(line: 2, column: 3, scope: !0)',
      ]);
      expect(first.attribute('!dbg').field('inlinedAt')).to.equal(second.attribute('!dbg'));
    });

    it("lends the call's place to a callee without locations, and otherwise only to calls", () => {
      const body = '%s = alloca i8  store i8 0, ptr null  call void @g()';
      const placesIn = (callee) =>
        instructionsAfter({ body, callee })
          .slice(0, 3)
          .map((op) => op.attribute('!dbg')?.toString());
      const place = '!DILocation(line: 2, column: 3, scope: !0)';
      expect(placesIn('')).to.eql([undefined, place, place]);
      expect(placesIn('!dbg !1')).to.eql([undefined, undefined, place]);
    });

    const loopIn = (options) =>
      instructionsAfter({ body: LOOP, ...options }).flatMap((op) => op.attribute('!llvm.loop') ?? [])[0];

    it('gives a loop a node of its own', () => {
      const loop = loopIn({});
      const [self, location, hint] = loop.children;
      expect(self).to.equal(loop);
      expect(chain(location)).to.have.length(2);
      expect(hint.number).to.equal(6);
    });

    it("drops a loop's locations in a caller that has none", () => {
      expect(String(loopIn({ caller: '', site: '' }))).to.equal('distinct !{!<new>, !6}');
    });

    it('gives a store and its record a new assignment', () => {
      const text = inlined({ ...DEBUG, body: ASSIGN });
      const [, id] = /!DIAssignID (!\d+)/.exec(text);
      expect(id).not.to.equal('!7');
      expect(text).to.include(`!DIExpression(), ${id}, ptr null`).and.include(`${id} = distinct !DIAssignID()`);
    });

    it('leaves none in a caller that has none', () => {
      expect(linesOf(inlined({ body: ASSIGN, rest }))).to.eql(['store i8 0, ptr null', 'ret i32 7']);
    });
  });
});
