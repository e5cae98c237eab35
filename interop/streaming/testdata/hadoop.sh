#!/bin/sh
# The hadoop command as mrjob uses it, on file:// paths, with $FARO for the jar.
for last; do :; done
path=${last#file://}
case "$1 $2" in
"jar "*) shift 2 && exec "$FARO" stream "$@" ;;
"version ") echo "Hadoop 3.5.0" ;;
"fs -mkdir") mkdir -p "$path" ;;
"fs -put") cp "$3" "$path" ;;
"fs -cat") cat "$path" ;;
"fs -rm") ;;
"fs -ls") test -e "$path" || exit 255; find "$path" -type f | sort | sed 's|^|- 00:00 file://|' ;;
*) exit 1 ;;
esac
