package hidden

import (
	"reflect"
	"testing"
	"time"
)

func TestRefuse(t *testing.T) {
	type (
		hidden struct{ _ int }
		shown  struct{ N, _ int }
		tree   struct{ Kids []*tree }
	)
	isTime := func(t reflect.Type) bool { return t == reflect.TypeFor[time.Time]() }
	for _, test := range []struct {
		value   any
		refused bool
	}{
		{hidden{}, true},
		{struct{ V map[string][]*hidden }{}, true},
		{struct{ hidden }{hidden{}}, true},
		{struct{ int }{1}, true},
		{struct{}{}, false},
		{shown{}, false},
		{struct{ *shown }{nil}, false},
		{tree{}, false},
		{struct{ At time.Time }{}, false},
		{struct {
			V hidden `key:"-"`
		}{}, false},
	} {
		if err := Refuse(reflect.TypeOf(test.value), "key", isTime); (err != nil) != test.refused {
			t.Errorf("%T: got the error %v", test.value, err)
		}
	}
}
