import { expect } from 'chai';
import { EditError } from '../../lib/index.js';
import * as mlir from '../../lib/mlir/index.js';
import { load } from '../support/ir.js';
import { canonicalMlir, fixture, itWith, output } from '../support/tools.js';

const fn = (name, body) => `"func.func"() <{function_type = () -> (), sym_name = "${name}"}> ({
  ${body}
  "func.return"() : () -> ()
}) : () -> ()\n`;
const use = (attribute) => `"t.use"() {a = ${attribute}} : () -> ()`;

/** Reconciles the module, or else its last function, and checks the revert. */
function reconciled(text, source, { whole = false, ...options } = {}) {
  const ir = load(text, mlir);
  const before = ir.snapshot();
  const checkpoint = ir.tracker.checkpoint();
  mlir.reconcile(whole ? ir.module : ir.module.regions[0].first.last, source, options);
  const result = { text: ir.text(), events: ir.events.map(({ kind, target }) => `${kind} ${target}`) };
  checkpoint.revert();
  ir.expectAt(before);
  return result;
}

describe('reconcile, of MLIR', () => {
  it('emits nothing when only the names of aliases differ', () => {
    const text = (a, b) => `#${a} = 1 : i8\n#${b} = [#${a}, "#map"]\n${fn('f', use(`#${b}`))}`;
    for (const whole of [true, false])
      expect(reconciled(text('map', 'map1'), text('map1', 'map'), { whole }).events).to.eql([]);
  });

  const global = (value, constant = 'constant, ') =>
    `"memref.global"() <{${constant}initial_value = ${value}, sym_name = "c", sym_visibility = "private"}> : () -> ()\n`;
  const takesC = (name) => fn(name, use('@c'));

  it('gives a new private symbol a free name, if the module has another of its name', () => {
    const { text } = reconciled(global(1) + takesC('g') + fn('f', ''), global(2) + takesC('f'));
    expect(text).to.include('initial_value = 2, sym_name = "c_1"').and.include('{a = @c}').and.include('{a = @c_1}');
  });

  it('lets two functions share an equal new constant', () => {
    const { text } = reconciled(global(1) + takesC('g') + fn('f', ''), global(1) + takesC('f'));
    expect(text).not.to.include('c_1');
  });

  it('does not let two functions share an equal new variable', () => {
    const { text } = reconciled(global(1, '') + takesC('g') + fn('f', ''), global(1, '') + takesC('f'));
    expect(text).to.include('@c_1');
  });

  it('knows a private variable that the function reaches only now, by its other users', () => {
    const others = global(1, '') + takesC('g');
    expect(reconciled(others + fn('f', ''), others + takesC('f')).text).not.to.include('c_1');
  });

  it('refuses a new resource whose name the module has for other bytes', () => {
    const naming = (name, bytes) =>
      `${fn(name, use('dense_resource<blob> : tensor<1xi8>'))}{-# dialect_resources: { builtin: { blob: "0x${bytes}" } } #-}`;
    const text = naming('g', '0100000001').replace('{-#', `${fn('f', '')}{-#`);
    expect(() => reconciled(text, naming('f', '0100000002'))).to.throw(EditError, 'another resource named blob');
  });

  it("gives a function's new alias a free name", () => {
    const before = `#map = 1 : i8\n${fn('g', use('#map'))}${fn('f', '')}`;
    const { text } = reconciled(before, `#map = 2 : i8\n${fn('f', use('[#map]'))}`);
    expect(text).to.include('#map = 1 : i8\n#map1 = 2 : i8\n').and.include('[#map1]');
  });

  it('brings in the symbols that a function newly needs, and no others', () => {
    const source = fn('unused', '') + fn('inner', '') + fn('new', use('@inner')) + fn('f', use('@new'));
    const { text } = reconciled(fn('f', ''), source);
    expect(text).to.include('"new"').and.include('"inner"');
    expect(text).to.not.include('unused');
  });

  const DISTINCT = fn('g', use('distinct[0]<1>')) + fn('f', use('distinct[1]<2>'));

  it("knows a function's distinct attribute under another number", () => {
    expect(reconciled(DISTINCT, fn('f', use('distinct[0]<2>'))).events).to.eql([]);
  });

  it('gives a new distinct attribute a number that no function has', () => {
    expect(reconciled(DISTINCT, fn('f', use('distinct[0]<3>'))).text).to.include('distinct[2]<3>');
  });

  it('brings in a blob that a function newly names', () => {
    const blobs = '{-# dialect_resources: { builtin: { one: "0x0100000001", other: "0x0100000002" } } #-}';
    const { text } = reconciled(fn('f', ''), fn('f', use('dense_resource<one> : tensor<1xi8>')) + blobs);
    expect(text).to.include('one: "0x0100000001"').and.not.include('other');
  });

  it('emits nothing for symbols of one name in different tables', () => {
    const text = `"t.table"() ({ ${fn('f', '')} }) : () -> ()\n`.repeat(2);
    expect(reconciled(text, text, { whole: true }).events).to.eql([]);
  });

  it('moves an operation out of a region', () => {
    const inner = '%x = "t.make"() : () -> i8';
    const loop = (body) => `"t.loop"() ({ ${body} "t.take"(%x) : (i8) -> () }) : () -> ()`;
    expect(reconciled(fn('f', loop(inner)), fn('f', `${inner} ${loop('')}`)).events).to.eql(['move operation']);
  });

  const making = (name) => fn('f', `%${name} = "t.make"() : () -> i8`);

  it('drops the names that the source lacks', () => {
    expect(reconciled(making('x'), making('0')).events).to.eql(['set name']);
  });

  it('keeps those names if it is asked to', () => {
    expect(reconciled(making('x'), making('0'), { keepNames: true }).events).to.eql([]);
  });

  it('refuses a source that lacks the function', () => {
    expect(() => reconciled(fn('f', ''), fn('g', ''))).to.throw(EditError, 'cannot reconcile @f');
  });

  itWith('mlir-opt-22', "gives the tool's own result", () => {
    const text = fixture('generic.mlir');
    const flags = ['--allow-unregistered-dialect', '--mlir-print-op-generic', '--canonicalize', '--cse'];
    const optimised = output('mlir-opt-22', flags, { input: text });
    const result = reconciled(text, optimised, { whole: true, keepNames: true }).text;
    expect(canonicalMlir(result)).to.equal(canonicalMlir(optimised));
  });
});
