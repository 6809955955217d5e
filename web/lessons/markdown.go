package lessons

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/web/internal/glossary"
	"github.com/irexplorer/irexplorer/web/internal/reference"
)

// A reader turns one file into a Lesson.
type reader struct {
	ctx      context.Context
	engine   *engine.Engine
	folder   fs.FS
	file     string
	source   []byte
	markdown goldmark.Markdown
	lesson   Lesson
	terms    glossary.Finder // starts afresh at each heading
}

func read(ctx context.Context, e *engine.Engine, folder fs.FS, file string, data []byte) (*Lesson, error) {
	source := bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	// A cell's alignment must not be an inline style, which the pages' policy forbids.
	tables := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	r := &reader{
		ctx: ctx, engine: e, folder: folder, file: file, source: source,
		markdown: goldmark.New(goldmark.WithExtensions(tables)), terms: glossary.Finder{},
	}
	if !utf8.Valid(source) {
		return nil, r.errorAt(0, "the file is not UTF-8")
	}
	title, ok := r.markdown.Parser().Parse(text.NewReader(source)).FirstChild().(*ast.Heading)
	if !ok || title.Level != 1 {
		return nil, r.errorAt(0, "a lesson starts with its title, as in '# Folding'")
	}
	r.lesson.Title = r.plain(title)
	if first := title.NextSibling(); first != nil && first.Kind() == ast.KindParagraph {
		r.lesson.Summary = r.plain(first)
	}
	for node := title.NextSibling(); node != nil; node = node.NextSibling() {
		var err error
		if node, err = r.part(node); err != nil {
			return nil, err
		}
	}
	if len(r.lesson.Modules) == 0 {
		return nil, r.errorAt(0,
			"a lesson needs a module for the debugger: a block that starts with ```mlir module=NAME passes=PASSES")
	}
	return &r.lesson, nil
}

func (r *reader) errorAt(offset int, format string, args ...any) *Error {
	before := r.source[:max(offset, 0)]
	return &Error{r.file, 1 + bytes.Count(before, []byte("\n")), len(before) - bytes.LastIndexByte(before,
		'\n'), fmt.Sprintf(format, args...)}
}

// part reads the part that starts at a top-level node, and returns its last node. An exercise takes the paragraph
// before its block as its question, and a quotation after it as its explanation.
func (r *reader) part(node ast.Node) (last ast.Node, err error) {
	var part Part
	switch f, next := r.fenceOf(node), r.fenceOf(node.NextSibling()); {
	case node.Kind() == ast.KindParagraph && next.exerciseKind() != "":
		part.Exercise, node, err = r.exercisePart(node, next)
	case f == nil:
		part.HTML, err = r.render(node)
	case f.exerciseKind() != "":
		err = r.errorAt(f.start, "an exercise needs its question in the paragraph just before it")
	case len(f.settings) == 0:
		part.Listing = f.body
	default:
		part.Module, err = r.module(f)
	}
	r.lesson.Parts = append(r.lesson.Parts, part)
	return node, err
}

func (r *reader) exercisePart(question ast.Node, f *fence) (e *Exercise, last ast.Node, err error) {
	if e, err = r.exercise(f); err != nil {
		return nil, nil, err
	}
	last = question.NextSibling()
	e.Question, err = r.render(question)
	if after := last.NextSibling(); err == nil && after != nil && after.Kind() == ast.KindBlockquote {
		last = after
		e.Explanation, err = r.render(after)
	}
	return e, last, err
}

func descendants(root ast.Node) (nodes []ast.Node) {
	nodes = append(nodes, root)
	for child := root.FirstChild(); child != nil; child = child.NextSibling() {
		nodes = append(nodes, descendants(child)...)
	}
	return nodes
}

func (r *reader) plain(root ast.Node) string {
	var words strings.Builder
	for _, node := range descendants(root) {
		switch node := node.(type) {
		case *ast.RawHTML:
			words.Write(node.Segments.Value(r.source))
		case *ast.Text:
			if words.Write(node.Value(r.source)); node.SoftLineBreak() {
				words.WriteByte(' ')
			}
		}
	}
	return words.String()
}

// render resolves a node's links, marks its terms and returns it as HTML.
func (r *reader) render(root ast.Node) (string, error) {
	if block, ok := root.(*ast.HTMLBlock); ok {
		return "<p>" + html.EscapeString(r.htmlText(block)) + "</p>", nil
	}
	if root.Kind() == ast.KindHeading {
		clear(r.terms)
	}
	for _, node := range descendants(root) {
		if err := r.prepare(node); err != nil {
			return "", err
		}
	}
	var out strings.Builder
	err := r.markdown.Renderer().Render(&out, r.source, root)
	return out.String(), err
}

func (r *reader) htmlText(block *ast.HTMLBlock) string {
	lines := string(block.Lines().Value(r.source))
	if block.HasClosure() {
		lines += string(block.ClosureLine.Value(r.source))
	}
	return lines
}

// markup is a node that the renderer writes as it is.
func markup(s string) ast.Node {
	node := ast.NewString([]byte(s))
	node.SetCode(true)
	return node
}

func (r *reader) prepare(node ast.Node) error {
	parent := node.Parent()
	switch node := node.(type) {
	case *ast.RawHTML:
		parent.ReplaceChild(parent, node, markup(html.EscapeString(string(node.Segments.Value(r.source)))))
	case *ast.HTMLBlock:
		parent.ReplaceChild(parent, node, markup(html.EscapeString(r.htmlText(node))))
	case *ast.FencedCodeBlock:
		if f := r.fenceOf(node); f != nil && len(f.settings) > 0 {
			return r.errorAt(f.start, "a module or an exercise cannot stand inside a list or a quotation")
		}
	case *ast.Image:
		if !bytes.HasPrefix(node.Destination, []byte("data:image/")) {
			return r.errorAt(node.Pos(), "the pages load no files, so an image must be a data: URL")
		}
	case *ast.Link:
		if err := r.link(node); err != nil {
			return r.errorAt(node.Pos(), "%v", err)
		}
	case *ast.Text:
		if parent.Kind() != ast.KindCodeSpan && bytes.Contains(node.Value(r.source), []byte("(step:")) {
			return r.errorAt(node.Segment.Start,
				"a step link with spaces needs angle brackets, on one line: [text](<step:FoldConstants %%x>)")
		}
		if !slices.Contains([]ast.NodeKind{ast.KindCodeSpan, ast.KindLink, ast.KindHeading, ast.KindImage},
			parent.Kind()) {
			r.markTerms(node)
		}
	}
	return nil
}

// link resolves the schemes step:, rule: and pass:. Addresses are relative to the lesson's, so a path prefix holds.
func (r *reader) link(node *ast.Link) error {
	switch scheme, target, _ := strings.Cut(string(node.Destination), ":"); scheme {
	case "step":
		if len(r.lesson.Modules) == 0 {
			return fmt.Errorf("a step link points into the module above it, and there is none yet")
		}
		query, err := r.lesson.Modules[len(r.lesson.Modules)-1].query(target)
		if err != nil {
			return err
		}
		node.Destination = []byte("?" + query.Encode())
		node.SetAttributeString("class", "step-link")
	case "rule":
		if reference.New(r.engine.Config().Passes).FindRule(target) == nil {
			return fmt.Errorf("there is no rule named '%s'", target)
		}
		node.Destination = []byte("../reference/rules/" + url.PathEscape(target))
	case "pass":
		if reference.New(r.engine.Config().Passes).FindPass(target) == nil {
			return fmt.Errorf("there is no pass named '%s'", target)
		}
		node.Destination = []byte("../reference/passes/" + url.PathEscape(target))
	}
	return nil
}

func (r *reader) markTerms(node *ast.Text) {
	parent, start := node.Parent(), node.Segment.Start
	for _, m := range r.terms.Find(string(node.Value(r.source))) {
		for _, piece := range []ast.Node{
			ast.NewTextSegment(text.NewSegment(node.Segment.Start, start+m.Start)),
			markup(`<span class="term" tabindex="0" title="` + html.EscapeString(m.Definition) + `">`),
			ast.NewTextSegment(text.NewSegment(start+m.Start, start+m.End)),
			markup("</span>"),
		} {
			parent.InsertBefore(parent, node, piece)
		}
		node.Segment.Start = start + m.End
	}
}
