import { expect } from 'chai';
import { optimise } from './pipelines.js';

const PRELUDE = `declare void @effect()
declare i1 @more()
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @peek(ptr) nounwind willreturn memory(none)
declare i32 @read() nounwind willreturn memory(read)
declare i32 @wave(i32) nounwind willreturn memory(none) convergent
declare void @exit() noreturn
declare void @llvm.lifetime.end.p0(ptr)
@g = global i32 0
!0 = distinct !{!0}
!1 = distinct !{!1}
!2 = !{}
!3 = !{!"branch_weights", i32 1, i32 9}
`;

/** A module whose function @f has this body, in which `; ` parts the lines. */
export const inFunction = (body, { attributes = '', personality = '@effect', globals = '' } = {}) =>
  `${PRELUDE}${globals}
define i32 @f(i32 %a, i32 %b, i1 %c, ptr %p, ptr %q) ${attributes} personality ptr ${personality} {
entry:
${body.replaceAll('; ', '\n')}
}`;

export const bodyIn = (text) => text.split('entry:\n')[1].split('\n}')[0].trim().replace(/\n\s*/g, '; ');

/** Spec makers for one pass. `options` are those of `inFunction`. */
export function casesFor(pass) {
  const turns = (title, before, after, options) =>
    it(title, () => expect(bodyIn(optimise(inFunction(before, options), pass))).to.equal(after));
  return { turns, keeps: (title, body, options) => turns(title, body, body, options) };
}
