"""A streaming mapper that emits each word with a count of 1."""

import sys

write = sys.stdout.buffer.write
for line in sys.stdin.buffer:
    if words := line.split():
        write(b"\t1\n".join(words) + b"\t1\n")
