# The one version of the program, the library and the Python package.
set(release 1.2.0)
