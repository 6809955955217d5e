//go:build !unix

package external

import "context"

func lockFolder(context.Context, string) (unlock func()) { return func() {} }
