# The empty string makes awk compare words such as "nan" and "1e3" as text.
$1 != word "" { if (NR > 1) print word "\t" total; word = $1; total = 0 }
{ total += $2 }
END { if (NR > 0) print word "\t" total }
