#include "view/written.h"

#include "model/snapshot.h"
#include "view/out/json.h"
#include "view/out/units.h"

void snapshot_show(struct screen *screen, const struct model *model, const char *path, size_t size,
		   bool with_kernels)
{
	if (screen_wants_json(screen)) {
		struct json json = json_start(&screen->out);
		json_string(&json, "output", size ? path : NULL);
		json_number(&json, "version", SNAPSHOT_VERSION);
		json_number(&json, "bytes", size);
		json_bool(&json, "kernels", with_kernels);
		json_finish(&json, model);
	} else if (size) {
		print_line(&screen->out, PLAIN, "Wrote %s (%s): %s%s", path, as_size(size).text,
			   as_many(model->files.count, "file").text,
			   with_kernels ? ", with kernels" : "");
	}
}

void report_show(struct screen *screen, const char *path, size_t size)
{
	print_line(&screen->out, PLAIN, "Wrote %s (%s)", path, as_size(size).text);
}
