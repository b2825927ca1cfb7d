# The test double of the CUDA driver, and the checks that need NVIDIA's software or a GPU.

DOUBLE_SOURCES := $(wildcard tests/libcuda_double/*.c)
# The old one lacks the calls that came with CUDA 12.4.
DOUBLES := $(BUILD)/libcuda-double/new/libcuda.so.1 $(BUILD)/libcuda-double/old/libcuda.so.1
TEST_PREREQUISITES += $(DOUBLES)

# Without CFLAGS: like the real driver, it is not instrumented when fatscope is.
$(DOUBLES): $(BUILD)/libcuda-double/%/libcuda.so.1: $(DOUBLE_SOURCES) \
		tests/libcuda_double/double.h jit/nvidia/libcuda.h | $(BUILD)/deps-checked
	$(call show,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) -g -shared -fPIC -fvisibility=hidden \
		$(if $(filter old,$*),-DOLD_DRIVER) -o $@ $(DOUBLE_SOURCES) -llz4 -lzstd

.PHONY: gpu-test driver-test

# It builds nothing, since the machine may have no compiler.
gpu-test: ## test build/portable/fatscope, or build/fatscope, on this machine's GPU
	$(Q)tests/gpu/run $(FATSCOPE)

CUDA_HOME ?= /usr/local/cuda
CUDA_DRIVER ?= $(CORPUS)/driver/cuda-compat

driver-test: $(PROGRAM) $(DOUBLES) ## test jit against a CUDA toolkit and a real driver, with no GPU
	$(Q)$(TEST_ENVIRONMENT) CC='$(CC)' CUDA_HOME='$(abspath $(CUDA_HOME))' \
		CUDA_DRIVER='$(abspath $(CUDA_DRIVER))' tests/run $(sort $(wildcard tests/driver/*.bats))
