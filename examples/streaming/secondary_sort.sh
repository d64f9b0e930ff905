#!/bin/sh
# Finds each station's hottest days: secondary_sort.sh readings.tsv OUTPUT
# The key is station and temperature. The station alone chooses the reducer, which
# sees a station's readings from the hottest down and never has to hold them.
set -eu
here=$(dirname "$0")
exec ${WORKER:-./worker} stream \
	-D stream.num.map.output.key.fields=2 \
	-D mapreduce.partition.keypartitioner.options=-k1,1 \
	-D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator \
	-D mapreduce.partition.keycomparator.options='-k1,1 -k2,2nr' \
	-files "$here/hottest_reducer.py" \
	-partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner \
	-numReduceTasks 2 \
	-input "$1" -output "$2" \
	-mapper cat -reducer hottest_reducer.py
