#pragma once

#define dgettext(domain, text) (text)
