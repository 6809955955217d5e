//go:build !unix

package external

import (
	"context"
	"os/exec"
)

// runAsGroup runs a command. Without process groups, only the command itself can be stopped.
func runAsGroup(cmd *exec.Cmd) error {
	cmd.WaitDelay = lastWords
	return cmd.Run()
}

func lockFolder(context.Context, string) (unlock func()) { return func() {} }
