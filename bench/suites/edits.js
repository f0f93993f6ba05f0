// Edit and revert, against LLVM's SandboxIR.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Tracker } from 'rewind-ir';
import { differenceBetween, snapshotIr } from 'rewind-ir/fuzz';
import { print } from 'rewind-ir/llvm';
import { execute, file, has, median, report, scratch, SECONDS, time, tiny } from '../support/measure.js';
import { editAndRevert, editsFor, readModule, sitesOf } from '../support/workload.js';

/** The two sides take turns, so that a slow spell of the machine hits both. */
const ROUNDS = tiny ? 1 : 5;

/** A function that measures one case natively; undefined if the driver cannot be built. */
function buildDriver() {
  if (!has('llvm-config-22', 'SandboxIR', 'llvm-22-dev') || !has('g++', 'SandboxIR', 'g++')) return undefined;
  const flags = (...asked) => execute('llvm-config-22', asked).stdout.trim().split(/\s+/);
  const [source, driver] = [fileURLToPath(new URL('../sandboxir.cpp', import.meta.url)), join(scratch, 'sandboxir')];
  execute('g++', ['-O2', '-DNDEBUG', ...flags('--cxxflags'), source, '-o', driver, ...flags('--ldflags', '--libs')]);
  return (name, group) => JSON.parse(execute(driver, [file, SECONDS / ROUNDS, name, group].map(String)).stdout);
}

const restored = (text, uses) => (text && uses ? 'all' : text ? 'text only' : 'no');
const native = buildDriver();
const module = readModule();
const tracker = new Tracker(module.context);
const sites = sitesOf(module);
const [text, links] = [print(module), snapshotIr(module)];
let events = 0;
module.context.changes$.subscribe(() => events++);

const rows = [true, false].flatMap((grouped) =>
  Object.entries(editsFor(module.context)).map(([name, edit]) => {
    const group = grouped ? 8 : sites.length;
    const round = () => editAndRevert(tracker, sites, edit, group);
    const turns = Array.from({ length: ROUNDS }, () => [
      time(round, SECONDS / ROUNDS) / sites.length,
      native?.(name, group),
    ]);
    const ours = median(turns.map(([each]) => each));
    const peer = native && { ...turns[0][1], time: median(turns.map(([, each]) => each.time)) };
    events = 0;
    round();
    if (peer && peer.sites !== sites.length)
      throw new Error(`SandboxIR found ${peer.sites} sites, and we found ${sites.length}`);
    return {
      edit: name,
      group: grouped ? 8 : 'all',
      'ours, ns': ours,
      events,
      restored: restored(print(module) === text, !differenceBetween(links, snapshotIr(module))),
      ...(peer && {
        'SandboxIR, ns': peer.time,
        'its events': peer.events,
        'it restored': restored(peer.text, peer.uses),
        ratio: ours / peer.time,
      }),
    };
  }),
);
if (native) {
  const ratios = rows.map((row) => row.ratio);
  const product = ratios.reduce((left, right) => left * right);
  rows.push({ edit: 'geometric mean', ratio: product ** (1 / ratios.length) });
  rows.push({ edit: 'worst case', ratio: Math.max(...ratios) });
}
report(`Time per edit and revert, over ${sites.length} sites`, rows);
