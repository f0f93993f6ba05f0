/* What a journal can be of. Each `open` gives a fresh copy, with a way to edit it and a text that shows all of its state. */
import * as fc from 'fast-check';
import { applyEdits, editScript } from '../../../lib/fuzz/index.js';
import { capture, Context, dump, objectCodec, track, Tracker, untrack } from '../../../lib/index.js';
import * as llvm from '../../../lib/llvm/index.js';
import * as mlir from '../../../lib/mlir/index.js';
import { LOOP } from '../../support/ir.js';
import { toy, TOY_PROGRAM } from '../../support/toy.js';

export class Node {
  uses = [];
  constructor(name) {
    this.name = name;
  }
}

export function makeGraph() {
  const nodes = ['a', 'b', 'c'].map((name) => new Node(name));
  const graph = {
    nodes,
    list: [3, 1, nodes[0], 2],
    record: { p: 1, q: nodes[1], r: 3 },
    map: new Map(nodes.map((each, at) => [each, at])),
    set: new Set([1, nodes[2], NaN]),
  };
  nodes[0].uses.push(graph, nodes[0]);
  return graph;
}

const SCALARS = [-0, 1, NaN, 'größe', undefined, null, 2n ** 70n];
const item = (graph, pick) => (pick % 2 ? graph.nodes[(pick >> 1) % 3] : SCALARS[(pick >> 1) % SCALARS.length]);
const key = (pick) => ['p', 'q', 'r', '7', 'toString'][pick % 5];
const GRAPH_EDITS = [
  (g, a, b) => (g.record[key(a)] = item(g, b)),
  (g, a) => delete g.record[key(a)],
  (g, a, b) => (g.list[a % 8] = item(g, b)),
  (g, a) => delete g.list[a % 8],
  (g, a) => (g.list.length = a % 7),
  (g, a, b) => g.list.push(item(g, a), { fresh: [b] }),
  (g, a) => g.list[['pop', 'shift', 'reverse'][a % 3]](),
  (g, a, b) => g.list.find((each) => each?.fresh)?.fresh.push(item(g, b)),
  (g, a, b) => (g.nodes[a % 3] = new Node(`n${b}`)),
  (g, a, b) => g.nodes[a % 3].uses.push(item(g, b)),
  (g, a, b) => g.map.set(item(g, a), item(g, b)),
  (g, a) => g.map.delete(item(g, a)),
  (g, a) => g.set.add(item(g, a)),
  (g, a) => g.set.delete(item(g, a)),
];
const pick = fc.noBias(fc.nat(999));
const graphScripts = fc.array(fc.tuple(pick, pick, pick), { maxLength: 4 });
const editGraph = (graph, script) =>
  script.forEach(([kind, a, b]) => GRAPH_EDITS[kind % GRAPH_EDITS.length](graph, a, b));

const ofModules = (parse, { journalCodec, print }) => ({
  codec: journalCodec,
  scripts: editScript({ maxLength: 4 }),
  open() {
    const root = parse();
    return {
      root,
      tracker: Tracker.of(root.context),
      edit: (script) => applyEdits(root, script),
      text: () => print(root),
    };
  },
});

const ofGraphs = (edit) => ({
  codec: objectCodec({ classes: [Node] }),
  scripts: graphScripts,
  open() {
    const context = new Context();
    const root = track(context, makeGraph());
    return {
      root,
      tracker: Tracker.of(context),
      edit: (script) => edit(context, root, script),
      text: () => dump(root),
    };
  },
});

export const SUBJECTS = {
  'LLVM IR': ofModules(() => llvm.parse(LOOP), llvm),
  'a defined dialect': ofModules(() => toy.parse(TOY_PROGRAM), mlir),
  'tracked objects': ofGraphs((_, root, script) => editGraph(root, script)),
  'captured objects': ofGraphs((context, root, script) =>
    capture(context, untrack(root), () => editGraph(untrack(root), script)),
  ),
};
