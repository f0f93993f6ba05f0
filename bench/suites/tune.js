// Where the time of a two-minute `tune` with two jobs goes: to the check of its result, to our own process, or to the tools.
import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'rewind-ir/llvm';
import { tune } from 'rewind-ir/tune';
import { libraries } from '../support/c-libraries.js';
import { has, report, tiny } from '../support/measure.js';

const SECONDS = tiny ? 1 : 120;
const JOBS = 2;
const STAT = '/proc/self/stat';
/** In that file, after the name: the ticks of this process, in user and system time, and then those of its ended children. */
const FIRST_TIME_FIELD = 11;
const TICKS_PER_SECOND = 100;

function processorSeconds() {
  const fields = readFileSync(STAT, 'utf8').split(') ').at(-1).split(' ');
  const [user, system, ...children] = fields
    .slice(FIRST_TIME_FIELD, FIRST_TIME_FIELD + 4)
    .map((ticks) => ticks / TICKS_PER_SECOND);
  return { own: user + system, tools: children[0] + children[1] };
}

if (existsSync(STAT) && has('llc-22', 'The time of `tune`', 'llvm-22')) {
  const [[library, path]] = libraries(['Duktape']);
  const module = parse(readFileSync(path));
  const [start, earlier] = [performance.now(), processorSeconds()];
  const { before, after, compared } = await tune(module, {
    seconds: SECONDS,
    opt: { jobs: JOBS },
    llc: { jobs: JOBS },
  });
  const seconds = (performance.now() - start) / 1000;
  const [own, tools] = ['own', 'tools'].map((key) => processorSeconds()[key] - earlier[key]);
  report('The time of `tune`', [
    {
      library,
      seconds,
      code: after.code / before.code,
      'share of the check': compared.seconds / seconds,
      'functions compared': compared.functions.join(' of '),
      'places compared': compared.places.join(' of '),
      'cores busy': (own + tools) / (JOBS * seconds),
      'own share of that': own / (own + tools),
    },
  ]);
}
