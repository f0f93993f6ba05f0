// Loaded with `--import`. As the process ends, it prints the seconds of processor time that it and its children took.
import { readFileSync, writeSync } from 'node:fs';

/** In a `stat` file, after the name: the ticks in user and system time, and then those of the children that have ended. */
const FIRST_TIME_FIELD = 11;
const TICKS_PER_SECOND = 100;

function secondsIn(path) {
  const fields = readFileSync(path, 'utf8').split(') ').at(-1).split(' ');
  const [user, system, childUser, childSystem] = fields
    .slice(FIRST_TIME_FIELD)
    .map((ticks) => ticks / TICKS_PER_SECOND);
  return { own: user + system, tools: childUser + childSystem };
}

process.on('exit', () => {
  const mainThread = secondsIn('/proc/thread-self/stat').own;
  writeSync(process.stdout.fd, JSON.stringify({ ...secondsIn('/proc/self/stat'), mainThread }));
});
