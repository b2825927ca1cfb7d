#include "view/words/few.h"

#include "view/out/units.h"

void few_add(struct few *few, const char *name)
{
	if (few->count++ < FEW_NAMES || few->names_all)
		buffer_printf(&few->text, "%s%s", few->count > 1 ? ", " : "", name);
}

const char *few_finish(struct few *few)
{
	if (few->count > FEW_NAMES && !few->names_all)
		buffer_printf(&few->text, " and %s more", as_count(few->count - FEW_NAMES).text);
	return buffer_text(&few->text);
}

void few_release(struct few *few)
{
	buffer_release(&few->text);
}

void print_rest(struct output *out, size_t count, size_t shown, const char *noun, const char *flag)
{
	AUTO_FREE char *more = shown < count ? string_printf("more %s", noun) : NULL;
	if (more)
		print_line(out, DIM, "  %s shows %s.", flag, as_many(count - shown, more).text);
}
