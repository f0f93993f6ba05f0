import { expect } from 'chai';
import { Builder, InsertionPoint, ParseError, runPipeline } from '../../lib/index.js';
import * as mlir from '../../lib/mlir/index.js';
import { load } from '../support/ir.js';
import { canonicalMlir, fixture, itWith, SAVED } from '../support/tools.js';

const GENERIC = fixture('generic.mlir');
const reprint = (source) => mlir.print(mlir.parse(source));

describe('MLIR', () => {
  it('prints the generic form as it was written', () => expect(reprint(GENERIC)).to.equal(GENERIC));

  it('finds the generic form valid', () => expect(load(GENERIC, mlir).problems()).to.eql([]));

  itWith('mlir-opt-22', 'numbers values as mlir-opt does', () => {
    const text = canonicalMlir(GENERIC);
    expect(reprint(text)).to.equal(text.replace(/ *\/\/.*/g, '').replace(/\n+/g, '\n'));
  });

  it('reads regions, with the operations in them', () => {
    const { op } = load(GENERIC, mlir);
    expect(op('r').regions).to.have.length(2);
    expect(op('inner').parent).to.equal(op('r'));
  });

  it('reads a group of results, and a use of one of them', () => {
    const { op } = load(GENERIC, mlir);
    expect(op('r').results).to.have.length(2);
    expect(op('unknown').operand(0).index).to.equal(1);
  });

  it('reads block arguments', () => {
    const { value, block } = load(GENERIC, mlir);
    expect(value('v').block).to.equal(block('exit'));
  });

  it('keeps an attribute as text', () => expect(load(GENERIC, mlir).op('one').attribute('value')).to.equal('1 : i32'));

  for (const [how, save] of Object.entries(SAVED)) {
    it(`gives the same result for a file with ${how}`, () => expect(reprint(save(GENERIC))).to.equal(GENERIC));
  }

  it('puts loose operations into a module', () => expect(reprint('"a.b"() : () -> ()')).to.match(/^"builtin.module"/));

  it('reads an argument that is used before its block', () => {
    const text = reprint(
      '"a.b"() ({ "a.br"()[^2] : () -> ()  ^1: "a.use"(%x) : (i1) -> ()  ^2(%x: i1): "a.br"()[^1] : () -> () }) : () -> () // end',
    );
    expect(text).to.include('"a.use"(%x)').and.include('^bb2(%x: i1):');
  });

  it('keeps names unique and legal', () => {
    const { value, text } = load(GENERIC, mlir);
    value('inner').setName('x');
    value('same').setName('0 or so');
    expect(reprint(text())).to.include('"scf.yield"(%x_1, %_0_or_so)');
  });

  const ERRORS = [
    ['func.func @f() {}', 'mlir-opt --mlir-print-op-generic'],
    ['%0 = arith.constant 1 : i32', "1:6: error: 'arith.constant' is in a custom form"],
    ['"a.b"(%x) : (i1) -> ()', '1:7: error: %x is never defined'],
    ['"a.b"()[^x] : () -> ()', '^x is never defined'],
    ['"a.b"() {a = #nope} : () -> ()', '#nope is never defined'],
    ['%x = "a.b"() : () -> i1 "a.c"(%x) : (i8) -> ()', 'used as both i1 and i8'],
    ['%x:2 = "a.b"() : () -> i1', 'names 2 results, and has 1'],
    ['"a.b"() {a = [1} : () -> ()', "expected ']'"],
    ['"a.b"() ({'.repeat(1e4), 'nests deeper than the limit'],
    [`!t = ${'tuple<'.repeat(1e5)}`, 'nests deeper than the limit'],
    [Uint8Array.of(0x4d, 0x4c, 0xef, 0x52), 'MLIR bytecode'],
  ];
  for (const [source, message] of ERRORS)
    it(`says: ${message}`, () => expect(() => mlir.parse(source)).to.throw(ParseError, message));

  const FAULTS = {
    'does not dominate': ({ op }) => op('x').moveAfter(op('r')),
    'in a region that does not hold the use': ({ op, value }) => op('dead').setOperand(0, value('inner')),
    'does not end in a terminator': ({ op }) => op('inner').next.erase(),
    'a value for each of its arguments': ({ block, value }) => block('exit').addArgument(value('a').type),
    'symbol @f is defined twice': ({ op }) => op('x').parent.clone().insertAfter(op('x').parent),
  };
  for (const [message, damage] of Object.entries(FAULTS)) {
    it(`reports: ${message}`, () => {
      const ir = load(GENERIC, mlir);
      damage(ir);
      expect(ir.problems().join('\n')).to.include(message);
    });
  }

  it('fails a pass that gives a function the name of another, also in two edits', () => {
    const fn = (name) => `"func.func"() <{sym_name = "${name}"}> ({ "func.return"() : () -> () }) : () -> ()`;
    const module = mlir.parse(`${fn('f')} ${fn('g')}`);
    function run() {
      const last = module.regions[0].first.last;
      last.setAttribute('sym_name', undefined);
      last.setAttribute('sym_name', '"f"');
    }
    const [failure] = runPipeline(mlir.asProgram(module), { name: 'rename', scope: 'root', run }).failures;
    expect(failure.cause).to.include('defined twice');
  });

  it('lets dce erase an unknown operation only once it is declared pure', () => {
    const { module, context, text } = load(GENERIC, mlir);
    runPipeline(mlir.asProgram(module), 'dce');
    expect(text()).to.include('my.thing').and.not.include('%dead');
    mlir.declareOperations(context, { 'my.thing': { pure: true } });
    runPipeline(mlir.asProgram(module), 'dce');
    expect(text()).not.to.include('my.thing');
  });

  it('is built by the builder of any dialect, with the location of its anchor', () => {
    const { context, op, value, roundTrip } = load(GENERIC, mlir);
    const builder = new Builder(context);
    builder.setInsertionPoint(InsertionPoint.before(op('one')));
    const init = { operands: [value('a')], resultTypes: [mlir.mlirType(context, 'i64')], attributes: { exact: true } };
    expect(roundTrip(() => builder.create(mlir.mlir, 'my.widen', init))).to.include(
      '"my.widen"(%a) {exact} : (i32) -> i64 loc(#later)',
    );
  });
});
