package views

import (
	"context"
	"io"
	"regexp"

	"github.com/irexplorer/irexplorer/static"
	"github.com/irexplorer/irexplorer/web/lessons"
)

// A CourseFile is one page of a course that needs no server.
type CourseFile struct {
	Name  string
	Write func(ctx context.Context, w io.Writer) error
}

// Course returns an index, a page for each lesson, and one for each of its modules, which the lesson shows in a frame.
func Course(course []*lessons.Lesson) ([]CourseFile, error) {
	style, err := static.Files.ReadFile("style.css")
	files := []CourseFile{
		{"index.html", courseIndex(course).Render},
		{"style.css", func(_ context.Context, w io.Writer) error { _, err := w.Write(style); return err }},
	}
	for i, lesson := range course {
		files = append(files, CourseFile{lessonFile(lesson), (&Reading{Course: course, Index: i}).offline().Render})
		for _, m := range lesson.Modules {
			write := func(ctx context.Context, w io.Writer) error { return Export(ctx, w, m.Trace, 0) }
			files = append(files, CourseFile{moduleFile(lesson, m), write})
		}
	}
	return files, err
}

// A lesson's name holds no dot, so these names never meet.
func lessonFile(l *lessons.Lesson) string { return l.Name + ".lesson.html" }

func moduleFile(l *lessons.Lesson, m *lessons.Module) string {
	return l.Name + ".module." + m.Name + ".html"
}

// A lesson's HTML is our own rendering, in which all of the author's is escaped, so links have just these forms.
var (
	stepLink      = regexp.MustCompile(`href="\?[^"]*\bmodule=([\w-]+)[^"]*\bstep=(\d+)[^"]*"`)
	referenceLink = regexp.MustCompile(`(?s)<a href="\.\./reference/[^"]*">(.*?)</a>`)
)

// offlineHTML points step links at the frame, and drops those to the reference, which needs the server.
func (r *Reading) offlineHTML(html string) string {
	html = stepLink.ReplaceAllString(html, `target="debugger" href="`+r.Lesson().Name+`.module.${1}.html#${2}"`)
	return referenceLink.ReplaceAllString(html, "$1")
}
