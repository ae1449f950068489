"""Where the stages that ask no model are computed: on this machine, or on a cluster.

These are CPU times on a Linux machine with two cores. The costs for each job come from runs of 4
and 44 files.

- A worker takes 0.6 s to start a job, and 0.5 to 1.5 s for a copy of a built-in Lean sample.
- Z3 takes 0.55 ms to check a generated argument, as long again to locate its faults, and 2 ms to
  check one of FOLIO's.
- The coordinator and the Dask scheduler each take 14 ms for a job.
- The Prefect server takes 45 ms for a task. Many small Lean files share a task, and so do the
  pieces of a cell.

By estimate, the coordinator can therefore hand out about 70 jobs a second. That would keep 70 cores
busy with Lean files as small as the samples, and far more with larger files or with Z3. The
coordinator holds all of an experiment's theorems in memory while it ingests them, and one process
sends every request.
"""
