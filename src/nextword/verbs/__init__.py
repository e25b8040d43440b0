"""The table of kinds, and the verbs behind the command line, the rules and the API."""
