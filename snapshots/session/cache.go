package session

import (
	"slices"
	"sync"
	"time"
)

// cache holds the sessions that are in memory. Any that is not running can go: the store has it too.
type cache struct {
	budget int

	mu       sync.Mutex
	sessions map[string]*Session
}

type cacheEntry struct {
	session *Session
	size    int
	viewed  time.Time
	running bool
	parsed  int // the size of its code, if it keeps the parsed module
}

func (s *Session) entry() cacheEntry {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := cacheEntry{session: s, size: s.trace.Size(), viewed: s.viewed, running: s.stop != nil}
	if e.running || s.idle != nil {
		e.parsed = s.trace.CodeSize()
		e.size += irBytesPerSourceByte * e.parsed
	}
	return e
}

// irBytesPerSourceByte is a rough allowance for the parsed module that a recorder holds.
const irBytesPerSourceByte = 8

func (c *cache) get(id string) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.sessions[id]
	if s != nil {
		s.viewed = time.Now()
	}
	return s
}

// put adds s and returns it, unless the cache has a better copy to return.
func (c *cache) put(s *Session) *Session {
	c.mu.Lock()
	if old := c.sessions[s.id]; old != nil && !s.runsHere() && (old.runsHere() || versionOf(old) >= versionOf(s)) {
		s = old
	}
	s.viewed = time.Now()
	c.sessions[s.id] = s
	c.mu.Unlock()
	c.trim(time.Time{})
	return s
}

// drop takes a session out. One that runs here stays, unless it is gone from the store.
func (c *cache) drop(s *Session, gone bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[s.id] == s && (gone || !s.runsHere()) {
		delete(c.sessions, s.id)
	}
}

// measure lists the sessions, the least recently viewed first.
func (c *cache) measure() (entries []cacheEntry, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.sessions {
		e := s.entry()
		entries = append(entries, e)
		size += e.size
	}
	slices.SortFunc(entries, func(a, b cacheEntry) int { return a.viewed.Compare(b.viewed) })
	return entries, size
}

// trim evicts the sessions last viewed before a time, and then the least recently viewed until the
// rest fit the budget. If the runs alone exceed it, it returns the largest of them.
func (c *cache) trim(before time.Time) (largest *Session) {
	entries, size := c.measure()
	dropLargeModules(entries)
	var worst cacheEntry
	for _, e := range entries {
		switch {
		case e.running && e.size > worst.size:
			worst = e
		case !e.running && (size > c.budget || e.viewed.Before(before)):
			c.drop(e.session, false)
			size -= e.size
		}
	}
	if size > c.budget {
		return worst.session
	}
	return nil
}

// dropLargeModules lets only the two most recently viewed of the large sessions keep their parsed module, which every
// garbage collection would otherwise walk. Adding a pass to another replays its run first.
func dropLargeModules(oldestFirst []cacheEntry) {
	const kept, largeSource = 2, 1 << 20
	seen := 0
	for _, e := range slices.Backward(oldestFirst) {
		if !e.running && e.parsed > largeSource {
			if seen++; seen > kept {
				e.session.takeIdle()
			}
		}
	}
}

// shed drops the parsed modules that sessions keep, and the less recently viewed half of the sessions' bytes. It
// reports whether there was anything to drop.
func (c *cache) shed() (dropped bool) {
	entries, size := c.measure()
	excess := size / 2
	for _, e := range entries {
		dropped = e.session.takeIdle() != nil || dropped
		// What is small is not worth loading again.
		if !e.running && excess > 0 && e.size > c.budget/256 {
			c.drop(e.session, false)
			dropped, excess = true, excess-e.size
		}
	}
	return dropped
}
