package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// An opener makes the session that serve's command line asks for.
type opener struct {
	*serveOptions
	cmd      *cobra.Command
	sessions *session.Manager
	args     passArguments
}

// open reads the file as it is now. The session goes on from an earlier one of the same file, if that is not nil.
func (o *opener) open(ctx context.Context, earlier *session.Session) (*session.Session, error) {
	src, err := readSource(o.cmd, o.args.file, o.engine.MaxInput)
	if err != nil {
		return nil, err
	}
	if snapshots.IsTrace([]byte(src.text[:min(len(src.text), 16)])) {
		return o.openTrace(ctx, src)
	}
	text, own, err := o.lit.choose(o.cmd, src, len(o.args.others) > 0)
	if err != nil {
		return nil, err
	}
	passes := passArguments{others: append(own.Flags, o.args.others...)}
	in := engine.Input{Name: filepath.Base(src.name), Source: text, Pipeline: passes.list(), Disabled: o.without}
	if err := readRules(o.cmd, app{o.engine.Passes}, o.rules, &in); err != nil {
		return nil, err
	}
	if len(o.engine.Compilers) > 0 {
		in.Compiler = o.engine.Compilers[0].Name()
	}
	var opened *session.Session
	if earlier == nil {
		opened, err = o.sessions.Create(ctx, "", in)
	} else {
		_ = o.sessions.Cancel(ctx, "", earlier.Info().ID) // If it has been deleted, it does not run either.
		origin := "Run again at " + time.Now().Format(time.TimeOnly) + ", after a change."
		opened, err = o.sessions.Fork(ctx, "", earlier, engine.Fork{Input: in, Origin: origin})
	}
	fault, isFault := errors.AsType[*engine.InputError](err)
	switch {
	case !isFault:
		return opened, err
	case fault.Field != "source":
		return nil, usagef("%s", fault.Message)
	}
	return nil, src.fail(&ir.Diagnostic{Line: fault.Line, Column: fault.Column, Message: fault.Message})
}

func (o *opener) openTrace(ctx context.Context, src *source) (*session.Session, error) {
	switch {
	case len(src.text) > o.engine.MaxInput:
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes (--max-input)", src.name, o.engine.MaxInput)
	case len(o.args.others) > 0:
		return nil, usagef("a trace takes no passes here: add them in the page")
	}
	trace, err := snapshots.Read(strings.NewReader(src.text), o.limits.Memory)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.name, err)
	}
	return o.sessions.Adopt(ctx, "", "", trace)
}
