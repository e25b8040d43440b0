# snakemake --profile profiles/slurm, or SNAKEMAKE_PROFILE=profiles/slurm dvc repro.
# It needs the extra `slurm`. The figures suit English Wikipedia: see docs/cluster.md.
executor: slurm
jobs: 100
latency-wait: 60
# A job that ran out of time resumes from its checkpoint.
retries: 2
# The plugin takes sacct's "CANCELLED by ..." for a running job, and waits for ever.
slurm-status-command: squeue
# It goes back to sacct where squeue forgets a job within three times this. That is enough, since
# its checks are at most 180 seconds apart.
slurm-init-seconds-before-status-checks: 65

default-resources:
  # A job is one program. Without this, SLURM may spread its GPUs over several nodes.
  nodes: 1
  # slurm_account: my-account
  # slurm_partition: my-partition

set-threads:
  extract: 4
  tokenize: 4
  corpus: 16
  facts: 16
  tree: 8
  train: 16
  score: 8
  rescore: 2
  decode: 8
  report: 2

set-resources:
  extract: {mem_mb: 4000}
  tokenize: {mem_mb: 8000}
  corpus: {mem_mb: 64000}
  facts: {mem_mb: 16000}
  graph: {mem_mb: 8000}
  tree: {mem_mb: 32000}
  train: {mem_mb: 64000}
  score: {mem_mb: 32000}
  rescore: {mem_mb: 16000}
  decode: {mem_mb: 16000}
  export: {mem_mb: 16000}
  report: {mem_mb: 16000}
