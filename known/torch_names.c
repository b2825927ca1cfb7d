#include "known/torch_names.h"

#include <strings.h>

#include "base/memory.h"

static const struct torch_name names[] = {
	{"Kepler", "3.5+PTX", "3.5", "3.5+PTX"},
	{"Kepler+Tesla", "3.7", "3.7", "3.7+PTX"},
	{"Maxwell", "5.0 5.2+PTX", "5.0 5.2", "5.0 5.2+PTX"},
	{"Maxwell+Tegra", "5.3", "5.3", "5.3+PTX"},
	{"Pascal", "6.0 6.1+PTX", "6.0 6.1", "6.0 6.1+PTX"},
	{"Volta", "7.0+PTX", "7.0", "7.0+PTX"},
	{"Volta+Tegra", "7.2", "7.2", "7.2+PTX"},
	{"Turing", "7.5+PTX", "7.5", "7.5+PTX"},
	{"Ampere", "8.0 8.6+PTX", "8.0 8.6", "8.0+PTX 8.6+PTX"},
	{"Ampere+Tegra", "8.7", "8.7", "8.7+PTX"},
	{"Ada", "8.9+PTX", "8.9", "8.9+PTX"},
	{"Hopper", "9.0+PTX", "9.0", "9.0+PTX"},
	{"Blackwell", "10.0 10.3 12.0 12.1+PTX", "10.0 12.0", "10.0+PTX 12.0+PTX"},
	{"Blackwell+Tegra", "11.0", "10.1", "10.1+PTX"},
	{"Rubin", "10.7+PTX", "10.7", "10.7+PTX"},
};

const struct torch_name *torch_name_find(struct bytes name)
{
	array_each (row, names)
		if (strlen(row->name) == name.size &&
		    strncasecmp(row->name, (const char *)name.data, name.size) == 0)
			return row;
	return NULL;
}
