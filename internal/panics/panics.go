// Package panics turns a panic into an error that keeps its stack, so that a bug costs one run and can be logged.
package panics

import (
	"fmt"
	"runtime/debug"
)

// An Error is a panic that was caught.
type Error struct {
	Value any // whatever was given to panic
	Stack string
}

func (e *Error) Error() string { return fmt.Sprintf("internal error: %v", e.Value) }

// Of wraps what recover returned. Call it in the deferred function, where the stack is still that of the panic.
func Of(value any) *Error {
	if caught, ok := value.(*Error); ok {
		return caught
	}
	return &Error{Value: value, Stack: string(debug.Stack())}
}

// Catch returns the error of do, or its panic as an *[Error].
func Catch(do func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = Of(value)
		}
	}()
	return do()
}
