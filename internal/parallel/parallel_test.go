package parallel

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/panics"
)

func TestEachJobRunsOnce(t *testing.T) {
	runs := make([]int, 1000)
	err := Each(len(runs), func(i int) error {
		runs[i]++
		return nil
	})
	if err != nil || slices.Min(runs) != 1 || slices.Max(runs) != 1 {
		t.Errorf("got %v, and jobs ran %d to %d times", err, slices.Min(runs), slices.Max(runs))
	}
}

func TestTheFirstFailureInOrderIsReturned(t *testing.T) {
	err := Each(1000, func(i int) error {
		if i >= 500 {
			return fmt.Errorf("job %d", i)
		}
		return nil
	})
	if fmt.Sprint(err) != "job 500" {
		t.Errorf("got %v", err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		got, _ := recover().(*panics.Error)
		if got == nil || got.Value != "broken" || !strings.Contains(got.Stack, "parallel_test.go") {
			t.Errorf("recovered %v", got)
		}
	}()
	_ = Each(10, func(int) error { panic("broken") })
}
