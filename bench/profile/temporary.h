/* A private folder for files that are not kept. */
#pragma once

/* TMPDIR, or /tmp. */
const char *temporary_root(void);

/* Its absolute path, or null with errno set. */
char *temporary_make(void);

/* Removes it with its files, and frees the path, which may be null. */
void temporary_remove(char *folder);
