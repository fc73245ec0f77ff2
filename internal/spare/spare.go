// Package spare keeps large buffers for reuse. A sync.Pool would not: an
// ingest collects garbage so often that it stays empty. Without reuse it takes an eighth more CPU time.
package spare

import "sync"

// Stack holds spare values. The latest comes back first, since it may still be in the processor's cache.
type Stack[T any] struct {
	// Limit is how many it holds.
	Limit int

	mutex sync.Mutex
	held  []T
}

// Take returns a spare value, if there is one.
func (s *Stack[T]) Take() (value T, found bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	last := len(s.held) - 1
	if last < 0 {
		return value, false
	}
	value, s.held[last] = s.held[last], value
	s.held = s.held[:last]
	return value, true
}

// Put keeps a value, unless the stack is full.
func (s *Stack[T]) Put(value T) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.held) < s.Limit {
		s.held = append(s.held, value)
	}
}
