package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/web/lessons"
	"github.com/irexplorer/irexplorer/web/views"
)

// course writes the lessons of a folder, or with "" the built-in ones, as static pages.
func (e *exportRun) course(cmd *cobra.Command, folder string) error {
	if e.output == "-" {
		return usagef("--lessons needs -o and the folder to write")
	}
	eng := engine.New(engine.Config{Passes: e.passes})
	course, err := loadLessons(cmd, eng, folder)
	if folder == "" {
		course, err = lessons.BuiltIn(cmd.Context(), eng)
	}
	if err != nil {
		return err
	}
	files, err := views.Course(course)
	if err = errors.Join(err, os.MkdirAll(e.output, 0o755)); err != nil {
		return err
	}
	for _, file := range files {
		write := func(w io.Writer) error { return file.Write(cmd.Context(), w) }
		if err := writeOutput(cmd, filepath.Join(e.output, file.Name), write); err != nil {
			return err
		}
	}
	return nil
}
