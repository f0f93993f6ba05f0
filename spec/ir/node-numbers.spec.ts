import { expect } from 'chai';
import * as fc from 'fast-check';
import { Block, Context } from '../../lib/index.js';
import { NodeNumbers, UNNUMBERED } from '../../lib/ir/node-numbers.js';

describe('numbering nodes', () => {
  const NUMBERING_COUNT = 3;
  const NODE_COUNT = 6;
  const turn = fc.record({ which: fc.nat(NUMBERING_COUNT - 1), node: fc.nat(NODE_COUNT - 1), adds: fc.boolean() });

  it('answers as a Map would, however numberings of the same nodes take turns', () => {
    const property = fc.property(fc.array(turn, { maxLength: 60, size: 'max' }), (turns) => {
      const context = new Context();
      const nodes = Array.from({ length: NODE_COUNT }, () => new Block(context));
      const pairs = [];
      for (const { which, node, adds } of turns) {
        pairs[which] ??= { numbers: new NodeNumbers(), model: new Map() };
        const { numbers, model } = pairs[which];
        if (adds && !model.has(nodes[node])) {
          expect(numbers.add(nodes[node])).to.equal(model.size);
          model.set(nodes[node], model.size);
        }
        expect(numbers.of(nodes[node])).to.equal(model.get(nodes[node]) ?? UNNUMBERED);
        expect(numbers.nodes).to.have.ordered.members([...model.keys()]);
      }
    });
    fc.assert(property);
  });
});
