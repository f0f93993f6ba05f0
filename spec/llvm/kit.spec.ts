import { expect } from 'chai';
import * as fc from 'fast-check';
import { EditError, Tracker } from '../../lib/index.js';
import * as llvm from '../../lib/llvm/index.js';
import { inFunction } from '../support/bodies.js';
import { load, LOOP } from '../support/ir.js';
import { edited } from '../support/kit.js';

const { addressOf, DataLayout, mayOverlap, MemoryAccess, splitEdge, SsaUpdater } = llvm;

describe('splitEdge', () => {
  it('splits one of two edges to the same block', () => {
    const text = edited(LOOP, ({ block }) => splitEdge(block('entry').last, 4, 'middle'));
    expect(text).to.include('label %exit [').and.include('i32 4, label %middle');
    expect(text).to.include('phi i32 [ %x, %middle ], [ %x, %entry ]');
  });

  it('hands the hints of a loop to the new back edge, and to no other', () => {
    const text = inFunction(
      'br label %loop; loop:; br i1 %c, label %loop, label %exit, !llvm.loop !0; exit:; ret i32 0',
    );
    const hinted = (index) => edited(text, ({ block }) => splitEdge(block('loop').last, index, 'new')).match(/br.*!0/g);
    expect(hinted(0)).to.eql(['br label %loop, !llvm.loop !0']);
    expect(hinted(1)).to.eql(['br i1 %c, label %loop, label %new, !llvm.loop !0']);
  });

  const FIXED = inFunction(
    'invoke void @effect() to label %next unwind label %pad; next:; indirectbr ptr %p, [label %next]; ' +
      'pad:; %e = landingpad i8 cleanup; ret i32 0',
  );

  for (const [what, source, index] of [
    ['unwinds', 'entry', 1],
    ['is indirect', 'next', 0],
  ]) {
    it(`leaves alone an edge that ${what}`, () => {
      const { block, events } = load(FIXED);
      expect(splitEdge(block(source).last, index)).to.equal(undefined);
      expect(events).to.eql([]);
    });
  }

  it('refuses an edge that is not there', () => {
    const { block, op, expectRefused } = load(FIXED);
    expectRefused('out-of-range', /successor/, () => splitEdge(block('entry').last, 2));
    expectRefused('invalid-argument', /not a terminator/, () => splitEdge(op('e'), 0));
  });
});

describe('SsaUpdater', () => {
  const DIAMOND = inFunction(
    'br i1 %c, label %left, label %right; left:; %x = add i32 %a, 1; br label %join; ' +
      'right:; %y = add i32 %a, 2; br label %join; join:; ret i32 %x',
  );
  const joinBoth = ({ value, block }) => {
    const updater = new SsaUpdater(value('x').type, 'both');
    updater.define(block('left'), value('x'));
    updater.define(block('right'), value('y'));
    updater.rewriteUses(value('x'));
    return updater;
  };

  it('refuses to go on after a revert of its phis', () => {
    const ir = load(DIAMOND);
    const updater = Tracker.of(ir.context).transact(() => joinBoth(ir), { keepIf: () => false });
    expect(() => updater.valueAtStart(ir.block('join'))).to.throw('make a new updater');
  });

  it('goes on after a change of a terminator alone', () => {
    const ir = load(DIAMOND);
    const updater = joinBoth(ir);
    const jump = ir.block('left').last;
    jump.clone().insertAfter(jump);
    jump.erase();
    expect(updater.valueAtStart(ir.block('join')).name).to.equal('both');
  });

  it('refuses to go on after a change of edges', () => {
    const ir = load(DIAMOND);
    const updater = joinBoth(ir);
    ir.block('left').last.setSuccessor(0, ir.block('right'));
    expect(() => updater.valueAtStart(ir.block('join'))).to.throw('make a new updater');
  });

  it('joins two definitions', () => {
    expect(edited(DIAMOND, joinBoth)).to.include('%both = phi i32 [ %x, %left ], [ %y, %right ]\n  ret i32 %both');
  });

  const record = '#dbg_value(i32 %x, !2, !DIExpression(), !2)\n';

  it('gives a debug use a phi that is there', () => {
    expect(edited(DIAMOND.replace('ret i32 %x', `${record}ret i32 %x`), joinBoth)).to.include('#dbg_value(i32 %both');
  });

  it('makes no phi for a debug use', () => {
    expect(edited(DIAMOND.replace('ret i32 %x', `${record}ret i32 0`), joinBoth))
      .to.include('#dbg_value(i32 poison')
      .and.not.include('phi');
  });

  it('gives each use the definition that ran last, on any walk through any graph', () => {
    const SIZE = 7;
    const target = fc.integer({ min: 1, max: SIZE - 1 });
    const blocks = fc.array(fc.record({ targets: fc.tuple(target, target), defines: fc.boolean() }), {
      minLength: SIZE,
      maxLength: SIZE,
    });
    const property = fc.property(blocks, fc.array(fc.nat(1), { minLength: 30 }), (graph, turns) => {
      const body = graph.map(
        ({ targets }, n) =>
          `b${n}: %early${n} = freeze i32 %a  %def${n} = add i32 ${n}, 0  %late${n} = freeze i32 %a
           br i1 %c, label %b${targets[0]}, label %b${targets[1]}`,
      );
      const { value, block, op, problems } = load(`define void @f(i32 %a, i1 %c) {\n${body.join('\n')}\n}`);
      const updater = new SsaUpdater(value('a').type);
      for (const [n, { defines }] of graph.entries()) if (defines) updater.define(block(`b${n}`), value(`def${n}`));
      updater.rewriteUses(value('a'));
      expect(problems()).to.eql([]);

      const picked = new Map();
      const nameOf = (each) => (picked.has(each) ? picked.get(each) : each.name);
      let last;
      let n = 0;
      for (const turn of turns) {
        expect(nameOf(op(`early${n}`).operand(0))).to.equal(last);
        if (graph[n].defines) last = `def${n}`;
        expect(nameOf(op(`late${n}`).operand(0))).to.equal(last);
        const from = block(`b${n}`);
        n = graph[n].targets[turn];
        const phis = llvm.Phi.allIn(block(`b${n}`));
        for (const [phi, name] of phis.map((each) => [each, nameOf(each.valueFor(from))])) picked.set(phi.result, name);
      }
    });
    fc.assert(property);
  });

  describe('with one definition', () => {
    function defined() {
      const ir = load(DIAMOND);
      const updater = new SsaUpdater(ir.value('x').type);
      updater.define(ir.block('left'), ir.value('x'));
      return { ...ir, updater };
    }

    it('gives it at the end of its block, and poison at the start', () => {
      const { updater, block, value } = defined();
      expect(updater.valueAtEnd(block('left'))).to.equal(value('x'));
      expect(String(updater.valueAtStart(block('left')))).to.equal('i32 poison');
    });

    it('refuses a second one in that block', () => {
      const { updater, block, value, expectRefused } = defined();
      expectRefused('conflict', /already/, () => updater.define(block('left'), value('y')));
    });

    it('refuses one of another type', () => {
      const { updater, block, value, expectRefused } = defined();
      expectRefused('type-mismatch', /have type i32/, () => updater.define(block('right'), value('c')));
    });

    it('refuses another once it has been asked for a value', () => {
      const { updater, block, value, expectRefused } = defined();
      updater.valueAtStart(block('left'));
      expectRefused('conflict', /has been asked/, () => updater.define(block('right'), value('y')));
    });
  });

  it('refuses a type that no phi can have', () => {
    expect(() => new SsaUpdater(llvm.Types.of(load(DIAMOND).context).token)).to.throw(EditError, /token/);
  });
});

describe('effects', () => {
  const QUESTIONS = ['mayReadMemory', 'mayWriteMemory', 'alwaysContinues', 'isSpeculatable'];
  const ANSWERS = {
    'add i32 %a, 1': 'alwaysContinues isSpeculatable',
    'sdiv i32 %a, -1': 'alwaysContinues',
    'udiv i32 %a, %b': 'alwaysContinues',
    'load i32, ptr %p': 'mayReadMemory alwaysContinues',
    'load volatile i32, ptr %p': 'mayReadMemory mayWriteMemory',
    'store i32 0, ptr %p': 'mayWriteMemory alwaysContinues',
    'store atomic i32 0, ptr %p release, align 4': 'mayReadMemory mayWriteMemory',
    'fence acquire': 'mayReadMemory mayWriteMemory',
    'va_arg ptr %p, i32': 'mayReadMemory mayWriteMemory',
    'call i32 @pure(i32 0)': 'alwaysContinues',
    'call i32 @peek(ptr byval(i32) %p)': 'mayReadMemory alwaysContinues',
    'call i32 @read()': 'mayReadMemory alwaysContinues',
    'call void @effect() memory(none)': '',
    'call void @effect()': 'mayReadMemory mayWriteMemory',
  };
  for (const [instruction, answers] of Object.entries(ANSWERS)) {
    it(`of ${instruction}`, () => {
      const op = load(inFunction(`${instruction}; ret i32 0`)).block('entry').first;
      expect(QUESTIONS.filter((question) => llvm[question](op)).join(' ')).to.equal(answers);
    });
  }
});

describe('mayOverlap', () => {
  const POINTERS = `%s = alloca i64; %t = alloca i64; %p4 = getelementptr inbounds i32, ptr %p, i64 1;
    %p3 = getelementptr inbounds i8, ptr %p4, i64 -1; %wraps = getelementptr i8, ptr %p, i128 18446744073709551616;
    %some = getelementptr inbounds i32, ptr %p, i32 %a`.replaceAll('\n', '');
  function accesses(first, second) {
    const ir = load(
      inFunction(`${POINTERS}; %x = load i32, ptr ${first}; %y = load i32, ptr ${second}; ret i32 0`, {
        globals: '@h = external global i32',
      }),
    );
    return ['x', 'y'].map((name) => MemoryAccess.of(ir.op(name)));
  }

  const overlaps = (pair) => mayOverlap(...accesses(...pair.split(' ')));
  for (const pair of ['%p %p4', '%s %t', '%s @g', '%s %p'])
    it(`tells ${pair} apart`, () => expect(overlaps(pair)).to.equal(false));
  for (const pair of ['%p %p3', '%p3 %p4', '%p %wraps', '%p %some', '%p %q', '%p @g', '@g @h'])
    it(`says that ${pair} may meet`, () => expect(overlaps(pair)).to.equal(true));

  it('trusts `noalias` for memory that is written, against pointers that cannot be copies', () => {
    const { block } = load(`define void @f(ptr noalias %p, ptr %q) { entry:
      store i8 0, ptr %p  %a = load i8, ptr %p  %copy = load ptr, ptr %q  %b = load i8, ptr %copy  ret void }`);
    const [writeP, readP, readQ, readCopy] = block('entry').operations.map(MemoryAccess.of);
    expect(mayOverlap(writeP, readQ)).to.equal(false);
    expect(mayOverlap(readQ, writeP)).to.equal(false);
    expect(mayOverlap(readP, readQ)).to.equal(true);
    expect(mayOverlap(writeP, readCopy)).to.equal(true);
    expect(mayOverlap(writeP, readP)).to.equal(true);
  });

  it('guesses no layout for a function that is in no module', () => {
    const [first, second] = accesses('%p', '%p4');
    expect(addressOf(second)).to.eql({ base: first.pointer, bytes: 4n });
    first.op.parent.remove();
    expect(DataLayout.of(first.op).layoutOf(first.type)).to.equal(undefined);
    expect(mayOverlap(first, second)).to.equal(true);
  });
});
