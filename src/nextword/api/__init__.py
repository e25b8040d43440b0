"""The Python API: the verbs of the command line, with tables as pandas frames."""
