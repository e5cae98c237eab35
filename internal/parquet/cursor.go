package parquet

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

// A filler sets one field of each record in a batch to its values in the next n
// rows. It tells spoil of those that do not fit. It may panic on a damaged file.
type filler interface {
	fill(n int, spoil func(row int, err error)) error
	Close() error
}

var (
	errNull  = errors.New(`the value is null; to allow that, make the field a pointer or tag it ",optional"`)
	errRange = errors.New("the number does not fit the field")
)

// A decoder appends the values of a page to dst. They share no memory with it.
type decoder[V any] func(dst []V, page encoding.Values) []V

// A cursor is the filler for a column of single values. It decodes a page at a
// time, and a dictionary once, which leaves a copy for each row to do. The
// library's row reader would box every value and then reflect on it.
type cursor[V any] struct {
	pages  pq.Pages
	decode decoder[V]

	// For each record in the batch:
	fields []reflect.Value
	dst    []*V                  // the field itself, if it is a V
	set    []func(V) (fits bool) // otherwise

	nullable bool

	dictionary []V
	page       pq.Page
	decoded    []V
	// What is left of the page.
	rows    int
	present []byte  // for each row, or empty if none is null
	values  []V     // without the nulls
	indexes []int32 // instead of values, where there is a dictionary
}

func (c *cursor[V]) fill(n int, spoil func(int, error)) error {
	for from, to := 0, 0; from < n; from = to {
		for c.rows == 0 {
			if err := c.readPage(); err != nil {
				return err
			}
		}
		to = min(n, from+c.rows)
		c.rows -= to - from
		if c.dst != nil && len(c.present) == 0 {
			c.copyTo(c.dst[from:to])
			continue
		}
		for row := from; row < to; row++ {
			if err := c.fillOne(row); err != nil {
				spoil(row, err)
			}
		}
	}
	return nil
}

func (c *cursor[V]) copyTo(dst []*V) {
	if len(c.indexes) == 0 {
		for i, v := range c.values[:len(dst)] {
			*dst[i] = v
		}
		c.values = c.values[len(dst):]
		return
	}
	dictionary := c.dictionary
	for i, index := range c.indexes[:len(dst)] {
		*dst[i] = dictionary[index]
	}
	c.indexes = c.indexes[len(dst):]
}

func (c *cursor[V]) fillOne(row int) error {
	if len(c.present) > 0 {
		null := c.present[0] == 0
		if c.present = c.present[1:]; null && c.nullable {
			c.fields[row].SetZero()
			return nil
		} else if null {
			return errNull
		}
	}
	if c.dst != nil {
		c.copyTo(c.dst[row : row+1])
		return nil
	}
	var v V
	if c.copyTo([]*V{&v}); !c.set[row](v) {
		return errRange
	}
	return nil
}

func (c *cursor[V]) readPage() error {
	c.release()
	page, err := c.pages.ReadPage()
	if err != nil {
		return noEOF(err)
	}
	c.page, c.rows = page, int(page.NumValues())
	c.present, c.values, c.indexes = nil, nil, nil
	nulls := int(page.NumNulls())
	if nulls > 0 {
		c.present = page.DefinitionLevels()
	}
	data := page.Data()
	if dictionary := page.Dictionary(); dictionary == nil {
		c.decoded = c.decode(slices.Grow(c.decoded[:0], min(c.rows, int(data.Size()))), data)
		c.values = c.decoded
	} else if c.indexes = data.Int32(); c.dictionary == nil {
		c.dictionary = c.decode(nil, dictionary.Page().Data())
	}
	if have := len(c.values) + len(c.indexes); have < c.rows-nulls {
		return fmt.Errorf("the file is damaged: a page has %d of its %d values", have, c.rows-nulls)
	}
	return nil
}

func (c *cursor[V]) release() {
	pq.Release(c.page)
	c.page = nil
}

func (c *cursor[V]) Close() error {
	c.release()
	return c.pages.Close()
}

// Guard runs a step that trusts numbers from the file, and so may panic on a damaged one.
func Guard(step func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	return step()
}

func noEOF(err error) error {
	if err == io.EOF {
		return errors.New("the file is damaged: the column has fewer values than rows")
	}
	return err
}
