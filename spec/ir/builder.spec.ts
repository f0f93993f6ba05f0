import { expect } from 'chai';
import * as fc from 'fast-check';
import { Context, InsertionPoint, reuseExisting } from '../../lib/index.js';
import * as llvm from '../../lib/llvm/index.js';
import { load } from '../support/ir.js';
import { canonical, collectGarbage, fixture, interpret, itWith, output } from '../support/tools.js';

const { LlvmBuilder } = llvm;

describe('the builder', () => {
  let ir, op, value;
  beforeEach(() => ({ op, value } = ir = load()));
  const builderAt = (anchor, options = {}) => {
    const builder = new LlvmBuilder(anchor.context, options);
    builder.setInsertionPoint(InsertionPoint.before(anchor));
    return builder;
  };

  it('tells its callback of each operation once, and of none that was folded; the callback may edit', () => {
    const heard = [];
    const builder = builderAt(op('x'), { onInsert: (each) => (heard.push(each.name), each.result.setName('made')) });
    const sum = builder.binary('add', value('a'), builder.binary('mul', ir.int(6), ir.int(7)));
    builder.declareFunction(ir.module, 'other', builder.types.function(builder.types.void, []));
    expect(heard).to.eql(['add', 'function']);
    expect(sum.definition.next).to.equal(op('x'));
    expect(ir.text()).to.include('%made = add i32 %a, 42');
  });

  it('folds nothing without a folder', () => {
    expect(builderAt(op('x'), { folder: null }).binary('add', ir.int(1), ir.int(2)).definition.name).to.equal('add');
  });

  it('takes another folder', () => {
    expect(builderAt(op('x'), { folder: (each) => each.operand(0) }).freeze(value('b'))).to.equal(value('b'));
  });

  it('reuses what an edit has made equal, and what a revert has brought back', () => {
    const builder = builderAt(op('z'), { folder: reuseExisting });
    const times = (factor) => builder.binary('mul', value('a'), builder.constants.integer(value('a').type, factor));
    const products = Array.from({ length: 200 }, (_, at) => times(at));
    expect(products.every((product, at) => product === times(at))).to.equal(true);
    ir.tracker.transact(
      () => {
        products[7].definition.setOperand(1, builder.constants.integer(value('a').type, 1000));
        expect(times(1000)).to.equal(products[7]);
        expect(times(7)).not.to.equal(products[7]);
      },
      { keepIf: () => false },
    );
    expect(times(1000)).not.to.equal(products[7]);
    expect(times(7)).to.equal(products[7]);
  });

  it('never reuses what a revert took away', () => {
    const builder = builderAt(op('z'), { folder: reuseExisting });
    const build = () => builder.binary('add', value('a'), value('b'));
    const dead = ir.tracker.transact(() => (expect(build()).to.equal(build()), build()), { keepIf: () => false });
    expect(build()).not.to.equal(dead);
    expect(ir.problems()).to.eql([]);
  });

  it('reuses an `add nsw` only for another `add nsw`', () => {
    const builder = builderAt(op('z'), { folder: reuseExisting });
    expect(builder.binary('add', value('a'), value('b'))).not.to.equal(value('x'));
    expect(builder.binary('add', value('a'), value('b'), { flags: ['nsw'] })).to.equal(value('x'));
  });

  const DEPARTURES = {
    moved: (anchor) => anchor.moveToEnd(ir.block('one')),
    erased: (anchor) => anchor.erase(),
    'reverted away': (_, checkpoint) => checkpoint.revert(),
  };
  for (const [how, depart] of Object.entries(DEPARTURES)) {
    it(`keeps its point and two saved ones before the old successor when their anchor is ${how}`, () => {
      const checkpoint = ir.tracker.checkpoint();
      const anchor = builderAt(op('y')).freeze(value('a')).definition;
      const builder = builderAt(anchor);
      const guards = [builder.guard(InsertionPoint.before(anchor)), builder.guard(InsertionPoint.before(anchor))];
      depart(anchor, checkpoint);
      for (const guard of [...guards.reverse(), undefined]) {
        expect(builder.freeze(value('b')).definition.next).to.equal(op('y'));
        guard?.[Symbol.dispose]();
      }
    });
  }

  it('restores the point and the debug location, with `using` and after a callback that throws', () => {
    const { op, value, text } = load(fixture('debug.ll'));
    const builder = builderAt(op('y'));
    {
      using guard = builder.guard(InsertionPoint.before(op('x')));
      builder.location = undefined;
      expect(guard).to.have.property(Symbol.dispose);
      expect(() => builder.at(InsertionPoint.atEnd(op('x').block), () => JSON.parse(''))).to.throw(SyntaxError);
      builder.freeze(value('a'));
    }
    builder.freeze(value('b'));
    expect(text()).to.include('freeze i32 %a\n  %x').and.include('freeze i32 %b, !dbg !7\n  %y');
  });

  it('takes no debug location along to the end of a block in another function', () => {
    const { op, block } = load(`${fixture('debug.ll')}\ndefine void @elsewhere() { there: ret void }`);
    const builder = builderAt(op('y'));
    builder.setInsertionPoint(InsertionPoint.atEnd(op('y').block));
    expect(builder.location).to.equal(op('y').attribute('!dbg'));
    builder.setInsertionPoint(InsertionPoint.atEnd(block('there')));
    expect(builder.location).to.equal(undefined);
  });

  it('can be dropped', async () => {
    const weak = new WeakRef(builderAt(op('x')));
    await collectGarbage();
    expect(weak.deref()).to.equal(undefined);
  });

  const REFUSALS = [
    ['type-mismatch', '(i32, ptr) -> i32', (builder) => builder.binary('add', value('a'), value('g'))],
    ['type-mismatch', "cannot build 'zext'", (builder) => builder.cast('zext', value('a'), builder.types.i8)],
    ['type-mismatch', 'does not take (i32)', (builder) => builder.call(value('f'), [value('a')])],
    ['type-mismatch', 'the function returns i32', (builder) => builder.ret()],
    ['invalid-argument', 'expected a value, not 1', (builder) => builder.binary('add', value('a'), 1)],
    ['detached', 'setInsertionPoint', () => new LlvmBuilder(ir.context).unreachable()],
  ];
  for (const [code, message, build] of REFUSALS)
    it(`refuses with ${code}: ${message}`, () => ir.expectRefused(code, message, () => build(builderAt(op('x')))));

  itWith('opt-22', 'edits function attributes', () => {
    const fn = llvm.LlvmFunction.of(op('f'));
    const text = ir.roundTrip(() => {
      ['memory(read)', 'nounwind', 'cold', 'memory(none)', '"key"="value"'].forEach((each) => fn.addAttribute(each));
      fn.removeAttribute('cold');
    });
    expect(canonical(text)).to.include('{ nounwind memory(none) "key"="value" }');
  });

  it('refuses a text that is more than one function attribute', () => {
    const fn = llvm.LlvmFunction.of(op('f'));
    ir.expectRefused('invalid-argument', /one attribute/, () => fn.addAttribute('cold } oops'));
  });

  itWith('opt-22', 'attaches a new tuple', () => {
    const weights = llvm.MetadataNode.tuple(ir.context, ['branch_weights', ir.int(9), ir.int(1)]);
    const text = ir.roundTrip(() => ir.block('loop').last.setAttribute('!prof', weights));
    expect(canonical(text)).to.include('!{!"branch_weights", i32 9, i32 1}');
  });

  itWith('opt-22', 'replaces a terminator', () => {
    const text = ir.roundTrip(() => {
      llvm.replaceTerminator(ir.block('entry').last, ir.block('loop'));
      llvm.eraseUnreachableBlocks(op('f').regions[0]);
    });
    expect(canonical(text)).to.include('%r = phi i32 [ %step, %loop ]\n');
  });

  it('refuses to replace what is no terminator', () => {
    ir.expectRefused('invalid-argument', /not a terminator/, () => llvm.replaceTerminator(op('x'), null));
  });

  it('reads a constant as signed, as unsigned or as a float', () => {
    const { types, constants } = builderAt(op('x'));
    const byte = constants.integer(types.i8, 200);
    expect(byte.integer).to.equal(-56n);
    expect(byte.unsigned).to.equal(200n);
    expect(constants.float(types.double, 0.1).float).to.equal(0.1);
  });

  it('refuses an array of void', () => {
    const { types } = builderAt(op('x'));
    expect(() => types.array(2, types.void)).to.throw('cannot hold void');
  });

  describe('folding', () => {
    const POISON = [
      ['add', 127, 1, 'nsw'],
      ['add', 255, 1, 'nuw'],
      ['sub', 0, 1, 'nuw'],
      ['mul', 16, 8, 'nsw'],
      ['shl', 64, 1, 'nsw'],
      ['shl', 128, 1, 'nuw'],
      ['shl', 1, 8],
      ['lshr', 3, 1, 'exact'],
      ['sdiv', 7, 2, 'exact'],
      ['or', 3, 1, 'disjoint'],
      ['udiv', 1, 0],
      ['srem', -128, -1],
    ];
    for (const [opcode, left, right, ...flags] of POISON) {
      it(`gives poison for ${opcode} ${flags} i8 ${left}, ${right}`, () => {
        const builder = builderAt(op('x'));
        const [a, b] = [left, right].map((each) => builder.constants.integer(builder.types.i8, each));
        expect(String(builder.binary(opcode, a, b, { flags }))).to.equal('i8 poison');
        expect(String(builder.binary(opcode, b, b, {})) === 'i8 poison').to.equal(
          right === 0 || (opcode === 'shl' && right === 8),
        );
      });
    }

    itWith('opt-22', 'agrees with LLVM at any width', async () => {
      const binaries = 'add sub mul udiv sdiv urem srem shl lshr ashr and or xor'.split(' ');
      const predicates = 'eq ne ult ule ugt uge slt sle sgt sge'.split(' ');
      const opcodes = [...binaries, ...predicates, 'zext', 'sext', 'trunc'];
      const number = fc.oneof(fc.bigInt(-4n, 70n), fc.bigInt());
      const cases = await fc.sample(
        fc.tuple(fc.constantFrom(...opcodes), fc.constantFrom(2, 8, 33, 64, 200), number, number),
        1500,
      );
      const [plain, folded] = [{ folder: null }, {}].map((options) => {
        const module = llvm.createModule(new Context());
        const builder = new LlvmBuilder(module.context, options);
        const { types, constants } = builder;
        const sink = builder.declareFunction(module, 'sink', types.function(types.void, [], true));
        builder.defineFunction(module, 'f', types.function(types.void, []));
        for (const [index, [name, width, ...numbers]] of cases.entries()) {
          const [a, b] = numbers.map((each) => constants.integer(types.integer(width), each));
          const target = types.integer(name === 'trunc' ? 1 : width + 1 + (index % 9));
          if (binaries.includes(name)) builder.call(sink, [builder.binary(name, a, b)]);
          else if (predicates.includes(name)) builder.call(sink, [builder.icmp(name, a, b)]);
          else builder.call(sink, [builder.cast(name, a, target)]);
        }
        builder.ret();
        return llvm.print(module);
      });
      expect(canonical(folded)).to.equal(output('opt-22', ['-S', '-passes=instsimplify'], { input: plain }));
    });
  });

  itWith('lli-22', 'builds a module from nothing, which lli runs', () => {
    const module = llvm.createModule(new Context());
    const b = new LlvmBuilder(module.context);
    const { types, constants } = b;
    const int = (number) => constants.integer(types.i32, number);
    const pair = b.namedStruct(module, 'pair', [types.i32, types.double]);
    const cell = b.globalVariable(
      module,
      'cell',
      constants.aggregate(pair, [int(5), constants.float(types.double, 0.1)]),
    );
    const printf = b.declareFunction(module, 'printf', types.function(types.i32, [types.ptr], true));
    const main = b.defineFunction(module, 'main', types.function(types.i32, [types.i32]));
    const [loop, done, never] = ['loop', 'done', 'never'].map((name) => b.block(name));
    const slot = b.alloca(types.i32);
    b.store(int(0), slot);
    b.switch(main.parameters[0], loop, [{ value: int(99), destination: never }]);
    b.at(InsertionPoint.atEnd(never), () => b.unreachable());

    b.setInsertionPoint(InsertionPoint.atEnd(loop));
    const i = b.phi(types.i32, [{ value: int(1), block: main.entry }]);
    b.atomicRmw('add', slot, i.result, 'seq_cst');
    i.addEntry(b.binary('add', i.result, int(1), { flags: ['nsw'] }), loop);
    b.condBr(b.icmp('slt', i.result, int(10)), loop, done);

    b.setInsertionPoint(InsertionPoint.atEnd(done));
    const real = b.fneg(b.load(types.double, b.gep(pair, cell.address, [0, 1])));
    const lanes = b.insertElement(constants.zero(types.vector(2, types.i32)), b.load(types.i32, slot), int(1));
    const sum = b.extractElement(b.shuffleVector(lanes, lanes, [1, -1]), int(0));
    b.call(printf, [b.globalString(module, 'é %d %.1f\n'), sum, real]);
    b.ret(
      b.select(
        b.fcmp('olt', real, constants.zero(types.double)),
        b.extractValue(b.load(pair, cell.address), [0]),
        int(0),
      ),
    );
    expect(llvm.verify(module)).to.eql([]);
    expect(interpret(llvm.print(module))).to.eql({ status: 5, stdout: 'é 55 -0.1\n' });
  });

  describe('has typed views that read back', () => {
    let language;
    before(() => (language = load(fixture('language.ll'))));

    it('a call', () => {
      const call = llvm.Call.of(language.op('r'));
      expect(call.calleeName).to.equal('callee');
      expect(call.arguments).to.have.length(2);
      expect(call.bundles.map((each) => each.tag)).to.eql(['deopt', 'empty']);
      expect(call.argumentAttribute(0, 'align')).to.equal('8');
    });

    it('a phi', () => {
      expect(llvm.Phi.of(language.op('answer')).valueFor(language.block('asm goto')).integer).to.equal(2n);
    });

    it('an access to memory', () => {
      expect(llvm.MemoryAccess.of(language.op('v'))).to.include({ isVolatile: true, ordering: 'acquire', align: 4 });
    });

    it('an alloca', () => {
      const slot = language.op('slot');
      expect(llvm.Alloca.of(slot)).to.include({ count: slot.operand(0), isStatic: false });
    });

    it('a function', () => {
      expect(llvm.LlvmFunction.of(language.op('itanium')).personality).to.equal(language.value('personality'));
    });

    it('a comparison, and no other instruction as one', () => {
      expect(llvm.Comparison.of(op('done')).predicate).to.equal('eq');
      expect(llvm.Comparison.of(language.op('r'))).to.equal(undefined);
    });
  });
});
