import { expect } from 'chai';
import * as fc from 'fast-check';
import { dominatorsOf } from '../../../lib/index.js';
import { findGlobal, parse } from '../../../lib/llvm/index.js';
import { load } from '../../support/ir.js';

describe('dominators', () => {
  it('agree with the definition on random graphs', async () => {
    const graphs = fc.array(fc.array(fc.nat(20), { maxLength: 3 }), { minLength: 1, maxLength: 12 });
    const property = fc.property(graphs, (edges) => {
      const jumps = edges.map(
        (targets, at) => `b${at}: indirectbr ptr null, [${targets.map((each) => `label %b${each % edges.length}`)}]`,
      );
      const { region } = load(`define void @f() { br label %b0 ${jumps.join('\n')} }`).block('b0');
      for (const gate of region.blocks) {
        const reached = new Set(gate === region.first ? [] : [region.first]);
        for (const block of reached) for (const next of block.successors) if (next !== gate) reached.add(next);
        for (const block of region.blocks)
          expect(dominatorsOf(region).dominates(gate, block)).to.equal(!reached.has(block));
      }
    });
    await fc.assert(property, { numRuns: 300 });
  });

  it('take the missing block of a detached operation for an unreachable one', () => {
    const module = parse('define void @f() {\n  ret void\n}');
    const [region] = findGlobal(module, 'f').regions;
    const tree = dominatorsOf(region);
    const { block } = region.first.last.clone();
    expect(tree.isReachable(block)).to.equal(false);
    expect(tree.dominates(block, region.first)).to.equal(false);
    expect(tree.dominates(region.first, block)).to.equal(true);
  });

  it('are cached across edits that change no edge', () => {
    const { block, op } = load();
    const { region } = block('entry');
    const tree = dominatorsOf(region);
    op('unused').erase();
    expect(dominatorsOf(region)).to.equal(tree);
  });

  it('follow the uses of a block when those are replaced', () => {
    const { block } = load();
    const { region } = block('entry');
    expect(dominatorsOf(region).isReachable(block('one'))).to.equal(true);
    block('one').replaceAllUsesWith(block('two'));
    expect(dominatorsOf(region).isReachable(block('one'))).to.equal(false);
  });

  it('follow a block that becomes the entry', () => {
    const { block } = load();
    const { region } = block('entry');
    expect(dominatorsOf(region).isReachable(block('two'))).to.equal(true);
    block('one').moveBefore(block('entry'));
    expect(dominatorsOf(region).isReachable(block('two'))).to.equal(false);
  });

  it('are fresh for a listener to an edit, an undo and a redo', () => {
    const { block, tracker, context } = load();
    const parent = () => dominatorsOf(block('entry').region).immediateDominator(block('next')).name;
    const heard = [parent()];
    context.on('set', () => heard.push(parent()));
    tracker.transact(() => block('one').last.setSuccessor(0, block('next')));
    tracker.undo();
    tracker.redo();
    expect(heard).to.eql(['two', 'entry', 'two', 'entry']);
  });
});
