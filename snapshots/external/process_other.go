//go:build !unix

package external

import "os/exec"

// runAsGroup runs a command. Without process groups, only the command itself can be stopped.
func runAsGroup(cmd *exec.Cmd) error {
	cmd.WaitDelay = lastWords
	return cmd.Run()
}
