// The sources are listed in docs/compatibility.md.
#include "known/tables.h"

#include <stdio.h>

#include "base/memory.h"

#define V VERSION

static const struct architecture architectures[] = {
	// SM, generation, example, first toolkit, last toolkit, last driver (as CUDA), Tegra
	{20, "Fermi", "GTX 480, Tesla C2050", V(3, 0), V(8, 0), V(9, 1), false},
	{21, "Fermi", "GTX 460, GT 610", V(3, 2), V(8, 0), V(9, 1), false},
	{30, "Kepler", "GTX 680, Quadro K2000", V(4, 2), V(10, 2), V(11, 4), false},
	{32, "Kepler", "Jetson TK1", V(6, 0), V(10, 2), V(6, 5), true},
	{35, "Kepler", "GTX 780, Tesla K40", V(5, 0), V(11, 8), V(11, 4), false},
	{37, "Kepler", "Tesla K80", V(6, 5), V(11, 8), V(11, 4), false},
	{50, "Maxwell", "GTX 750, Quadro K620", V(6, 0), V(12, 9), V(13, 0), false},
	{52, "Maxwell", "GTX 980, Tesla M40", V(6, 5), V(12, 9), V(13, 0), false},
	{53, "Maxwell", "Jetson Nano", V(7, 0), V(12, 9), V(10, 2), true},
	{60, "Pascal", "P100", V(8, 0), V(12, 9), V(13, 0), false},
	{61, "Pascal", "GTX 1080, P40", V(8, 0), V(12, 9), V(13, 0), false},
	{62, "Pascal", "Jetson TX2", V(8, 0), V(12, 9), V(10, 2), true},
	{70, "Volta", "V100", V(9, 0), V(12, 9), V(13, 0), false},
	{72, "Volta", "Jetson Xavier", V(9, 1), V(12, 9), V(12, 2), true},
	{75, "Turing", "RTX 2080, T4", V(10, 0), 0, 0, false},
	{80, "Ampere", "A100", V(11, 0), 0, 0, false},
	{86, "Ampere", "RTX 3060, A10", V(11, 1), 0, 0, false},
	{87, "Ampere", "Jetson Orin", V(11, 4), 0, 0, true},
	// NVIDIA names no product for 8.8, so no desktop rule is assumed for it.
	{88, "Ampere", "", V(13, 0), 0, 0, true},
	{89, "Ada", "RTX 4090, L4", V(11, 8), 0, 0, false},
	{90, "Hopper", "H100", V(11, 8), 0, 0, false},
	{100, "Blackwell", "B200", V(12, 8), 0, 0, false},
	{101, "Blackwell", "Jetson Thor, up to CUDA 12.9", V(12, 8), V(12, 9), 0, true},
	{103, "Blackwell", "B300", V(12, 9), 0, 0, false},
	{107, "Rubin", "Rubin", V(13, 4), 0, 0, false},
	{110, "Blackwell", "Jetson Thor", V(13, 0), 0, 0, true},
	{120, "Blackwell", "RTX 5090, RTX PRO 6000", V(12, 8), 0, 0, false},
	{121, "Blackwell", "GB10 (DGX Spark)", V(12, 9), 0, 0, false},
};

static const struct release {
	unsigned cuda, isa, branch;
} releases[] = {
	{V(4, 2), V(3, 0), 295},  {V(5, 0), V(3, 1), 302},  {V(5, 5), V(3, 2), 319},
	{V(6, 0), V(4, 0), 331},  {V(6, 5), V(4, 1), 340},  {V(7, 0), V(4, 2), 346},
	{V(7, 5), V(4, 3), 352},  {V(8, 0), V(5, 0), 367},  {V(9, 0), V(6, 0), 384},
	{V(9, 1), V(6, 1), 390},  {V(9, 2), V(6, 2), 396},  {V(10, 0), V(6, 3), 410},
	{V(10, 1), V(6, 4), 418}, {V(10, 2), V(6, 5), 440}, {V(11, 0), V(7, 0), 450},
	{V(11, 1), V(7, 1), 455}, {V(11, 2), V(7, 2), 460}, {V(11, 3), V(7, 3), 465},
	{V(11, 4), V(7, 4), 470}, {V(11, 5), V(7, 5), 495}, {V(11, 6), V(7, 6), 510},
	{V(11, 7), V(7, 7), 515}, {V(11, 8), V(7, 8), 520}, {V(12, 0), V(8, 0), 525},
	{V(12, 1), V(8, 1), 530}, {V(12, 2), V(8, 2), 535}, {V(12, 3), V(8, 3), 545},
	{V(12, 4), V(8, 4), 550}, {V(12, 5), V(8, 5), 555}, {V(12, 6), V(8, 5), 560},
	{V(12, 7), V(8, 6), 565}, {V(12, 8), V(8, 7), 570}, {V(12, 9), V(8, 8), 575},
	{V(13, 0), V(9, 0), 580}, {V(13, 1), V(9, 1), 590}, {V(13, 2), V(9, 2), 595},
	{V(13, 3), V(9, 3), 610}, {V(13, 4), V(9, 4), 615},
};

#define NEWEST (&releases[COUNT_OF(releases) - 1])

_Static_assert(COUNT_OF(architectures) <= MOST_ARCHITECTURES, "raise MOST_ARCHITECTURES");

struct architectures all_architectures(void)
{
	return (struct architectures){architectures, COUNT_OF(architectures)};
}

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
	return architecture && architecture->is_tegra;
}

bool toolkit_can_build(unsigned toolkit, const struct architecture *architecture)
{
	return toolkit >= architecture->first_toolkit &&
	       (!architecture->last_toolkit || toolkit <= architecture->last_toolkit);
}

unsigned newest_known_toolkit(void)
{
	return NEWEST->cuda;
}

unsigned newest_toolkit_for_driver(unsigned cuda)
{
	unsigned newest = cuda;
	array_each (release, releases)
		if (cuda_floor_of_toolkit(release->cuda) <= cuda)
			newest = MAX(newest, release->cuda);
	return newest;
}

unsigned cuda_for_isa(unsigned isa)
{
	array_each (release, releases)
		if (release->isa >= isa)
			return release->cuda;
	// The two have moved in step since 13.0; nvcc 13.5 writes ISA 9.5.
	return isa - NEWEST->isa + NEWEST->cuda;
}

unsigned cuda_floor_of_toolkit(unsigned toolkit)
{
	return toolkit >= V(11, 0) ? toolkit / 100 * 100 : toolkit;
}

unsigned branch_of_cuda(unsigned cuda)
{
	array_each (release, releases)
		if (release->cuda >= cuda)
			return release->branch;
	return 0;
}

bool cuda_was_released(unsigned cuda)
{
	array_each (release, releases)
		if (release->cuda == cuda)
			return true;
	return false;
}

struct driver driver_numbered(unsigned number, uint64_t minor)
{
	enum { BRANCH_SPAN = 5 }; // Windows numbers run a little ahead of their branch
	struct driver driver = {.cuda = V(4, 0), .number = number};
	array_each (release, releases)
		if (release->branch <= number)
			driver.cuda = release->cuda;
	driver.beyond_table = number >= NEWEST->branch + BRANCH_SPAN;
	// That began with 450.80.02 on Linux and 452.39 on Windows.
	driver.needs_own_toolkit =
		(number == 450 && minor < 80) || number == 451 || (number == 452 && minor < 39);
	return driver;
}

struct driver_name driver_name(unsigned cuda)
{
	struct driver_name name;
	if (branch_of_cuda(cuda))
		snprintf(name.text, sizeof(name.text), "%u", branch_of_cuda(cuda));
	else
		snprintf(name.text, sizeof(name.text), "for CUDA %s", version_name(cuda).text);
	return name;
}
