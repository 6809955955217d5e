// Package lessons reads lessons: Markdown that holds MLIR, points at its steps and sets exercises.
//
// Reading a lesson runs its modules, resolves its links and tries each exercise's solution, so one that loads works.
// Start with [Load]; markdown.go reads the text, and exercise.go has the engine judge answers. docs/teaching.md
// describes the format.
package lessons

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

//go:embed *.md *.trace
var builtIn embed.FS

// A Lesson is one Markdown file.
type Lesson struct {
	Name    string // in its address
	Title   string
	Summary string // its first paragraph, as plain text

	Parts     []Part
	Modules   []*Module // at least one
	Exercises []*Exercise
}

// A Part is a stretch of a lesson. One of its fields is set.
type Part struct {
	HTML     string // made from Markdown, with the author's own HTML escaped
	Listing  string // MLIR that is only shown
	Module   *Module
	Exercise *Exercise
}

// A Module is MLIR with its passes, a compiler's log or a trace file, that the debugger shows beside the text.
type Module struct {
	Name, Source, Pipeline, Rules string
	// Stored is set for a trace file, which is shown as it is and never run.
	Stored bool
	Trace  *snapshots.Trace
}

// Module returns the module of a name, or nil.
func (l *Lesson) Module(name string) *Module {
	if i := slices.IndexFunc(l.Modules, func(m *Module) bool { return m.Name == name }); i >= 0 {
		return l.Modules[i]
	}
	return nil
}

// An Error is a fault at a place in a lesson's file.
type Error struct {
	File         string
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// BuiltIn returns the lessons that come with the program.
func BuiltIn(ctx context.Context, e *engine.Engine) ([]*Lesson, error) { return Load(ctx, e, builtIn) }

// Load reads a folder's .md files, but for its README, in the order of their names. A broken one gives an *[Error].
func Load(ctx context.Context, e *engine.Engine, folder fs.FS) ([]*Lesson, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	var all []*Lesson
	fileName := regexp.MustCompile(`^(?:\d+[-_])?([\w-]+)\.md$`)
	for _, entry := range entries {
		file := entry.Name()
		if !strings.HasSuffix(file, ".md") || strings.HasPrefix(file, ".") || strings.EqualFold(file, "README.md") {
			continue
		}
		match := fileName.FindStringSubmatch(file)
		if match == nil {
			return nil, &Error{
				file, 1, 1, "a lesson's file name becomes its address, and may hold only letters, digits, - and _",
			}
		}
		if slices.ContainsFunc(all, func(l *Lesson) bool { return l.Name == match[1] }) {
			return nil, &Error{file, 1, 1, fmt.Sprintf("another lesson is already named %q", match[1])}
		}
		data, err := fs.ReadFile(folder, file)
		if err != nil {
			return nil, err
		}
		lesson, err := read(ctx, limited(e), folder, file, data)
		if err != nil {
			return nil, err
		}
		lesson.Name = match[1]
		all = append(all, lesson)
	}
	return all, nil
}
