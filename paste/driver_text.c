#include "paste/driver_text.h"

#include "base/text.h"
#include "paste/pasted.h"

#define SEPARATORS " \t\n,;:=|()[]{}"
#define OLDEST_NUMBER 200
#define NEWEST_NUMBER 999
#define JETSON_NUMBER 540 // of every JetPack 6, whichever CUDA it has

// The numbers of 535.183.01.
struct dotted {
	uint64_t parts[4];
	size_t count;
};

// The drivers that a text names.
struct sightings {
	struct driver first, other; // `cuda` is 0 until there is one
};

static struct dotted take_dotted(struct bytes *rest)
{
	struct dotted version = {.count = 0};
	for (struct bytes ahead = *rest;
	     version.count < COUNT_OF(version.parts) &&
	     bytes_take_number(&ahead, &version.parts[version.count]);) {
		version.count++;
		*rest = ahead;
		if (!bytes_take(&ahead, "."))
			break;
	}
	return version;
}

// "535.183.01", also in the name of a package or an installer.
static bool read_number(struct bytes word, struct driver *driver)
{
	static const char *const prefixes[] = {
		"nvidia-linux-x86_64-", "nvidia-linux-aarch64-", "nvidia-driver-", "r-", "r", "v"};
	array_each (prefix, prefixes)
		if (bytes_take(&word, *prefix))
			break;
	struct dotted version = take_dotted(&word);
	uint64_t number = version.parts[0];
	uint64_t minor = version.count > 1 ? version.parts[1] : UINT64_MAX;
	// Windows calls 536.23 "31.0.15.3623".
	if (version.count == 4 && number < 100 && version.parts[2] / 10 == 1 &&
	    version.parts[3] < 10000) {
		number = version.parts[2] % 10 * 100 + version.parts[3] / 100;
		minor = version.parts[3] % 100;
	}
	// A package's revision follows only a whole version: "470-1" is a slip.
	bool ends_well = shape_is_any(word, " ,.run,-open,-server,-server-open") ||
			 (version.count > 1 && shape_starts(word, "-#"));
	if (!ends_well || number < OLDEST_NUMBER || number > NEWEST_NUMBER)
		return false;
	*driver = driver_numbered((unsigned)number, minor);
	return true;
}

// Without the word "CUDA", it must be a release or a likely one: JetPack's 6.1 and L4T's 35.4 are
// not.
static bool read_cuda(struct bytes word, bool is_named, struct driver *driver)
{
	enum { OLDEST_MAJOR = 4, OLDEST_L4T = 19 };
	struct dotted version = take_dotted(&word);
	if (word.size || version.count > 3 || version.parts[0] < OLDEST_MAJOR ||
	    version.parts[0] >= 100 || version.parts[1] >= 100)
		return false;
	unsigned cuda = (unsigned)VERSION(version.parts[0], version.parts[1]);
	bool is_future = cuda > newest_known_toolkit() && version.parts[0] < OLDEST_L4T;
	if (!is_named && (version.count < 2 || !(cuda_was_released(cuda) || is_future)))
		return false;
	*driver = (struct driver){.cuda = cuda};
	return true;
}

static bool read_either(struct bytes word, struct driver *driver)
{
	return read_number(word, driver) || read_cuda(word, false, driver);
}

static bool read_named_cuda(struct bytes word, struct driver *driver)
{
	return read_cuda(word, true, driver);
}

// The whole text is one version.
static bool read_typed(struct bytes text, struct driver *driver)
{
	bool is_cuda = shape_take(&text, "cuda version") || bytes_take(&text, "cuda");
	if (!is_cuda && !shape_take(&text, "nvidia driver") && !bytes_take(&text, "driver"))
		shape_take(&text, "r ");
	pasted_skip(&text, is_cuda ? " :=-" : " :=");
	return is_cuda ? read_named_cuda(text, driver) : read_either(text, driver);
}

static void add_sighting(struct sightings *seen, struct driver driver)
{
	if (!seen->first.cuda)
		seen->first = driver;
	else if (driver.cuda != seen->first.cuda || driver.number != seen->first.number ||
		 driver.needs_own_toolkit != seen->first.needs_own_toolkit)
		seen->other = driver;
}

static void find_after(struct bytes text, const char *label,
		       bool (*read)(struct bytes word, struct driver *driver),
		       struct sightings *seen)
{
	for (size_t at; (at = shape_find(text, label)) != NOT_FOUND;) {
		struct driver driver;
		text = bytes_from(text, at);
		shape_take(&text, label);
		struct bytes ahead = text;
		if (read(pasted_take_word(&ahead, SEPARATORS), &driver))
			add_sighting(seen, driver);
	}
}

// Versions without a label, as in a CSV. Among other words only a whole version counts, and not
// one with a unit: "350.00 W".
static void find_unlabelled(struct bytes text, struct sightings *seen)
{
	while (text.size) {
		struct driver driver;
		struct bytes line = text_trim(bytes_split(&text, '\n'));
		if (shape_is(line, "#") && read_number(line, &driver))
			add_sighting(seen, driver);
		while (line.size) {
			struct bytes word = pasted_take_word(&line, SEPARATORS);
			struct bytes ahead = line;
			if (shape_find(word, "#.#") != NOT_FOUND && read_number(word, &driver) &&
			    !shape_is_any(pasted_take_word(&ahead, SEPARATORS), "w,mib,mb,mhz"))
				add_sighting(seen, driver);
		}
	}
}

static bool looks_like_l4t(struct bytes text)
{
	if (shape_find(text, "l4t") != NOT_FOUND || shape_find(text, "jetpack") != NOT_FOUND ||
	    shape_find(text, "r# (release)") != NOT_FOUND)
		return true;
	bytes_take(&text, "r");
	struct dotted version = take_dotted(&text);
	return version.count > 1 && !text.size && version.parts[0] > 20 && version.parts[0] < 50;
}

static bool fail_unreadable(const char *typed, struct bytes plain, struct error *error)
{
	if (looks_like_l4t(plain))
		return fail_usage(
			error,
			"'%.60s' is not a driver version, but looks like a Jetson's L4T or "
			"JetPack; give the CUDA version that it has, as in cuda11.4",
			typed);
	if (shape_find(plain, "cuda compilation tools") != NOT_FOUND)
		return fail_usage(error, "nvcc prints the toolkit's version, which is not a driver "
					 "version; nvidia-smi prints that");
	return fail_usage(
		error, "'%.60s' is not a driver version; write 535, 535.183.01 or cuda12.2", typed);
}

static bool fail_several(const struct sightings *seen, struct error *error)
{
	if (seen->first.number && seen->other.number)
		return fail_usage(error,
				  "the text names several drivers, such as %u and %u; give one",
				  seen->first.number, seen->other.number);
	return fail_usage(error, "the text names several drivers or CUDA versions; give one");
}

bool driver_parse(const char *text, struct driver *driver, struct error *error)
{
	AUTO_BUFFER cleaned = {0};
	struct sightings drivers = {0};
	struct sightings cudas = {0};
	pasted_clean_lower(text, &cleaned);
	struct bytes plain = text_trim(buffer_view(&cleaned));
	if (read_typed(plain, driver))
		return true;

	// In WSL the banner begins with another number, nvidia-smi's own; so labels come first.
	find_after(plain, "driver version", read_either, &drivers);
	find_after(plain, "driver", read_number, &drivers);
	find_after(plain, "kmd version", read_number, &drivers);
	find_after(plain, "cuda version", read_named_cuda, &cudas);
	find_after(plain, "cuda umd version", read_named_cuda, &cudas);
	if (!drivers.first.cuda && !cudas.first.cuda)
		find_unlabelled(plain, &drivers);

	// The number decides where the table knows it: a compatibility package raises the banner's
	// CUDA version even on GPUs that it does not serve.
	struct driver found = drivers.first;
	bool needs_cuda = !found.cuda || found.beyond_table || found.number == JETSON_NUMBER;
	if (drivers.other.cuda || (needs_cuda && cudas.other.cuda))
		return fail_several(drivers.other.cuda ? &drivers : &cudas, error);
	if (needs_cuda && cudas.first.cuda)
		found = (struct driver){.cuda = cudas.first.cuda, .number = found.number};
	if (!found.cuda)
		return fail_unreadable(text, plain, error);
	*driver = found;
	return true;
}
