import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { Block, Context, Operation, track, untrack } from '../../lib/index.js';
import * as llvm from '../../lib/llvm/index.js';
import { reduce } from '../../lib/reduce/index.js';
import { bril, hasOp, rawBril, turn } from '../support/bril.js';
import { SHAPES } from '../support/tools.js';

function programOf(tree) {
  const context = new Context();
  return { context, root: track(context, tree), units: () => [] };
}

describe('reduce, on a program', () => {
  const SMALLEST = { functions: [{ name: 'g', instrs: [{ op: 'mul', dest: 'b', args: [] }] }] };

  it('drops items of arrays at any depth, and counts those that are left', async () => {
    const program = bril();
    const { instructions } = await reduce(program, (root) => hasOp(root, 'mul'));
    expect(untrack(program.root)).to.eql(SMALLEST);
    expect(instructions).to.equal(2);
  });

  it('drops entries of Maps and Sets, through cycles, and runs no getter', async () => {
    const inner = new Set([1, 2, 3]);
    const tree = { map: new Map(Object.entries({ a: [1], b: { inner }, c: 3 })) };
    tree.map.get('b').parent = tree;
    Object.defineProperty(tree, 'trap', { get: () => expect.fail('the getter ran') });
    await reduce(programOf(tree), (root) => root.map.get('b').inner.has(2));
    expect([...tree.map.keys()]).to.eql(['b']);
    expect([...inner]).to.eql([2]);
  });

  it('keeps just the needed items of a long list of equal ones, in few tests', async () => {
    const list = Array.from({ length: 20_000 }, (_, index) => (index % 7000 === 13 ? index : 0));
    const { tests } = await reduce(programOf(list), () => list.filter(Boolean).length === 3);
    expect(list).to.eql([13, 7013, 14013]);
    expect(tests).to.be.below(100);
  });

  it('takes a throw for no', async () => {
    const program = bril();
    await reduce(program, (root) => root.functions[1].instrs[0].op.length > 0);
    expect(program.root.functions.map((fn) => fn.instrs.length)).to.eql([0, 1]);
  });

  it('passes on a throw on the input', async () => {
    expect(await reduce(bril(), (root) => root.missing.length).catch(String)).to.include('TypeError');
  });

  it('shows the predicate only what verifies', async () => {
    const verify = (fn) => (fn.instrs.at(-1).op === 'print' ? [] : ['it must print']);
    const program = bril({ verify });
    await reduce(program, (root) => hasOp(root, 'mul'));
    expect(program.root.functions[0].instrs.map(({ op }) => op)).to.eql(['mul', 'print']);
  });

  it('shrinks a raw root, and takes back what the predicate does to it', async () => {
    const program = rawBril();
    await reduce(program, (root) => {
      for (const fn of root.functions) turn('mul', 'div').run(fn);
      return hasOp(root, 'div');
    });
    expect(program.root).to.eql(SMALLEST);
  });

  it("uses the program's own reductions instead", async () => {
    const blank = {
      name: 'instructions',
      find: (root) => root.functions.flatMap((fn) => fn.instrs),
      drop: (group) => group.forEach((instr) => instr.op === 'nop' || (instr.op = 'nop')),
    };
    for (const program of [bril({ reductions: [blank] }), rawBril({ reductions: [blank] })]) {
      await reduce(program, (root) => hasOp(root, 'mul'));
      expect(program.root.functions.map((fn) => fn.instrs.map(({ op }) => op[0]).join(''))).to.eql([
        'nnnn',
        'nnmn',
        'nnnn',
      ]);
    }
  });

  it("treats a module's program, even a bare one, as the module", async () => {
    for (const wrap of [llvm.asProgram, (root) => ({ context: root.context, root, units: () => [] })]) {
      const module = llvm.parse(readFileSync(SHAPES));
      const { instructions } = await reduce(wrap(module), () => llvm.print(module).includes('sdiv'));
      expect(instructions).to.equal(2);
      expect(llvm.verify(module)).to.eql([]);
    }
  });

  it('drops the unused operations of a dialect that it does not know', async () => {
    const dialect = { name: 'toy', locationAttribute: 'loc', traits: () => ({}), calleeNames: () => [] };
    const context = new Context();
    const module = Operation.create(context, dialect, 'toy', { regions: 1 });
    const body = new Block(context);
    body.insertAtEnd(module.regions[0]);
    for (const name of 'abc') Operation.create(context, dialect, name).insertAtEnd(body);
    await reduce(module, () => body.operations.some((op) => op.name === 'b'));
    expect(body.operations.map((op) => op.name)).to.eql(['b']);
  });

  it('refuses what is neither a module nor a program', async () => {
    expect(await reduce({}, () => true).catch(String)).to.include('a module, or a program');
  });

  it('refuses a part of a module', async () => {
    const [fn] = llvm.asProgram(llvm.parse('define void @f() { ret void }')).units();
    expect(await reduce(fn, () => true).catch(String)).to.include('not a part of one');
  });
});
