/* page.h: a profile as one HTML page that needs no other file. This side supplies the data; page/ draws it. */
#ifndef SIM_PROFILE_PAGE_H
#define SIM_PROFILE_PAGE_H

#include "sim/profile/profile.h"

bool profile_write_page(const struct profile *profile, const char *path, struct diag *diag);

/* page/page.html with its style and scripts in place, made by the build. */
extern const unsigned char page_template[];

#endif
