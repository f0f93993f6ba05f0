/* The words of LLVM 14 to 22 that only decorate something, and are kept as text. */
import { wordSet } from '../../ir/text/words.js';
import { LINKAGES } from '../ir/globals.js';

/** Attributes of functions, parameters and results. */
export const ATTRIBUTES = wordSet(`
  align alignstack allocalign allockind allocptr allocsize alwaysinline argmemonly builtin byref byval captures cold
  convergent coro_elide_safe coro_only_destroy_when_complete dead_on_return dead_on_unwind dereferenceable
  dereferenceable_or_null disable_sanitizer_instrumentation elementtype fn_ret_thunk_extern hot hybrid_patchable immarg
  inaccessiblemem_or_argmemonly inaccessiblememonly inalloca initializes inlinehint inreg jumptable memory minsize
  mustprogress naked nest noalias nobuiltin nocallback nocapture nocf_check nocreateundeforpoison nodivergencesource
  noduplicate noext nofpclass nofree noimplicitfloat noinline nomerge nonlazybind nonnull noprofile norecurse noredzone
  noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind null_pointer_is_valid optdebug optforfuzzing
  optnone optsize preallocated presplitcoroutine range readnone readonly returned returns_twice safestack
  sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability
  sanitize_realtime sanitize_realtime_blocking sanitize_realtime_unsafe sanitize_thread sanitize_type shadowcallstack
  signext skipprofile speculatable speculative_load_hardening sret ssp sspreq sspstrong strictfp swiftasync swifterror
  swiftself uwtable vscale_range willreturn writable writeonly zeroext`);

const IRREGULAR_CONVENTIONS = /^(cc\d*|amdgpu_\w+|aarch64_\w+|(ptx|spir)_(kernel|device|func)|avr_\w+)$/;

export function isCallingConvention(word: string): boolean {
  return word.endsWith('cc') || IRREGULAR_CONVENTIONS.test(word);
}

/** The attribute that each word in front of a global sets, in the order in which they are written. */
export const GLOBAL_PREFIXES: readonly (readonly [attribute: string, words: ReadonlySet<string>])[] = [
  ['linkage', new Set(LINKAGES)],
  ['preemption', wordSet('dso_local dso_preemptable')],
  ['visibility', wordSet('default hidden protected')],
  ['dllStorage', wordSet('dllimport dllexport')],
];

export const UNNAMED_ADDRESS = wordSet('unnamed_addr local_unnamed_addr');

export const SANITIZER_FLAGS = wordSet(
  'no_sanitize_address no_sanitize_hwaddress sanitize_memtag sanitize_address_dyninit',
);

/** Words that take a string, on a function or a variable. */
export const PLACEMENTS = wordSet('section partition code_model');

/** Words that take a constant, which becomes an operand of the function. */
export const FUNCTION_OPERANDS = wordSet('prefix prologue personality');

export const COMDAT_KINDS = wordSet('any exactmatch largest nodeduplicate noduplicates samesize');

/** How many operands each debug record has. The last is its location. */
export const DEBUG_RECORDS: ReadonlyMap<string, number> = new Map([
  ['#dbg_value', 4],
  ['#dbg_declare', 4],
  ['#dbg_declare_value', 4],
  ['#dbg_assign', 7],
  ['#dbg_label', 2],
]);
