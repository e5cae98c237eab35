package store_test

import (
	"testing"

	"github.com/faro-mapreduce/faro/internal/store/storetest"
)

func TestLocal(t *testing.T) { storetest.Run(t, t.TempDir()) }
