package work

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

const mebibyte = 1 << 20

// spendThreeMebibytes starts a computation behind a gate, and returns once it has ended or waits.
func spendThreeMebibytes(ctx context.Context, gate *Gate) (*Account, <-chan error) {
	account, ended := &Account{Gate: gate}, make(chan error, 1)
	go func() {
		meter := NewMeter(WithAccount(ctx, account))
		ended <- Run(func() error {
			for range 3 {
				meter.Spend(mebibyte)
			}
			return nil
		})
	}()
	synctest.Wait()
	return account, ended
}

func TestWorkWaitsAtAClosedGateAndGoesOnOnceItOpens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gate Gate
		open := gate.Close()
		account, ended := spendThreeMebibytes(t.Context(), &gate)
		if spent := account.Spent.Load(); spent != mebibyte {
			t.Errorf("it spent %d bytes behind a closed gate", spent)
		}
		open()
		if err := <-ended; err != nil || account.Spent.Load() != 3*mebibyte {
			t.Errorf("it ended with %v after %d bytes", err, account.Spent.Load())
		}
	})
}

func TestWorkThatWaitsCanBeStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gate Gate
		defer gate.Close()()
		ctx, stop := context.WithCancelCause(t.Context())
		_, ended := spendThreeMebibytes(ctx, &gate)
		cause := errors.New("too much")
		stop(cause)
		if err := <-ended; !errors.Is(err, cause) {
			t.Errorf("it ended with %v", err)
		}
	})
}
