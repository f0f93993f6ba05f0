import { expect } from 'chai';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Interrupted } from '../../lib/external/interrupt.js';
import { runProcess } from '../../lib/external/run-process.js';
import { withTemporaryFolder } from '../../lib/external/temporary-folder.js';
import { cli, projectPath, scratchFolder, SHAPES } from '../support/tools.js';

async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    if (tries === 2000) throw new Error(`it never held: ${condition}`);
    await setTimeout(10);
  }
}

/** A process that has ended may be listed as a zombie, until its new parent asks for it. */
function hasEnded(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform === 'linux' && readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return true;
  }
}

describe('a command that is told to end', () => {
  const folder = scratchFolder();
  const HANGING_SCRIPT = 'sleep 600 & echo $! >draft; mv draft pid; wait';
  const HANGING_PASS = `import { renameSync, writeFileSync } from 'node:fs';
    export default { name: 'hang', run() { writeFileSync('draft', String(process.pid)); renameSync('draft', 'pid'); for (;;); } }`;
  const IN_PASS = ['--plugin', 'hang.mjs', '-p', 'mem2reg,hang'];

  for (const [signal, what, command, ...args] of [
    ['SIGINT', 'a pass', 'bisect', ...IN_PASS, '--test', 'true'],
    ['SIGKILL', 'a pass', 'opt', ...IN_PASS],
    ['SIGTERM', 'a cost command', 'opt', '-p', 'try(mem2reg)', '--cost', 'sh hang.sh'],
    ['SIGINT', 'a test', 'reduce', '--plugin', 'hang.mjs', '--test', 'sh hang.sh'],
  ]) {
    it(`leaves no process or folder after ${signal}, while ${what} hangs in ${command}`, async () => {
      folder.write('hang.sh', HANGING_SCRIPT);
      folder.write('hang.mjs', HANGING_PASS);
      mkdirSync(folder.path('tmp'));
      const child = spawn(process.execPath, [projectPath('dist/cli/main.js'), command, SHAPES, ...args], {
        cwd: folder.path(),
        env: { ...process.env, TMPDIR: folder.path('tmp') },
        stdio: 'ignore',
      });
      await until(() => existsSync(folder.path('pid')));
      child.kill(signal);
      expect(await once(child, 'exit')).to.eql([null, signal]);
      expect(readdirSync(folder.path('tmp'))).to.eql([]);
      await until(() => hasEnded(folder.read('pid').trim()));
    });
  }
});

describe('outside tools', () => {
  it('run side by side, each with its own input and time limit', async () => {
    const [echo, slow] = await Promise.all([
      runProcess('cat', [], { input: 'text', timeoutSeconds: 60 }),
      runProcess('sleep', ['600'], { timeoutSeconds: 0.05 }),
    ]);
    expect(String(echo.stdout)).to.equal('text');
    expect(echo.status).to.equal(0);
    expect(slow.timedOut).to.equal(true);
  });

  it("give the system's error if they cannot start", async () => {
    const error = await runProcess('./no-such-program', [], { timeoutSeconds: 60 }).catch((thrown) => thrown);
    expect(error.code).to.equal('ENOENT');
  });

  it('are cut short, and cleaned up, by a signal that the program listens for', async () => {
    const listeners = process.listenerCount('SIGHUP');
    process.once('SIGHUP', () => {});
    let used;
    const result = await withTemporaryFolder((folder) => {
      used = folder;
      return runProcess('sh', ['-c', 'kill -HUP $PPID; sleep 600'], { timeoutSeconds: 60 });
    }).catch((error) => error);
    expect(result).to.be.instanceOf(Interrupted);
    expect(existsSync(used)).to.equal(false);
    expect(process.listenerCount('SIGHUP')).to.equal(listeners);
  });
});

describe('an input that is too large for the heap', () => {
  it('is refused, with the way to get a larger one', () => {
    const env = { ...process.env, NODE_OPTIONS: '--max-old-space-size=16' };
    const input = `define void @f() {\n${'add i8 0, 0\n'.repeat(1e6)}ret void\n}`;
    const { status, stderr } = cli(['opt', '-'], { env, input });
    expect(status).to.equal(1);
    expect(stderr).to.match(/^error: the input is too large.*NODE_OPTIONS=--max-old-space-size=\d+\n$/);
  });
});
