import { applyPatches, enablePatches, produce, produceWithPatches, setAutoFreeze } from 'immer';
import { apply, create } from 'mutative';

enablePatches();
setAutoFreeze(false);

/**
 * What a JavaScript user would pick instead, each set up for speed. Each edits a plain function and returns it as it was.
 * Immer and Mutative can revert by inverse patches, or by just dropping the new version.
 */
export const PEERS = {
  'Immer, patches'(state, edit) {
    const [next, , inverse] = produceWithPatches(state, edit);
    return applyPatches(next, inverse);
  },
  'Immer, dropped': (state, edit) => (produce(state, edit), state),
  'Mutative, patches'(state, edit) {
    const [next, , inverse] = create(state, edit, { enablePatches: true });
    return apply(next, inverse);
  },
  'Mutative, dropped': (state, edit) => (create(state, edit), state),
  structuredClone: (state, edit) => (edit(structuredClone(state)), state),
};
