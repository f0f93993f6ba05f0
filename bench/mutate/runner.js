// A test runner for Stryker. Unlike the stock one for Mocha, it works with Mocha 12 and runs the cheapest specs first.
import { declareFactoryPlugin, PluginKind } from '@stryker-mutator/api/plugin';
import { DryRunStatus, MutantRunStatus, TestStatus } from '@stryker-mutator/api/test-runner';
import Mocha from 'mocha';
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { placeOf } from './sample.js';

/** The first run leaves the specs' titles here, in Stryker's copy of the project, for the workers that come after it. */
const ORDER_FILE = 'cheapest-first.json';
const SPEC_TIMEOUT_MS = 120_000;

/** The mutated code reads which mutant is active from this object, and counts there what it reaches. */
const switches = (globalThis.__stryker__ ??= {});

class SpecRunner {
  #mocha;

  constructor({ specs }) {
    this.files = specs.files;
    this.skip = specs.skip;
    this.sample = new Set(specs.sample);
  }

  capabilities() {
    return { reloadEnvironment: false };
  }

  /** Runs every spec with no mutant, to learn what it costs and which mutants it reaches. */
  async dryRun() {
    const titles = new Set();
    const { suite } = await this.#load();
    suite.eachTest((test) => {
      const isSkipped = this.skip.some((text) => test.file.includes(text) || test.fullTitle().includes(text));
      if (!isSkipped && !test.isPending()) titles.add(test.fullTitle());
    });
    const tests = [];
    for (const title of titles) {
      switches.currentTestId = title;
      const start = performance.now();
      const failureMessage = await this.#failureOf(title);
      const status = failureMessage === undefined ? TestStatus.Success : TestStatus.Failed;
      tests.push({ id: title, name: title, status, failureMessage, timeSpentMs: performance.now() - start });
    }
    switches.currentTestId = undefined;
    const cheapestFirst = tests.toSorted((a, b) => a.timeSpentMs - b.timeSpentMs);
    writeFileSync(ORDER_FILE, JSON.stringify(cheapestFirst.map((test) => test.id)));
    return { status: DryRunStatus.Complete, tests, mutantCoverage: switches.mutantCoverage };
  }

  /** Runs the specs that reach the mutant, until one fails. */
  async mutantRun({ activeMutant, sandboxFileName, mutantActivation, testFilter, hitLimit }) {
    // A range also brings in the mutants that are nested in the one that was drawn.
    if (!this.sample.has(placeOf({ ...activeMutant, fileName: sandboxFileName }))) {
      return { status: MutantRunStatus.Error, errorMessage: 'not in the sample' };
    }
    const isStatic = mutantActivation === 'static';
    if (!isStatic) await this.#load();
    Object.assign(switches, { activeMutant: activeMutant.id, hitCount: 0, hitLimit });
    try {
      await this.#load();
    } catch (error) {
      return killedBy([], String(error));
    }

    const titles = JSON.parse(readFileSync(ORDER_FILE, 'utf8')).filter((title) => testFilter?.includes(title) ?? true);
    for (const title of titles) {
      const failure = await this.#failureOf(title);
      if (failure === undefined) continue;
      switches.activeMutant = undefined;
      // An earlier mutant may have spoiled what the specs share. After a throw, Stryker tries again in a new process.
      if (!isStatic && (await this.#failureOf(title))) throw new Error(`"${title}" fails without the mutant too`);
      return killedBy([title], failure);
    }
    switches.activeMutant = undefined;
    return { status: MutantRunStatus.Survived, nrOfTests: titles.length };
  }

  async #load() {
    if (this.#mocha) return this.#mocha;
    // With no programs to be found, the specs that need LLVM's tools are pending.
    process.env.PATH = '';
    delete process.env.CI;
    const mocha = new Mocha({ reporter: class {}, timeout: SPEC_TIMEOUT_MS });
    mocha.cleanReferencesAfterRun(false);
    mocha.lazyLoadFiles(true);
    mocha.files = ['spec/support/setup.ts', ...this.files].map((path) => resolve(path));
    await mocha.loadFilesAsync();
    this.#mocha = mocha;
    return mocha;
  }

  /** Runs one spec with its hooks, and gives the message with which it fails, if it does. */
  #failureOf(title) {
    this.#mocha.grep(new RegExp(`^${title.replace(/[^\w\s]/g, '\\$&')}$`));
    return new Promise((done) => {
      let failure;
      const run = this.#mocha.run(() => done(failure));
      run.on('fail', (_, error) => (failure ??= String(error)));
    });
  }
}

function killedBy(titles, failureMessage) {
  return { status: MutantRunStatus.Killed, killedBy: titles, failureMessage, nrOfTests: titles.length };
}

const createRunner = Object.assign((options) => new SpecRunner(options), { inject: ['options'] });

export const strykerPlugins = [declareFactoryPlugin(PluginKind.TestRunner, 'specs', createRunner)];
