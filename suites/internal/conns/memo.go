package conns

import "sync"

// Memo holds an answer that several scenarios look at, so that it is asked for once.
// The zero value is ready to use.
type Memo[T any] struct {
	mu    sync.Mutex
	known bool
	value T
	err   error
}

// Get returns the outcome of the first call of find that was not disturbed.
func (m *Memo[T]) Get(find func() (T, error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.known {
		m.value, m.err = find()
		m.known = !IsDisturbed(m.err)
	}
	return m.value, m.err
}

// Forget makes the next Get ask again.
func (m *Memo[T]) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.known = false
}

// Memos is a Memo for each key.
type Memos[K comparable, T any] struct{ all sync.Map }

// Get is [Memo.Get] for one key.
func (m *Memos[K, T]) Get(key K, find func() (T, error)) (T, error) {
	memo, _ := m.all.LoadOrStore(key, new(Memo[T]))
	return memo.(*Memo[T]).Get(find)
}
