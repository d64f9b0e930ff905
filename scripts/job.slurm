#!/bin/bash -l
# Edit, then: sbatch scripts/job.slurm
# `launcher submit --dry-run` writes such a script, which can also requeue itself.
#SBATCH --job-name=rankfold
##SBATCH --account=PROJECT
##SBATCH --partition=PARTITION
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
##SBATCH --gpus-per-node=1
#SBATCH --time=01:00:00
#SBATCH --output=rankfold-%j.log
#SBATCH --signal=B:USR1@180

# module load openmpi

# At the warning signal the ranks save. Submitting this script again resumes.
exec ./launcher run --tmp "${TMPDIR:-/tmp}" -- count corpus/ --checkpoint saved -o counts.tsv
