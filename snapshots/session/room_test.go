package session

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const mebibyte = 1 << 20

func TestLargeRequestsThatArriveTogetherAllGetIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &Manager{reception: newReception(256 * mebibyte)}
		var requests sync.WaitGroup
		for range 5 {
			requests.Go(func() {
				room := m.Room()
				defer room.Release()
				for range 30 {
					if err := room.Grow(t.Context(), mebibyte, time.Second); err != nil {
						t.Error(err)
						return
					}
					time.Sleep(time.Millisecond)
				}
			})
		}
		requests.Wait()
	})
}

func TestOnlyOneRequestGoesBeyondTheSharedRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &Manager{reception: newReception(256 * mebibyte)}
		grow := func(bytes int) error { return m.Room().Grow(t.Context(), bytes, time.Second) }
		largest := m.Room()
		must(t, largest.Grow(t.Context(), 30*mebibyte, time.Second))
		must(t, grow(16*mebibyte))
		must(t, grow(mebibyte))
		wantError(t, grow(2*mebibyte), ErrBusy)
		largest.Release()
		must(t, grow(2*mebibyte))
	})
}
