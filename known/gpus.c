// The sources are listed in docs/maintainers/rules.md.
#include "known/gpus.h"

#include "base/memory.h"

#define V VERSION

static const struct architecture architectures[] = {
	// SM, generation, example, first toolkit, last toolkit, last driver (as CUDA), machines
	{20, "Fermi", "GTX 480, Tesla C2050", V(3, 0), V(8, 0), V(9, 1), ANY_MACHINE},
	{21, "Fermi", "GTX 460, GT 610", V(3, 2), V(8, 0), V(9, 1), ANY_MACHINE},
	{30, "Kepler", "GTX 680, Quadro K2000", V(4, 2), V(10, 2), V(11, 4), ANY_MACHINE},
	{32, "Kepler", "Jetson TK1", V(6, 0), V(10, 2), V(6, 5), JETSON},
	{35, "Kepler", "GTX 780, Tesla K40", V(5, 0), V(11, 8), V(11, 4), ANY_MACHINE},
	{37, "Kepler", "Tesla K80", V(6, 5), V(11, 8), V(11, 4), ANY_MACHINE},
	{50, "Maxwell", "GTX 750, Quadro K620", V(6, 0), V(12, 9), V(13, 0), ANY_MACHINE},
	{52, "Maxwell", "GTX 980, Tesla M40", V(6, 5), V(12, 9), V(13, 0), ANY_MACHINE},
	{53, "Maxwell", "Jetson Nano", V(7, 0), V(12, 9), V(10, 2), JETSON},
	{60, "Pascal", "P100", V(8, 0), V(12, 9), V(13, 0), ANY_MACHINE},
	{61, "Pascal", "GTX 1080, P40", V(8, 0), V(12, 9), V(13, 0), ANY_MACHINE},
	{62, "Pascal", "Jetson TX2", V(8, 0), V(12, 9), V(10, 2), JETSON},
	{70, "Volta", "V100", V(9, 0), V(12, 9), V(13, 0), ANY_MACHINE},
	{72, "Volta", "Jetson Xavier", V(9, 1), V(12, 9), V(12, 2), JETSON},
	{75, "Turing", "RTX 2080, T4", V(10, 0), 0, 0, ANY_MACHINE},
	{80, "Ampere", "A100", V(11, 0), 0, 0, ANY_MACHINE},
	{86, "Ampere", "RTX 3060, A10", V(11, 1), 0, 0, ANY_MACHINE},
	{87, "Ampere", "Jetson Orin", V(11, 4), 0, 0, JETSON},
	// NVIDIA names no product for 8.8, so no desktop rule is assumed for it.
	{88, "Ampere", "", V(13, 0), 0, 0, JETSON},
	{89, "Ada", "RTX 4090, L4", V(11, 8), 0, 0, ANY_MACHINE},
	{90, "Hopper", "H100", V(11, 8), 0, 0, ANY_MACHINE},
	{100, "Blackwell", "B200", V(12, 8), 0, 0, ANY_MACHINE},
	{101, "Blackwell", "Jetson Thor, up to CUDA 12.9", V(12, 8), V(12, 9), 0, JETSON},
	{103, "Blackwell", "B300", V(12, 9), 0, 0, ANY_MACHINE},
	{107, "Rubin", "Rubin", V(13, 4), 0, 0, ANY_MACHINE},
	{110, "Blackwell", "Jetson Thor", V(13, 0), 0, 0, JETSON},
	{120, "Blackwell", "RTX 5090, RTX PRO 6000", V(12, 8), 0, 0, ANY_MACHINE},
	{121, "Blackwell", "GB10 (DGX Spark)", V(12, 9), 0, 0, ARM_MACHINE},
};

const struct architectures all_architectures = {architectures, COUNT_OF(architectures)};

const struct architecture *architecture_of(uint32_t sm)
{
	array_each (architecture, architectures)
		if (architecture->sm == sm)
			return architecture;
	return NULL;
}

bool architecture_is_tegra(uint32_t sm)
{
	const struct architecture *architecture = architecture_of(sm);
	return architecture && architecture->machines == JETSON;
}

bool toolkit_can_build(unsigned toolkit, const struct architecture *architecture)
{
	return toolkit >= architecture->first_toolkit &&
	       (!architecture->last_toolkit || toolkit <= architecture->last_toolkit);
}
