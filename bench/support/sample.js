/** A module of about 100 instructions a function: arithmetic, memory, a loop, and a call to a small helper. */
export function makeModule(functionCount) {
  const OPCODES = ['add', 'xor', 'mul', 'sub', 'and', 'or'];
  const functions = Array.from({ length: functionCount }, (_, number) => {
    const steps = Array.from({ length: 24 }, (_, step) => {
      const opcode = OPCODES[(number + step) % OPCODES.length];
      return `  %p${step} = getelementptr i32, ptr %data, i32 %v${step}
  %l${step} = load i32, ptr %p${step}, align 4
  %v${step + 1} = ${opcode} i32 %l${step}, ${step % 3 === 0 ? step + number : `%v${step >> 1}`}
  store i32 %v${step + 1}, ptr ${step % 4 === 0 ? '%slot' : `%p${step}`}, align 4`;
    });
    return `define i32 @f${number}(ptr %data, i32 %limit) {
entry:
  %slot = alloca i32, align 4
  br label %loop

loop:
  %v0 = phi i32 [ 0, %entry ], [ %v24, %loop ]
${steps.join('\n')}
  %more = icmp ult i32 %v24, %limit
  br i1 %more, label %loop, label %exit

exit:
  %last = load i32, ptr %slot, align 4
  %result = call i32 @scale(i32 %last, i32 ${number % 3})
  ret i32 %result
}
`;
  });
  return `${functions.join('\n')}\ndefine internal i32 @scale(i32 %x, i32 %by) {\n  %y = mul i32 %x, %by\n  ret i32 %y\n}\n`;
}
