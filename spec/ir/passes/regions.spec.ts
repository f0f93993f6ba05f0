// What the passes for any dialect do with regions, blocks and several results.
import { expect } from 'chai';
import { runPipeline } from '../../../lib/index.js';
import * as mlir from '../../../lib/mlir/index.js';

const OPERATIONS = {
  'my.pure': { pure: true },
  'my.read': { removable: true },
  'my.effect': {},
  'my.scope': { transparent: true },
  'my.isolated': { isolated: true },
  'my.graph': { graph: true },
  'my.end': { terminator: true, pure: true },
};

const pure = (name, attributes = '') => `%${name} = "my.pure"() ${attributes} : () -> i32\n`;
const use = (name) => `"my.effect"(%${name}) : (i32) -> ()\n`;
const used = (name, attributes) => pure(name, attributes) + use(name);
const jump = (...targets) => `"my.end"() ${targets.length > 0 ? `[${targets.join(', ')}]` : ''} : () -> ()\n`;
const inside = (name, body) => `"my.${name}"() ({ ${body} ${jump()} }) : () -> ()\n`;

/** How many operations of this name a pass leaves in a function with this body. */
function countAfter(pass, name, body) {
  const module = mlir.parse(
    `"func.func"() <{sym_name = "f", function_type = () -> ()}> ({ ${body} ${jump()} }) : () -> ()`,
  );
  mlir.declareOperations(module.context, OPERATIONS);
  expect(runPipeline(mlir.asProgram(module), pass).failures).to.eql([]);
  return [...module.walk()].filter((op) => op.name === `my.${name}`).length;
}

describe('early-cse, in any dialect,', () => {
  const LEFT = [
    ['in one block', used('a') + used('b'), 1],
    ['with other locations', `${pure('a')} loc("a") ${use('a')} ${pure('b')} loc("b") ${use('b')}`, 1],
    ['with other values', used('a', '{value = 1}') + used('b', '{value = 2}'), 2],
    ['with other attributes', used('a', '{mark}') + used('b'), 2],
    ['before a region and in it', used('a') + inside('scope', inside('scope', used('b'))), 1],
    ['in a region and after it', inside('scope', used('a')) + used('b'), 2],
    ['before an isolated region and in it', used('a') + inside('isolated', used('b')), 2],
    ['before a graph and in it', used('a') + inside('graph', used('b')), 2],
    [
      'in a block and its dominator, written later',
      `${jump('^y')} ^x: ${used('a')} ${jump()} ^y: ${used('b')} ${jump('^x')} ^z:`,
      1,
    ],
    ['on two sides of a branch', `${jump('^x', '^y')} ^x: ${used('a')} ${jump()} ^y: ${used('b')}`, 2],
    ['in the entry and in a dead block', `${used('a')} ${jump()} ^dead: ${used('b')}`, 2],
  ];
  for (const [where, body, count] of LEFT)
    it(`leaves ${count} of two operations ${where}`, () =>
      expect(countAfter('early-cse', 'pure', body)).to.equal(count));

  it('merges no operations that read', () => {
    expect(countAfter('early-cse', 'read', (used('a') + used('b')).replaceAll('my.pure', 'my.read'))).to.equal(2);
  });

  it('merges no terminators', () => {
    expect(countAfter('early-cse', 'end', inside('scope', '"my.effect"() : () -> ()').repeat(2))).to.equal(3);
  });
});

describe('dce, in any dialect,', () => {
  const reading = (name) => `%r = "my.read"(%${name}) : (i32) -> i32\n`;

  it('erases a transparent operation whose regions do nothing, and then what only they used', () => {
    expect(countAfter('dce', 'pure', pure('a') + inside('scope', inside('scope', reading('a'))))).to.equal(0);
    expect(countAfter('dce', 'scope', inside('scope', inside('scope', pure('a'))))).to.equal(0);
  });

  it('keeps one that has an effect in any block of any region', () => {
    const regions = `{ ${jump()} }, { ${jump('^x')} ^x: ${used('a')} ${jump()} }`;
    expect(countAfter('dce', 'scope', `"my.scope"() (${regions}) : () -> ()`)).to.equal(1);
  });
});
