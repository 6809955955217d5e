package pass

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/suggest"
	"github.com/irexplorer/irexplorer/ir"
)

const (
	moduleOp = "builtin.module"
	anyOp    = "any"
	// maxPipelineDepth bounds how deep a pipeline nests.
	maxPipelineDepth = 64
)

// A Pipeline is a list of configured passes.
type Pipeline struct {
	Stages []*Stage
}

// A Stage is one pass of a pipeline.
type Stage struct {
	Pass     *Pass
	Instance *Instance
	// Path names the ops to descend through from the module, like ["func.func"], to reach those that the pass runs on.
	Path []string
	// options is the text of the options.
	options string
}

// String spells the stage so that [Registry.Parse] reads it.
func (s *Stage) String() string {
	text := s.Pass.Name
	if s.options != "" {
		text += "{" + s.options + "}"
	}
	for _, name := range slices.Backward(s.Path) {
		text = name + "(" + text + ")"
	}
	return text
}

// String spells the pipeline as mlir-opt's --pass-pipeline does.
func (p *Pipeline) String() string {
	return moduleOp + "(" + strings.Join(lists.Map(p.Stages, (*Stage).String), ",") + ")"
}

// TakesRules reports whether one of the passes may apply a user's rules.
func (p *Pipeline) TakesRules() bool {
	return slices.ContainsFunc(p.Stages, func(s *Stage) bool { return s.Pass.TakesRules })
}

// Parse reads a pipeline spelled "canonicalize,cse", "builtin.module(func.func(cse))" or, as on a command line,
// "--canonicalize='top-down=false' --cse". An error is an *ir.Diagnostic that points into the text.
func (r *Registry) Parse(text string) (*Pipeline, error) {
	p := &pipelineParser{registry: r, text: text}
	var err error
	if strings.HasPrefix(strings.TrimSpace(text), "-") {
		err = p.flags()
	} else {
		err = p.top(span{0, len(text)})
	}
	if err != nil {
		return nil, err
	}
	return &Pipeline{p.stages}, nil
}

// Stage configures one pass to run on a module, as the flag --name=options does.
func (r *Registry) Stage(name, options string) (*Stage, error) { return r.stage(name, options, nil) }

func (r *Registry) stage(name, options string, path []string) (*Stage, error) {
	p := r.Lookup(name)
	if p == nil {
		names := lists.Map(r.passes, func(known *Pass) string { return known.Name })
		return nil, fmt.Errorf("no pass '%s' is built in%s", name, suggest.Hint(name, names))
	}
	if on := append([]string{moduleOp}, path...)[len(path)]; p.Anchor != "" && on != p.Anchor && on != anyOp {
		if on != moduleOp {
			return nil, fmt.Errorf("pass '%s' runs on '%s', not on '%s'", name, p.Anchor, on)
		}
		path = append(slices.Clip(path), p.Anchor)
	}
	settings, err := r.settings(p, options)
	if err != nil {
		return nil, err
	}
	instance, err := p.New(settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Stage{Pass: p, Instance: instance, Path: path, options: strings.TrimSpace(options)}, nil
}

func (r *Registry) settings(p *Pass, options string) (Settings, error) {
	s := Settings{Dialects: r.dialects, Passes: r, values: map[string]string{}}
	var names []string
	for _, option := range p.Options {
		names = append(names, option.Name)
		s.values[option.Name] = option.Default
	}
	for _, item := range splitOutsideBrackets(options, blanks) {
		name, value, hasValue := strings.Cut(item, "=")
		i := slices.Index(names, name)
		if i < 0 {
			return s, fmt.Errorf("pass '%s' has no option '%s'%s", p.Name, name, suggest.Hint(name, names))
		}
		s.values[name] = unquote(value)
		if !hasValue && p.Options[i].isBool() {
			s.values[name] = "true"
		}
		if err := p.Options[i].check(s.values[name]); err != nil {
			return s, err
		}
	}
	return s, nil
}

type pipelineParser struct {
	registry *Registry
	text     string
	stages   []*Stage
}

type span struct{ start, end int }

func (p *pipelineParser) at(s span) string { return p.text[s.start:s.end] }

func (p *pipelineParser) errorAt(offset int, err error) error {
	before := p.text[:offset]
	return &ir.Diagnostic{
		File: "pipeline", Line: strings.Count(before, "\n") + 1, Column: offset - strings.LastIndexByte(before, '\n'),
		Message: err.Error(),
	}
}

// split cuts a span at separators outside brackets and quotes, and trims the parts.
func (p *pipelineParser) split(s span, separators string) ([]span, error) {
	parts, unbalanced := spansOutsideBrackets(p.at(s), separators)
	if unbalanced >= 0 {
		offset := s.start + unbalanced
		return nil, p.errorAt(offset, fmt.Errorf("this %c has no partner", p.text[offset]))
	}
	return lists.Map(parts, func(part span) span { return span{s.start + part.start, s.start + part.end} }), nil
}

func (p *pipelineParser) flags() error {
	words, err := p.split(span{0, len(p.text)}, blanks)
	for i := 0; err == nil && i < len(words); i++ {
		word := p.unquoted(words[i])
		flag, _, hasValue := strings.Cut(p.at(word), "=")
		value := p.unquoted(span{min(word.start+len(flag)+1, word.end), word.end})
		switch name := strings.TrimLeft(flag, "-"); {
		case name != "pass-pipeline" && name != "p":
			err = p.add(word.start, name, p.at(value), nil)
		case !hasValue && i+1 < len(words):
			i++
			err = p.top(p.unquoted(words[i]))
		default:
			err = p.top(value)
		}
	}
	return err
}

func (p *pipelineParser) unquoted(s span) span {
	if text := p.at(s); unquote(text) != text && text[0] != '{' {
		return span{s.start + 1, s.end - 1}
	}
	return s
}

// top reads a list that may be wrapped in the module that it runs on.
func (p *pipelineParser) top(s span) error {
	items, err := p.split(s, ",")
	for i := 0; err == nil && i < len(items); i++ {
		item := items[i]
		if name, inner, nests := p.nested(item); nests && (name == moduleOp || name == anyOp) {
			item = inner
		}
		err = p.list(item, nil)
	}
	return err
}

// nested takes name(inner) apart.
func (p *pipelineParser) nested(s span) (name string, inner span, ok bool) {
	text := p.at(s)
	open := strings.IndexAny(text, "({")
	if open < 0 || text[open] != '(' || !strings.HasSuffix(text, ")") {
		return "", s, false
	}
	return strings.TrimSpace(text[:open]), span{s.start + open + 1, s.end - 1}, true
}

func (p *pipelineParser) list(s span, path []string) error {
	if len(path) > maxPipelineDepth {
		return p.errorAt(s.start, fmt.Errorf("the pipeline nests deeper than the limit of %d", maxPipelineDepth))
	}
	items, err := p.split(s, ",")
	for i := 0; err == nil && i < len(items); i++ {
		item := items[i]
		if name, inner, nests := p.nested(item); nests {
			if err = p.checkAnchor(name); err != nil {
				return p.errorAt(item.start, err)
			}
			err = p.list(inner, append(slices.Clip(path), name))
			continue
		}
		name, options, hasOptions := strings.Cut(p.at(item), "{")
		if hasOptions && !strings.HasSuffix(options, "}") {
			return p.errorAt(item.end-1, fmt.Errorf("expected a comma after the options of '%s'", name))
		}
		err = p.add(item.start, strings.TrimSpace(name), strings.TrimSuffix(options, "}"), path)
	}
	return err
}

func (p *pipelineParser) checkAnchor(name string) error {
	dialectName, _, dotted := strings.Cut(name, ".")
	dialect := p.registry.dialects.Dialect(dialectName)
	switch def := p.registry.dialects.Op(name); {
	case def != nil && def.Traits&ir.IsolatedFromAbove == 0:
		return fmt.Errorf("passes cannot run on '%s', which is not isolated from above", name)
	case def == nil && name != anyOp && (!dotted || dialect != nil && !dialect.Partial):
		return fmt.Errorf("there is no op '%s' to run passes on%s", name,
			suggest.Hint(name, []string{moduleOp, "func.func", "llvm.func"}))
	}
	return nil
}

func (p *pipelineParser) add(offset int, name, options string, path []string) error {
	stage, err := p.registry.stage(name, options, path)
	if err != nil {
		return p.errorAt(offset, err)
	}
	p.stages = append(p.stages, stage)
	return nil
}
