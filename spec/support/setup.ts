import * as fc from 'fast-check';

// A run is repeatable. Another SEED tries other cases.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });
