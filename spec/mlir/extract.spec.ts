import { expect } from 'chai';
import { extract, parse, print } from '../../lib/mlir/index.js';
import { canonicalMlir, itWith } from '../support/tools.js';

const fn = (dialect, name, body = '', attributes = '') =>
  `"${dialect}.func"() <{function_type = () -> ()}> ({ ${body} "${dialect}.return"() : () -> () })
   {${attributes} sym_name = "${name}"} : () -> ()`;
const holder = (name, body, attributes = '') => `"${name}"() ({ ${body} }) {${attributes}} : () -> ()`;
const symbolsIn = (text) => [...text.matchAll(/sym_name = "(\w+)"/g)].map((match) => match[1]);

function extractNamed(source, name) {
  const module = parse(source);
  const before = print(module);
  const text = extract([[...module.walk()].find((op) => op.attribute('sym_name') === `"${name}"`)]);
  expect(print(module)).to.equal(before);
  return text;
}

describe('extract, of MLIR', () => {
  const launch = `%n = "arith.constant"() <{value = 1 : index}> : () -> index
    "gpu.launch_func"(%n, %n, %n, %n, %n, %n) <{kernel = @kernels::@k,
      operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0>}> : (index, index, index, index, index, index) -> ()`;
  const kernels = holder('gpu.module', fn('gpu', 'k', '', 'gpu.kernel,') + fn('gpu', 'other'), 'sym_name = "kernels"');
  const host = holder(
    'builtin.module',
    kernels + fn('func', 'main', launch) + fn('func', 'idle'),
    'gpu.container_module',
  );

  itWith('mlir-opt-22', 'keeps the operations around a function', () => {
    expect(symbolsIn(canonicalMlir(extractNamed(host, 'k')))).to.have.members(['kernels', 'k']);
  });

  itWith('mlir-opt-22', "keeps the module's attributes, and the symbols that a function refers to", () => {
    expect(symbolsIn(canonicalMlir(extractNamed(host, 'main')))).to.have.members(['kernels', 'k', 'other', 'main']);
  });

  it('keeps what the operations around it need: operands, terminators and symbols', () => {
    const source = `#alias = @"named"
      ${fn('func', 'named')} ${fn('func', 'far')} ${fn('func', 'idle')}
      %used = "t.used"() : () -> i32
      %unused = "t.unused"() : () -> i32
      "t.outer"(%used) ({ ${fn('func', 'f')} ${fn('func', 'g')} "t.end"() {to = @far} : () -> () }) {a = #alias} : (i32) -> ()`;
    const text = print(parse(extractNamed(source, 'f')));
    expect(symbolsIn(text)).to.eql(['named', 'far', 'f']);
    expect(text.match(/t\.\w+/g)).to.eql(['t.used', 't.outer', 't.end']);
  });

  it('refuses functions of different modules, or none', () => {
    const [first, second] = [0, 1].map(() => parse(fn('func', 'f')).regions[0].first.first);
    for (const functions of [[], [first, second]]) expect(() => extract(functions)).to.throw(TypeError, 'one module');
  });
});
