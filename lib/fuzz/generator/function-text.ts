/* The text of one function as it grows: its lines, the values in reach, and the parameters that it has turned out to need. */
import type { Definition, Effect, Operand } from './recipes.js';
import { isAggregate, isScalarInteger, parameterName, suffixOf } from './types.js';

interface Named extends Definition {
  readonly text: string;
  isUsed: boolean;
}

/** `@f` always starts with these, and has no other integer parameters. */
const MAIN_PARAMETERS = { '%a': 'i32', '%b': 'i32', '%c': 'i8', '%d': 'i64' };

/** An observer is an event, but no barrier to work on memory. */
const OBSERVER_ATTRIBUTES = 'nounwind willreturn memory(inaccessiblemem: readwrite)';

export class FunctionText {
  /** Types by name. */
  readonly parameters: Map<string, string>;
  readonly effects = new Set<Effect | 'global'>();
  /** The values that dominate the end of the text so far. */
  scope: Named[] = [];
  block = 'entry';
  readonly lines: string[] = [];
  /** Integers that `@f` makes from its parameters, where a helper would take more. */
  readonly conversions = new Set<string>();
  private count = 0;

  constructor(
    /** The lines that the module needs outside its functions. */
    readonly needs: Set<string>,
    private readonly isMain: boolean,
  ) {
    this.parameters = new Map(isMain ? Object.entries(MAIN_PARAMETERS) : []);
  }

  /** The text of an operand. If it is missing, or does not fit, a parameter of the type stands in. */
  use(operand: Operand | undefined, type = operand!.type): string {
    if (operand?.type !== type) return this.parameter(type, 0);
    if ('parameter' in operand) return this.parameter(type, operand.parameter);
    if ('constant' in operand) {
      for (const line of operand.needs ?? []) this.needs.add(line);
      if (operand.needs) this.effects.add('global');
      return operand.constant;
    }
    const named = this.scope.findLast(({ id }) => id === operand.value);
    if (named?.type !== type) return this.parameter(type, operand.value % 2);
    for (const each of this.scope) if (each.text === named.text) each.isUsed = true;
    return named.text;
  }

  bind({ id, type }: Definition, text: string, { isUsed = false } = {}): void {
    this.scope.push({ id, type, text, isUsed });
  }

  /** Adds an instruction with a result, and returns the name of that. */
  emit(instruction: string): string {
    const name = this.fresh('%v');
    this.line(`${name} = ${instruction}`);
    return name;
  }

  /** Adds an instruction, with a result unless its type is `void`. */
  define(definition: Definition, instruction: string): void {
    if (definition.type === 'void') this.line(instruction);
    else this.bind(definition, this.emit(instruction));
  }

  line(instruction: string): void {
    this.lines.push(`  ${instruction}`);
  }

  /** Returns the index of the label's line. */
  start(label: string): number {
    this.block = label;
    return this.lines.push(`\n${label}:`) - 1;
  }

  fresh(stem: string): string {
    return `${stem}${this.count++}`;
  }

  /** Observes the values from this place in the scope on, or only those of them that nothing has used. */
  show(from: number, includesUsed: boolean): void {
    for (const { id, type, isUsed } of this.scope.slice(from)) {
      if ((isUsed && !includesUsed) || type === 'ptr' || isAggregate(type)) continue;
      const observer = `@observe.${suffixOf(type)}`;
      this.needs.add(`declare void ${observer}(${type}) ${OBSERVER_ATTRIBUTES}`);
      this.effects.add('outside');
      this.line(`call void ${observer}(${type} ${this.use({ type, value: id })})`);
    }
  }

  private parameter(type: string, index: number): string {
    if (isAggregate(type)) return 'zeroinitializer';
    const name = parameterName(type, index);
    if (this.isMain && isScalarInteger(type) && !this.parameters.has(name)) {
      const opcode = type === 'i64' ? 'sext' : 'trunc';
      this.conversions.add(`  ${name} = ${opcode} i32 ${parameterName('i32', index)} to ${type}`);
    } else this.parameters.set(name, type);
    return name;
  }
}
