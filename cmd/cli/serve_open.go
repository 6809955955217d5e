package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// open makes the session that the command line asks for.
func (o *serveOptions) open(cmd *cobra.Command, sessions *session.Manager, args passArguments) (*session.Session, error) {
	src, err := readSource(cmd, args.file, o.engine.MaxInput)
	if err != nil {
		return nil, err
	}
	if snapshots.IsTrace([]byte(src.text[:min(len(src.text), 16)])) {
		if len(src.text) > o.engine.MaxInput {
			return nil, fmt.Errorf("%s is larger than the limit of %d bytes (--max-input)", src.name, o.engine.MaxInput)
		}
		if len(args.others) > 0 {
			return nil, usagef("a trace takes no passes here: add them in the page")
		}
		trace, err := snapshots.Read(strings.NewReader(src.text), o.limits.Memory)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", src.name, err)
		}
		return sessions.Adopt(cmd.Context(), "", "", trace)
	}
	in := engine.Input{Name: filepath.Base(src.name), Source: src.text, Pipeline: args.list(), Disabled: o.without}
	if len(o.engine.Compilers) > 0 {
		in.Compiler = o.engine.Compilers[0].Name()
	}
	opened, err := sessions.Create(cmd.Context(), "", in)
	if fault, ok := errors.AsType[*engine.InputError](err); ok {
		if fault.Field != "source" {
			return nil, usagef("%s", fault.Message)
		}
		return nil, src.fail(&ir.Diagnostic{Line: fault.Line, Column: fault.Column, Message: fault.Message})
	}
	return opened, err
}
