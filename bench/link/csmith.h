/* What a program from csmith needs, for a target without a C library. It prints a checksum of its variables. */
#include <runtime.h>
#include <stddef.h>
#include <stdint.h>

#define CHAR_BIT 8
#define STATIC static
#define UNDEFINED(value) (value)
#define LOG_EXEC
#define LOG_INDEX
#define FUNC_NAME(name) (safe_##name)
#define NO_LONGLONG
#define fabs __builtin_fabs
#define fabsf __builtin_fabsf
#define INT_MAX __INT_MAX__
#include <float.h>
#include <safe_math.h>

static uint32_t sum;
#define crc32_gentab()
#define platform_main_begin()
#define platform_main_end(checksum, flag) show("checksum", sum)
#define printf(...)
#define transparent_crc(value, name, flag) (sum = sum * 31 + (uint32_t)(value))
#define transparent_crc_bytes(bytes, size, name, flag)

#define main csmith_main
int csmith_main(void);
void program(void) { csmith_main(); }
