//go:build !linux

package parallel

// Background does nothing where a thread has no priority of its own to lower.
func Background() {}
