#!/bin/sh
# Kills an mpirun that has not ended by itself three seconds from now, and its
# children: the ssh clients that wait with it for a lost host.
# Argument: its process id. Working folder: its own under /proc.
mpirun=$1
sleep 3

# That folder stays empty once the process has gone, so a later process with the
# same id is never hit.
[ -e ./stat ] || exit 0

children=$(grep -ls "^PPid:.$mpirun\$" /proc/[0-9]*/status | cut -d/ -f3)
# shellcheck disable=SC2086 # one word for each id
kill -KILL "$mpirun" $children
