package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/web/lessons"
)

// loadLessons reads the folder that --lessons names, if it names one.
func loadLessons(cmd *cobra.Command, folder string) ([]*lessons.Lesson, error) {
	if folder == "" {
		return nil, nil
	}
	own, err := lessons.Load(cmd.Context(), os.DirFS(folder))
	if fault, ok := errors.AsType[*lessons.Error](err); ok {
		name := filepath.Join(folder, fault.File)
		data, _ := os.ReadFile(name) // only to show the line
		input := &source{name: name, data: data, stderr: cmd.ErrOrStderr()}
		return nil, input.fail(&ir.Diagnostic{Line: fault.Line, Column: fault.Column, Message: fault.Message})
	}
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		unreadable.Path = filepath.Join(folder, unreadable.Path)
	}
	if err == nil && len(own) == 0 {
		err = fmt.Errorf("there is no lesson in %s: a lesson is a file NAME.md", folder)
	}
	return own, err
}
