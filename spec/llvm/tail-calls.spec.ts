import { expect } from 'chai';
import { runPipeline } from '../../lib/index.js';
import { isPlainJump, jumpsIn, mayLoopByJumps } from '../../lib/llvm/analysis/tail-calls.js';
import { asProgram, Call, findGlobal, inlineCall, parse, print } from '../../lib/llvm/index.js';
import { itWith, output } from '../support/tools.js';

const X86 = 'target triple = "x86_64-pc-linux-gnu"\n';
const DECLARATIONS = 'declare i32 @next(i32)  declare void @use(ptr)\n';
const CALL = '%v = tail call i32 @next(i32 %x)';

/** How often llc jumps to `@next` from `@f`. */
function jumpCount(text) {
  const [code] = /^f:[^]*?^\.Lfunc_end/m.exec(output('llc-22', [], { input: text }));
  return code.match(/\bj\w+\tnext/g)?.length ?? 0;
}

const SHARED_RETURN = `%c = icmp eq i32 %x, 0  br i1 %c, label %out, label %on
  on: ${CALL}  br label %out
  out: %r = phi i32 [ 5, %0 ], [ %v, %on ]  ret i32 %r`;

describe('a call in tail position', () => {
  const textWith = (body) => `${X86}${DECLARATIONS}define i32 @f(i32 %x) { ${body} }`;
  const kindOf = (body) => jumpsIn(findGlobal(parse(textWith(body)), 'f')).map(isPlainJump)[0];

  const PLAIN = { 'just before its ret': `${CALL}  ret i32 %v`, 'before a ret that it shares': SHARED_RETURN };
  for (const [title, body] of Object.entries(PLAIN)) {
    itWith('llc-22', `is a plain jump ${title}, as llc agrees`, () => {
      expect(kindOf(body)).to.equal(true);
      expect(jumpCount(textWith(body))).to.equal(1);
    });
  }

  const OBSTRUCTED = {
    'a freeze': `${CALL}  %w = freeze i32 %v  ret i32 %w`,
    'a load': `${CALL}  %w = load i32, ptr null  ret i32 %v`,
    'a second branch': SHARED_RETURN.replace('ret i32 %r', 'br label %end  end: ret i32 %r'),
  };
  for (const [what, body] of Object.entries(OBSTRUCTED))
    it(`is no plain jump once ${what} stands in its way`, () => expect(kindOf(body)).to.equal(false));

  it('is no jump at all if its result is worked on', () => {
    expect(kindOf(`${CALL}  %w = add i32 %v, 1  ret i32 %w`)).to.equal(undefined);
  });

  it('is no jump at all if it is not marked', () => {
    expect(kindOf('%v = call i32 @next(i32 %x)  ret i32 %v')).to.equal(undefined);
  });
});

describe('a loop of jumps', () => {
  const jumper = (head, callee) => `define ${head} { tail call void @${callee}()  ret void }\n`;
  const mayLoop = (rest, head = 'void @f()') => mayLoopByJumps(findGlobal(parse(jumper(head, 'g') + rest), 'f'));

  const OPEN = {
    'is only declared': 'declare void @g()',
    'is weak': 'define weak dso_local void @g() { ret void }',
    'is one of several copies': 'define linkonce_odr dso_local void @g() { ret void }',
    'a shared library can override': 'define void @g() { ret void }',
    'jumps back': jumper('internal void @g()', 'f'),
  };
  for (const [title, rest] of Object.entries(OPEN))
    it(`may lead through a function that ${title}`, () => expect(mayLoop(rest)).to.equal(true));

  it('ends at a function that is in sight, and only returns', () => {
    expect(mayLoop('define dso_local void @g() { ret void }')).to.equal(false);
  });

  it('passes through no local function that is only called', () => {
    const caller = 'declare void @g()  define void @h() { call void @f()  ret void }';
    expect(mayLoop(caller, 'internal void @f()')).to.equal(false);
  });
});

describe('inlining at a tail call', () => {
  const CALLEES = {
    'that runs straight through': `${CALL}  ret i32 %v`,
    'with a shared ret': SHARED_RETURN,
    'with a stack slot': `%s = alloca i32  store volatile i32 1, ptr %s  ${CALL}  ret i32 %v`,
  };
  const CALLERS = {
    'just before its ret': '%v = tail call i32 @callee(i32 %x)  ret i32 %v',
    'before a shared ret': SHARED_RETURN.replace('@next', '@callee').replace('%x, 0', '%x, 9'),
  };
  for (const [calleeTitle, callee] of Object.entries(CALLEES)) {
    for (const [callerTitle, caller] of Object.entries(CALLERS)) {
      itWith('llc-22', `keeps the jump of a callee ${calleeTitle}, for a call ${callerTitle}`, () => {
        const module = parse(`${X86}${DECLARATIONS}define internal i32 @callee(i32 %x) { ${callee} }
          define i32 @f(i32 %x) { ${caller} }`);
        inlineCall([...module.walk()].find((op) => Call.of(op)?.calleeName === 'callee'));
        expect(jumpCount(print(module))).to.equal(1);
        runPipeline(asProgram(module), 'fixpoint(instsimplify,early-cse,simplifycfg,dce)');
        expect(jumpCount(print(module))).to.equal(1);
      });
    }
  }
});
