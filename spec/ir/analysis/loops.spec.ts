import { expect } from 'chai';
import * as fc from 'fast-check';
import { dominatorsOf, loopsOf } from '../../../lib/index.js';
import { load } from '../../support/ir.js';

describe('loops', () => {
  it('agree with the definition on random graphs', async () => {
    const graphs = fc.array(fc.array(fc.nat(20), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 12 });
    const property = fc.property(graphs, (edges) => {
      const jumps = edges.map(
        (targets, at) => `b${at}: indirectbr ptr null, [${targets.map((each) => `label %b${each % edges.length}`)}]`,
      );
      const { region } = load(`define void @f() { br label %b0 ${jumps.join('\n')} }`).block('b0');
      const [tree, nest] = [dominatorsOf(region), loopsOf(region)];
      const names = (blocks) => blocks.map((block) => block.name);
      const latchesOf = (header) =>
        header.predecessors.filter((each) => tree.isReachable(each) && tree.dominates(header, each));
      expect(names(nest.loops.map((loop) => loop.header))).to.have.members(
        names(tree.blocks.filter((block) => latchesOf(block).length > 0)),
      );
      for (const loop of nest.loops) {
        const inside = new Set([loop.header, ...latchesOf(loop.header)]);
        for (const block of inside) if (block !== loop.header) block.predecessors.forEach((each) => inside.add(each));
        const blocks = tree.blocks.filter((block) => inside.has(block));
        const exitsOf = (block) => block.successors.filter((next) => !blocks.includes(next));
        expect(names(loop.blocks)).to.eql(names(blocks));
        expect(names(region.blocks.filter((block) => loop.contains(block)))).to.have.members(names(blocks));
        expect(names(loop.exitingBlocks)).to.eql(names(blocks.filter((block) => exitsOf(block).length > 0)));
        expect(names(loop.exits)).to.eql(names([...new Set(blocks.flatMap(exitsOf))]));
        expect(names(loop.ownBlocks)).to.eql(
          names(blocks.filter((block) => !loop.children.some((child) => child.contains(block)))),
        );
        expect(loop.children).to.have.ordered.members(loop.children.filter((child) => child.parent === loop));
      }
    });
    await fc.assert(property, { numRuns: 300 });
  });
});
