// Edit and revert, against LLVM's SandboxIR.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Tracker } from 'rewind-ir';
import { differenceBetween, snapshotIr } from 'rewind-ir/fuzz';
import { print } from 'rewind-ir/llvm';
import { execute, file, has, report, scratch, SECONDS, time } from '../support/measure.js';
import { editAndRevert, editsFor, readModule, sitesOf } from '../support/workload.js';

function measureSandboxIr() {
  if (!has('llvm-config-22', 'SandboxIR', 'llvm-22-dev') || !has('g++', 'SandboxIR', 'g++')) return [];
  const flags = (...asked) => execute('llvm-config-22', asked).stdout.trim().split(/\s+/);
  const [source, driver] = [fileURLToPath(new URL('../sandboxir.cpp', import.meta.url)), join(scratch, 'sandboxir')];
  execute('g++', ['-O2', '-DNDEBUG', ...flags('--cxxflags'), source, '-o', driver, ...flags('--ldflags', '--libs')]);
  return execute(driver, [file, String(SECONDS)])
    .stdout.trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

const restored = (text, uses) => (text && uses ? 'all' : text ? 'text only' : 'no');
const native = measureSandboxIr();
const module = readModule();
const tracker = new Tracker(module.context);
const sites = sitesOf(module);
const [text, links] = [print(module), snapshotIr(module)];
let events = 0;
module.context.changes$.subscribe(() => events++);

const rows = [true, false].flatMap((grouped) =>
  Object.entries(editsFor(module.context)).map(([name, edit]) => {
    const round = () => editAndRevert(tracker, sites, edit, grouped ? 8 : sites.length);
    const ours = time(round) / sites.length;
    events = 0;
    round();
    const peer = native.find((each) => each.edit === name && Boolean(each.grouped) === grouped);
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
if (native.length > 0)
  rows.push({
    edit: 'geometric mean',
    ratio: rows.reduce((product, row) => product * row.ratio, 1) ** (1 / rows.length),
  });
report(`Time per edit and revert, over ${sites.length} sites`, rows);
