#include "view/out/units.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

PRINTF(1, 2) static struct phrase phrase(const char *format, ...)
{
	struct phrase made;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(made.text, sizeof(made.text), format, arguments);
	va_end(arguments);
	return made;
}

struct phrase as_count(uint64_t count)
{
	char digits[32];
	size_t at = sizeof(digits) - 1;
	digits[at] = '\0';
	for (unsigned written = 0; !written || count; written++, count /= 10) {
		if (written && written % 3 == 0)
			digits[--at] = ',';
		digits[--at] = (char)('0' + count % 10);
	}
	struct phrase made;
	memcpy(made.text, digits + at, sizeof(digits) - at);
	return made;
}

struct phrase as_size(uint64_t bytes)
{
	static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
	if (bytes < 1000)
		return phrase("%" PRIu64 " B", bytes);
	double value = (double)bytes / 1024;
	size_t unit = 0;
	for (; value >= 999.5; unit++)
		value /= 1024;
	return phrase("%.*f %s", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, units[unit]);
}

struct phrase as_duration(double seconds)
{
	if (seconds < 0.9995)
		return phrase("%.0f ms", seconds * 1000);
	if (seconds < 59.95)
		return phrase("%.1f s", seconds);
	uint64_t whole = (uint64_t)(MIN(seconds, 1e9) + 0.5);
	if (whole < 3600)
		return phrase("%" PRIu64 " min %02" PRIu64 " s", whole / 60, whole % 60);
	return phrase("%" PRIu64 " h %02" PRIu64 " min", whole / 3600, whole % 3600 / 60);
}

struct phrase as_size_change(uint64_t before, uint64_t after)
{
	if (before == after)
		return phrase("%s", "");
	return phrase("%c%s", after > before ? '+' : '-',
		      as_size(after > before ? after - before : before - after).text);
}

struct phrase as_share(uint64_t part, uint64_t whole)
{
	double percent = whole ? 100.0 * (double)part / (double)whole : 0;
	if (part && percent < 1)
		return phrase("<1%%");
	if (part < whole && percent > 99)
		return phrase(">99%%");
	return phrase("%.0f%%", percent);
}

struct phrase as_many(uint64_t count, const char *noun)
{
	if (count != 1 && text_ends_with(noun, "ry"))
		return phrase("%s %.*sies", as_count(count).text, (int)strlen(noun) - 1, noun);
	return phrase("%s %s%s", as_count(count).text, noun, plural(count));
}

struct phrase as_bar(uint64_t part, uint64_t whole, unsigned columns, bool unicode)
{
	static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
	unsigned steps = unicode ? 8 : 1;
	unsigned full = MIN(columns, 32) * steps;
	unsigned filled = part >= whole ? full : (unsigned)((double)part / (double)whole * full);
	filled = part ? MAX(filled, 1) : 0;

	struct phrase bar = {""};
	for (size_t length = 0; filled; filled -= MIN(filled, steps))
		length += (size_t)snprintf(bar.text + length, sizeof(bar.text) - length, "%s",
					   unicode ? eighths[MIN(filled, 8)] : "#");
	return bar;
}
