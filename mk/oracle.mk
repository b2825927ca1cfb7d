# A second opinion on the rules of compatibility, from NVIDIA's linker. CUDA_HOME is set in jit.mk.

.PHONY: oracle-test

oracle-test: $(PROGRAM) ## compare which image serves which GPU with nvJitLink, with no GPU
	$(Q)tests/oracle/run $(PROGRAM) '$(CUDA_HOME)'
