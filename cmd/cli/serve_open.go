package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// open makes the session that the command line asks for.
func (o *serveOptions) open(cmd *cobra.Command, sessions *session.Manager, file, pipeline string) (*session.Session, error) {
	name, read := file, func() ([]byte, error) { return os.ReadFile(file) }
	if file == "-" {
		name, read = "<stdin>", func() ([]byte, error) { return io.ReadAll(cmd.InOrStdin()) }
	}
	data, err := read()
	if err != nil {
		return nil, err
	}
	if snapshots.IsTrace(data) {
		if pipeline != "" {
			return nil, usagef("a trace takes no passes here: add them in the page")
		}
		trace, err := snapshots.Read(bytes.NewReader(data), o.limits.Memory)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return sessions.Adopt(cmd.Context(), "", "", trace)
	}
	in := session.Input{Name: filepath.Base(name), Source: string(data), Pipeline: pipeline}
	if len(o.limits.Compilers) > 0 {
		in.Compiler = o.limits.Compilers[0].Name()
	}
	opened, err := sessions.Create(cmd.Context(), "", in)
	if fault, ok := errors.AsType[*session.InputError](err); ok {
		if fault.Field != "source" {
			return nil, usagef("%s", fault.Message)
		}
		input := &source{name: name, data: data, stderr: cmd.ErrOrStderr()}
		return nil, input.fail(&ir.Diagnostic{Line: fault.Line, Column: fault.Column, Message: fault.Message})
	}
	return opened, err
}
