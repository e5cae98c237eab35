package field_test

import (
	"fmt"

	"github.com/faro-mapreduce/faro/field"
)

func ExampleWords() {
	for word := range field.Words("  a perfect\tshuffle. ") {
		fmt.Println(word)
	}
	// Output:
	// a
	// perfect
	// shuffle.
}

func ExampleCut() {
	fmt.Println(field.Cut("Oslo;-12.3", ';'))
	// Output: Oslo -12.3 true
}

func ExampleSplit() {
	for _, line := range []string{"ada\t1700000000\t/home", "ada\t/home"} {
		var user, page string
		if err := field.Split(line, '\t', &user, nil, &page); err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(user, page)
	}
	// Output:
	// ada /home
	// want 3 fields separated by "\t", found 2
}

func ExampleInt() {
	fmt.Println(field.Int("+0317"))
	fmt.Println(field.Int("3.17"))
	// Output:
	// 317 <nil>
	// 0 strconv.Atoi: parsing "3.17": invalid syntax
}

func ExampleFloat() {
	fmt.Println(field.Float("-12.3"))
	// Output: -12.3 <nil>
}
