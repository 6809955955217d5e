package store

import (
	"sync"
)

// Watch returns a channel that receives after the session or presentation with
// this id is written, by this process or by any replica on PostgreSQL. Several
// writes may give one signal and a signal may come without a write, so read the
// row to learn what is new. Call stop to release the channel.
func (s *Store) Watch(id string) (written <-chan struct{}, stop func()) {
	w, signal := s.watchers, make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.topics[signal] = id
	return signal, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.topics, signal)
	}
}

type watchers struct {
	mu     sync.Mutex
	topics map[chan struct{}]string
}

func newWatchers() *watchers { return &watchers{topics: map[chan struct{}]string{}} }

// everyTopic wakes all watchers.
const everyTopic = "*"

func (w *watchers) wake(topic string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for signal, watched := range w.topics {
		// Only this sends, so a signal that is not yet full takes one more.
		if (watched == topic || topic == everyTopic) && len(signal) == 0 {
			signal <- struct{}{}
		}
	}
}
