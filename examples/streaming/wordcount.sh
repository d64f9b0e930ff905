#!/bin/sh
# Counts words with Python: wordcount.sh INPUT OUTPUT
# WORKER says how to start the job, as in WORKER="mpirun -np 4 ./worker".
set -eu
here=$(dirname "$0")
exec ${WORKER:-./worker} stream \
	-files "$here/word_mapper.py,$here/sum_reducer.py" \
	-input "$1" -output "$2" \
	-mapper word_mapper.py -combiner sum_reducer.py -reducer sum_reducer.py
