#include "base/environment.h"

void environment_folders(const char *name, string_list *folders)
{
	AUTO_FREE char *list = environment_path(name);
	for (struct bytes rest = bytes_of(list ? list : ""); rest.size;) {
		struct bytes folder = bytes_split(&rest, PATH_LIST_SEPARATOR);
		if (SYSTEM_IS_WINDOWS && bytes_take(&folder, "\""))
			folder = bytes_until(folder, '"');
		if (folder.size)
			string_list_take(folders, string_from(folder));
	}
}
