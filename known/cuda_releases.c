// The sources are listed in docs/maintainers/rules.md.
#include "known/cuda_releases.h"

#include <stdio.h>

#include "base/memory.h"

#define V VERSION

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
	{V(13, 3), V(9, 3), 610}, {V(13, 4), V(9, 4), 615}, {V(13, 5), V(9, 5), 620},
};

#define NEWEST (&releases[COUNT_OF(releases) - 1])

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
	// The two have moved in step since 13.0.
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
