#include "jit/nvidia/libcuda.h"

#include <stdio.h>

#include "base/environment.h"
#include "fatbin/entry.h"
#include "jit/nvidia/driver_errors.h"

static const struct symbol {
	const char *name;
	size_t offset;
	bool is_optional;
} symbols[] = {
#define REQUIRED(field, symbol, parameters) {#symbol, offsetof(struct libcuda, field), false},
#define OPTIONAL(field, symbol, parameters) {#symbol, offsetof(struct libcuda, field), true},
	CUDA_REQUIRED_CALLS(REQUIRED) CUDA_OPTIONAL_CALLS(OPTIONAL)};

// The toolkit's stub has no names, not even for its own error.
static const struct {
	cuda_result code;
	const char *name;
} error_names[] = {
#define NAMED(name, value) {value, "CUDA_ERROR_" #name},
	CUDA_ERRORS(NAMED)};

struct cuda_error_name libcuda_error_name(const struct libcuda *driver, cuda_result code)
{
	struct cuda_error_name name;
	const char *text = NULL;
	if (driver->get_error_name(code, &text) != 0)
		text = NULL;
	array_each (row, error_names)
		if (!text && row->code == code)
			text = row->name;
	if (text)
		snprintf(name.text, sizeof(name.text), "%s", text);
	else
		snprintf(name.text, sizeof(name.text), "CUDA error %u", code);
	return name;
}

bool libcuda_check(const struct libcuda *driver, cuda_result code, const char *step,
		   struct error *error)
{
	if (!code)
		return true;
	struct cuda_error_name name = libcuda_error_name(driver, code);
	const char *trouble = driver_error_trouble(code);
	if (trouble)
		return fail(error, ERROR_IO, NO_OFFSET, "%s (%s)", trouble, name.text);
	return fail(error, ERROR_IO, NO_OFFSET, "the NVIDIA driver could not %s (%s)", step,
		    name.text);
}

static bool find_calls(struct libcuda *driver, struct error *error)
{
	void *library = library_load(LIBCUDA_NAME, error);
	if (!library)
		return fail(error, ERROR_IO, NO_OFFSET, "no NVIDIA driver was found (%s)",
			    error->message);
	AUTO_FREE char *path = library_path(library);
	snprintf(driver->file.path, sizeof(driver->file.path), "%s", path ? path : LIBCUDA_NAME);
	array_each (symbol, symbols) {
		void *address = library_symbol(library, symbol->name);
		if (!address && !symbol->is_optional)
			return fail(error, ERROR_UNSUPPORTED, NO_OFFSET,
				    LIBCUDA_NAME " lacks %s: it is too old, or not NVIDIA's driver",
				    symbol->name);
		memcpy((char *)driver + symbol->offset, &address, sizeof(address));
	}
	return true;
}

static bool start(struct libcuda *driver, int *version, struct error *error)
{
	const char *path = driver->file.path;
	cuda_result code = driver->get_version(version);
	code = code ? code : driver->init(0);
	driver->file.fails = code && code != DRIVER_NO_DEVICE;
	if (code == DRIVER_SYSTEM_DRIVER_MISMATCH && strstr(path, "compat"))
		return fail(
			error, ERROR_IO, NO_OFFSET,
			"%.120s is from cuda-compat, and does not match the kernel module; put the "
			"host's driver ahead of it in LD_LIBRARY_PATH and ld.so.conf, since a "
			"reboot will not help (%s)",
			path, libcuda_error_name(driver, code).text);
	if (libcuda_check(driver, code, "start", error))
		return true;
	struct error cause = *error;
	return driver->file.fails && fail(error, ERROR_IO, NO_OFFSET,
					  "%.200s; it was loaded from %.130s", cause.message, path);
}

bool libcuda_open(struct libcuda *driver, struct error *error)
{
	int version = 0;
	*driver = (struct libcuda){0};
	if (!find_calls(driver, error) || !start(driver, &version, error) ||
	    !libcuda_check(driver, driver->count_devices(&driver->device_count), "count its GPUs",
			   error))
		return false;
	driver->cuda = (unsigned)VERSION(version / 1000, version % 1000 / 10);
	return libcuda_check(driver, driver->device_count > 0 ? 0 : DRIVER_NO_DEVICE, "", error);
}

bool libcuda_describe(const struct libcuda *driver, int ordinal, struct device *device,
		      struct error *error)
{
	int handle = 0;
	int major = 0;
	int minor = 0;
	int mode = 0;
	*device = (struct device){0};
	cuda_result code = driver->get_device(&handle, ordinal);
	code = code ? code : driver->get_name(device->name, sizeof(device->name) - 1, handle);
	code = code ? code : driver->get_attribute(&major, ATTRIBUTE_MAJOR, handle);
	code = code ? code : driver->get_attribute(&minor, ATTRIBUTE_MINOR, handle);
	device->sm = (uint32_t)(major * 10 + minor);
	device->is_prohibited = !code &&
				!driver->get_attribute(&mode, ATTRIBUTE_COMPUTE_MODE, handle) &&
				mode == COMPUTE_MODE_PROHIBITED;
	return libcuda_check(driver, code, "describe a GPU", error);
}
