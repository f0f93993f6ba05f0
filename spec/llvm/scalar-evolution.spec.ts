import { expect } from 'chai';
import * as fc from 'fast-check';
import { interpret as evaluate } from '../../lib/fuzz/index.js';
import { InsertionPoint, loopsOf, runPipeline } from '../../lib/index.js';
import { asProgram, expand, print, ScalarEvolution, scalarEvolutionAnnotator } from '../../lib/llvm/index.js';
import { load } from '../support/ir.js';
import { LOOPS, optimise } from '../support/pipelines.js';
import { compile, interpret, itWith } from '../support/tools.js';

const NEST = `declare void @sink(i32)
define void @f(i32 %n, i32 %k, ptr %p) {
entry:
  %flagged = add nsw i32 %n, %k
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %sum = phi i32 [ %k, %entry ], [ %sum.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ %i, %outer ], [ %j.next, %inner ]
  %wide = sext i32 %i to i64
  %cell = getelementptr i32, ptr %p, i64 %wide
  %j.next = add i32 %j, 2
  %more = icmp ne i32 %j.next, %i
  br i1 %more, label %inner, label %latch
latch:
  %sum.next = add i32 %sum, %i
  %i.next = add nsw i32 %i, 1
  %again = icmp slt i32 %i.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}`;

describe('scalar evolution', () => {
  let ir, evolution;
  beforeEach(() => {
    ir = load(NEST);
    evolution = new ScalarEvolution(ir.op('f'));
  });
  const of = (name) => evolution.of(ir.value(name));
  const count = (name) => evolution.backEdgeCount(loopsOf(ir.block(name).region).loopOf(ir.block(name)));
  const endOf = (name) => InsertionPoint.before(ir.block(name).last);

  for (const [kind, name, form] of [
    ['an affine', 'i', '{0,+,1}<%outer>'],
    ['a quadratic', 'sum', '{%k,+,0,+,1}<%outer>'],
    ['a nested', 'j', '{{0,+,1}<%outer>,+,2}<%inner>'],
    ['a pointer', 'cell', '{%p,+,4}<%outer>'],
  ])
    it(`finds ${kind} recurrence`, () => expect(String(of(name))).to.equal(form));

  it('annotates printed IR with counts and closed forms', () => {
    expect(print(ir.module, { annotators: [scalarEvolutionAnnotator()] }))
      .to.include('loop %inner: back-edge count 2147483647')
      .and.include('%i, 1  ; {1,+,1}<%outer>');
  });

  it('cancels the terms of a sum', () => {
    expect(evolution.subtract(evolution.add(of('k'), of('i'), of('n')), of('flagged'))).to.equal(of('i'));
  });

  it('gives one object for a product of recurrences and for the recurrence that equals it', () => {
    const operands = [0, 1, 2].map((each) => evolution.constant(32, each));
    expect(evolution.multiply(of('i'), of('i'))).to.equal(evolution.recurrence(operands, ir.block('outer')));
  });

  it('is fresh after an edit, an undo and a redo', () => {
    const first = count('outer');
    ir.tracker.transact(() => ir.op('again').setOperand(1, ir.int(10)));
    expect(count('outer'), 'after the edit').to.equal(evolution.constant(32, 9));
    ir.tracker.undo();
    expect(count('outer'), 'after the undo').to.equal(first);
    ir.tracker.redo();
    expect(count('outer'), 'after the redo').to.equal(evolution.constant(32, 9));
  });

  it('never counts wrongly, for any 8-bit loop (long)', async () => {
    const byte = fc.integer({ min: -128, max: 127 });
    const predicate = fc.constantFrom(...'eq ne slt sle sgt sge ult ule ugt uge'.split(' '));
    const shape = fc.tuple(
      predicate,
      fc.oneof(fc.integer({ min: -4, max: 4 }), byte),
      fc.constantFrom('add', 'add nsw', 'add nuw', 'sub nsw', 'sub nuw'),
      fc.constantFrom('%i', '%next'),
    );
    let counted = 0;
    const property = fc.property(
      shape,
      byte,
      byte,
      fc.nat(3),
      ([test, stride, add, tested], start, limit, symbolic) => {
        const { module, op, block, value } = load(`define i32 @f(i8 %start, i8 %limit) { entry: br label %loop
        loop: %i = phi i8 [ ${symbolic & 1 ? '%start' : start}, %entry ], [ %next, %loop ]  %n = phi i32 [ 0, %entry ], [ %m, %loop ]
        %next = ${add} i8 %i, ${stride}  %m = add i32 %n, 1  %c = icmp ${test} i8 ${tested}, ${symbolic & 2 ? '%limit' : limit}
        br i1 %c, label %loop, label %exit  exit: ret i32 %n }`);
        const found = new ScalarEvolution(op('f')).backEdgeCount(loopsOf(block('loop').region).loops[0]);
        const run = evaluate(module, 'f', [BigInt(start), BigInt(limit)], { stepLimit: 3000 });
        if (found === undefined || run.kind === 'undefined-behaviour') return;
        counted++;
        const predicted = found.evaluate((each) => BigInt(each === value('start') ? start : limit));
        expect(BigInt.asUintN(found.width, predicted)).to.equal(run.value);
      },
    );
    await fc.assert(property, { numRuns: 3000 });
    expect(counted).to.be.above(500);
  });

  it("takes no promise from the increment of another loop's phi", () => {
    const text = `define i8 @f(i8 %n) {
      entry: br label %outer
      outer: %i = phi i8 [ 2, %entry ], [ %i.next, %latch ]  %count = phi i8 [ 0, %entry ], [ %count.next, %latch ]  br i1 true, label %inner, label %side
      side: br label %inner
      inner: %j = phi i8 [ %i, %outer ], [ %i, %side ], [ %j.next, %inner ]  %j.next = add nuw i8 %j, 1  br i1 false, label %inner, label %latch
      latch: %i.next = add i8 %i, 3  %count.next = add i8 %count, 1  %more = icmp ne i8 %j.next, %n  br i1 %more, label %outer, label %exit
      exit: ret i8 %count }`;
    const resultOf = (source) => evaluate(load(source).module, 'f', [8n]).value;
    expect(resultOf(text), 'before').to.equal(87n);
    expect(resultOf(optimise(text, 'indvars')), 'after').to.equal(87n);
  });

  describe('the expander', () => {
    it('computes what the expression evaluates to, at widths of 8 to 64 bits', async () => {
      const OPERATORS = 'add multiply divide smax smin umax umin zext sext affine quadratic'.split(' ');
      const { tree } = fc.letrec((tie) => ({
        tree: fc.oneof(
          { maxDepth: 4 },
          fc.constantFrom(['a'], ['b']),
          fc.tuple(fc.constant('constant'), fc.oneof(fc.bigInt(-3n, 9n), fc.bigInt())),
          fc.tuple(fc.constantFrom(...OPERATORS), tie('tree'), tie('tree')),
        ),
      }));
      const property = fc.property(
        fc.integer({ min: 8, max: 64 }),
        tree,
        fc.bigInt(),
        fc.bigInt(),
        fc.nat(6),
        (width, recipe, a, b, trips) => {
          const { module, op, block, value, problems } =
            load(`define i${width} @f(i${width} %a, i${width} %b) { entry: br label %loop
          loop: %i = phi i8 [ 0, %entry ], [ %next, %loop ]  %next = add i8 %i, 1  %c = icmp ult i8 %i, ${trips}
          br i1 %c, label %loop, label %exit  exit: ret i${width} 0 }`);
          const e = new ScalarEvolution(op('f'));
          const build = ([kind, ...parts]) => {
            if (kind === 'constant' || parts.length === 0)
              return kind === 'constant' ? e.constant(width, parts[0]) : e.of(value(kind));
            const [left, right] = parts.map(build);
            if (kind.endsWith('ext')) return e.extend(kind, e.truncate(left, 5), width);
            if (kind !== 'affine' && kind !== 'quadratic') return e[kind]?.(left, right) ?? e.bound(kind, left, right);
            return [left, right].every((each) => e.isInvariant(each, block('loop')))
              ? e.recurrence([left, right, ...(kind === 'affine' ? [] : [left])], block('loop'))
              : left;
          };
          const expression = build(recipe);
          const valueAt = (each, trip) =>
            each.evaluate(
              (unknown) => (unknown === value('a') ? a : b),
              () => BigInt(trip),
            );
          const expansion = expand(e, expression, InsertionPoint.before(block('exit').last));
          if (expansion === undefined)
            return void expect(expression.some((each) => each.kind === 'udiv')).to.equal(true);
          fc.pre(valueAt(expression, trips) !== undefined);
          block('exit').last.setOperand(0, expansion.value);
          expect(problems()).to.eql([]);
          expect(evaluate(module, 'f', [a, b]).value).to.equal(valueAt(expression, trips));
        },
      );
      await fc.assert(property, { numRuns: 1000 });
    });

    it('drops nsw to reuse an add as a tracked change, which abandoning takes back with all else', () => {
      const before = ir.snapshot();
      const expansion = expand(evolution, evolution.multiply(of('flagged'), of('n')), endOf('exit'));
      expect(expansion.inserted).to.have.length(1);
      expect(expansion.value.definition.operands).to.include(ir.value('flagged'));
      expect(ir.op('flagged').attribute('nsw')).to.equal(undefined);
      ir.op('sum.next').moveBefore(ir.op('again'));
      ir.op('again').setOperand(1, expansion.value);
      expansion.abandon();
      ir.expectAt(before);
    });

    const homeOf = (expression) => expand(evolution, expression, endOf('inner')).value.block.name;

    it('hoists what is invariant', () => expect(homeOf(evolution.multiply(of('n'), of('k')))).to.equal('entry'));

    it('never hoists a division that could trap', () => {
      expect(homeOf(evolution.divide(of('n'), of('k')))).to.equal('inner');
    });

    it('reuses an induction phi', () => {
      const { value, inserted } = expand(evolution, of('i'), endOf('latch'));
      expect(value).to.equal(ir.value('i'));
      expect(inserted).to.eql([]);
    });

    it('makes an induction phi if none fits', () => {
      const { inserted } = expand(evolution, evolution.multiply(of('i'), of('k')), endOf('latch'));
      expect(inserted.map((op) => `${op.name} ${op.block.name}`)).to.eql(['phi outer', 'add latch']);
      expect(ir.problems()).to.eql([]);
    });

    it('leaves no dead link when the last one folds away', () => {
      const byte = evolution.extend('zext', evolution.truncate(evolution.multiply(of('n'), of('k')), 8), 32);
      const small = evolution.bound('umin', byte, evolution.constant(32, 1000));
      const large = evolution.bound('umax', small, evolution.constant(32, 5000));
      const { value, inserted } = expand(evolution, large, endOf('exit'));
      expect(value.integer).to.equal(5000n);
      expect(inserted).to.eql([]);
    });

    it('leaves no trace when it is over budget', () => {
      const before = ir.snapshot();
      const greater = evolution.bound('smax', of('flagged'), of('k'));
      expect(expand(evolution, greater, endOf('exit'), { budget: 1 })).to.equal(undefined);
      ir.expectAt(before);
    });

    it('leaves no trace when it needs what is not there', () => {
      const before = ir.snapshot();
      expect(expand(evolution, of('i'), endOf('entry'))).to.equal(undefined);
      ir.expectAt(before);
    });
  });

  it('indvars shows the expansions that it kept and reverted', () => {
    const source = NEST.replace('  ret void', '  call void @sink(i32 %i) call void @sink(i32 %sum) ret void');
    const { statistics } = runPipeline(asProgram(load(source).module), 'indvars<budget=3>');
    expect(statistics.find((row) => row.pass === 'indvars-expansion')).to.include({ kept: 1, reverted: 1 });
  });

  const countingBy = (stride) => `define void @f(i8 %n) { e: br label %l
    l: %i = phi i8 [ 0, %e ], [ %j, %l ]  %j = add i8 %i, ${stride}  %c = icmp ne i8 %j, %n  br i1 %c, label %l, label %x
    x: ret void }`;

  it('loop-deletion keeps a loop that may never end', () => {
    expect(optimise(countingBy(2), 'loop-deletion')).to.include('phi');
  });

  it('loop-deletion removes a loop that ends, even if only after it wraps', () => {
    expect(optimise(countingBy(3), 'loop-deletion')).to.not.include('phi');
  });

  itWith(['clang-22', 'lli-22'], 'turns C loops into loop-free code that gives the same results at the edges', () => {
    const source = compile(`int printf(const char *, ...);
      unsigned sum(unsigned n) { unsigned s = 0; for (unsigned i = 0; i < n; i++) s += i; return s; }
      long wide(int n) { long s = 0; for (int i = 1; i <= n; i++) s += i; return s; }
      unsigned affine(int n, unsigned k) { unsigned s = 0; for (int i = 0; i < n; i++) s += 3u * i + k; return s; }
      unsigned down(unsigned n) { unsigned s = 0; while (n--) s += n; return s; }
      int wraps(unsigned char a, unsigned char b) { int s = 0; for (unsigned char i = a; i != b; i++) s += 2; return s; }
      long steps(int *p, int *end) { long s = 0; for (; p < end; p++) s += 5; return s; }
      long until(int *p, int *end) { long s = 0; for (; p != end; p++) s++; return s; }
      int main() {
        static int edges[] = {0, 1, 2, 7, 255, 65535, 65536, 92683, 200001}, cells[300];
        for (int at = 0; at < 9; at++) {
          int n = edges[at];
          printf("%u %ld %ld %u %u %u %d %ld %ld %ld\\n", sum(n), wide(n), wide(-n), affine(n, -7), affine(-n, 1), down(n), wraps(250, n),
                 steps(cells, cells + n % 300), steps(cells + 9, cells), until(cells, cells + n % 300));
        }
      }`);
    const output = optimise(source, LOOPS);
    const looping = [...load(output).module.walk()].filter(
      (op) => op.regions[0] && loopsOf(op.regions[0]).loops.length > 0,
    );
    expect(looping.map((op) => op.result.name)).to.eql(['main']);
    expect(interpret(output)).to.eql(interpret(source));
  });
});
