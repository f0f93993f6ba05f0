// Edit and revert, against libraries for immutable JavaScript, on the same functions as plain objects.
import { Tracker } from 'rewind-ir';
import { LlvmFunction } from 'rewind-ir/llvm';
import { report, time } from '../support/measure.js';
import { PEERS } from '../support/peers.js';
import { editAndRevert, editsFor, readModule, sitesOf } from '../support/workload.js';

const module = readModule();
const tracker = new Tracker(module.context);
let events = 0;
module.context.changes$.subscribe(() => events++);

/** A peer edits one function at a time, so groups of eight stop at the end of each, on both sides. */
const groups = LlvmFunction.allIn(module).flatMap(({ op, blocks }) => {
  const ids = new Map();
  const idOf = (value) => ids.get(value) ?? ids.set(value, ids.size).get(value);
  const plain = {
    blocks: blocks.map((block) =>
      block.operations.map((each) => ({ name: each.name, operands: each.operands.map(idOf) })),
    ),
  };
  const sites = sitesOf(op);
  return Array.from({ length: Math.ceil(sites.length / 8) }, (_, index) => {
    const ours = sites.slice(index * 8, index * 8 + 8);
    // Last first, so that moving one site leaves the index of the next as it is.
    return {
      plain,
      ours,
      paths: ours.map((each) => [blocks.indexOf(each.block), each.block.operations.indexOf(each)]).reverse(),
    };
  });
});
const siteCount = groups.reduce((sum, group) => sum + group.ours.length, 0);

const PLAIN_EDITS = {
  move: (block, index) => block.splice(-1, 0, ...block.splice(index, 1)),
  set: (block, index) => (block[index].operands[1] = block[index].operands[0]),
};

const rows = Object.entries(PLAIN_EDITS).map(([name, plainEdit]) => {
  const edit = editsFor(module.context)[name];
  const ours = time(() => groups.forEach((group) => editAndRevert(tracker, group.ours, edit))) / siteCount;
  const peers = Object.entries(PEERS).map(([peer, speculate]) => {
    const round = () => {
      for (const { plain, paths } of groups)
        speculate(plain, (draft) => paths.forEach(([block, index]) => plainEdit(draft.blocks[block], index)));
    };
    return [peer, time(round) / siteCount];
  });
  return {
    edit: name,
    ours,
    ...Object.fromEntries(peers),
    'fastest over ours': Math.min(...peers.map(([, each]) => each)) / ours,
  };
});
if (events === 0) throw new Error('the module has nothing to edit');
report('JavaScript peers: ns per edit and revert, eight edits at a time', rows);
