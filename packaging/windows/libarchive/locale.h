// libarchive converts names to the code page of the locale, which on Windows cannot be UTF-8.
// Told that it is, libarchive treats them as on Linux, and keeps those that are not UTF-8 too.
#pragma once

#include_next <locale.h>
#include <windows.h>

#define setlocale(category, name) "none.utf8"
#define GetOEMCP() CP_UTF8
