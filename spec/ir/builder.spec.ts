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
    expect([heard, sum.definition.next]).to.eql([['add', 'function'], op('x')]);
    expect(ir.text()).to.include('%made = add i32 %a, 42');
  });

  it('takes another folder, or none', () => {
    expect(builderAt(op('x'), { folder: null }).binary('add', ir.int(1), ir.int(2)).definition.name).to.equal('add');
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
        expect([times(1000) === products[7], times(7) === products[7]]).to.eql([true, false]);
      },
      { keepIf: () => false },
    );
    expect([times(1000) === products[7], times(7) === products[7]]).to.eql([false, true]);
  });

  it('never reuses what a revert took away, nor an `add nsw` for a plain `add`', () => {
    const builder = builderAt(op('z'), { folder: reuseExisting });
    const build = () => builder.binary('add', value('a'), value('b'));
    const dead = ir.tracker.transact(() => (expect(build()).to.equal(build()), build()), { keepIf: () => false });
    expect([dead, value('x')]).not.to.include(build());
    expect(builder.binary('add', value('a'), value('b'), { flags: ['nsw'] })).to.equal(value('x'));
    expect(ir.problems()).to.eql([]);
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

  it('can be dropped', async () => {
    const weak = new WeakRef(builderAt(op('x')));
    await collectGarbage();
    expect(weak.deref()).to.equal(undefined);
  });

  it('refuses operands that do not fit', () => {
    const builder = builderAt(op('x'));
    ir.expectRefused('type-mismatch', '(i32, ptr) -> i32', () => builder.binary('add', value('a'), value('g')));
    ir.expectRefused('type-mismatch', "cannot build 'zext'", () => builder.cast('zext', value('a'), builder.types.i8));
    ir.expectRefused('type-mismatch', 'does not take (i32)', () => builder.call(value('f'), [value('a')]));
    ir.expectRefused('type-mismatch', 'the function returns i32', () => builder.ret());
    ir.expectRefused('invalid-argument', 'expected a value, not 1', () => builder.binary('add', value('a'), 1));
    ir.expectRefused('detached', 'setInsertionPoint', () => new LlvmBuilder(ir.context).unreachable());
  });

  itWith('opt-22', 'edits function attributes, attaches a new tuple, and replaces a terminator', () => {
    const fn = llvm.LlvmFunction.of(op('f'));
    const text = ir.roundTrip(() => {
      ['memory(read)', 'nounwind', 'cold', 'memory(none)', '"key"="value"'].forEach((each) => fn.addAttribute(each));
      fn.removeAttribute('cold');
      ir.block('loop').last.setAttribute(
        '!prof',
        llvm.MetadataNode.tuple(ir.context, ['branch_weights', ir.int(9), ir.int(1)]),
      );
      llvm.replaceTerminator(ir.block('entry').last, ir.block('loop'));
      llvm.eraseUnreachableBlocks(op('f').regions[0]);
    });
    expect(canonical(text))
      .to.include('{ nounwind memory(none) "key"="value" }')
      .and.include('!{!"branch_weights", i32 9, i32 1}')
      .and.include('%r = phi i32 [ %step, %loop ]\n');
    ir.expectRefused('invalid-argument', /one attribute/, () => fn.addAttribute('cold } oops'));
    ir.expectRefused('invalid-argument', /not a terminator/, () => llvm.replaceTerminator(op('x'), null));
  });

  it('reads a constant as signed, as unsigned or as a float', () => {
    const { types, constants } = builderAt(op('x'));
    const byte = constants.integer(types.i8, 200);
    expect([byte.integer, byte.unsigned, constants.float(types.double, 0.1).float]).to.eql([-56n, 200n, 0.1]);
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
      const opcodes =
        'add sub mul udiv sdiv urem srem shl lshr ashr and or xor eq ne ult ule ugt uge slt sle sgt sge zext sext trunc'.split(
          ' ',
        );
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
          const at = opcodes.indexOf(name);
          builder.call(sink, [
            at < 13 ? builder.binary(name, a, b) : at < 23 ? builder.icmp(name, a, b) : builder.cast(name, a, target),
          ]);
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

  it('reads instructions back through typed views', () => {
    const { op, value, block } = load(fixture('language.ll'));
    const call = llvm.Call.of(op('r'));
    expect([
      call.calleeName,
      call.arguments.length,
      call.bundles.map((each) => each.tag),
      call.argumentAttribute(0, 'align'),
    ]).to.eql(['callee', 2, ['deopt', 'empty'], '8']);
    expect(llvm.Phi.of(op('answer')).valueFor(block('asm goto')).integer).to.equal(2n);
    expect(llvm.MemoryAccess.of(op('v'))).to.include({ isVolatile: true, ordering: 'acquire', align: 4 });
    expect(llvm.Alloca.of(op('slot'))).to.include({ count: op('slot').operand(0), isStatic: false });
    expect(llvm.LlvmFunction.of(op('itanium')).personality).to.equal(value('personality'));
    expect([llvm.Comparison.of(ir.op('done')).predicate, llvm.Comparison.of(op('r'))]).to.eql(['eq', undefined]);
  });
});
