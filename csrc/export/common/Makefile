# make                   build/example, which reads CSV on standard input
# make check             run the test vectors
# make check-cortex-m4   measure flash and stack, and run the vectors, on an emulated Cortex-M4F
#
# CPPFLAGS=-DDN_SIMD runs a network on vectors (GCC or Clang; x86-64 or AArch64); -march=native may widen them.

CFLAGS = -O2 -Wall -Wextra -pedantic
# Fused multiply-adds would round differently from Python. Never add -ffast-math: nulls are NaN.
REQUIRED = -std=c99 -ffp-contract=off
COMPILE = $(CC) $(REQUIRED) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
CHECK = check/main.c check/run.c prefix_model.c

ARM = arm-none-eabi-
ARM_CFLAGS = -Os -Wall -Wextra -pedantic
ARM_COMPILE = $(ARM)gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 $(REQUIRED) $(ARM_CFLAGS)

# Every target always compiles, so that a change of CC or CFLAGS takes effect.
.PHONY: example check check-cortex-m4 clean

example:
	mkdir -p build
	$(COMPILE) -o build/example example.c prefix_model.c -lm

check:
	mkdir -p build
	$(COMPILE) -o build/check $(CHECK) -lm
	build/check

# model.elf is the model and what it needs of libm and libgcc: its text + data is the flash that it takes.
check-cortex-m4:
	mkdir -p build
	$(ARM_COMPILE) --specs=nano.specs -nostartfiles -Wl,--entry=0 -o build/model.elf prefix_model.c -lm
	$(ARM)size build/model.elf
	$(ARM_COMPILE) --specs=rdimon.specs -Wl,--section-start=.vectors=0,--wrap=run_vectors \
	    -o build/check.elf check/cortex_m4.c $(CHECK) -lm
	qemu-system-arm -machine mps2-an386 -display none -monitor none -serial none -semihosting -kernel build/check.elf

clean:
	rm -f build/example build/check build/model.elf build/check.elf
