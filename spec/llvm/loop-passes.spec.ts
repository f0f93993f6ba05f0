import { expect } from 'chai';
import { interpret } from '../../lib/fuzz/index.js';
import { loopsOf } from '../../lib/index.js';
import { load } from '../support/ir.js';
import { optimise } from '../support/pipelines.js';

const HINTS = `!0 = distinct !{!0, !2}  !1 = distinct !{!1, !2}  !2 = !{!"llvm.loop.mustprogress"}`;
const DECLARATIONS = `declare void @work()  declare i32 @personality(...)  declare i8 @read() nounwind willreturn memory(read)`;

const wrap = (body, prefix = '') => `${prefix}
  define i8 @f(i8 %n, i8 %k, i1 %c, ptr %p) personality ptr @personality { ${body} }  ${DECLARATIONS}  ${HINTS}`;
const after = (pipeline, body, prefix = '') => load(optimise(wrap(body, prefix), pipeline));
const blocksOf = (ir) => ir.op('f').regions[0].blocks;
const names = (nodes) => nodes.map((node) => node.name);
const headersOf = (ir) => names(loopsOf(ir.op('f').regions[0]).loops.map((loop) => loop.header));

/** A loop of `limit` runs, from the block `before` to the block `exit`. */
const counted = (name, before, exit, { limit = '%n', phis = '', body = '', stride = 1 } = {}) => `
  ${name}: %${name}.i = phi i8 [ 0, %${before} ], [ %${name}.next, %${name} ]  ${phis}  ${body}
  %${name}.next = add i8 %${name}.i, ${stride}  %${name}.more = icmp ne i8 %${name}.next, ${limit}
  br i1 %${name}.more, label %${name}, label %${exit}`;

describe('loop-simplify', () => {
  const simplified = (body) => after('loop-simplify', body);
  const hinted = (body) => names(blocksOf(simplified(body)).filter((block) => block.last.attribute('!llvm.loop')));
  const entriesOf = ({ operands, successors }) =>
    operands.map((value, index) => `${value.integer ?? value.name ?? 'new'} ${successors[index].name}`);

  it('splits phis among a preheader and a back edge', () => {
    const { op, block } = simplified(`e: br i1 %c, label %side, label %h  side: br label %h
      h: %x = phi i8 [ 3, %a ], [ 1, %e ], [ 3, %b ], [ 2, %side ], [ 3, %b ]  br i1 %c, label %a, label %b
      a: br label %h  b: switch i8 %x, label %h [ i8 0, label %h  i8 1, label %out ]  out: ret i8 %x`);
    expect(entriesOf(op('x'))).to.eql(['new h.preheader', '3 h.backedge']);
    expect(entriesOf(block('h.preheader').first)).to.eql(['1 e', '2 side']);
    expect(names(block('h.backedge').operations)).to.eql(['br']);
  });

  it('leaves a simple loop alone', () => {
    expect(names(blocksOf(simplified(`e: br label %l ${counted('l', 'e', 'x')} x: ret i8 0`)))).to.eql(['e', 'l', 'x']);
  });

  it('gives each loop exits of its own, also where inner and later loops share one', () => {
    const ir = simplified(`e: br label %outer  outer: br i1 %c, label %inner, label %x
      inner: switch i8 %n, label %inner [ i8 0, label %x  i8 1, label %outer  i8 2, label %later ]
      later: br i1 %c, label %later, label %x
      x: %r = phi i8 [ 1, %outer ], [ 2, %inner ], [ 3, %later ]  ret i8 %r`);
    const { loops } = loopsOf(ir.block('e').region);
    expect(loops).to.have.length(3);
    for (const loop of loops) {
      expect(loop.preheader, loop.header.name).not.to.equal(undefined);
      expect(names(loop.exits.flatMap((exit) => exit.predecessors).filter((each) => !loop.contains(each)))).to.eql([]);
    }
  });

  it('turns no edge of an indirectbr', () => {
    const indirect = `e: indirectbr ptr %p, [label %l, label %x]  l: br i1 %c, label %l, label %y  y: br label %x  x: ret i8 0`;
    expect(blocksOf(simplified(indirect))).to.have.length(4);
  });

  it('turns no edge into a pad', () => {
    const unwinding = `e: invoke void @work() to label %b unwind label %pad  b: br label %l
      l: invoke void @work() to label %l unwind label %pad  pad: %lp = landingpad i8 cleanup  ret i8 0`;
    expect(blocksOf(simplified(unwinding))).to.have.length(4);
  });

  it('moves hints to the new back edge only if all latches agree on them', () => {
    const latches = (hint) => `e: br label %h  h: br i1 %c, label %a, label %b
      a: br label %h, !llvm.loop !0  b: br label %h ${hint}`;
    expect(hinted(latches(', !llvm.loop !0'))).to.eql(['h.backedge']);
    expect(hinted(latches(', !llvm.loop !1'))).to.eql([]);
    expect(hinted(latches(''))).to.eql([]);
  });

  it("never gives an inner loop's hints to the loop around it", () => {
    const shared = `inner: br i1 %c, label %inner, label %outer, !llvm.loop !0`;
    expect(hinted(`e: br label %outer  outer: br label %inner  ${shared}`)).to.eql(['inner']);
    expect(
      hinted(
        `e: br label %outer  outer: br i1 %c, label %inner, label %b  b: br label %outer, !llvm.loop !0 ${shared}`,
      ),
    ).to.eql(['inner']);
  });

  it("keeps an outer loop's hints when its latch is the way out of an inner loop", () => {
    expect(
      hinted(`e: br label %outer  outer: br label %inner
        inner: br i1 %c, label %again, label %outer, !llvm.loop !0  again: br label %inner`),
    ).to.eql(['outer.loopexit']);
  });
});

describe('loop-deletion', () => {
  const left = (body) => headersOf(after('loop-deletion', body));
  const single = (options, tail = 'ret i8 0') => `e: br label %l ${counted('l', 'e', 'x', options)} x: ${tail}`;
  const around = (inner) => `e: br label %o  o: %i = phi i8 [ 0, %e ], [ %j, %latch ]  ${inner}
    latch: %j = add i8 %i, 1  %more = icmp ne i8 %j, %n  br i1 %more, label %o, label %x  x: ret i8 0`;
  const twoExits = (second, phi) => `e: br label %l
    l: %i = phi i8 [ 0, %e ], [ %j, %b ]  %j = add i8 %i, 1  %a = icmp ne i8 %j, %n  br i1 %a, label %b, label %x
    b: %more = icmp ne i8 %j, 9  br i1 %more, label %l, label %${second}  y: ret i8 1  x: %r = phi i8 ${phi}  ret i8 %r`;

  const GOES = {
    'only reads': single({ body: '%v = load i8, ptr %p  %w = call i8 @read()' }),
    'holds only such loops': around(`br label %l ${counted('l', 'o', 'latch', { limit: '%i' })}`),
    'is used only by a later one that goes': `e: br label %l ${counted('l', 'e', 'm')}
      m: br label %l2 ${counted('l2', 'm', 'x', { limit: '%l.i' })} x: ret i8 0`,
    'gives the same value on each way out': twoExits('x', '[ %k, %l ], [ %k, %b ]'),
  };
  for (const [what, body] of Object.entries(GOES))
    it(`erases a loop that ${what}`, () => expect(left(body)).to.eql([]));

  const STAYS = {
    stores: single({ body: 'store i8 0, ptr %p' }),
    'reads a volatile': single({ body: '%v = load volatile i8, ptr %p' }),
    'is used afterwards': single({}, 'ret i8 %l.i'),
    'has its address taken': single({}, 'store ptr blockaddress(@f, %l), ptr %p  ret i8 0'),
    'has no preheader': `e: br i1 %c, label %l, label %x ${counted('l', 'e', 'x')} x: ret i8 0`,
    'has two exits': twoExits('y', '[ 0, %l ]'),
    'gives different values on its ways out': twoExits('x', '[ 0, %l ], [ 1, %b ]'),
    'holds one that may not end': around(`br label %l ${counted('l', 'o', 'latch', { stride: 2 })}`),
    'holds a cycle with two entries': around(
      'br i1 %c, label %a, label %b  a: br label %b  b: br i1 %c, label %a, label %latch',
    ),
    'is entered by dead code': around('br label %latch  dead: br label %latch'),
    'jumps through a pointer': around('indirectbr ptr %p, [label %latch]'),
  };
  for (const [what, body] of Object.entries(STAYS))
    it(`keeps a loop that ${what}`, () => expect(left(body)).to.have.length(headersOf(load(wrap(body))).length));

  it('makes no back edge of a jump with a stray hint', () => {
    const { block } = after('loop-deletion', `e: br label %o  o: br label %l, !llvm.loop !0 ${counted('l', 'o', 'o')}`);
    expect(block('o').last.successor(0).name).to.equal('o');
    expect(block('o').last.attribute('!llvm.loop')).to.equal(undefined);
  });
});

describe('indvars', () => {
  const returned = (ir) => ir.block('x').last.operand(0);
  const frozenIn = (ir) => [...ir.module.walk()].filter((op) => op.name === 'freeze').map((op) => op.operand(0).name);
  /** `%s` grows by `stride` from one run to the next, so a single run does not use the stride. */
  const summing = (stride, limit = '%n', start = '0') =>
    counted('l', 'e', 'm', {
      limit,
      phis: `%s = phi i8 [ ${start}, %e ], [ %t, %l ]`,
      body: `%t = add i8 %s, ${stride}`,
    });
  const sum = (prelude, ...rest) => `e: ${prelude} br label %l ${summing(...rest)} m: br label %x  x: ret i8 %s`;

  for (const [title, body, frozen] of [
    ['freezes a stride that the loop may never use', sum('', '%k'), ['k']],
    ["freezes nothing that the loop's test depends on", sum('', '%n'), []],
    ['freezes nothing twice', sum('%d = freeze i8 %k', '%d'), ['k']],
    ['freezes nothing where the count is constant', sum('', '3', '10', '%k'), []],
    ['freezes a pointer that is a stride', sum('%a = ptrtoint ptr %p to i8', '%a'), ['p']],
  ])
    it(title, () => expect(frozenIn(after('indvars', body))).to.eql(frozen));

  it('freezes no pointer that is the base', () => {
    const phis = '%q = phi ptr [ %p, %e ], [ %r, %l ]  %r = getelementptr i8, ptr %q, i64 4';
    const ir = after('indvars', `e: br label %l ${counted('l', 'e', 'x', { phis })} x: store i8 0, ptr %q  ret i8 0`);
    expect(frozenIn(ir)).to.eql([]);
    expect(ir.block('x').first.operand(1).block.name).to.equal('e');
  });

  it("does not let the unused stride of an earlier loop poison a later one's result", () => {
    const body = `e: %stride = add nuw i8 %k, 1  %bad = ashr i8 %stride, 1  br label %l ${summing('%bad')}
      m: br label %l2 ${counted('l2', 'm', 'x', { limit: '%s' })} x: ret i8 %l2.i`;
    const text = wrap(body).replace(', i1 %c, ptr %p', '');
    const results = [text, optimise(text, 'indvars')].map(
      (each) => interpret(load(each).module, 'f', [1n, -1n], { frozen: 0n }).value,
    );
    expect(results).to.eql([-1n, -1n]);
    expect(returned(after('indvars', body)).block.name).not.to.equal('l2');
  });

  it('replaces a value of an inner loop by what it is after the outer one', () => {
    const ir = after(
      'indvars',
      `e: br label %o  o: %i = phi i8 [ 0, %e ], [ %j, %latch ]  br label %l
      ${counted('l', 'o', 'latch', { limit: '3', body: '%v = add i8 %i, %l.i' })}
      latch: %j = add i8 %i, 1  %more = icmp ne i8 %j, 10  br i1 %more, label %o, label %x  x: ret i8 %v`,
    );
    expect(returned(ir).integer).to.equal(11n);
    expect(names(ir.block('o').operations)).to.eql(['phi', 'br']);
  });

  const last = (body, before = 'br label %l') => `e: ${before} ${counted('l', 'e', 'x', { body })} x: ret i8 %v`;
  const STAYS = {
    'a division that may not have run': last('%v = udiv i8 %l.i, %k'),
    'a load': last('%v = load i8, ptr %p'),
    'a value of a loop without a preheader': last('%v = add i8 %l.i, 1', 'br i1 %c, label %l, label %y  y: ret i8 0'),
  };
  for (const [what, body] of Object.entries(STAYS))
    it(`leaves ${what}`, () => expect(returned(after('indvars', body)).name).to.equal('v'));

  it('counts with pointers only where they are known to be numbers', () => {
    const body = `e: %end = load ptr, ptr %p  br label %l
      l: %q = phi ptr [ %p, %e ], [ %r, %l ]  %i = phi i8 [ 0, %e ], [ %j, %l ]  %j = add i8 %i, 1
      %r = getelementptr inbounds i8, ptr %q, i64 1  %more = icmp ne ptr %r, %end  br i1 %more, label %l, label %x
      x: ret i8 %j`;
    const computedIn = (target) => returned(after('indvars', body, target)).block.name;
    expect(computedIn('')).to.equal('e');
    expect(computedIn('target triple = "msp430"')).to.equal('l');
    expect(computedIn('target datalayout = "p:64:64:64:32"')).to.equal('l');
  });
});

describe('mem2reg', () => {
  const slots = (body) =>
    after('mem2reg', `${body} ret i8 0`)
      .text()
      .match(/alloca/g)?.length ?? 0;
  const STAYS = {
    'is read as a volatile': '%s = alloca i8  %v = load volatile i8, ptr %s',
    'is read as another type': '%s = alloca i32  %v = load float, ptr %s',
    'holds its own address': '%s = alloca ptr  store ptr %s, ptr %s',
    'is an array': '%s = alloca i8, i32 2  store i8 0, ptr %s',
    'is for swifterror': '%s = alloca swifterror ptr  store ptr null, ptr %s',
    'is offset': '%s = alloca i8  %q = getelementptr i8, ptr %s, i64 0  store i8 0, ptr %q',
  };
  for (const [what, body] of Object.entries(STAYS))
    it(`keeps a slot that ${what}`, () => expect(slots(body)).to.equal(1));

  it('promotes a slot whose address was kept in another', () => {
    const body =
      '%s = alloca i8, i32 1  %t = alloca ptr  store ptr %s, ptr %t  %q = load ptr, ptr %t  store i8 1, ptr %q';
    expect(slots(body)).to.equal(0);
  });

  it('adds a phi where the stores of two arms meet, however far below them that is', () => {
    const body = `e: %s = alloca i8  br i1 %c, label %a, label %b  a: store i8 1, ptr %s  br label %m  m: br label %j
      b: store i8 2, ptr %s  br label %j  j: %v = load i8, ptr %s  ret i8 %v`;
    expect(after('mem2reg', body).text()).to.include('phi i8 [ 1, %m ], [ 2, %b ]');
  });

  it('adds a phi only where the slot is read before it is set again', () => {
    const phis = (join) =>
      after(
        'mem2reg',
        `e: %s = alloca i8  store i8 1, ptr %s  br i1 %c, label %a, label %j  a: store i8 2, ptr %s  br label %j
        dead: %never = load i8, ptr %s  br label %j  j: ${join}  br label %x  x: %v = load i8, ptr %s  ret i8 %v`,
      )
        .text()
        .match(/phi.*/g);
    expect(phis('')).to.eql(['phi i8 [ 1, %e ], [ 2, %a ], [ poison, %dead ]']);
    expect(phis('store i8 3, ptr %s  %w = load i8, ptr %s')).to.equal(null);
  });
});
