"""A streaming reducer that adds up the counts of each word."""

import sys


def main() -> None:
    write = sys.stdout.buffer.write
    current, total = b"", 0
    for line in sys.stdin.buffer:
        word, _, count = line.partition(b"\t")
        if word != current:
            if current:
                write(b"%s\t%d\n" % (current, total))
            current, total = word, 0
        total += int(count)
    if current:
        write(b"%s\t%d\n" % (current, total))


if __name__ == "__main__":
    main()
