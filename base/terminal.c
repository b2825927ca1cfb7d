#include "base/terminal.h"

#include "base/memory.h"
#include "base/text.h"

unsigned terminal_columns(FILE *stream)
{
	if (!terminal_is(stream))
		return 0;
	const char *chosen = getenv("COLUMNS");
	unsigned long columns = chosen ? strtoul(chosen, NULL, 10) : 0;
	columns = columns ? columns : terminal_own_columns(stream);
	return columns ? (unsigned)MIN(columns, 10000) : 80;
}

bool terminal_is_dumb(void)
{
	const char *terminal = getenv("TERM");
	return terminal && text_equal(terminal, "dumb");
}

// Read from the environment: containers often name a locale that is not installed.
bool terminal_takes_utf8(void)
{
	static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
	array_each (variable, variables) {
		const char *locale = getenv(*variable);
		if (locale && *locale)
			return text_matches("*[Uu][Tt][Ff]-8*", locale) ||
			       text_matches("*[Uu][Tt][Ff]8*", locale);
	}
	return terminal_usually_takes_utf8();
}
