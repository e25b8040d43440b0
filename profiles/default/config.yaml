# Snakemake reads this file on every run, beside any --profile.
__use_yte__: true
__definitions__:
  - from nextword.store.runtime import available_threads

# Snakemake's own `all` does not see a container's share of the cores.
cores: ?available_threads()
# Fingerprints cover parameters and code, and travel with the results. Snakemake's records do not.
rerun-triggers: [mtime]
# A receipt is written last and whole, so one that exists is never incomplete.
ignore-incomplete: true
# The package holds a lock that the kernel frees. Snakemake's would outlive a kill.
nolock: true
# One model's failure stops no other.
keep-going: true
# Steps and their progress in place of Snakemake's messages, which --verbose and its log still have.
logger: [nextword]
quiet: [host, reason]
scheduler: greedy
