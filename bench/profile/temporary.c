#include "profile/temporary.h"

#include "base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

const char *temporary_root(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

char *temporary_make(void)
{
    char *pattern = text_format("%s/gpubench-XXXXXX", temporary_root());
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    free(pattern);
    return folder;
}

void temporary_remove(char *folder)
{
    DIR *listing = folder ? opendir(folder) : NULL;
    if (listing) {
        for (const struct dirent *entry; (entry = readdir(listing));)
            unlinkat(dirfd(listing), entry->d_name, 0);
        closedir(listing);
        rmdir(folder);
    }
    free(folder);
}
