package human

import (
	"testing"
	"time"
)

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Duration(1500 * time.Microsecond), "1.5 ms"},
		{Duration(9960 * time.Microsecond), "10 ms"},
		{Duration(999700 * time.Microsecond), "1.0 s"},
		{Duration(9960 * time.Millisecond), "10 s"},
		{Duration(59700 * time.Millisecond), "1 min 00 s"},
		{Duration(time.Hour - time.Millisecond), "1 h 00 min"},
		{Duration(26*time.Hour + 5*time.Minute), "26 h 05 min"},
		{Round(0), "0"},
		{Round(999.7), "1k"},
		{Round(12_345_678), "12.3M"},
		{Round(2e9), "2.0G"},
		{Percent(0), "0%"},
		{Percent(0.001), "<1%"},
		{Percent(0.374), "37%"},
		{Percent(0.999), ">99%"},
		{Percent(1), "100%"},
		{Of(1, "file"), "1 file"},
		{Of(1000, "file"), "1,000 files"},
		{Text("naïve 日本 \x1b[2J\xff\u202e\u009b\n"), `naïve 日本 \x1b[2J\xff\u202e\u009b\n`},
		{Lines("a\r\n\tb\x00"), "a\\r\n\tb\\x00"},
		{Fit("äöü", 3), "äöü"},
		{Fit("äöüß", 3), "äö…"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
