package store

import "sync"

// Watch returns a channel that receives after the session or presentation with
// this id is written, by this process or by any replica on PostgreSQL. Several
// writes may give one signal and a signal may come without a write, so read the
// row to learn what is new. Call stop to release the channel.
func (s *Store) Watch(id string) (written <-chan struct{}, stop func()) {
	w := s.watchers
	signal := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.topics[id] == nil {
		w.topics[id] = signals{}
	}
	w.topics[id][signal] = struct{}{}
	return signal, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.topics[id], signal)
		if len(w.topics[id]) == 0 {
			delete(w.topics, id)
		}
	}
}

type signals map[chan struct{}]struct{}

func (s signals) send() {
	for signal := range s {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
}

type watchers struct {
	mu     sync.Mutex
	topics map[string]signals
}

func newWatchers() *watchers { return &watchers{topics: map[string]signals{}} }

func (w *watchers) wake(topic string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.topics[topic].send()
}

func (w *watchers) wakeAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.topics {
		s.send()
	}
}
